"""Networks in plain Flax, with seeded weights, and their exports as StableHLO."""

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jax.interpreters import mlir

from .exports import Export


class ResNet(nn.Module):
    widths: tuple[int, ...]  # One for each block. A wider block halves the image.
    classes: int

    @nn.compact
    def __call__(self, x):
        def layer(x, width, size, stride=1):
            x = nn.Conv(width, (size, size), stride, use_bias=False)(x)
            return nn.BatchNorm(use_running_average=True)(x)

        x = nn.max_pool(nn.relu(layer(x, self.widths[0], 7, 2)), (3, 3), (2, 2), "SAME")
        for width in self.widths:
            stride = 1 if width == x.shape[-1] else 2
            y = layer(nn.relu(layer(x, width, 3, stride)), width, 3)
            x = nn.relu(y + (x if stride == 1 else layer(x, width, 1, stride)))
        return nn.Dense(self.classes)(x.mean((1, 2)))


class Decoder(nn.Module):
    """As GPT-2: learned positions, norms before each branch, and a head tied to the table."""

    tokens: int
    width: int
    heads: int
    layers: int

    @nn.compact
    def __call__(self, ids):
        length = ids.shape[1]
        table = nn.Embed(self.tokens, self.width)
        x = table(ids) + nn.Embed(length, self.width)(jnp.arange(length))
        mask = nn.make_causal_mask(ids)
        for _ in range(self.layers):
            x += nn.MultiHeadDotProductAttention(self.heads)(nn.LayerNorm()(x), mask=mask)
            x += nn.Dense(self.width)(nn.gelu(nn.Dense(4 * self.width)(nn.LayerNorm()(x))))
        return table.attend(nn.LayerNorm()(x))


class Recurrent(nn.Module):
    width: int

    @nn.compact
    def __call__(self, x):
        return nn.Dense(self.width)(nn.RNN(nn.OptimizedLSTMCell(self.width))(x))


def _draw(random, path, shape):
    """Flax starts biases and means at 0 and scales and variances at 1, which would hide faults."""
    layer, name = path[-2].key, path[-1].key
    if name == "kernel":
        inputs = shape[0] if layer in ("query", "key", "value") else np.prod(shape[:-1])
        return random.normal(0, inputs**-0.5, shape)
    if name in ("scale", "var"):
        return random.uniform(0.5, 1.5, shape)
    return random.normal(0, {"bias": 0.1, "mean": 0.2, "embedding": 0.05}[name], shape)


def seeded_variables(model, x):
    random = np.random.default_rng(0)
    variables = jax.tree_util.tree_map_with_path(
        lambda path, leaf: np.float32(_draw(random, path, leaf.shape)),
        jax.eval_shape(model.init, jax.random.key(0), x),
    )
    return jax.device_put(variables)


def _export(path, model, inputs, any_batch=False, **traits):
    variables = seeded_variables(model, inputs[0])
    function = jax.jit(lambda x: model.apply(variables, x))
    shape = inputs[0].shape
    if any_batch:
        shape = (*jax.export.symbolic_shape("batch"), *shape[1:])
    exported = jax.export.export(function)(jax.ShapeDtypeStruct(shape, inputs[0].dtype))
    with mlir.make_ir_context():
        module = exported.mlir_module(serialized=False)
        path.write_text(module.operation.get_asm(print_generic_op_form=True))
    samples = [[x, np.asarray(function(x))] for x in inputs]
    return Export(path, samples, from_jax=exported, **traits)


def _normal(*shapes):
    random = np.random.default_rng(1)
    return [random.standard_normal(shape, np.float32) for shape in shapes]


def resnet(path, widths, classes, size, batches=(2,)):
    """With several batch sizes, the export's is symbolic."""
    inputs = _normal(*((batch, size, size, 3) for batch in batches))
    any_batch = len(set(batches)) > 1
    return _export(path, ResNet(widths, classes), inputs, any_batch, has_batch_norms=True)


def decoder(path, length, **sizes):
    ids = np.random.default_rng(1).integers(sizes["tokens"], size=(4, 1, length), dtype=np.int32)
    return _export(path, Decoder(**sizes), list(ids), is_transformer=True)


def recurrent(path, width, steps):
    return _export(path, Recurrent(width), _normal((2, steps, width)))
