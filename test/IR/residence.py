# RUN: %python %s %t
"""Large results go to temporary files, or wait for the writer, and keep their values."""

import os
import resource
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
from big_layer import big_layer
from terminal import CLEAR_LINE, shown_on_terminal

MB = 1 << 20
folder = Path(sys.argv[1])
shutil.rmtree(folder, ignore_errors=True)
(folder / "temporary").mkdir(parents=True)
os.chdir(folder)
os.environ["TMPDIR"] = "temporary"


def opt(*words, data=None, **options):
    command = ["precast-opt", "--emit-bytecode", *words]
    return subprocess.run(command, input=data, capture_output=True, **options)


def output_of(*words, data=None):
    done = opt(*words, data=data)
    assert done.returncode == 0, done.stderr
    return done.stdout


def constant(name, shape):
    kind = f"tensor<{shape}xf32>"
    return f'%{name} = "tosa.const"() {{values = dense_resource<{name}> : {kind}}} : () -> {kind}'


def with_blob(text, array):
    blob = f'w: "0x04000000{array.tobytes().hex()}"'
    return f"{text}\n{{-# dialect_resources: {{ builtin: {{ {blob} }} }} #-}}".encode()


# Deferred conversions. With --verify-roundtrip, MLIR's own driver runs, and nothing is deferred.

HALVE = "--precast-convert-precision=from=f32 to=f16 convert-io"
layer = output_of(data=big_layer(257, 259).encode())
for passes in (
    ["--precast-optimize=precision=f16"],
    ["--precast-compress-weights=to=bf16", "--precast-summary"],
    [HALVE, "--precast-optimize", "--precast-summary"],
    [HALVE, "--precast-convert-precision=from=f16 to=f64"],
    [HALVE, "--precast-fold-constants=storage=inline"],
    [HALVE, "--tosa-layerwise-constant-fold"],
    [HALVE, "--mlir-print-ir-after-all"],
):
    assert output_of(*passes, data=layer) == output_of(*passes, "--verify-roundtrip", data=layer)

values = np.random.default_rng(0).normal(size=300_001).astype(np.float32)
values[[7, -1]] = 1e9, 1e-9
body = f"{constant('w', len(values))}\nreturn %w : tensor<{len(values)}xf32>"
returned = with_blob(f"func.func @f() -> tensor<{len(values)}xf32> {{ {body} }}", values)
done = opt(HALVE, data=returned)
assert b"clamped 1 and flushed 1 to zero" in done.stderr
assert values.clip(-65504, 65504).astype(np.float16).tobytes() in done.stdout

# Spilling. Each tile of one row is a new constant; the last few come from the heap.

row = values[: MB // 16]
repeats = [200, 201, 202, 203, 2, 3, 4, 5]
kinds = [f"tensor<{len(row) * count}xf32>" for count in repeats]
lines = [f"func.func @f() -> ({', '.join(kinds)}) {{", constant("w", len(row))]
for count, kind in zip(repeats, kinds, strict=True):
    lines += [
        f"%s{count} = tosa.const_shape {{values = dense<{count}> : tensor<1xindex>}}"
        " : () -> !tosa.shape<1>",
        f"%t{count} = tosa.tile %w, %s{count} : (tensor<{len(row)}xf32>, !tosa.shape<1>) -> {kind}",
    ]
lines.append(f"return {', '.join(f'%t{count}' for count in repeats)} : {', '.join(kinds)} }}")
Path("tiles.mlir").write_bytes(with_blob("\n".join(lines), row))
FOLD = "tiles.mlir", f"--precast-fold-constants=max-growth={1 << 30}"

output_of(*FOLD, "-o", "tiles.mlirbc")
assert Path("tiles.mlirbc").read_bytes().count(row.tobytes()) == sum(repeats)
assert not os.listdir("temporary")


def limit_files():
    resource.setrlimit(resource.RLIMIT_FSIZE, (MB, MB))


limited = opt(*FOLD, "-o", os.devnull, preexec_fn=limit_files)
absent = opt(*FOLD, "-o", os.devnull, env={**os.environ, "TMPDIR": "absent"})
for done, cause in (limited, b"temporary: File too large"), (absent, b"absent: No such file"):
    assert done.returncode == 0 and done.stderr.count(b"warning:") == 1, done
    assert b"stay in memory, since no temporary file can be made in " + cause in done.stderr

# A full disk is a small file system in a namespace of its own, where the kernel allows one.
SMALL_DISK = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=1m none temporary && "$@"', "-"]
if subprocess.run([*SMALL_DISK, "true"], capture_output=True).returncode == 0:
    command = [*SMALL_DISK, "precast-opt", *FOLD, "-o", "unwritten.mlirbc"]
    done = subprocess.run(command, capture_output=True)
    assert done.returncode == 1 and done.stderr.count(b"error:") == 1, done
    assert b"a temporary file in temporary: No space left on device; set TMPDIR" in done.stderr
    assert not Path("unwritten.mlirbc").exists()

# The parser reads a large file's skeleton, and the passes its weights.
assert output_of("tiles.mlirbc", HALVE).count(
    row.clip(-65504, 65504).astype("f2").tobytes()
) == sum(repeats)

# A large model shows progress, on a terminal alone, and leaves a clean line.
assert opt("tiles.mlirbc", "-o", os.devnull).stderr == b""
shown = shown_on_terminal("precast-opt", "--emit-bytecode", "tiles.mlirbc", "-o", os.devnull)
assert b"parsing" in shown and shown.endswith(CLEAR_LINE), shown
shutil.rmtree(folder)
