# RUN: %python %s
"""The checker itself finds each kind of fault, and blames the right graph."""

from differential import VALIDATE, Batch, Step
from generic_ir import Module

batch = Batch(range(40))
step = Step("fold-constants")
for seed, text in batch.before.items():
    batch.check_values(seed, step, text)
assert not batch.faults, "\n".join(map(str, batch.faults))

# Even under the tolerance of bf16, most graphs show an add that became a subtraction.
adding = {seed: text for seed, text in batch.before.items() if '"tosa.add"' in text}
for seed, text in adding.items():
    batch.check_values(seed, Step("optimize", narrow="bf16"), text.replace("tosa.add", "tosa.sub"))
assert len(batch.faults) > len(adding) / 2, (len(batch.faults), len(adding))

# MLIR verifies TOSA in f64, but the specification has no such type.
batch.faults.clear()
culprit = next(seed for seed, text in adding.items() if "f32" in text)
broken = Module(dict(batch.source.graphs), batch.source.blobs)
broken.graphs[culprit] = (
    '"func.func"() <{function_type = (tensor<f64>) -> tensor<f64>, sym_name = "g"}> ({\n'
    '^bb0(%x: tensor<f64>):\n%y = "tosa.abs"(%x) : (tensor<f64>) -> tensor<f64>\n'
    '"func.return"(%y) : (tensor<f64>) -> ()\n}) : () -> ()\n'
)
survivors = batch.transform(broken, list(range(40)), VALIDATE, "validation")
assert [fault.seed for fault in batch.faults] == [culprit]
assert len(survivors.graphs) == 39
