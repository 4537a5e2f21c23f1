// MLIR 22 expands math.clampf with its bounds mixed up, so that is done here. It decomposes a
// softmax well, but only for a script of the transform dialect.
#include "Execute/Lowering/Upstream.h"

#include "Execute/Quiet.h"
#include "IR/Emitter.h"

static const char SOFTMAX_SCRIPT[] =
    "module attributes {transform.with_named_sequence} {\n"
    "  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) "
    "{\n"
    "    %ops = transform.structured.match ops{[\"linalg.softmax\"]} in %root\n"
    "        : (!transform.any_op) -> !transform.any_op\n"
    "    transform.structured.decompose_interface %ops : (!transform.any_op) -> !transform.any_op\n"
    "    transform.yield\n"
    "  }\n"
    "}\n";

static bool decomposeSoftmaxes(MlirOperation function, Error *error) {
  MlirModule script = parseQuietly(mlirOperationGetContext(function), SOFTMAX_SCRIPT, error);
  if (!script.ptr)
    return false;
  mlirBlockAppendOwnedOperation(mlirModuleGetBody(script), function);
  bool ok = runPassesQuietly(mlirModuleGetOperation(script), "transform-interpreter", error);
  mlirOperationRemoveFromParent(function);
  mlirModuleDestroy(script);
  return ok;
}

static void expandClamp(MlirOperation op) {
  enum { VALUE, LOW, HIGH };
  Emitter emitter = emitterBefore(op);
  MlirType type = mlirValueGetType(resultOf(op));
  MlirValue capped = emitOp(&emitter, "arith.minimumf", type,
                            VALUES(operandOf(op, VALUE), operandOf(op, HIGH)), NULL);
  MlirValue clamped =
      emitOp(&emitter, "arith.maximumf", type, VALUES(capped, operandOf(op, LOW)), NULL);
  replaceAndDestroy(op, clamped);
}

bool expandUpstreamOps(MlirOperation function, Error *error) {
  OpList ops = {0};
  if (!collectOps(function, &ops)) {
    VECTOR_FREE(&ops);
    return outOfMemory(error);
  }
  bool hasSoftmax = false;
  FOR_EACH (const MlirOperation, op, &ops) {
    hasSoftmax |= opIs(*op, "linalg.softmax");
    if (opIs(*op, "math.clampf"))
      expandClamp(*op);
  }
  VECTOR_FREE(&ops);
  return !hasSoftmax || decomposeSoftmaxes(function, error);
}
