# RUN: rm -rf %t && %python %s %t
"""StableHLO and CHLO ops, as JAX emits them, against XLA."""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax_runs import check
from run_tool import run_tests

# Every float type holds these.
FLOATS = np.array([0, -0.0, 1, -1, 0.5, -2.5, 3, 100, 2**-10, 30720, np.inf, -np.inf, np.nan])
EXACT = ["abs", "neg", "sign", "floor", "ceil", "round", "is_finite"]
ROUNDED = "exp expm1 log log1p sqrt rsqrt cbrt sin tan tanh logistic erf erfc erf_inv asinh"
PAIRS = ["add", "mul", "div", "rem", "max", "min", "nextafter", "ne", "le"]
INTEGER_PAIRS = "sub mul div rem max lt shift_left shift_right_logical shift_right_arithmetic"


def every_pair(values):
    return [grid.ravel() for grid in np.meshgrid(values, values)]


def applied(name, dtype, arity):
    return lambda *operands: getattr(lax, name)(*(x.astype(dtype) for x in operands[:arity]))


def converted(source, target):
    return lambda x, _: x.astype(source).astype(target)


def test_floats():
    cases = {}
    for dtype, steps in [("float32", 8), ("float16", 1), ("bfloat16", 1)]:
        cases |= {f"{name} {dtype}": (applied(name, dtype, 1), 0) for name in EXACT}
        cases |= {f"{name} {dtype}": (applied(name, dtype, 1), steps) for name in ROUNDED.split()}
        cases |= {f"{name} {dtype}": (applied(name, dtype, 2), 0) for name in PAIRS}
        cases[f"pow {dtype}"] = applied("pow", dtype, 2), steps
        for target in ["int8", "uint32", "int64", "bool", "float16", "float8_e5m2"]:
            cases[f"{dtype} to {target}"] = converted(dtype, target), 0
    # A type that was demoted would lose these digits.
    cases["div float64"] = applied("div", "float64", 2), 0
    cases["exp float64"] = applied("exp", "float64", 1), 8
    check(cases, every_pair(FLOATS))


def test_integers():
    def on(dtype, function):
        return lambda x, y: function(x.astype(dtype), y.astype(dtype))

    def pool(x, _):
        return lax.reduce_window(
            x.reshape(1, 4, 9, 4), x.dtype.type(0), lax.max, *[(1, 2, 2, 1)] * 2
        )

    def slices(x, y):
        take = partial(lax.dynamic_slice, allow_negative_indices=False)
        return [take(y, (x[i],), (30,)) for i in (3, 6, 11)]

    functions = {name: getattr(lax, name) for name in INTEGER_PAIRS.split()}
    functions["order"] = lambda x, _: (jnp.sort(x), lax.top_k(x, 20), x.argmax())
    functions["to float"] = lambda x, _: x.astype("float32")
    functions |= {"pool": pool, "slices": slices}
    cases = {
        f"{name} {dtype}": (on(dtype, function), 0)
        for name, function in functions.items()
        for dtype in ["uint8", "int64", "uint64"]
    }
    cases["wide dot"] = on("uint8", partial(lax.dot, preferred_element_type="uint32")), 0
    cases["truth"] = lambda x, y: [f(x > 2, y > 2) for f in (jnp.add, jnp.minimum, jnp.less)], 0
    values = np.array([0, 1, 2, 7, 8, 65, -1, -7, 200, 2**40 + 1, 2**63 - 1, -(2**63)])
    check(cases, every_pair(values))


# Small whole numbers, whose sums are exact in any order.
rng = np.random.default_rng(0)
WEIGHT = rng.integers(-3, 4, (3, 3, 4, 4)).astype("float32")


def conv(x, w=WEIGHT, strides=(1, 1), padding="SAME", layouts=("NHWC", "HWIO", "NHWC"), **more):
    return lax.conv_general_dilated(x, w, strides, padding, dimension_numbers=layouts, **more)


def narrow(function, dtype):
    """The sums have more digits than the operands' type."""
    return lambda x, _: function(
        (x / 4 + 64).astype(dtype), WEIGHT.astype(dtype), preferred_element_type="float32"
    )


def window(x, start, combine, padding, **more):
    return lax.reduce_window(
        x, np.float32(start), combine, (1, 3, 2, 1), (1, 2, 1, 1), padding, **more
    )


