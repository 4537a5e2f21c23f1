// MLIR 22 expands math.clampf with its bounds mixed up, so that is done here. It decomposes a
// softmax well, but only for a script of the transform dialect. It crashes on an expand_shape with
// two dynamic sizes in a group, and so that op is evaluated.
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

// The operands after the first are the dynamic sizes. Each group of the new axes is one old axis.
static bool evaluateExpansion(const Evaluation *e) {
  const Tensor *input = &e->operands[0];
  Shape shape;
  readList(e->op, "static_output_shape", &shape);
  for (int axis = 0, operand = 1; axis < shape.rank; ++axis)
    if (mlirShapedTypeIsDynamicSize(shape.dims[axis]))
      shape.dims[axis] = tensorGetInteger(&e->operands[operand++], 0);
  MlirAttribute groups = getAttr(e->op, "reassociation");
  bool fits = shapeCount(&shape) == tensorCount(input);
  for (int axis = 0, next = 0; fits && axis < input->shape.rank; ++axis) {
    Shape group = {.rank = (int)mlirArrayAttrGetNumElements(mlirArrayAttrGetElement(groups, axis))};
    for (int i = 0; i < group.rank; ++i)
      group.dims[i] = shape.dims[next++];
    fits = shapeCount(&group) == input->shape.dims[axis];
  }
  if (!fits)
    return FAIL(evaluationError(e), "%s does not expand to %s", shapeText(&input->shape).text,
                shapeText(&shape).text);
  return giveResult(e, tensorReshape(input, &shape));
}

const OpEvaluator UPSTREAM_EVALUATORS[] = {
    {.name = "tensor.expand_shape", .evaluate = evaluateExpansion, .operands = ANY_NUMBER},
    {0},
};
