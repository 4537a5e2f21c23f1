"""Small models in each dialect whose results show a weight as its layer sees it.

In a template, a capital letter in a type is a size, and WEIGHT is the one resource.
"""

import re

import numpy as np

_ZERO = '%zero = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>'
_DOT = (
    "<{dot_dimension_numbers = #stablehlo.dot<lhs_contracting_dimensions = [1], "
    "rhs_contracting_dimensions = [AXIS]>}>"
)

# Given two identities, each gives its weight as [K, N]. The second product keeps the first from
# being the last layer. Beside each is whether it stores the weight as [N, K].
PRODUCTS = {
    "tosa": (
        f"""
func.func @main(%x: tensor<1xKxKxf32>, %next: tensor<1xNxNxf32>) -> tensor<1xKxNxf32> {{
  {_ZERO}
  %w = "tosa.const"() {{values = WEIGHT : tensor<1xKxNxf32>}} : () -> tensor<1xKxNxf32>
  %h = tosa.matmul %x, %w, %zero, %zero
    : (tensor<1xKxKxf32>, tensor<1xKxNxf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1xKxNxf32>
  %y = tosa.matmul %h, %next, %zero, %zero
    : (tensor<1xKxNxf32>, tensor<1xNxNxf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1xKxNxf32>
  return %y : tensor<1xKxNxf32>
}}""",
        False,
    ),
    "relay": (
        """
func.func @main(%x: tensor<KxKxf32>, %next: tensor<NxNxf32>) -> tensor<KxNxf32> {
  %w = "relay.const"() {value = WEIGHT : tensor<NxKxf32>} : () -> tensor<NxKxf32>
  %h = "relay.dense"(%x, %w) : (tensor<KxKxf32>, tensor<NxKxf32>) -> tensor<KxNxf32>
  %y = "relay.dense"(%h, %next) : (tensor<KxNxf32>, tensor<NxNxf32>) -> tensor<KxNxf32>
  return %y : tensor<KxNxf32>
}""",
        True,
    ),
    "linalg": (
        """
func.func @main(%x: tensor<KxKxf32>, %next: tensor<NxNxf32>) -> tensor<KxNxf32> {
  %w = arith.constant WEIGHT : tensor<NxKxf32>
  %zero = arith.constant dense<0.0> : tensor<KxNxf32>
  %room = tensor.empty() : tensor<KxNxf32>
  %t = linalg.transpose ins(%w : tensor<NxKxf32>) outs(%room : tensor<KxNxf32>) permutation = [1, 0]
  %h = linalg.matmul ins(%x, %t : tensor<KxKxf32>, tensor<KxNxf32>)
    outs(%zero : tensor<KxNxf32>) -> tensor<KxNxf32>
  %y = linalg.matmul ins(%h, %next : tensor<KxNxf32>, tensor<NxNxf32>)
    outs(%zero : tensor<KxNxf32>) -> tensor<KxNxf32>
  return %y : tensor<KxNxf32>
}""",
        True,
    ),
    "stablehlo": (
        f"""
func.func @main(%x: tensor<KxKxf32>, %next: tensor<NxNxf32>) -> tensor<KxNxf32> {{
  %w = "stablehlo.constant"() <{{value = WEIGHT : tensor<KxNxf32>}}> : () -> tensor<KxNxf32>
  %h = "stablehlo.dot_general"(%x, %w) {_DOT.replace("AXIS", "0")}
    : (tensor<KxKxf32>, tensor<KxNxf32>) -> tensor<KxNxf32>
  %y = "stablehlo.dot_general"(%h, %next) {_DOT.replace("AXIS", "0")}
    : (tensor<KxNxf32>, tensor<NxNxf32>) -> tensor<KxNxf32>
  return %y : tensor<KxNxf32>
}}""",
        False,
    ),
}

