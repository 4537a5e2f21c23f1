# RUN: %python %s
"""A quantised weight is not widened, and torch-mlir's mask of bytes does not become one of bits."""

import subprocess

import numpy as np

BYTES = np.random.default_rng(0).integers(0, 2, 1024, np.int8).tobytes().hex()


def fold(rows, to, body):
    stored, result = f"tensor<{rows}x32xi8>", f"tensor<{rows}x32x{to}>"
    text = f"""#all = affine_map<(i, j) -> (i, j)>
    func.func @main() -> {result} {{
      %zero = arith.constant 0 : i8
      %w = arith.constant dense_resource<w> : {stored}
      %empty = tensor.empty() : {result}
      %y = linalg.generic {{indexing_maps = [#all, #all],
                            iterator_types = ["parallel", "parallel"]}}
          ins(%w : {stored}) outs(%empty : {result}) {{
      ^bb0(%in: i8, %out: {to}):
        %z = {body}
        linalg.yield %z : {to}
      }} -> {result}
      return %y : {result}
    }}
    {{-# dialect_resources: {{builtin: {{w: "0x01000000{BYTES[: rows * 64]}"}}}} #-}}"""
    command = ["precast-opt", "--precast-fold-constants=explain"]
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True)


WIDEN, TEST = "arith.sitofp %in : i8 to f32", "arith.cmpi ne, %in, %zero : i8"
assert "stored as i8, and would grow" in fold(32, "f32", WIDEN).stderr
assert "so long a mask" in fold(4, "i1", TEST).stderr
assert "linalg.generic" not in fold(4, "f32", WIDEN).stdout
assert "arith.constant dense<[[" in fold(3, "i1", TEST).stdout
