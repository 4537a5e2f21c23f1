# RUN: %python %s
"""A long vector is worked into a few users, but not into any number of them."""

import subprocess

import numpy as np

LENGTH = 1 << 16
KIND = f"tensor<{LENGTH}xf32>"
data = np.linspace(0, 1, LENGTH, dtype=np.float32).tobytes().hex()


def fold(users):
    adds = [f'%x{i + 1} = "relay.add"(%x{i}, %c) : (!t, !t) -> !t' for i in range(users)]
    constant = f'%c = "relay.const"() {{value = dense<"0x{data}"> : !t}} : () -> !t'
    lines = [f"!t = {KIND}", "func.func @f(%x0: !t) -> !t {", constant, *adds]
    module = "\n".join([*lines, f"return %x{users} : !t }}"])
    command = ["precast-opt", "--precast-fold-batch-norm"]
    return subprocess.check_output(command, input=module, text=True).count("relay.add")


assert fold(4) == 1
assert fold(65) == 65