# A table of [N, K] that is also the last layer's weight. Each gives the scores of R of its rows.
TIED_TABLES = {
    "tosa": f"""
func.func @main(%ids: tensor<1xRxi32>) -> tensor<1xRxNxf32> {{
  {_ZERO}
  %w = "tosa.const"() {{values = WEIGHT : tensor<1xNxKxf32>}} : () -> tensor<1xNxKxf32>
  %h = tosa.gather %w, %ids : (tensor<1xNxKxf32>, tensor<1xRxi32>) -> tensor<1xRxKxf32>
  %t = tosa.transpose %w {{perms = array<i32: 0, 2, 1>}} : (tensor<1xNxKxf32>) -> tensor<1xKxNxf32>
  %y = tosa.matmul %h, %t, %zero, %zero
    : (tensor<1xRxKxf32>, tensor<1xKxNxf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1xRxNxf32>
  return %y : tensor<1xRxNxf32>
}}""",
    "linalg": """
func.func @main(%ids: tensor<Rxi32>) -> tensor<RxNxf32> {
  %w = arith.constant WEIGHT : tensor<NxKxf32>
  %rows = tensor.empty() : tensor<RxKxf32>
  %h = linalg.generic {iterator_types = ["parallel", "parallel"],
      indexing_maps = [affine_map<(r, k) -> (r)>, affine_map<(r, k) -> (r, k)>]}
      ins(%ids : tensor<Rxi32>) outs(%rows : tensor<RxKxf32>) {
  ^bb0(%id: i32, %unused: f32):
    %row = arith.index_cast %id : i32 to index
    %column = linalg.index 1 : index
    %value = tensor.extract %w[%row, %column] : tensor<NxKxf32>
    linalg.yield %value : f32
  } -> tensor<RxKxf32>
  %room = tensor.empty() : tensor<KxNxf32>
  %t = linalg.transpose ins(%w : tensor<NxKxf32>) outs(%room : tensor<KxNxf32>) permutation = [1, 0]
  %zero = arith.constant dense<0.0> : tensor<RxNxf32>
  %y = linalg.matmul ins(%h, %t : tensor<RxKxf32>, tensor<KxNxf32>)
    outs(%zero : tensor<RxNxf32>) -> tensor<RxNxf32>
  return %y : tensor<RxNxf32>
}""",
    "stablehlo": f"""
func.func @main(%ids: tensor<Rx1xi32>) -> tensor<RxNxf32> {{
  %w = "stablehlo.constant"() <{{value = WEIGHT : tensor<NxKxf32>}}> : () -> tensor<NxKxf32>
  %h = "stablehlo.gather"(%w, %ids) <{{dimension_numbers = #stablehlo.gather<offset_dims = [1],
      collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>,
      indices_are_sorted = false, slice_sizes = array<i64: 1, WIDTH>}}>
    : (tensor<NxKxf32>, tensor<Rx1xi32>) -> tensor<RxKxf32>
  %y = "stablehlo.dot_general"(%h, %w) {_DOT.replace("AXIS", "1")}
    : (tensor<RxKxf32>, tensor<NxKxf32>) -> tensor<RxNxf32>
  return %y : tensor<RxNxf32>
}}""",
}


def fill(template, weight, **sizes):
    text = re.sub(r"[A-Z](?=x)", lambda letter: str(sizes[letter[0]]), template)
    text = text.replace("WEIGHT", "dense_resource<w>").replace("WIDTH", str(sizes["K"]))
    blob = f"0x04000000{np.float32(weight).tobytes().hex()}"
    return text + f'\n{{-# dialect_resources: {{builtin: {{w: "{blob}"}}}} #-}}'


def product(dialect, weight):
    """For a weight of [K, N]. Gives the text, and the inputs that show the weight."""
    template, is_transposed = PRODUCTS[dialect]
    k, n = weight.shape
    inputs = [np.eye(size, dtype=np.float32) for size in (k, n)]
    text = fill(template, weight.T if is_transposed else weight, K=k, N=n)
    return text, [array[None] for array in inputs] if dialect == "tosa" else inputs


def tied_table(dialect, table, ids):
    shape = {"tosa": (1, -1), "linalg": (-1,), "stablehlo": (-1, 1)}[dialect]
    text = fill(TIED_TABLES[dialect], table, N=len(table), K=table.shape[1], R=len(ids))
    return text, [np.int32(ids).reshape(shape)]


def rounded_by_peak(weight, bits, group):
    """A weight of [K, N] as llama.cpp's Q8_0 or Q4_0 has it, with scales set by the peaks."""
    parts = []
    for part in np.split(weight, range(group, len(weight), group)):
        peak = np.take_along_axis(part, np.abs(part).argmax(0)[None], 0)
        scale = np.float16(np.abs(peak) / 127 if bits == 8 else peak / -8)
        parts.append(
            np.clip(np.rint(part / scale), -(2 ** (bits - 1)), 2 ** (bits - 1) - 1) * scale
        )
    return np.concatenate(parts)


def assert_has_levels(weight, bits, group):
    """Each group along the first axis must be whole multiples of an f16, in the range of `bits`."""
    reaches = np.arange(-(2 ** (bits - 1)), 2 ** (bits - 1))
    reaches = reaches[reaches != 0].reshape(-1, 1, 1)
    for part in np.split(np.float64(weight), range(group, len(weight), group)):
        peak = np.take_along_axis(part, np.abs(part).argmax(0)[None], 0)
        levels = part / np.float16(peak / reaches)
        fits = (levels == np.rint(levels)) & (levels >= reaches.min()) & (levels <= reaches.max())
        assert fits.all(axis=1).any(axis=0).all()
