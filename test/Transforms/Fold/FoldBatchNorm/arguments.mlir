// An argument beside constant weights is data, and no cause for the warning of missing weights.
// RUN: precast-opt %s --split-input-file --precast-fold-batch-norm --verify-diagnostics -o /dev/null

!x = tensor<1x2xf32>
!w = tensor<2x2xf32>
func.func @residual(%x: !x) -> !x {
  %w = "relay.const"() {value = dense<[[1.0, 2.0], [3.0, 4.0]]> : !w} : () -> !w
  %0 = "relay.dense"(%x, %w) : (!x, !w) -> !x
  %1 = "relay.add"(%0, %x) : (!x, !x) -> !x
  return %1 : !x
}

// -----

!x = tensor<1x2xf32>
!w = tensor<2x2xf32>
func.func @all_weights_are_arguments(%x: !x, %w: !w, %scale: !x) -> !x {
  %0 = "relay.dense"(%x, %w) : (!x, !w) -> !x
  // expected-warning @+1 {{some weights are elided or are function arguments}}
  %1 = "relay.multiply"(%0, %scale) : (!x, !x) -> !x
  return %1 : !x
}
