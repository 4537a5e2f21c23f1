"""The windows of convolutions and pools, in NumPy, on channels-last arrays.

A `pad` has the amounts before and after each spatial axis, as TOSA lists them.
"""

from functools import reduce

import numpy as np


def taps(x, kernel, strides, dilation):
    """For each place in the kernel, the elements of a channels-last array that it meets."""
    room = [n - (k - 1) * d for n, k, d in zip(x.shape[1:-1], kernel, dilation, strict=True)]
    if min(room) < 1:
        raise ValueError("the window does not fit")
    for tap in np.ndindex(*kernel):
        spans = zip(tap, dilation, room, strides, strict=True)
        yield tap, x[:, *(slice(t * d, t * d + n, s) for t, d, n, s in spans)]


def padded(x, pairs, value=0):
    """Negative amounts crop."""
    grown = [(max(a, 0), n, max(b, 0)) for n, (a, b) in zip(x.shape, pairs, strict=True)]
    result = np.full([sum(sizes) for sizes in grown], value, x.dtype)
    result[tuple(slice(a, a + n) for a, n, _ in grown)] = x
    return result[tuple(slice(max(-a, 0), b if b < 0 else None) for a, b in pairs)]


def spatial(pad):
    return [(0, 0), *zip(pad[::2], pad[1::2], strict=True), (0, 0)]


def windows(x, kernel, stride, dilation, pad, fill=0):
    """The taps of the padded array."""
    return taps(padded(x, spatial(pad), fill), kernel, stride, dilation)


def convolve(x, weight, pad, strides, dilation, groups=1):
    """NHWC by OHWI, with any number of spatial axes."""
    weight = weight.reshape(groups, -1, *weight.shape[1:])
    total = 0
    for tap, seen in windows(x, weight.shape[2:-1], strides, dilation, pad):
        seen = seen.reshape(*seen.shape[:-1], groups, weight.shape[-1])
        total = total + np.einsum("...gi,goi->...go", seen, weight[:, :, *tap])
    return total.reshape(*total.shape[:-2], groups * weight.shape[1])


def convolve_transposed(x, weight, pad, strides, dilation=(1, 1), groups=1):
    """NHWC by OHWI, where the weight has the inputs of all groups."""
    if groups > 1:
        parts = zip(np.split(x, groups, 3), np.split(weight, groups, 3), strict=True)
        return np.concatenate([convolve_transposed(*p, pad, strides, dilation) for p in parts], 3)
    (n, h, w, _), (outputs, kh, kw, _) = x.shape, weight.shape
    h, w = (h - 1) * strides[0] + 1, (w - 1) * strides[1] + 1
    total = np.zeros((n, h + (kh - 1) * dilation[0], w + (kw - 1) * dilation[1], outputs))
    for tap, seen in taps(total, (kh, kw), strides, dilation):
        seen += x @ weight[:, *tap].T
    return padded(total, spatial(pad))


def pool(combine, x, pad, fill, kernel, strides, dilation=(1, 1)):
    cells = windows(x.astype(np.float64), kernel, strides, dilation, pad, fill)
    return reduce(combine, (seen for _, seen in cells))
