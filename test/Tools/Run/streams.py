# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""Inputs come from pipes as from files, no output overwrites another, and nothing else is left."""

import os
import subprocess
import threading
from pathlib import Path

import numpy as np
from run_tool import refuses

Path("m.mlir").write_text("""!t = tensor<2xf32>
func.func @main(%a: !t, %b: !t) -> !t {
  %y = tosa.sub %a, %b : (!t, !t) -> !t
  return %y : !t
}""")
np.save("a", np.float32([5, 7]))
np.save("b", np.float32([1, 2]))

os.mkfifo("fifo")
writer = threading.Thread(target=Path("fifo").write_bytes, args=[Path("b.npy").read_bytes()])
writer.start()
command = [
    "precast-run",
    "m.mlir",
    "--input=-",
    "--input=fifo",
    "--output=y.npy",
    "--compare=m.mlir",
]
subprocess.run(command, input=Path("a.npy").read_bytes(), check=True)
writer.join()
assert np.load("y.npy").tolist() == [4, 5]

SAMPLE = "--input a.npy --input b.npy"
Path("link").symlink_to("new")
for outputs in [
    f"{SAMPLE} --output new --output ./new",
    "--output new --report link",
    "--output y.npy --record-ranges -o y.npy",
    "--output - --report /dev/stdout",
]:
    refuses(f"m.mlir {SAMPLE} {outputs}", "is given for two outputs")
assert not Path("new").exists()

# A child of Python has only the standard descriptors.
for output in ["--output", "--report", "--record-ranges -o"]:
    refuses(f"m.mlir {SAMPLE} {output} /dev/fd/3", "/dev/fd/3: descriptor 3 is not open")
subprocess.run(f"precast-run m.mlir {SAMPLE} --output /dev/fd/3 3>z.npy", shell=True, check=True)
assert np.load("z.npy").tolist() == [4, 5]

# LLVM's dumps for perf would go to the first two.
home = Path("home").absolute()
home.mkdir()
places = dict.fromkeys(["JITDUMPDIR", "HOME", "TMPDIR"], str(home))
subprocess.run(["precast-run", "../m.mlir"], cwd=home, env=os.environ | places, check=True)
assert not list(home.iterdir())