def recur(x):
    return lax.scan(lambda carried, row: (carried + row, carried * row), x[:, 0], x.swapaxes(0, 1))


LAYERS = {
    "strided conv": lambda x, _: conv(x, strides=(2, 2)),
    "dilated conv": lambda x, _: conv(
        x, padding=((2, -1), (1, 2)), lhs_dilation=(2, 1), rhs_dilation=(1, 2)
    ),
    "grouped conv": lambda x, _: conv(
        x,
        WEIGHT[:, :, :2].transpose(1, 3, 0, 2),
        layouts=("NWHC", "WOHI", "HCNW"),
        feature_group_count=2,
    ),
    "max pool": lambda x, _: window(x, -np.inf, lax.max, "SAME"),
    "running sum": lambda x, _: x.cumsum(1),
    "scores": lambda x, _: jnp.einsum("bqhd,bkhd->bhqk", x, x),
    "reductions": lambda x, _: (x.sum((1, 2)), x.max(0), x.argmax(1), (x > 0).all(1)),
    "pad": lambda x, _: lax.pad(x, np.float32(3), ((0, 0, 0), (1, -1, 2), (-1, 2, 0), (0, 1, 1))),
    "moves": lambda x, _: (jnp.concatenate([x[:, ::-1], x[:, 1::2]], 1), x.reshape(-1, 4).T),
    "iota": lambda x, _: jnp.tril(x),
    "gather": lambda x, i: (x[:, i], x[0, i, i], jnp.take(x, i, 2)),
    "batched gather": lambda x, _: jax.vmap(lambda a, b: a[b])(x, x.argmin(1)[:, 0, 0]),
    "scatter": lambda x, i: (x.at[:, i].add(1), x.at[0, i, i].max(0.5), x.at[:, i[0]].set(x[:, 0])),
    "dynamic slice": lambda x, i: lax.dynamic_update_slice_in_dim(
        x, lax.dynamic_slice_in_dim(x, i[0], 2, 1), i[2], 1
    ),
    "sort": lambda x, _: (jnp.sort(x, 1), jnp.argsort(x, 2, descending=True), lax.top_k(x, 2)),
    "while": lambda x, _: recur(x),
    "case": lambda x, i: [lax.switch(i[k], [jnp.negative, jnp.square, jnp.abs], x) for k in (0, 2)],
}
STATIC_LAYERS = {
    "depthwise conv": lambda x, _: conv(x, WEIGHT[:, :, :1], feature_group_count=4),
    "dilated window": lambda x, _: window(
        x, 0, lax.add, ((0, 0), (1, 1), (0, 2), (0, 0)), base_dilation=(1, 2, 1, 1)
    ),
    "f16 conv": narrow(conv, "float16"),
    "bf16 conv": narrow(conv, "bfloat16"),
    "f16 dot": narrow(jnp.dot, "float16"),
    "bf16 dot": narrow(jnp.dot, "bfloat16"),
    "bf16 sum": lambda x, _: jnp.dot(*[jnp.abs(x[0].ravel() + 9).astype("bfloat16")] * 2),
    "algorithm": lambda x, _: jnp.dot(x, WEIGHT[0, 0], precision="F32_F32_F32"),
    "bits": lambda x, _: lax.bitcast_convert_type(lax.optimization_barrier(x), np.uint8),
    "random": lambda _, i: jax.random.bits(jax.random.key(i[0]), (5,), "uint32"),
}


def sample(*shape):
    x = rng.integers(1, 9, shape).astype("float32") * rng.choice(np.float32([-1, 1]), shape)
    x[-1, 2, 3, 1], x[-1, 0, 0, 0], x[-1, 3, 4:, 2] = np.nan, np.inf, -np.inf
    return x, np.int32([1, 3, 9, -2, 1])


def within_rounding(layers):
    # A sum that comes to zero may have either sign.
    return {name: (function, 1e-3) for name, function in layers.items()}


def test_layers():
    check(within_rounding(LAYERS | STATIC_LAYERS), sample(2, 6, 7, 4))


def test_dynamic_shapes():
    sizes = jax.export.symbolic_shape("b, h, w, 4", constraints=["h >= 4"])
    specifications = [jax.ShapeDtypeStruct(sizes, "float32"), jax.ShapeDtypeStruct((5,), "int32")]
    check(within_rounding(LAYERS), sample(3, 5, 6, 4), specifications=specifications)


run_tests(globals())
