// An fp8 weight gets a power of two for each output channel, which brings that channel's largest
// value near the top of the type: 448 = 1.75 * 2^8 in f8E4M3FN, and 57344 = 1.75 * 2^15 in f8E5M2.
// Each case's weight has two channels, of 256s and of 1024s, and precast-fold-constants makes it.
// DEFINE: %{opt} = precast-opt %s --precast-fold-constants
// RUN: %{opt} --precast-compress-weights='to=f8E4M3FN explain=true' --verify-diagnostics=only-expected -o %t
// RUN: FileCheck %s < %t
// RUN: %validate --allow-unregistered-dialect %t
// RUN: %{opt} --precast-compress-weights=to=f8E5M2 | FileCheck %s --check-prefix=E5M2

!one = tensor<1xf32>
!column = tensor<2x1xf32>

// CHECK-LABEL: @relay_dense_has_its_channels_first
// CHECK-NEXT: %[[STORED:.+]] = "relay.const"() {value = dense<2.560000e+02> : tensor<2x512xf8E4M3FN>}
// CHECK-NEXT: %[[WIDE:.+]] = "relay.cast"(%[[STORED]]) {precast.compressed} : {{.*}} -> tensor<2x512xf32>
// CHECK-NEXT: %[[SCALES:.+]] = "relay.const"
// CHECK-SAME{LITERAL}: dense<[[1.000000e+00], [4.000000e+00]]> : tensor<2x1xf32>
// CHECK-NEXT: %[[W:.+]] = "relay.multiply"(%[[WIDE]], %[[SCALES]])
// CHECK-NEXT: "relay.dense"(%arg0, %[[W]])
// E5M2-LABEL: @relay_dense_has_its_channels_first
// E5M2-NEXT: dense<3.276800e+04> : tensor<2x512xf8E5M2>
// E5M2{LITERAL}: dense<[[7.812500e-03], [3.125000e-02]]>
func.func @relay_dense_has_its_channels_first(%x: tensor<512xf32>) -> tensor<2xf32> {
  // expected-remark @+1 {{compressed relay.const to f8E4M3FN}}
  %few = "relay.const"() {value = dense<[[256.0], [1024.0]]> : !column} : () -> !column
  %ones = "relay.const"() {value = dense<1.0> : tensor<512xf32>} : () -> tensor<512xf32>
  %w = "relay.multiply"(%few, %ones) : (!column, tensor<512xf32>) -> tensor<2x512xf32>
  %y = "relay.dense"(%x, %w) : (tensor<512xf32>, tensor<2x512xf32>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}

// CHECK-LABEL: @tosa_matmul_has_its_channels_last
// CHECK: %[[STORED:.+]] = "tosa.const"() <{values = dense<2.560000e+02> : tensor<1x512x2xf8E4M3FN>}>
// CHECK-NEXT: %[[WIDE:.+]] = tosa.cast %[[STORED]] {precast.compressed}
// CHECK-NEXT: %[[SCALES:.+]] = "tosa.const"
// CHECK-SAME{LITERAL}: dense<[[[1.000000e+00, 4.000000e+00]]]> : tensor<1x1x2xf32>
// CHECK: %[[W:.+]] = tosa.mul %[[WIDE]], %[[SCALES]]
// CHECK-NEXT: tosa.matmul %arg0, %[[W]]
// E5M2-LABEL: @tosa_matmul_has_its_channels_last
func.func @tosa_matmul_has_its_channels_last(%x: tensor<1x1x512xf32>) -> tensor<1x1x2xf32> {
  %zero = "tosa.const"() {values = dense<0.0> : !one} : () -> !one
  %few = "tosa.const"() {values = dense<[[[256.0, 1024.0]]]> : tensor<1x1x2xf32>} : () -> tensor<1x1x2xf32>
  %times = tosa.const_shape {values = dense<[1, 512, 1]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %w = tosa.tile %few, %times : (tensor<1x1x2xf32>, !tosa.shape<3>) -> tensor<1x512x2xf32>
  %y = tosa.matmul %x, %w, %zero, %zero : (tensor<1x1x512xf32>, tensor<1x512x2xf32>, !one, !one) -> tensor<1x1x2xf32>
  return %y : tensor<1x1x2xf32>
}

// CHECK-LABEL: @left_operand_of_a_matmul_has_them_in_its_rows
// CHECK{LITERAL}: dense<[[[1.000000e+00], [4.000000e+00]]]> : tensor<1x2x1xf32>
func.func @left_operand_of_a_matmul_has_them_in_its_rows(%x: tensor<1x512x1xf32>) -> tensor<1x2x1xf32> {
  %zero = "tosa.const"() {values = dense<0.0> : !one} : () -> !one
  %few = "tosa.const"() {values = dense<[[[256.0], [1024.0]]]> : tensor<1x2x1xf32>} : () -> tensor<1x2x1xf32>
  %times = tosa.const_shape {values = dense<[1, 1, 512]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %w = tosa.tile %few, %times : (tensor<1x2x1xf32>, !tosa.shape<3>) -> tensor<1x2x512xf32>
  %y = tosa.matmul %w, %x, %zero, %zero : (tensor<1x2x512xf32>, tensor<1x512x1xf32>, !one, !one) -> tensor<1x2x1xf32>
  return %y : tensor<1x2x1xf32>
}

// CHECK-LABEL: @table_has_a_scale_for_each_row
// CHECK{LITERAL}: dense<[[[1.000000e+00], [4.000000e+00]]]> : tensor<1x2x1xf32>
func.func @table_has_a_scale_for_each_row(%ids: tensor<1x1xi32>) -> tensor<1x1x512xf32> {
  %few = "tosa.const"() {values = dense<[[[256.0], [1024.0]]]> : tensor<1x2x1xf32>} : () -> tensor<1x2x1xf32>
  %times = tosa.const_shape {values = dense<[1, 1, 512]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %table = tosa.tile %few, %times : (tensor<1x2x1xf32>, !tosa.shape<3>) -> tensor<1x2x512xf32>
  %y = tosa.gather %table, %ids : (tensor<1x2x512xf32>, tensor<1x1xi32>) -> tensor<1x1x512xf32>
  return %y : tensor<1x1x512xf32>
}

// CHECK-LABEL: @without_a_layer_the_first_axis_serves
// CHECK{LITERAL}: dense<[[1.000000e+00], [4.000000e+00]]> : tensor<2x1xf32>
func.func @without_a_layer_the_first_axis_serves() -> tensor<2x512xf32> {
  %few = "tosa.const"() {values = dense<[[256.0], [1024.0]]> : !column} : () -> !column
  %times = tosa.const_shape {values = dense<[1, 512]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %w = tosa.tile %few, %times : (!column, !tosa.shape<2>) -> tensor<2x512xf32>
  return %w : tensor<2x512xf32>
}
