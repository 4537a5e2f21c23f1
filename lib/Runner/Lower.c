#include "Runner/Lower.h"

#include "Runner/Guards.h"
#include "Runner/LoopOrder.h"
#include "Runner/MaxPool.h"
#include "Runner/Passes.h"
#include "Runner/TosaOps.h"
#include "Runner/TransposeConv.h"
#include "Runner/Values.h"
#include "Support/Checked.h"

#include <math.h>

#define TO_LINALG                                                                                  \
  "tosa-to-scf,tosa-to-linalg-named{prefer-conv2d-kernel-layout-hwcf},tosa-to-linalg,"             \
  "tosa-to-arith{include-apply-rescale=true},tosa-to-tensor,convert-elementwise-to-linalg,"        \
  "linalg-generalize-named-ops"

#define CHECK_BOUNDS ",generate-runtime-verification{verbose-level=0}"

// Nothing frees buffers: the runtime does that when the kernel returns.
#define TO_LOOPS                                                                                   \
  "one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops "               \
  "function-boundary-type-conversion=identity-layout-map},convert-linalg-to-loops,"                \
  "expand-strided-metadata,lower-affine,convert-math-to-funcs{min-width-of-fpowi-exponent=64}"

#define TO_LLVM                                                                                    \
  "arith-expand{include-bf16=true},convert-scf-to-cf,"                                             \
  "convert-math-to-llvm,convert-math-to-libm,convert-arith-to-llvm,"                               \
  "finalize-memref-to-llvm{use-generic-functions=true},convert-func-to-llvm,convert-cf-to-llvm,"   \
  "convert-index-to-llvm,convert-ub-to-llvm,reconcile-unrealized-casts"

void loadKernelDialects(MlirContext context) {
  static const char *const DIALECTS[] = {"arith", "cf", "func", "tensor", "tosa"};
  for (size_t i = 0; i < COUNT_OF(DIALECTS); ++i)
    mlirContextGetOrLoadDialect(context, stringRef(DIALECTS[i]));
}

// The op that was outlined, if it is one of TOSA's.
static MlirOperation findTosaOp(MlirOperation kernel) {
  MlirOperation op = mlirBlockGetFirstOperation(entryBlock(kernel, 0));
  while (isConstantOp(op))
    op = mlirOperationGetNextInBlock(op);
  return inDialect(op, "tosa") ? op : NO_OP;
}

// MLIR starts a search for the largest value from the lowest finite one, which then wins over -inf.
static void mendSearch(MlirOperation constant) {
  MlirAttribute start = getAttr(constant, "value");
  if (!mlirAttributeIsAFloat(start))
    return;
  MlirType type = mlirAttributeGetType(start);
  double value = mlirFloatAttrGetValueDouble(start);
  if (fabs(value) == dtypeMax(dtypeOf(type)))
    setAttr(constant, "value",
            mlirFloatAttrDoubleGet(mlirTypeGetContext(type), type, copysign(INFINITY, value)));
}

static bool adjustLinalg(MlirOperation function, MlirOperation tosaOp, Error *error) {
  bool searches = opIs(tosaOp, "tosa.reduce_max") || opIs(tosaOp, "tosa.reduce_min") ||
                  opIs(tosaOp, "tosa.argmax");
  OpList ops = {0};
  bool ok = collectOps(function, &ops) || outOfMemory(error);
  FOR_EACH (MlirOperation, op, &ops) {
    if (inDialect(*op, "tosa"))
      ok = FAIL(error, "MLIR has no lowering for this form of '%s'", opName(*op));
    else if (opIs(*op, "linalg.generic"))
      improveLoopOrder(*op);
    else if (searches && opIs(*op, "arith.constant"))
      mendSearch(*op);
  }
  VECTOR_FREE(&ops);
  return ok;
}

// Other ops still need the arguments, and weights may lie in read-only memory.
static bool protectArguments(MlirOperation function, Error *error) {
  MlirContext context = mlirOperationGetContext(function);
  MlirAttribute readOnly =
      mlirAttributeParseGet(context, stringRef("{bufferization.writable = false}"));
  VECTOR(MlirAttribute) each = {0};
  bool ok = true;
  for (intptr_t i = 0; ok && i < mlirBlockGetNumArguments(entryBlock(function, 0)); ++i)
    ok = VECTOR_PUSH(&each, readOnly) || outOfMemory(error);
  setAttr(function, "arg_attrs", mlirArrayAttrGet(context, (intptr_t)each.count, each.items));
  VECTOR_FREE(&each);
  return ok;
}

