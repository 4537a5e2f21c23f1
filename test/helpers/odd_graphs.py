"""Valid IR that exporters seldom write: encodings, variables, quantised types and cycles.

Each graph goes through every pass, which must end, succeed, and print what parses again. A graph
that has values must keep them.
"""

import random
import re
import subprocess
import zlib

from differential import Batch, Fault, Step, choose_steps, dialect_of, module_of
from generic_ir import PRINT_FLAGS, Module

ENCODING = ', "tag"'
PLAIN = "tensor<2x2xf32>"
QUANTISED = "tensor<2x2x!quant.uniform<i8:f32, 0.5:-3>>"


def opt(text, *flags):
    command = ["precast-opt", "--allow-unregistered-dialect", *flags]
    try:
        return subprocess.run(command, input=text, capture_output=True, text=True, timeout=60)
    except subprocess.TimeoutExpired:
        return subprocess.CompletedProcess(command, 1, "", "error: it does not end")


def transform(text, step, *flags):
    """The output, and why it is not acceptable or else None."""
    done = opt(text, f"--pass-pipeline=builtin.module({step})", *flags)
    checked = opt(done.stdout) if done.returncode == 0 else done
    errors = re.findall(r"error: .*", checked.stderr) or [f"status {checked.returncode}"]
    return done.stdout, errors[0][:600] if checked.returncode else None


def with_encodings(text, seed):
    """Tensors of one shape all get it or none does, which keeps most ops valid."""

    def encode(found):
        is_chosen = zlib.crc32(f"{seed} {found[1]}".encode()) % 3 == 0
        return f"tensor<{found[1]}{found[2]}{ENCODING * is_chosen}>"

    return re.sub(r"tensor<((?:[\d?]+x)+)(b?f\d+)>", encode, text)


def check_encodings(seeds):
    """Gives the faults, and the number of graphs that had an encoding."""
    batch = Batch(seeds)
    plain = module_of(batch.graphs)
    module = Module({s: with_encodings(t, s) for s, t in plain.graphs.items()}, plain.blobs)
    seeds = [
        s for s in seeds if ENCODING in module.graphs[s] and not opt(module.text([s])).returncode
    ]
    for step in choose_steps(seeds[0]):
        if step.name == "relay-to-tosa":
            continue
        text, error = transform(module.text(seeds), step, *PRINT_FLAGS)
        if error:
            batch.faults.append(Fault(seeds[0], str(step), "an encoding in its batch", error))
            continue
        output = Module.parse(text.replace(ENCODING, ""))
        for seed in seeds:
            batch.check_values(seed, step, output.canonical(seed))
    return batch.faults, len(seeds)


class OddGraph:
    """TOSA ops on squares. In a graph region, an op may take any value, its own too."""

    def __init__(self, seed, is_cyclic):
        self.random, self.seed, self.is_cyclic = random.Random(seed), seed, is_cyclic
        self.types = [self.random.choice([PLAIN] * 4 + [QUANTISED]) for _ in range(14)]

    def operand(self, index, wanted):
        reach = len(self.types) if self.is_cyclic and self.random.random() < 0.3 else index
        names = [f"%v{i}" for i in range(reach) if self.types[i] == wanted]
        return self.random.choice(names[-3:] or ["%x" if wanted == PLAIN else "%q"])

    def op(self, index):
        own = self.types[index]
        a, b = self.operand(index, own), self.operand(index, own)
        numbers = [[self.random.randint(1, 8) / 4 for _ in range(2)] for _ in range(2)]
        moves = [
            f"tosa.transpose {a} {{perms = array<i32: 1, 0>}} : ({own}) -> {own}",
            f"tosa.reshape {a}, %shape : ({own}, !tosa.shape<2>) -> {own}",
            f"tosa.reverse {a} {{axis = 1 : i32}} : ({own}) -> {own}",
            f"tosa.identity {a} : ({own}) -> {own}",
        ]
        if own == QUANTISED:
            stored = "dense<[[1, -2], [3, 100]]> : tensor<2x2xi8>"
            return self.random.choice(
                [*moves, f'"tosa.const"() {{values = {stored}}} : () -> {own}']
            )
        constant = f'"tosa.const"() {{values = dense<{numbers}> : {own}}} : () -> {own}'
        read = f"tosa.variable_read @state{self.seed} : {own}"
        return self.random.choice(
            [
                *moves,
                *[constant] * 3,
                f"tosa.add {a}, {b} : ({own}, {own}) -> {own}",
                f"tosa.mul {a}, {b}, %shift : ({own}, {own}, tensor<1xi8>) -> {own}",
                f"tosa.tanh {a} : ({own}) -> {own}",
                f"tosa.cast {a} : ({own}) -> {own}",
                read,
                f"{read}\ntosa.variable_write @state{self.seed}, {a} : {own}",
            ]
        )

    def text(self):
        body = "\n".join(f"%v{i} = {self.op(i)}" for i in range(len(self.types)))
        last = self.operand(len(self.types), PLAIN)
        every = ", ".join(f"%v{i}" for i in range(len(self.types)))
        use = f'"host.use"({every}) : ({", ".join(self.types)}) -> ()'
        if self.is_cyclic:
            body, last = f'"host.graph"() ({{\n{body}\n{use}\n}}) : () -> ()', "%x"
        quantised = "%q" if self.is_cyclic else self.operand(len(self.types), QUANTISED)
        return f"""tosa.variable @state{self.seed} = dense<0.5> : {PLAIN}
            func.func @g{self.seed}(%x: {PLAIN}, %q: {QUANTISED}) -> ({PLAIN}, {QUANTISED}) {{
            %shift = "tosa.const"() {{values = dense<0> : tensor<1xi8>}} : () -> tensor<1xi8>
            %shape = tosa.const_shape {{values = dense<2> : tensor<2xindex>}} : () -> !tosa.shape<2>
            {body}
            return {last}, {quantised} : {PLAIN}, {QUANTISED}
        }}"""


def check_structures(seeds):
    """Gives the faults, and the number of passes that changed something."""
    text = "\n".join(OddGraph(seed, is_cyclic=seed % 2).text() for seed in seeds)
    before, error = transform(text, "")
    assert not error, error
    faults, changes, kinds = [], 0, set(re.findall(r"!quant[^>]*>", before))
    for step in [*choose_steps(seeds[0]), Step("summary")]:
        after, error = transform(text, step)
        changes += after != before
        if not error and set(re.findall(r"!quant[^>]*>", after)) != kinds:
            error = "a quantised type has changed"
        if error:
            faults.append(Fault(seeds[0], str(step), "fails on its batch", error))
    return faults, changes


def check_odd_graphs(seeds):
    """Gives the faults. Encodings go into one dialect at a time, as a model has."""
    faults, changes = check_structures(seeds)
    assert changes >= 4, "the passes find no work in the odd graphs"
    for dialect in sorted({dialect_of(seed) for seed in seeds}):
        found, count = check_encodings([seed for seed in seeds if dialect_of(seed) == dialect])
        assert count, f"no {dialect} graph took an encoding"
        faults += found
    return faults
