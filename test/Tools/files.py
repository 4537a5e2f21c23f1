# RUN: %python %s %t %root/tools/demo/digits.mlir
"""Ordinary files work in every tool, bad ones get an error, and no old output is ever lost."""

import os
import re
import resource
import shutil
import signal
import subprocess
import sys
from pathlib import Path

shutil.rmtree(sys.argv[1], ignore_errors=True)
folder = Path(sys.argv[1], "modèles à plier")
folder.mkdir(parents=True)
model = Path(sys.argv[2]).read_bytes()
OPTIMIZE = "--precast-optimize=precision=f16"


def tool(*command, status=0, **options):
    done = subprocess.run(command, capture_output=True, **options)
    assert done.returncode == status, (command, done.returncode, done.stderr[-2000:])
    return done.stdout if status == 0 else done.stderr.decode()


def write(name, data):
    (folder / name).write_bytes(data)
    return folder / name


clean = write("clean.mlir", model)
optimized = tool("precast-opt", OPTIMIZE, clean)
awkward = write("réseau 1.mlir", b"\xef\xbb\xbf" + model.replace(b"\n", b"\r\n").rstrip())
assert tool("precast-opt", OPTIMIZE, awkward) == optimized
assert tool("precast-opt", OPTIMIZE, input=awkward.read_bytes()) == optimized
assert tool("precast-opt", OPTIMIZE, "--mlir-disable-threading", clean) == optimized
tool("precast-run", awkward, "--compare", clean, "--tolerance", "0")
exported = tool("precast-translate", "--export-tosa", clean)
assert tool("precast-translate", "--export-tosa", awkward) == exported

# The weights of a bytecode file are mapped, and are still being read while the output is written.
bytecode = folder / "model.mlirbc"
tool("precast-opt", clean, "--emit-bytecode", "-o", bytecode)
tool("precast-opt", bytecode, "--emit-bytecode", "-o", bytecode)
assert tool("precast-opt", bytecode) == tool("precast-opt", clean)

# The name alone asks for bytecode, and for a version without properties unless a flag names one.
BYTECODE_4, BYTECODE_6 = b"ML\xefR\x09", b"ML\xefR\x0d"
for flags, start in [([], BYTECODE_4), (["--emit-bytecode-version=6"], BYTECODE_6)]:
    tool("precast-opt", OPTIMIZE, clean, *flags, "-o", bytecode)
    assert bytecode.read_bytes().startswith(start) and tool("precast-opt", bytecode) == optimized
tool("precast-translate", "--import-tosa", "-o", bytecode, input=exported)
assert bytecode.read_bytes().startswith(BYTECODE_4)
imported = tool("precast-translate", "--import-tosa", input=exported)
assert tool("precast-opt", bytecode) == tool("precast-opt", input=imported)

# That version would drop the properties of an op that MLIR does not know.
iota = b'%0 = "stablehlo.iota"() <{iota_dimension = 0 : i64}> : () -> tensor<4xi32>'
tool("precast-opt", "-o", bytecode, input=iota)
assert b"{iota_dimension = 0 : i64}" in tool("precast-opt", bytecode)
nameless = iota.replace(b"{iota_dimension = 0 : i64}", b"0")
assert "add --emit-bytecode" in tool("precast-opt", "-o", bytecode, input=nameless, status=1)

# IREE fails on a small bf16 resource.
for storage, is_resource in [("keep", False), ("resource", True)]:
    text = tool("precast-opt", f"--precast-optimize=precision=bf16 storage={storage}", clean)
    assert bool(re.search(rb"dense_resource<\w+> : tensor<16xbf16>", text)) == is_resource
    assert re.search(rb"dense_resource<\w+> : tensor<16x3x3x1xbf16>", text)

old = write("old.mlir", b"precious")
files = sorted(folder.iterdir())


def old_output_is_whole():
    return old.read_bytes() == b"precious" and sorted(folder.iterdir()) == files


def limit_file_size():
    resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))


assert "cannot write" in tool("precast-opt", clean, "-o", old, status=1, preexec_fn=limit_file_size)
assert old_output_is_whole()
assert "No space left" in tool("precast-opt", clean, "-o", "/dev/full", status=1)
tool("precast-opt", "--precast-convert-precision", clean, "-o", old, status=1)
assert old_output_is_whole()

# Printing the IR to a pipe that nobody reads holds the tool while its output is open.
command = ["precast-opt", OPTIMIZE, "--mlir-print-ir-after-all", clean, "-o", old]
with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
    os.read(process.stderr.fileno(), 1)
    process.send_signal(signal.SIGINT)
assert process.returncode != 0 and old_output_is_whole()

REFUSED = {
    "from before 1.0": b'%0 = "tosa.const"() {value = dense<1> : tensor<i8>} : () -> tensor<i8>',
    "--mlir-print-op-generic": b"%0 = stablehlo.constant dense<1.0> : tensor<f32>",
    "UTF-16": "module {}".encode("utf-16"),
    "--import-tosa": exported,
    ":1: brackets nest deeper than the limit of 512": b"module {" * 100_000,
    "regions nest deeper than the limit of 100": b"module {" * 200 + b"}" * 200,
    "more axes than the limit of 16": b"!t = tensor<" + b"1x" * 17 + b"f32> "
    b"func.func @f(%x: !t) -> !t { return %x : !t }",
}
for message, data in REFUSED.items():
    assert message in tool("precast-opt", OPTIMIZE, write("bad.mlir", data), status=1), message
assert "No such file" in tool("precast-opt", folder / "missing.mlir", status=1)
