# RUN: rm -rf %t && %python %s %t
"""Folds that are exact on paper, and wrong in the type that the graph has or will get."""

import numpy as np
from faults.cases import BF16, F16, Within, every_way_to, fault, harmless, main
from faults.checks import computes_in, folded

FOLD = "precast-optimize"
NARROW_LAYERS = computes_in("f16")


def head_of_image_model(g, side, pool):
    image = g.argument(g.uniform(60, 120, 1, side, side, 2))
    features = g.unary("relu", g.conv(image, g.uniform(0.4, 0.8, 3, 2)))
    return g.conv(pool(features), g.uniform(0.2, 0.6, 2, 3))


@fault(every_way_to("f16"), side=40)
@harmless(F16, NARROW_LAYERS, folded, side=2)
def mean_before_conv(g, side):
    """With the mean's 1 / 1600 in its weights, the last layer would read a sum of 170,000."""
    return head_of_image_model(g, side, lambda x: g.mean([1, 2], x))


@fault(F16, side=40)
def divided_sum_before_conv(g, side):
    """The same with a divisor of its own, which relay's mean does not show."""
    return head_of_image_model(g, side, lambda x: g.div(g.reduce("sum", [1, 2], x), side**2))


@fault(every_way_to("f16"), factor=128, size=700)
@harmless(F16, NARROW_LAYERS, folded, factor=2, size=1)
def author_prescale(g, factor, size):
    """The author divides a large stream before a layer, and multiplies after it, to fit f16."""
    x = g.argument(g.uniform(0.5, 1, 4, 8) * size * factor)
    return g.mul(g.dense(g.mul(x, 1 / factor), g.normal(0.05, 8, 8)), factor)


@fault(every_way_to("f16"), mean=[384_400, 9000, 0, 45], deviation=[21_000, 3, 1, 12])
@fault([F16, BF16], mean=[2000, 900, 0, 45], deviation=[2, 3, 1, 12], within=Within(relative=0.03))
@harmless(F16, NARROW_LAYERS, folded, mean=[0.5, 0.4, 0, -0.3], deviation=[0.25, 0.3, 1, 2])
def standardise(g, mean, deviation):
    """Raw features overflow f16, or differ only in digits that it lacks."""
    mean, deviation = np.tile(mean, 2), np.tile(deviation, 2)
    x = g.argument(mean + deviation * g.normal(1, 4, 8))
    return g.dense(g.mul(g.sub(x, mean), 1 / deviation), g.normal(0.4, 8, 8))


@fault(FOLD)
def sub_then_mul_f16(g):
    """x * 70 overflows, though 900 * 70 and the result do not."""
    return g.mul(g.sub(g.argument(g.uniform(880, 990, 4, 8), "f16"), 900), 70)


@fault(FOLD, within=Within(relative=1e-4))
def sub_then_mul_f32(g):
    """x - m is exact. x * k - m * k is the difference of two rounded products."""
    return g.mul(g.sub(g.argument(3e6 + g.uniform(-2, 2, 4, 8)), 3e6), 777)


@harmless(FOLD, folded, element="f16")
@harmless(FOLD, folded, element="f32", within=Within(relative=1e-4))
def sub_then_mul_after_layer(g, element):
    x = g.argument(g.normal(1, 4, 8), element)
    return g.mul(g.sub(g.dense(x, g.normal(0.4, 8, 8)), 0.75), 1.5)


@fault(FOLD)
def batch_norm_f16(g):
    """As a scale and a shift, this overflows in the product and cancels in the sum."""
    mean, variance = g.uniform(480, 520, 8), g.uniform(2.4e-4, 2.6e-4, 8)
    x = g.argument(mean + g.uniform(-4, 60, 4, 8), "f16")
    return g.batch_norm(x, g.uniform(1.8, 1.9, 8), g.normal(1, 8), mean, variance)


@harmless(FOLD, folded)
def batch_norm_f16_after_layer(g):
    x = g.dense(g.argument(g.normal(1, 4, 8), "f16"), g.normal(0.4, 8, 8))
    gamma, variance = g.uniform(0.5, 2, 2, 8)
    return g.batch_norm(x, gamma, g.normal(1, 8), g.normal(0.5, 8), variance)


def layer_with_faint_channel(g, element, weight, scale):
    weights, scales = g.uniform(0.1, 0.3, 8, 8), g.uniform(0.8, 1.6, 8)
    weights[5] *= weight
    scales[5] *= scale
    return g.mul(g.dense(g.argument(g.uniform(5000, 9000, 4, 8), element), weights), scales)


@fault(every_way_to("f16"), weight=0.03, scale=2e-6)
@harmless(F16, NARROW_LAYERS, folded, weight=0.5, scale=0.2)
def vanishing_channel(g, weight, scale):
    """One channel's folded weights fit f32, and become zero when the layer goes narrow."""
    return layer_with_faint_channel(g, "f32", weight, scale)


@fault(FOLD, weight=8e-4, scale=1.5e-4)
@harmless(FOLD, folded, weight=0.5, scale=0.2)
def vanishing_channel_f16(g, weight, scale):
    """They become zero in the fold itself, while the largest weight stays ordinary."""
    return layer_with_faint_channel(g, "f16", weight, scale)


main()
