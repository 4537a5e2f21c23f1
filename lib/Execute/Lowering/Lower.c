// Four of MLIR's pipelines do the work, with a few changes of ours between them:
//
//   each kernel    restate what TOSA's lowering gets wrong (Tosa/TosaKernel.h)
//                  expand the ops that MLIR's passes would not (Upstream.h)
//                  TO_LINALG, with bounds checks unless none can fail
//                  order the loops (Speed/LoopOrder.h), and mark the arguments read-only
//   the module     TO_BUFFERS
//                  add the runtime, and make the large kernels fast (Speed/Speed.h)
//                  TO_LOOPS
//                  forbid unrolling, and add the guards (Guards.h)
//                  TO_LLVM
//
// Kernels go through the first alone, since that is where one may turn out to have no lowering.
#include "Execute/Lowering/Lower.h"

#include "Execute/Lowering/Guards.h"
#include "Execute/Lowering/Runnable.h"
#include "Execute/Lowering/Speed/Delegate.h"
#include "Execute/Lowering/Speed/LoopOrder.h"
#include "Execute/Lowering/Speed/Speed.h"
#include "Execute/Lowering/Tosa/TosaKernel.h"
#include "Execute/Lowering/Upstream.h"
#include "Execute/Quiet.h"
#include "Support/Checked.h"

#include <stdio.h>

// A format for the options of the second pass, and for a last pass.
#define TO_LINALG                                                                                  \
  "tosa-to-scf,tosa-to-linalg-named{%s},tosa-to-linalg,tosa-to-arith{include-apply-rescale=true}," \
  "tosa-to-tensor,convert-elementwise-to-linalg,linalg-generalize-named-ops%s"
#define OUTPUT_CHANNELS_LAST "prefer-conv2d-kernel-layout-hwcf"
#define BOUNDS_CHECKS ",generate-runtime-verification{verbose-level=0}"

// Nothing frees buffers: the runtime does that when the kernel returns.
#define TO_BUFFERS                                                                                 \
  "one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops "               \
  "function-boundary-type-conversion=identity-layout-map}"

#define TO_LOOPS                                                                                   \
  "convert-linalg-to-loops,expand-strided-metadata,lower-affine,"                                  \
  "convert-math-to-funcs{min-width-of-fpowi-exponent=64}"

#define TO_LLVM                                                                                    \
  "arith-expand{include-bf16=true},convert-scf-to-cf,"                                             \
  "convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,"                               \
  "finalize-memref-to-llvm{use-generic-functions=true},convert-func-to-llvm,convert-cf-to-llvm,"   \
  "convert-index-to-llvm,convert-ub-to-llvm,reconcile-unrealized-casts"

void loadKernelDialects(MlirContext context) {
  static const char *const DIALECTS[] = {"arith", "cf", "func", "llvm", "memref", "tensor", "tosa"};
  for (size_t i = 0; i < COUNT_OF(DIALECTS); ++i)
    mlirContextGetOrLoadDialect(context, stringRef(DIALECTS[i]));
}

static bool refuseUnlowered(MlirOperation op, Error *error) {
  return FAIL(error, "MLIR has no lowering for this form of '%s'", opName(op));
}

// To linalg.

static MlirWalkResult prepareGeneric(MlirOperation op, void *unused) {
  (void)unused;
  if (opIs(op, "linalg.generic")) {
    markProduct(op);
    improveLoopOrder(op);
  }
  return MlirWalkResultAdvance;
}

// Other ops still need the arguments, and weights may lie in read-only memory.
static bool protectArguments(MlirOperation function, Error *error) {
  MlirContext context = mlirOperationGetContext(function);
  MlirAttribute readOnly =
      mlirAttributeParseGet(context, stringRef("{bufferization.writable = false}"));
  VECTOR(MlirAttribute) attrs = {0};
  for (intptr_t i = 0; i < mlirBlockGetNumArguments(entryBlock(function, 0)); ++i) {
    if (!VECTOR_PUSH(&attrs, readOnly)) {
      VECTOR_FREE(&attrs);
      return outOfMemory(error);
    }
  }
  setAttr(function, "arg_attrs", mlirArrayAttrGet(context, (intptr_t)attrs.count, attrs.items));
  VECTOR_FREE(&attrs);
  return true;
}

