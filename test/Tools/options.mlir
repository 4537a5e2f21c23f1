// Options reach the passes in each way of loading them. A bad one is an error that lists the good.
// RUN: %stock-opt --pass-pipeline='builtin.module(precast-optimize{precision=fp16 storage=resource explain=true})' --mlir-timing %s 2> %t | FileCheck %s
// RUN: FileCheck %s --check-prefix=TIMING < %t
// RUN: %stock-opt --load-pass-plugin=%plugin --pass-pipeline='builtin.module(precast-fold-constants{storage=resource})' %s | FileCheck %s
// RUN: precast-opt --load-dialect-plugin=%plugin --precast-fold-constants=storage=RESOURCE %s | FileCheck %s
// RUN: precast-opt --precast-optimize='precision=bf16 max-growth=2k keep=a,b' --dump-pass-pipeline %s -o /dev/null 2>&1 | FileCheck %s --check-prefix=PIPELINE
// RUN: precast-opt --help | FileCheck %s --check-prefix=HELP
// RUN: precast-opt --version | FileCheck %s --check-prefix=VERSION

// RUN: not precast-opt --precast-fold-constants=growth=1 %s 2>&1 | FileCheck %s --check-prefix=NAME
// RUN: not %stock-opt --pass-pipeline='builtin.module(precast-optimize{precision=f12})' %s 2>&1 | FileCheck %s --check-prefix=TYPE
// RUN: not precast-opt --precast-fold-constants=storage=disk %s 2>&1 | FileCheck %s --check-prefix=CHOICE
// RUN: not precast-opt --precast-fold-constants=max-growth=-1 %s 2>&1 | FileCheck %s --check-prefix=SIZE
// RUN: not precast-opt --precast-summary=explain=true %s 2>&1 | FileCheck %s --check-prefix=NONE
// RUN: not precast-opt --precast-mixed-precision=to=f32 %s 2>&1 | FileCheck %s --check-prefix=HALF
// RUN: not precast-opt --precast-compress-weights=to=i16 %s 2>&1 | FileCheck %s --check-prefix=STORED
// RUN: not precast-opt --precast-mixed-precision=accumulate=f64 %s 2>&1 | FileCheck %s --check-prefix=SUM
// RUN: not precast-opt --precast-convert-precision='from=i64 to=i32 overflow=wrap' %s 2>&1 | FileCheck %s --check-prefix=OVERFLOW

// CHECK: dense_resource<precast_0> : tensor<2xf32>
// TIMING: remark: folded relay.negative into a constant
// TIMING: precast-simplify-inference
// TIMING: precast-fold-batch-norm
// TIMING: precast-mixed-precision
// PIPELINE: precast-fold-constants{{{.*}}max-growth=2k
// PIPELINE: precast-mixed-precision{{{.*}}keep={a,b}{{.*}}to=bf16
// HELP: --precast-fold-constants - Fold
// HELP-NEXT: --explain
// HELP-NEXT: --max-growth=<string>
// VERSION: Precast {{[0-9]+\.[0-9]+\.[0-9]+}}
// NAME: unknown option 'growth'; the options are: max-growth, explain, storage
// TYPE: option 'precision': 'f12' is not one of: f16, bf16, f32
// CHOICE: 'disk' is not one of: keep, inline, resource
// SIZE: '-1' is not a size
// NONE: unknown option 'explain'; the options are: none
// HALF: option 'to': 'f32' is not one of: f16, bf16{{$}}
// STORED: option 'to': 'i16' is not one of: i4, i8, f8E4M3FN, f8E5M2, f16, bf16{{$}}
// SUM: option 'accumulate': 'f64' is not one of: f32, narrow
// OVERFLOW: option 'overflow': 'wrap' is not one of: saturate, error, keep

func.func @main() -> tensor<2xf32> {
  %0 = "relay.const"() {value = dense<[1.0, 2.0]> : tensor<2xf32>} : () -> tensor<2xf32>
  %1 = "relay.negative"(%0) : (tensor<2xf32>) -> tensor<2xf32>
  return %1 : tensor<2xf32>
}
