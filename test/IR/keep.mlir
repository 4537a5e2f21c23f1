// precast.keep means the same in every pass: a mark on a function covers each op in it.
//
// RUN: precast-opt %s --precast-fold-constants --precast-fold-batch-norm \
// RUN:   | FileCheck %s --check-prefixes=CHECK,FOLD
// RUN: precast-opt %s --precast-fold-constants --precast-compress-weights \
// RUN:   | FileCheck %s --check-prefixes=CHECK,STORE
// RUN: precast-opt %s --precast-fold-constants --precast-mixed-precision \
// RUN:   | FileCheck %s --check-prefixes=CHECK,NARROW
// RUN: precast-opt %s --precast-fold-constants --precast-convert-precision='from=f32 to=f16' \
// RUN:   | FileCheck %s --check-prefixes=CHECK,NARROW
// RUN: precast-opt %s --precast-fold-batch-norm | FileCheck %s --check-prefix=UNFOLDED
// RUN: precast-opt %s --precast-optimize=precision=f16 | FileCheck %s --check-prefix=EXPAND

// Each pass has work to do here...
// CHECK-LABEL: func.func @unmarked
// FOLD:        tosa.matmul
// FOLD-NOT:    tosa.mul
// STORE:       tensor<1x2x512xf16>) -> tensor<1x2x512xf32>
// NARROW:      tosa.matmul {{.*}} : (tensor<1x1x2xf16>, tensor<1x2x512xf16>
// CHECK:       return
func.func @unmarked(%x: tensor<1x1x2xf32>) -> tensor<1x1x512xf32> {
  %zero = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %shift = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %column = "tosa.const"() {values = dense<[[[1.0], [2.0]]]> : tensor<1x2x1xf32>} : () -> tensor<1x2x1xf32>
  %times = tosa.const_shape {values = dense<[1, 1, 512]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %w = tosa.tile %column, %times : (tensor<1x2x1xf32>, !tosa.shape<3>) -> tensor<1x2x512xf32>
  %scale = "tosa.const"() {values = dense<4.0> : tensor<1x1x1xf32>} : () -> tensor<1x1x1xf32>
  %0 = tosa.matmul %x, %w, %zero, %zero
    : (tensor<1x1x2xf32>, tensor<1x2x512xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x512xf32>
  %1 = tosa.mul %0, %scale, %shift : (tensor<1x1x512xf32>, tensor<1x1x1xf32>, tensor<1xi8>) -> tensor<1x1x512xf32>
  return %1 : tensor<1x1x512xf32>
}

// ...and does none of it here.
// CHECK-LABEL: func.func @marked
// CHECK-NOT:   f16
// CHECK:       %[[PRODUCT:.*]] = tosa.matmul %arg0
// CHECK-NEXT:  %[[SCALED:.*]] = tosa.mul %[[PRODUCT]]
// CHECK-NEXT:  return %[[SCALED]]
func.func @marked(%x: tensor<1x1x2xf32>) -> tensor<1x1x512xf32> attributes {precast.keep} {
  %zero = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %shift = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %column = "tosa.const"() {values = dense<[[[1.0], [2.0]]]> : tensor<1x2x1xf32>} : () -> tensor<1x2x1xf32>
  %times = tosa.const_shape {values = dense<[1, 1, 512]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %w = tosa.tile %column, %times : (tensor<1x2x1xf32>, !tosa.shape<3>) -> tensor<1x2x512xf32>
  %scale = "tosa.const"() {values = dense<4.0> : tensor<1x1x1xf32>} : () -> tensor<1x1x1xf32>
  %0 = tosa.matmul %x, %w, %zero, %zero
    : (tensor<1x1x2xf32>, tensor<1x2x512xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x512xf32>
  %1 = tosa.mul %0, %scale, %shift : (tensor<1x1x512xf32>, tensor<1x1x1xf32>, tensor<1xi8>) -> tensor<1x1x512xf32>
  return %1 : tensor<1x1x512xf32>
}

// A constant's mark covers its readers, and passes to the constants that folds make of it.
// CHECK-LABEL: func.func @marked_weight
// CHECK:       %[[WEIGHT:.*]] = "tosa.const"{{.*}} {precast.keep} : () -> tensor<1x2x512xf32>
// CHECK-NEXT:  tosa.matmul %arg0, %[[WEIGHT]], {{.*}} : (tensor<1x1x2xf32>, tensor<1x2x512xf32>
func.func @marked_weight(%x: tensor<1x1x2xf32>) -> tensor<1x1x512xf32> {
  %zero = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %shift = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %scale = "tosa.const"() {values = dense<4.0> : tensor<1x1x1xf32>} : () -> tensor<1x1x1xf32>
  %column = "tosa.const"() {precast.keep, values = dense<[[[1.0], [2.0]]]> : tensor<1x2x1xf32>} : () -> tensor<1x2x1xf32>
  %times = tosa.const_shape {values = dense<[1, 1, 512]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %w = tosa.tile %column, %times : (tensor<1x2x1xf32>, !tosa.shape<3>) -> tensor<1x2x512xf32>
  %0 = tosa.matmul %x, %w, %zero, %zero
    : (tensor<1x1x2xf32>, tensor<1x2x512xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x512xf32>
  %1 = tosa.mul %0, %scale, %shift : (tensor<1x1x512xf32>, tensor<1x1x1xf32>, tensor<1xi8>) -> tensor<1x1x512xf32>
  return %1 : tensor<1x1x512xf32>
}

// It reaches through a reshape too.
// UNFOLDED-LABEL: func.func @marked_scale
// UNFOLDED:       relay.dense
// UNFOLDED-NEXT:  "relay.multiply"{{.*}} : (tensor<1x2xf32>, tensor<1x2xf32>)
func.func @marked_scale(%x: tensor<1x2xf32>) -> tensor<1x2xf32> {
  %w = "relay.const"() {value = dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>} : () -> tensor<2x2xf32>
  %s = "relay.const"() {precast.keep, value = dense<[1.5, 2.5]> : tensor<2xf32>} : () -> tensor<2xf32>
  %row = "relay.reshape"(%s) {newshape = [1, 2]} : (tensor<2xf32>) -> tensor<1x2xf32>
  %sum = "relay.dense"(%x, %w) : (tensor<1x2xf32>, tensor<2x2xf32>) -> tensor<1x2xf32>
  %y = "relay.multiply"(%sum, %row) : (tensor<1x2xf32>, tensor<1x2xf32>) -> tensor<1x2xf32>
  return %y : tensor<1x2xf32>
}

// EXPAND-LABEL: func.func @marked_parameter
// EXPAND:       "relay.multiply"{{.*}} {precast.keep} : (tensor<1x2xf32>
func.func @marked_parameter(%x: tensor<1x2xf32>) -> tensor<1x2xf32> {
  %gamma = "relay.const"() {precast.keep, value = dense<[1.5, 2.5]> : tensor<2xf32>} : () -> tensor<2xf32>
  %one = "relay.const"() {value = dense<1.0> : tensor<2xf32>} : () -> tensor<2xf32>
  %y = "relay.batch_norm"(%x, %gamma, %one, %one, %one)
    : (tensor<1x2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) -> tensor<1x2xf32>
  return %y : tensor<1x2xf32>
}
