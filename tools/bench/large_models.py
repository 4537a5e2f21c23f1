"""Models of any size, from one array of weights that all their layers look into."""

from collections.abc import Iterator

import numpy as np

from .graphs import Function, Value, random_weights

WIDTH, HIDDEN, TOKENS = 2048, 8192, 16
BLOCK_BYTES = 2 * WIDTH * HIDDEN * 4
CHANNELS = 2048


def distinct_weights(count: int, elements: int) -> Iterator[np.ndarray]:
    """Each starts one element after the last, so that a mix-up shows."""
    data = random_weights(elements + count)
    return (data[start : start + elements] for start in range(count))


def _scalar(f: Function, value: float) -> Value:
    return f.op("tosa.const", [], (1, 1, 1), f"values = dense<{value:e}> : tensor<1x1x1xf32>")


def _rms_norm(f: Function, x: Value) -> Value:
    total = f.op("tosa.reduce_sum", [f.mul(x, x)], (1, TOKENS, 1), "axis = 2 : i32")
    mean = f.mul(total, _scalar(f, 1 / WIDTH))
    guarded = f.op("tosa.add", [mean, _scalar(f, 1e-5)], mean.shape)
    return f.mul(x, f.op("tosa.rsqrt", [guarded], mean.shape))


def _product(f: Function, x: Value, weight: np.ndarray) -> Value:
    matrix = f.const(weight.reshape(1, x.shape[2], -1))
    return f.op("tosa.matmul", [x, matrix, f.zeros(1), f.zeros(1)], (1, TOKENS, matrix.shape[2]))


def transformer(blocks: int) -> Function:
    """A language model's feed-forward blocks, each with a norm and two weights of 64 MiB."""
    weights = distinct_weights(2 * blocks, WIDTH * HIDDEN)
    f = Function()
    x = f.argument(1, TOKENS, WIDTH)
    for _ in range(blocks):
        hidden = _product(f, _rms_norm(f, x), next(weights))
        gated = f.mul(hidden, f.op("tosa.sigmoid", [hidden], hidden.shape))
        x = f.op("tosa.add", [x, _product(f, gated, next(weights))], x.shape)
    return f.returning(x)


def convolutions(widths: list[int]) -> Function:
    """Every weight is transposed, takes in a batch norm and is narrowed: three new copies.

    A layer of CHANNELS outputs has 64 MiB. Only the last may have another width.
    """
    weights = distinct_weights(len(widths), max(widths) * CHANNELS * 4)
    f = Function()
    x = f.argument(1, 2, 2, CHANNELS)
    for width, weight in zip(widths, weights, strict=True):
        oihw = f.const(weight.reshape(-1, CHANNELS, 2, 2)[:width])
        x = f.batch_norm(f.conv2d(x, f.transpose(oihw, 0, 2, 3, 1)), 3)
        x = f.op("tosa.tanh", [x], x.shape)
    return f.returning(x)


def many_layers(count: int) -> Function:
    """Each has a weight of 0.8 MB."""
    width = 448
    f = Function()
    x = f.argument(1, TOKENS, width)
    for weight in distinct_weights(count, width * width):
        x = f.op("tosa.tanh", [_product(f, x, weight)], x.shape)
    return f.returning(x)