static bool hasStaticOperands(MlirOperation op) {
  for (int i = 0; i < operandCount(op); ++i)
    if (mlirTypeIsATensor(mlirValueGetType(operandOf(op, i))) && valueCount(operandOf(op, i)) < 0)
      return false;
  return true;
}

// Where shapes are static, the verifier has checked all but a table's indices.
static bool staysInBounds(MlirOperation tosaOp) {
  return tosaOp.ptr && !opIs(tosaOp, "tosa.table") && hasStaticOperands(tosaOp);
}

static void adjustAttributes(MlirOperation tosaOp) {
  MlirContext context = mlirOperationGetContext(tosaOp);
  if (hasAttr(tosaOp, "acc_type") && sumDTypeOf(tosaOp))
    setAttr(tosaOp, "acc_type", mlirTypeAttrGet(scalarType(context, sumDTypeOf(tosaOp))));
  // MLIR does not lower inexact rounding, but the exact kind is one way to do it.
  if (attrMentions(tosaOp, "rounding_mode", "INEXACT_ROUND"))
    setAttr(tosaOp, "rounding_mode",
            mlirAttributeParseGet(context, stringRef("#tosa.rounding_mode<SINGLE_ROUND>")));
}

// A function that does the same as the kernel, and that MLIR's passes lower correctly.
static MlirOperation restate(MlirOperation kernel, MlirOperation tosaOp, Error *error) {
  if (opIs(tosaOp, "tosa.transpose_conv2d"))
    return lowerTransposeConv(tosaOp, error);
  if (opIs(tosaOp, "tosa.max_pool2d") && hasStaticOperands(tosaOp) &&
      dtypeIsFloat(valueDType(resultOf(tosaOp))))
    return lowerMaxPool(tosaOp, error);
  MlirOperation copy = mlirOperationClone(kernel);
  if (tosaOp.ptr)
    adjustAttributes(findTosaOp(copy));
  return copy;
}

MlirOperation lowerToLinalg(MlirOperation kernel, Error *error) {
  MlirOperation tosaOp = findTosaOp(kernel);
  MlirOperation function = restate(kernel, tosaOp, error);
  if (!function.ptr)
    return NO_OP;
  if (runPasses(function, staysInBounds(tosaOp) ? TO_LINALG : TO_LINALG CHECK_BOUNDS, error) &&
      adjustLinalg(function, tosaOp, error) && protectArguments(function, error))
    return function;
  mlirOperationDestroy(function);
  return NO_OP;
}

static bool checkAllLowered(MlirOperation module, Error *error) {
  OpList ops = {0};
  bool ok = collectOps(module, &ops) || outOfMemory(error);
  FOR_EACH (MlirOperation, op, &ops)
    if (!inDialect(*op, "llvm") && (ok || !inDialect(*op, "builtin")))
      ok = FAIL(error, "MLIR has no lowering for this form of '%s'", opName(*op));
  VECTOR_FREE(&ops);
  return ok;
}

static MlirWalkResult annotateLoop(MlirOperation op, void *annotation) {
  if (opIs(op, "scf.for"))
    setAttr(op, "loop_annotation", *(const MlirAttribute *)annotation);
  return MlirWalkResultAdvance;
}

// Unrolling loops of known length would take LLVM far longer than running them takes.
static void forbidUnrolling(MlirOperation module) {
  MlirAttribute annotation =
      mlirAttributeParseGet(mlirOperationGetContext(module),
                            stringRef("#llvm.loop_annotation<unroll = <disable = true>>"));
  mlirOperationWalk(module, annotateLoop, &annotation, MlirWalkPreOrder);
}

bool lowerToLlvm(MlirModule module, const Runtime *runtime, Error *error) {
  MlirOperation op = mlirModuleGetOperation(module);
  if (!runPasses(op, TO_LOOPS, error))
    return false;
  forbidUnrolling(op);
  return addGuards(op, error) && declareRuntime(runtime, module, error) &&
         runPasses(op, TO_LLVM, error) && checkAllLowered(op, error);
}
