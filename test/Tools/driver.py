# RUN: %python %s %t
"""precast-opt makes the usual run itself, and its flags still do what they do in mlir-opt."""

import re
import subprocess
import sys
from pathlib import Path

MODULE = b"""
func.func @f() -> i32 {
  %a = arith.constant 1 : i32
  %b = arith.addi %a, %a : i32
  return %b : i32
}
"""
FOREIGN_RESOURCE = b'{-# external_resources: { tool: { note: "kept" } } #-}'
INVALID = b"func.func @f() -> i32 { return }"


def outcome(tool, data, flags):
    done = subprocess.run([tool, *flags.split()], input=data, capture_output=True)
    without_times = re.sub(rb" *\d+\.\d+", b"", done.stderr)
    return done.returncode, done.stdout, without_times


for data, flags in (
    (MODULE + FOREIGN_RESOURCE, "--canonicalize --mlir-print-debuginfo"),
    (MODULE + FOREIGN_RESOURCE, "--emit-bytecode --emit-bytecode-version=3"),
    (MODULE, "--emit-bytecode-version=3"),
    (MODULE, "--no-implicit-module --pass-pipeline=func.func(cse)"),
    (MODULE, "--cse --mlir-print-ir-after-all --dump-pass-pipeline"),
    (MODULE, "--cse --mlir-timing --mlir-disable-threading"),
    (
        MODULE,
        "--cse --log-actions-to=- --mlir-disable-threading -o /dev/null --mlir-print-skip-regions",
    ),
    (INVALID, ""),
    (INVALID, "--mlir-print-op-on-diagnostic=false"),
    (INVALID, "--mlir-very-unsafe-disable-verifier-on-parsing"),
    (b'"unknown.op"() : () -> ()', "--allow-unregistered-dialect"),
):
    ours, theirs = (outcome(tool, data, flags) for tool in ("precast-opt", "mlir-opt"))
    if "--log-actions-to" in flags:
        assert b"pass-execution" in ours[1]
    else:
        assert ours == theirs, (flags, ours, theirs)

# MLIR by itself reads a pass's options from an @file after it has freed them.
options = Path(sys.argv[1])
patterns = ",".join(f"absent{number}" for number in range(5000))
options.write_text(f"--precast-mixed-precision=keep={patterns},arith.*")
status, _, messages = outcome("precast-opt", MODULE, f"@{options}")
assert status == 0 and messages.count(b"matches no op name") == 5000
