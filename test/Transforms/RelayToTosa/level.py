# RUN: %python %s
"""The lowering warns of level 8K exactly where MLIR's validator finds it exceeded."""

import subprocess

VALIDATE = "--tosa-attach-target=profiles=pro_fp,pro_int level=8k", "--tosa-validate"
PIXEL = "1x1x1x1xf32"


def cases(extra):
    """Each is at a limit if `extra` is 0, and past it if that is 1."""
    n = 8192 + extra
    row = f"1x1x1x{n}xf32"
    yield "avg_pool2d", f"pool_size = array<i64: 1, {n}>", [row], PIXEL
    yield "max_pool2d", f"strides = array<i64: 1, {n}>", [PIXEL], PIXEL
    yield "conv2d", "", [row, row], PIXEL
    yield "conv2d", f"dilation = array<i64: 1, {n}>", [PIXEL, PIXEL], PIXEL
    yield "conv2d", f"padding = array<i64: 0, 0, 0, {n}>", [PIXEL, PIXEL], f"1x1x1x{n + 1}xf32"
    yield "conv2d_transpose", "", [PIXEL, row], row
    image = f"1x4x{'2x' * (3 + extra)}f32"
    yield "group_norm", "num_groups = 2", [image, "4xf32", "4xf32"], image
    for op, vector in [
        ("relu", f"{2**29 - 1 + extra}xf32"),
        ("logical_not", f"{2**31 - 1 + extra}xi1"),
        ("relu", f"{2**29 - 1 + extra}xi8"),  # computed in i32
        ("relu", "?xf32" if extra else "1xf32"),
    ]:
        yield op, "", [vector], vector
    yield "pack", "", [f"{'1x' * (5 + extra)}f32"] * 65, f"65x{'1x' * (5 + extra)}f32"


def run(*command, text):
    return subprocess.run(command, input=text, capture_output=True, text=True)


def function(op, attributes, operands, result):
    types = [f"tensor<{operand}>" for operand in operands]
    names = [f"%x{i}" for i in range(len(types))]
    arguments = ", ".join(map("{}: {}".format, names, types))
    signature = f"({', '.join(types)}) -> tensor<{result}>"
    return f"""func.func @main({arguments}) -> tensor<{result}> {{
      %y = "relay.{op}"({", ".join(names)}) {{{attributes}}} : {signature}
      return %y : tensor<{result}>
    }}"""


for extra in 0, 1:
    functions = [function(*case) for case in cases(extra)]
    text = "\n// -----\n".join(functions)
    lowered = run("precast-opt", "--split-input-file", "--precast-relay-to-tosa", text=text)
    assert lowered.returncode == 0, lowered.stderr
    assert lowered.stderr.count("past level 8K") == extra * len(functions), lowered.stderr
    for module in lowered.stdout.split("// -----") if extra else [lowered.stdout]:
        judged = run("mlir-opt", "--split-input-file", *VALIDATE, text=module)
        assert judged.returncode == extra, (module, judged.stderr)
        assert ("failed level check" in judged.stderr) == extra, judged.stderr