// `function` is what `restateTosaKernel` made of the kernel.
static bool lowerRestated(MlirOperation kernel, MlirOperation function, Error *error) {
  // Loops can be vectorised only over a transposed weight, but the runtime takes one as it is.
  char pipeline[sizeof TO_LINALG OUTPUT_CHANNELS_LAST BOUNDS_CHECKS];
  snprintf(pipeline, sizeof pipeline, TO_LINALG,
           tosaKernelAddsInF32(kernel) ? "" : OUTPUT_CHANNELS_LAST,
           tosaKernelStaysInBounds(kernel) ? "" : BOUNDS_CHECKS);
  if (!expandUpstreamOps(function, error))
    return false;
  if (!runPassesQuietly(function, pipeline, error))
    return false;
  MlirOperation unlowered = findLastTosaOp(function);
  if (unlowered.ptr)
    return refuseUnlowered(unlowered, error);
  mendLoweredTosaKernel(kernel, function);
  mlirOperationWalk(function, prepareGeneric, NULL, MlirWalkPreOrder);
  return protectArguments(function, error);
}

MlirOperation lowerToLinalg(MlirOperation kernel, Error *error) {
  MlirOperation function = restateTosaKernel(kernel, error);
  if (!function.ptr)
    return NO_OP;
  if (!lowerRestated(kernel, function, error)) {
    mlirOperationDestroy(function);
    return NO_OP;
  }
  return function;
}

// To LLVM.

static MlirWalkResult annotateLoop(MlirOperation op, void *opaque) {
  const MlirAttribute *annotation = opaque;
  if (opIs(op, "scf.for"))
    setAttr(op, "loop_annotation", *annotation);
  return MlirWalkResultAdvance;
}

// Unrolling loops of known length would take LLVM far longer than running them takes.
static void forbidUnrolling(MlirOperation module) {
  MlirAttribute annotation =
      mlirAttributeParseGet(mlirOperationGetContext(module),
                            stringRef("#llvm.loop_annotation<unroll = <disable = true>>"));
  mlirOperationWalk(module, annotateLoop, &annotation, MlirWalkPreOrder);
}

// The op to blame, or null. Builtin casts stay around an op that was not lowered, so one of those
// is blamed only if nothing else is left.
static MlirOperation findUnlowered(const OpList *ops) {
  MlirOperation culprit = NO_OP;
  FOR_EACH (const MlirOperation, op, ops) {
    if (inDialect(*op, "llvm"))
      continue;
    if (!culprit.ptr || !inDialect(*op, "builtin"))
      culprit = *op;
  }
  return culprit;
}

static bool checkAllLowered(MlirOperation module, Error *error) {
  OpList ops = {0};
  bool collected = collectOps(module, &ops);
  MlirOperation unlowered = findUnlowered(&ops);
  VECTOR_FREE(&ops);
  if (!collected)
    return outOfMemory(error);
  if (unlowered.ptr)
    return refuseUnlowered(unlowered, error);
  return true;
}

static bool lowerToLoops(MlirModule module, const Runtime *runtime, Error *error) {
  MlirOperation op = mlirModuleGetOperation(module);
  if (!runPassesQuietly(op, TO_BUFFERS, error))
    return false;
  if (!declareRuntime(runtime, module, holdsLargeKernel(module), error))
    return false;
  if (!speedUpNests(module, error))
    return false;
  if (!runPassesQuietly(op, TO_LOOPS, error))
    return false;
  return speedUpLoops(module, error);
}

bool lowerToLlvm(MlirModule module, const Runtime *runtime, Error *error) {
  MlirOperation op = mlirModuleGetOperation(module);
  if (!lowerToLoops(module, runtime, error))
    return false;
  forbidUnrolling(op);
  if (!addGuards(op, error))
    return false;
  if (!runPassesQuietly(op, TO_LLVM, error))
    return false;
  speedUpFunctions(module);
  return checkAllLowered(op, error);
}
