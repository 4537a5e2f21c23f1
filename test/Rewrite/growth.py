# RUN: %python %s
"""max-growth bounds all that the folds of one shared constant add, in every pass."""

import re
import subprocess

import numpy as np

WEIGHT = np.random.default_rng(0).uniform(0.5, 1, (32, 32)).astype(np.float32)
SIZE = WEIGHT.nbytes
T = "tensor<32x32xf32>"


def constant(name, value):
    return f'{name} = "relay.const"() {{value = {value} : {T}}} : () -> {T}'


def op(name, kind, *operands):
    types = ", ".join([T] * len(operands))
    return f'{name} = "relay.{kind}"({", ".join(operands)}) : ({types}) -> {T}'


def scaled(name, value, factor):
    return [constant(f"{name}k", f"dense<{factor}.0>"), op(name, "multiply", value, f"{name}k")]


def side_by_side(i):
    return scaled(f"%r{i}", "%w", i + 2)


def one_after_another(i):
    return scaled(f"%r{i}", f"%r{i - 1}" if i else "%w", -1)


def in_layers(i):
    return [op(f"%d{i}", "dense", "%x", "%w"), *scaled(f"%r{i}", f"%d{i}", i % 5 + 2)]


def under_many_names(i):
    return [constant(f"%w{i}", "dense_resource<w>"), *scaled(f"%r{i}", f"%w{i}", i + 2)]


def optimize(user, count, limit):
    lines = [] if user is under_many_names else [constant("%w", "dense_resource<w>")]
    lines += [line for i in range(count) for line in user(i)]
    results, types = [f"%r{i}" for i in range(count)], ", ".join([T] * count)
    if user is one_after_another:
        results, types = [*results, "%w"], f"{types}, {T}"
    text = f"""func.func @main(%x: {T}) -> ({types}) {{
        {chr(10).join(lines)}
        return {", ".join(results)} : {types}
    }}
    {{-# dialect_resources: {{builtin: {{w: "0x04000000{WEIGHT.tobytes().hex()}"}}}} #-}}"""
    command = ["precast-opt", f"--precast-optimize=max-growth={limit} explain=summary"]
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=True)
    stored = len(re.findall(r'"0x04000000', done.stdout))
    return stored, done.stdout.count("relay.multiply"), done.stderr


for user in side_by_side, one_after_another, in_layers, under_many_names:
    stored, products, remarks = optimize(user, 20, 4 * SIZE)
    assert stored <= 1 + 4 and products > 0, (user.__name__, stored, products)
    assert "would together pass max-growth" in remarks, remarks
    assert optimize(user, 4, 4 * SIZE)[1] == 0, user.__name__
    assert optimize(user, 20, 20 * SIZE)[1] == 0, user.__name__
