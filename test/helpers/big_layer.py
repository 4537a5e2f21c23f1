"""A convolution whose weight is large enough to be split among threads.

`big_layer` gives the text of a TOSA module with seeded random values and its weight in a resource.
Folding it must transpose that weight, scale it, and pass a shift through it.
"""

import numpy as np


def big_layer(outputs, inputs):
    """A transposed weight, with a shift before the layer and a scale after it."""
    rng = np.random.default_rng(0)
    oihw, ohwi = f"tensor<{outputs}x{inputs}x2x2xf32>", f"tensor<{outputs}x2x2x{inputs}xf32>"
    x, y = f"tensor<1x2x2x{inputs}xf32>", f"tensor<1x1x1x{outputs}xf32>"
    bias, zero = f"tensor<{outputs}xf32>", "tensor<1xf32>"
    per_input = f"tensor<1x1x1x{inputs}xf32>"

    def data(count):
        return rng.standard_normal(count, np.float32).tobytes().hex()

    return f"""
func.func @main(%x: {x}) -> {y} {{
  %w = "tosa.const"() <{{values = dense_resource<w> : {oihw}}}> : () -> {oihw}
  %bias = "tosa.const"() <{{values = dense<0.0> : {bias}}}> : () -> {bias}
  %zero = "tosa.const"() <{{values = dense<0.0> : {zero}}}> : () -> {zero}
  %none = "tosa.const"() <{{values = dense<0> : tensor<1xi8>}}> : () -> tensor<1xi8>
  %shift = "tosa.const"() <{{values = dense<"0x{data(inputs)}"> : {per_input}}}> : () -> {per_input}
  %scale = "tosa.const"() <{{values = dense<"0x{data(outputs)}"> : {y}}}> : () -> {y}
  %0 = tosa.transpose %w {{perms = array<i32: 0, 2, 3, 1>}} : ({oihw}) -> {ohwi}
  %1 = tosa.add %x, %shift : ({x}, {per_input}) -> {x}
  %2 = tosa.conv2d %1, %0, %bias, %zero, %zero {{acc_type = f32, pad = array<i64: 0, 0, 0, 0>,
      stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>}}
      : ({x}, {ohwi}, {bias}, {zero}, {zero}) -> {y}
  %3 = tosa.mul %2, %scale, %none : ({y}, {y}, tensor<1xi8>) -> {y}
  return %3 : {y}
}}
{{-# dialect_resources: {{ builtin: {{ w: "0x04000000{data(outputs * inputs * 4)}" }} }} #-}}
"""
