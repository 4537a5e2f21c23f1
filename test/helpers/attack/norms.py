"""Norms and softmaxes in the spellings of several exporters, and near misses of them.

A near miss differs from the real thing in one place, and can give a result that no norm can.
"""

import math

import numpy as np
from graph_builder import need

from .writer import Writer

NORM_MISSES = (
    "other tensor", "uncentred data", "scaled data", "transposed data", "scrambled", "shuffled",
    "part of the data", "mixed product", "no square", "largest square", "least square",
    "moments", "negative factor", "factor for each row", "no epsilon", "negative epsilon",
    "subtracted epsilon", "minimum with epsilon", "epsilon outside", "no root", "other power",
    "root as factor", "clamped statistic", "narrow statistic", "applied twice", "inverted",
    "spread data",
)  # fmt: skip
SOFTMAX_MISSES = (
    "no maximum", "minimum", "other tensor", "maximum of other axis", "sum of other axis",
    "scrambled maximum", "scrambled sum", "reversed difference", "late factor", "part of the sum",
    "other numerator", "raised maximum", "lowered maximum", "late mask", "mean", "added maximum",
)  # fmt: skip
MASKS = (-np.inf, float(np.finfo(np.float32).min), -1e9, -1e4)


class Norms(Writer):
    has_huge_statistics = False

    def note_statistics_of(self, x):
        """The proof leaves out that these may overflow f32."""
        self.has_huge_statistics |= bool((np.isfinite(x.array) & (abs(x.array) > 1e17)).any())

    def epsilon(self):
        return self.pick(1e-5, 1e-5, 1e-5, 1e-6, 1e-12, 1e-3, 1, 1e-30, 1e-38, 1e-44)

    def gamma(self, size):
        spread = self.pick(0, 0.3, 0.3, 3)
        signs = np.where(self.numbers.random(size) < 0.2, -1, 1)
        return signs * np.exp(spread * self.numbers.standard_normal(size)) * self.pick(1, 1, 1, 300)

    def mean(self, axes, *operands, **term):
        count = math.prod(operands[0].shape[axis] for axis in axes)
        if not term and self.chance(0.15):
            return self.reduce("sum", axes, self.mul(operands[0], 1 / count))
        total = self.reduce("sum", axes, *operands, **term)
        return self.mul(total, 1 / count) if self.chance(0.6) else self.div(total, count)

    def scrambled(self, statistic, x):
        """The same elements, laid out so that they meet other parts of `x`."""
        orders = [
            order
            for order in self.swaps(x.rank)
            if all(statistic.shape[old] in (1, x.shape[new]) for new, old in enumerate(order))
            and any(statistic.shape[old] > 1 for new, old in enumerate(order) if new != old)
        ]
        need(orders)
        order = self.pick(*orders)
        if self.chance(0.5):
            return self.transpose(statistic, order)
        return self.reshape(statistic, [statistic.shape[axis] for axis in order])

    def square(self, x):
        return self.mul(x, x) if self.chance(0.7) else self.binary("pow", x, 2)

    def variance(self, x, data, axes, miss):
        """Of `data`, which is `x`, perhaps centred."""
        match miss:
            case "other tensor":
                data = self.twin(data)
            case "transposed data":
                data = self.scrambled(data, data)
            case "part of the data":
                data = self.halves(data, axes[0])[0]
            case "mixed product":
                return self.mean(axes, data, self.twin(data), term=self.mul)
            case "no square":
                return self.mean(axes, data, term=lambda x: self.unary("abs", x))
            case "largest square" | "least square":
                kind = "max" if miss == "largest square" else "min"
                return self.reduce(kind, axes, data, term=self.square)
            case "moments":
                moment = self.mean(axes, x, term=self.square)
                return self.binary("maximum", self.sub(moment, self.square(self.mean(axes, x))), 0)
        if self.chance(0.1):
            variance = self.reduce("sum", axes, data, term=self.square)
        else:
            variance = self.mean(axes, data, term=self.square)
        match miss:
            case "scrambled":
                return self.scrambled(variance, x)
            case "shuffled":
                return self.shuffle(variance, self.any_axis(x))
            case "negative factor":
                return self.mul(variance, -1e-6)
            case "factor for each row":
                return self.mul(variance, self.along(x, 0, [1, *[1e-4] * (x.shape[0] - 1)]))
            case "clamped statistic":
                return self.clamp(variance, 0, 1e-2)
            case "narrow statistic":
                return self.cast(self.cast(variance, self.pick("f16", "bf16")), x.element)
        return variance

    def guarded(self, variance, miss):
        epsilon = self.epsilon()
        match miss:
            case "no epsilon" | "epsilon outside":
                return variance
            case "negative epsilon":
                return self.add(variance, -epsilon)
            case "subtracted epsilon":
                return self.sub(*self.either_order(variance, epsilon))
            case "minimum with epsilon":
                return self.binary("minimum", variance, epsilon)
        guard = self.pick("add", "add", "add", "maximum")
        return self.binary(guard, *self.either_order(variance, epsilon))

    def divided(self, data, variance, *factors, miss):
        variance = self.guarded(variance, miss)
        match miss or self.pick("rsqrt", "rsqrt", "reciprocal", "power", "quotient"):
            case "quotient":
                inverse = None
            case "epsilon outside":
                inverse = self.unary("reciprocal", self.add(self.unary("sqrt", variance), 1e-6))
            case "reciprocal":
                inverse = self.unary("reciprocal", self.unary("sqrt", variance))
            case "power":
                inverse = self.binary("pow", variance, -0.5)
            case "other power":
                inverse = self.binary("pow", variance, self.pick(-1, -0.25, -0.51))
            case "no root":
                inverse = self.unary("reciprocal", variance)
            case "root as factor":
                inverse = self.unary("sqrt", variance)
            case "inverted":
                return self.div(self.unary("sqrt", variance), data)
            case _:
                inverse = self.unary("rsqrt", variance)
        for factor in factors:
            if inverse and self.chance(0.5):
                inverse = self.mul(*self.either_order(inverse, factor))
            else:
                data = self.mul(*self.either_order(data, factor))
        if not inverse:
            return self.div(data, self.unary("sqrt", variance))
        y = self.mul(*self.either_order(data, inverse))
        return self.mul(y, inverse) if miss == "applied twice" else y

    def standardize(self, x, axes, factors=()):
        miss = self.pick(*NORM_MISSES) if self.chance(0.35) else None
        self.tags.append(f"norm: {miss or 'true'}")
        self.note_statistics_of(x)
        data = x
        if miss in ("uncentred data", "moments") or self.chance(0.5):
            data = self.sub(x, self.mean(axes, x))
        variance = self.variance(x, data, axes, miss)
        if data is not x and self.chance(0.2):
            # A second mean, which may round another way, or be another tensor's.
            data = self.sub(x, self.mean(axes, self.twin(x) if self.chance(0.2) else x))
        match miss:
            case "uncentred data":
                data = x
            case "scaled data":
                data = self.mul(data, self.pick(3, -40, 1.01))
            case "spread data":
                # A statistic of one element, whose quotient then goes to all places along the axis.
                data = self.reduce("max", axes, data)
                variance = self.mean(axes, data, term=self.square)
                data = self.mul(data, self.constant(np.ones(x.shape), x.element))

        def formula(*operands):
            return self.divided(*operands, miss=miss)

        operands = data, variance, *factors
        return self.fused(formula, *operands) if self.chance(0.4) else formula(*operands)

    def in_groups(self, x):
        size = x.shape[-1]
        groups = math.gcd(size, self.pick(2, 3))
        grouped = self.reshape(x, [x.shape[0], math.prod(x.shape[1:-1]), groups, size // groups])
        return self.reshape(self.standardize(grouped, self.pick([3], [1, 3])), x.shape)

    def norm(self, x):
        """Over the channels, another axis, all places or groups of channels."""
        last = x.rank - 1
        gamma, beta = self.gamma(x.shape[last]), self.offsets(x.shape[last])
        places = list(range(1, last)) or [0]
        axes = self.pick(
            [last], [last], [last], [last], [self.any_axis(x)], places, [*places, last]
        )
        is_early = self.chance(0.25)
        factors = [self.along(x, last, gamma)] if is_early else []
        with self.perhaps_kept():
            if not is_early and self.chance(0.15):
                y = self.in_groups(x)
            elif not is_early and self.chance(0.06):
                narrow = self.cast(x, self.pick("f16", "f16", "bf16"))
                y = self.cast(self.standardize(narrow, axes), x.element)
            else:
                y = self.standardize(x, axes, factors)
        if not is_early:
            y = self.mul(*self.either_order(y, self.along(x, last, gamma)))
        aim = y.array / gamma**2
        if self.chance(0.6):
            y = self.add_bias(y, last, beta)
        y.aim = aim
        return self.then_layer(y)

    def masked(self, x):
        fill = self.pick(*MASKS)
        shape = [1] * (x.rank - 2) + list(x.shape[-2:])
        hidden = self.numbers.random(shape) < self.pick(0.3, 0.7)
        if self.chance(0.7):
            hidden[..., 0] = False
        if self.chance(0.4):
            return self.add(x, self.constant(np.where(hidden, fill, 0), x.element))
        if self.depth or self.chance(0.3):
            return self.select(self.compare("greater", self.constant(hidden), 0.5), fill, x)
        if self.chance(0.5):
            return self.select(self.argument(hidden, "i1"), fill, x)
        shown = self.argument(~hidden, promise=(0, 1))
        return self.add(x, self.mul(self.sub(1, shown), fill))

    def shifted(self, x, axis, miss):
        if miss == "no maximum":
            return x
        source = self.twin(x) if miss == "other tensor" else x
        axis = (axis + 1) % x.rank if miss == "maximum of other axis" else axis
        top = self.reduce("min" if miss == "minimum" else "max", [axis], source)
        match miss:
            case "scrambled maximum":
                top = self.scrambled(top, x)
            case "raised maximum":
                top = self.binary("maximum", top, self.pick(0, 200))
            case "lowered maximum":
                top = self.binary("minimum", top, 0)
            case "reversed difference":
                return self.sub(top, x)
            case "added maximum":
                return self.add(x, top)
            case None if self.chance(0.15):
                top = self.binary("maximum", top, -np.inf)
        x = self.sub(x, top)
        if miss == "late factor":
            return self.mul(x, self.pick(-1, 0.5, 0))
        return self.masked(x) if miss == "late mask" else x

    def softmax(self, x, axis):
        miss = self.pick(*SOFTMAX_MISSES) if self.chance(0.35) else None
        self.tags.append(f"softmax: {miss or 'true'}")
        with self.perhaps_kept():
            shifted = self.shifted(x, axis, miss)
            powers = terms = self.unary("exp", shifted)
            if miss == "part of the sum":
                terms = self.halves(powers, axis)[0]
            axes = [(axis + 1) % x.rank if miss == "sum of other axis" else axis]
            total = self.mean(axes, terms) if miss == "mean" else self.reduce("sum", axes, terms)
            if miss == "scrambled sum":
                total = self.scrambled(total, x)
            if miss == "other numerator":
                powers = self.unary("exp", self.twin(shifted))
            if self.chance(0.1):
                return self.sub(shifted, self.unary("log", total))
            return self.div(powers, total)

    def any_softmax(self, x):
        axis = self.pick(x.rank - 1, self.any_axis(x))
        return self.then_layer(self.softmax(self.masked(x) if self.chance(0.4) else x, axis))

    def attention(self, x):
        need(x.rank == 3)
        size = x.shape[2]
        queries, keys, values = (self.layer(x, size) if self.chance(0.4) else x for _ in range(3))
        if self.chance(0.15):
            queries = self.rotation(queries)
        scores = self.matmul(queries, self.transpose(keys, [0, 2, 1]))
        if self.chance(0.6):
            scores = self.mul(scores, self.pick(size**-0.5, 1e-4, 100))
        if self.chance(0.5):
            scores = self.masked(scores)
        shares = self.softmax(scores, self.pick(2, 2, 2, 2, 1))
        if self.chance(0.25):
            shares = self.pick(self.swap_axes, self.scale, self.shift, self.round_trip)(shares)
            need(shares.shape == scores.shape)
        if self.chance(0.15):
            turned = self.matmul(*(self.transpose(y, [0, 2, 1]) for y in (values, shares)))
            return self.transpose(turned, [0, 2, 1])
        return self.matmul(shares, values)
