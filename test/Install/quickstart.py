"""tools/quickstart, with stand-ins for apt and CMake that record how they are called."""

# RUN: %python %s %t %root %build

import os
import shutil
import subprocess
import sys
from pathlib import Path

work, root, build = map(Path, sys.argv[1:])
shutil.rmtree(work, ignore_errors=True)
(work / "path").mkdir(parents=True)
(work / "my build").mkdir()
(work / "my build/bin").symlink_to(build / "bin")
log = work / "calls"

for name, body in {
    "dpkg-query": 'case " $MISSING " in *" $4 "*) exit 1 ;; esac; echo installed',
    "apt-get": 'echo "apt-get $*" >>"$LOG"; exit "${APT_STATUS:-0}"',
    "sudo": 'exec "$@"',
    "cmake": ":",
}.items():
    (work / "path" / name).write_text(f"#!/bin/sh\n{body}\n")
    (work / "path" / name).chmod(0o755)


def quickstart(*arguments, status=0, **variables):
    log.write_text("")
    variables |= {"LOG": str(log), "PRECAST_BUILD_DIR": str(work / "my build")}
    variables["PATH"] = f"{work}/path:{os.environ['PATH']}"
    result = subprocess.run(
        [root / "tools/quickstart", *arguments],
        env=os.environ | variables,
        cwd=work,
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    assert result.returncode == status, result.stdout
    return result.stdout


assert "demo [MODEL]" in quickstart("--help")
assert quickstart("--version").split()[1] in subprocess.getoutput("precast-run --version")
assert "unknown command 'tset'" in quickstart("tset", status=1)
assert "cannot read the model 'absent.mlir'" in quickstart("demo", "absent.mlir", status=1)

assert "installing" not in quickstart("build")
assert log.read_text() == ""
output = quickstart("build", MISSING="cmake libmlir-22-dev")
assert "installing with apt: cmake libmlir-22-dev\n" in output
assert log.read_text().endswith("--no-install-recommends cmake libmlir-22-dev\n")
assert "apt could not install" in quickstart("build", MISSING="cmake", APT_STATUS="100", status=1)

digits = root / "tools/demo/digits.mlir"
subprocess.check_call(
    ["precast-translate", "--export-tosa", digits, "-o", work / "mon modèle.tosa"]
)
for model in [], ["mon modèle.tosa"]:
    before, after, error = quickstart("demo", *model).split("\n== ")[1:]
    assert "tosa.mul" in before and "tosa.mul" not in after and "f16" in after, (before, after)
    assert float(error.split("cosine:")[1].split()[0]) > 0.9999, error
assert (work / "my build/demo/mon modèle-f16.tosa").exists()

# The README quotes the demo. The last digits of its cosine depend on the processor.
printed = quickstart("demo").replace(f"{work}/my build", "build").replace(f"{root}/", "")
quoted = (root / "README.md").read_text().split("```text\n")[1].split("```")[0].splitlines()
assert len(quoted) > 5
for line in quoted:
    assert (line[:-2] if "cosine" in line else f"{line}\n") in printed, (line, printed)
