"""The windows of TOSA's convolutions and pools, in NumPy."""

import itertools

import numpy as np


def windows(x, kernel, stride, dilation, pad, fill=0):
    """Each place in the kernel, with the elements of x [N, ..., C] that meet it."""
    pairs = list(zip(pad[::2], pad[1::2], strict=True))
    x = np.pad(x, [(0, 0), *pairs, (0, 0)], constant_values=fill)
    for place in itertools.product(*map(range, kernel)):
        spans = zip(x.shape[1:-1], place, kernel, stride, dilation, strict=True)
        yield place, x[:, *(slice(p * d, n - (k - 1 - p) * d, s) for n, p, k, s, d in spans)]


def spread(x, w, stride, pad):
    (n, height, width, _), (outputs, kh, kw, _) = x.shape, w.shape
    rows, columns = (height - 1) * stride[0] + 1, (width - 1) * stride[1] + 1
    y = np.zeros((n, rows + kh - 1, columns + kw - 1, outputs))
    for i, j in itertools.product(range(kh), range(kw)):
        y[:, i : i + rows : stride[0], j : j + columns : stride[1]] += x @ w[:, i, j].T
    grow, cut = np.maximum(pad, 0), np.maximum(np.negative(pad), 0)
    y = np.pad(y, [(0, 0), grow[:2], grow[2:], (0, 0)])
    return y[:, cut[0] : y.shape[1] - cut[1], cut[2] : y.shape[2] - cut[3]]
