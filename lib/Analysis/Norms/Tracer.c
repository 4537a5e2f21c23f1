// Each step says, for every axis of an operand, which axis of the result it follows:
//
//   %s = sum(%x) over axis 1    : [4, 8] -> [4, 1]     %s[i, 0]  comes from  %x[i, t] for every t
//   %y = mul(%x, %s)            : [4, 8]               %y[i, j]  comes from  %x[i, j] and %s[i, 0]
//
// A structured op takes two steps: from its result to the scalar that its body yields, by the
// output's map read backward, and from an argument of the body to an input, by that input's map.
#include "Analysis/Norms/Tracer.h"

#include "IR/Regions.h"
#include "Rewrite/Bodies.h"
#include "Rewrite/Describe.h"
#include "Rewrite/Evaluate.h"
#include "Rewrite/Remarks.h"
#include "Rewrite/Views.h"

#include <math.h>

static void listOnce(Tracer *tracer, MlirOperation op) {
  OpList *ops = tracer->ops;
  for (size_t i = tracer->firstOp; i < ops->count; ++i)
    if (ops->items[i].ptr == op.ptr)
      return;
  checkMemory(tracer->graph, VECTOR_PUSH(ops, op));
}

void listOp(Tracer *tracer, MlirOperation op) {
  if (!tracer->ops)
    return;
  listOnce(tracer, op);
  MlirOperation around = structuredOpAround(tracer->graph, op);
  if (around.ptr)
    listOnce(tracer, around);
}

static bool isScalar(MlirValue value) { return !mlirTypeIsAShaped(mlirValueGetType(value)); }

// The shape of a tensor, or none for a scalar that is the same in every step of a loop.
static bool shapeOutsideLoops(Graph *graph, MlirValue value, Shape *shape) {
  if (!isScalar(value))
    return valueShape(value, shape);
  *shape = (Shape){0};
  return !structuredOpDefining(graph, value).ptr;
}

static bool isReal(MlirValue value) { return dtypeIn(valueDType(value), REAL_DTYPES); }

bool anyElementOf(Graph *graph, MlirValue value, Element *element) {
  MlirOperation structured = structuredOpDefining(graph, value);
  Loops loops;
  bool hasShape = structured.ptr ? describeLoops(graph, structured, &loops)
                                 : shapeOutsideLoops(graph, value, &loops.sizes);
  element->value = value;
  return hasShape && indexEveryElement(&loops.sizes, &element->index);
}

// `element` may be the owner of `from`, and changes only on success.
static bool pickElement(Tracer *tracer, const Index *from, MlirValue value, const Shape *sources,
                        Element *element) {
  Shape shape;
  if (!shapeOutsideLoops(tracer->graph, value, &shape))
    return false;
  if (!indexPickAxes(from, &shape, sources, &tracer->nextVariable, &element->index))
    return false;
  element->value = value;
  return true;
}

// Arithmetic.

Operator elementwiseOperatorOf(Graph *graph, MlirOperation op) {
  const OpInfo *info = infoOf(graph, op);
  if (info->op == OPERATOR_NONE || resultCount(op) != 1 || !isReal(resultOf(op)))
    return OPERATOR_NONE;
  // Ops that no pass folds have an operator without the role.
  int arity = operatorArity(info->op);
  bool isElementwise = info->role == ROLE_ELEMENTWISE
                           ? dataOperandCount(graph, op) > 0
                           : info->role == ROLE_OTHER && operandCount(op) == arity;
  if (!isElementwise || valueDType(operandOf(op, 0)) != valueDType(resultOf(op)))
    return OPERATOR_NONE;
  return info->op;
}

bool isFloatCast(Graph *graph, MlirOperation op) {
  OpKind kind = kindOf(graph, op);
  if (kind.info->role != ROLE_CAST || operandCount(op) != 1 || resultCount(op) != 1 ||
      !isReal(operandOf(op, 0)) || !isReal(resultOf(op)))
    return false;
  // A dialect will not retype a cast that rounds in a way of its own.
  Query query = queryAbout(graph, op);
  DTypeSet types = kind.info->types;
  return !kind.dialect->limitTypes ||
         !kind.dialect->limitTypes(&query, valueDType(operandOf(op, 0)), &types);
}

// Operands broadcast as in NumPy.
bool operandElement(Graph *graph, const Element *result, int operand, Element *element) {
  MlirValue value = operandOf(definingOp(result->value), operand);
  if (isScalar(value) && isScalar(result->value) &&
      definingBlock(value).ptr == definingBlock(result->value).ptr) {
    *element = (Element){.value = value, .index = result->index};
    return true;
  }
  Shape sources = {.rank = isScalar(value) ? 0 : valueRank(value)};
  int skipped = result->index.shape.rank - sources.rank;
  if (sources.rank < 0 || skipped < 0)
    return false;
  for (int axis = 0; axis < sources.rank; ++axis)
    sources.dims[axis] = axis + skipped;
  Tracer tracer = {.graph = graph};
  return pickElement(&tracer, &result->index, value, &sources, element);
}

// Bodies.

// The scalar that the body yields for a result, with a new variable for each reduced loop.
static bool findYielded(Tracer *tracer, const Element *result, const Loops *loops,
                        Element *yielded) {
  Graph *graph = tracer->graph;
  MlirOperation op = definingOp(result->value);
  MlirBlock body = entryBlock(op, 0);
  MlirOperation yield = body.ptr ? mlirBlockGetTerminator(body) : NO_OP;
  Shape map;
  if (!yield.ptr || operandCount(yield) != resultCount(op) ||
      !describeOperandMap(graph, op, outputBehind(result->value), &map) ||
      map.rank != result->index.shape.rank)
    return false;
  Shape sources = shapeFilled(loops->sizes.rank, NEW_VARIABLE);
  for (int axis = 0; axis < map.rank; ++axis) {
    int64_t loop = map.dims[axis];
    // Otherwise the op writes only some of its output's elements.
    if (loop < 0 ? result->index.shape.dims[axis] != 1 : sources.dims[loop] != NEW_VARIABLE)
      return false;
    if (loop >= 0)
      sources.dims[loop] = axis;
  }
  MlirValue value = operandOf(yield, (int)mlirOpResultGetResultNumber(result->value));
  if (definingBlock(value).ptr != body.ptr)
    return pickElement(tracer, &result->index, value, &(Shape){0}, yielded);
  if (!indexPickAxes(&result->index, &loops->sizes, &sources, &tracer->nextVariable,
                     &yielded->index))
    return false;
  yielded->value = value;
  return true;
}

// Whether the body reads what the output held before, as a reduction does.
static bool readsOutput(MlirValue result) {
  MlirBlock body = entryBlock(definingOp(result), 0);
  int position = outputBehind(result);
  return body.ptr && position < mlirBlockGetNumArguments(body) &&
         isUsed(mlirBlockGetArgument(body, position));
}

static bool enterBody(Tracer *tracer, Element *element) {
  Loops loops;
  if (!describeLoops(tracer->graph, definingOp(element->value), &loops) ||
      readsOutput(element->value))
    return false;
  for (int loop = 0; loop < loops.sizes.rank; ++loop)
    if (axisIn(loop, loops.reduced) && loops.sizes.dims[loop] != 1)
      return false;
  return findYielded(tracer, element, &loops, element);
}

static bool leaveBody(Tracer *tracer, MlirOperation op, Element *element) {
  int input = (int)mlirBlockArgumentGetArgNumber(element->value);
  Shape map;
  if (input >= inputCountOf(op) || !describeOperandMap(tracer->graph, op, input, &map))
    return false;
  for (int axis = 0; axis < map.rank; ++axis)
    if (map.dims[axis] < 0)
      map.dims[axis] = NO_AXIS;
  return pickElement(tracer, &element->index, operandOf(op, input), &map, element);
}

// Moves.

static Shape sameAxes(int rank) {
  Shape sources = {.rank = rank};
  for (int axis = 0; axis < rank; ++axis)
    sources.dims[axis] = axis;
  return sources;
}

static bool undoReshape(MlirOperation op, Element *element) {
  Shape shape;
  // With two dynamic sizes, types do not say how the elements are shared between them.
  if (!valueShape(operandOf(op, 0), &shape) || shapeDynamicCount(&shape) > 1 ||
      shapeDynamicCount(&element->index.shape) > 1)
    return false;
  if (!indexReshape(&element->index, &shape, &element->index))
    return false;
  element->value = operandOf(op, 0);
  return true;
}

static bool undoRearrangement(Tracer *tracer, MlirOperation op, Element *element) {
  Shape targets;
  return describeRearrangement(tracer->graph, op, &targets) &&
         pickElement(tracer, &element->index, operandOf(op, 0), &targets, element);
}

// Only a tile that broadcasts. Types do not show whether it repeats a dynamic axis.
static bool undoTile(Tracer *tracer, MlirOperation op, Element *element) {
  enum { MULTIPLES = 1 };
  Query query = queryAbout(tracer->graph, op);
  Shape shape;
  Shape multiples;
  if (operandCount(op) <= MULTIPLES || !valueShape(operandOf(op, 0), &shape) ||
      !queryList(&query, MULTIPLES, &multiples) || multiples.rank != shape.rank)
    return false;
  for (int axis = 0; axis < shape.rank; ++axis)
    if (shape.dims[axis] != 1 && multiples.dims[axis] != 1)
      return false;
  Shape sources = sameAxes(shape.rank);
  return pickElement(tracer, &element->index, operandOf(op, 0), &sources, element);
}

static bool undoMove(Tracer *tracer, MlirOperation op, Element *element) {
  Graph *graph = tracer->graph;
  const OpInfo *info = infoOf(graph, op);
  if (info->body.isStructured)
    return enterBody(tracer, element);
  if (operandCount(op) < 1 || resultCount(op) != 1)
    return false;
  DType from = valueDType(operandOf(op, 0));
  DType to = valueDType(element->value);
  if (isFloatCast(graph, op))
    return dtypeHolds(to, from) && operandElement(graph, element, 0, element);
  if (from != to)
    return false;
  switch (info->role) {
  case ROLE_RESHAPE:
  case ROLE_SHAPE_CAST: return undoReshape(op, element);
  case ROLE_MOVE: return info->reshapes && undoReshape(op, element);
  case ROLE_BROADCAST:
  case ROLE_TRANSPOSE: return undoRearrangement(tracer, op, element);
  case ROLE_TILE: return undoTile(tracer, op, element);
  default: return false;
  }
}

bool stepThroughMove(Tracer *tracer, Element *element) {
  MlirOperation op = definingOp(element->value);
  bool hasMoved;
  if (op.ptr) {
    hasMoved = undoMove(tracer, op, element);
  } else {
    op = structuredOpDefining(tracer->graph, element->value);
    hasMoved = op.ptr && leaveBody(tracer, op, element);
  }
  if (hasMoved)
    listOp(tracer, op);
  return hasMoved;
}

// Reductions.

static DType accumulatorOf(Graph *graph, MlirOperation op) {
  const char *name = infoOf(graph, op)->names.accumulator;
  MlirAttribute attr = name ? getAttr(op, name) : NO_ATTR;
  if (!attr.ptr)
    return valueDType(resultOf(op));
  return mlirAttributeIsAType(attr) ? dtypeOf(mlirTypeAttrGetValue(attr)) : DTYPE_NONE;
}

static bool readAxisReduction(Tracer *tracer, const Element *result, Reduction *reduction) {
  Graph *graph = tracer->graph;
  MlirOperation op = definingOp(result->value);
  Shape sources;
  AxisSet axes;
  if (dataOperandCount(graph, op) != 1 || !valueShape(operandOf(op, 0), &sources) ||
      !describeReducedAxes(graph, op, &axes))
    return false;
  bool keepsAxes = result->index.shape.rank == sources.rank;
  int next = 0;
  for (int axis = 0; axis < sources.rank; ++axis) {
    sources.dims[axis] = axisIn(axis, axes) ? NEW_VARIABLE : next;
    if (keepsAxes || !axisIn(axis, axes))
      ++next;
  }
  *reduction = (Reduction){.op = infoOf(graph, op)->op,
                           .length = summedLength(graph, op),
                           .averages = roleOf(graph, op) == ROLE_MEAN,
                           .accumulator = accumulatorOf(graph, op)};
  return pickElement(tracer, &result->index, operandOf(op, 0), &sources, &reduction->term);
}

static bool followLinks(const AxisLinks *links, Shape *sources) {
  for (int i = 0; i < links->count; ++i) {
    AxisLink link = links->items[i];
    if (link.input < 0 || link.input >= sources->rank)
      return false;
    sources->dims[link.input] = link.result == NO_AXIS ? NEW_VARIABLE : link.result;
  }
  return true;
}

static bool readMatrixProduct(Tracer *tracer, const Element *result, Reduction *reduction) {
  Graph *graph = tracer->graph;
  MlirOperation op = definingOp(result->value);
  Contraction product;
  if (!infoOf(graph, op)->describeContraction || !describeContraction(graph, op, &product) ||
      product.bias != NO_OPERAND)
    return false;
  if (product.symmetric && isConstantExpression(graph, operandOf(op, product.input)))
    product = swapOperands(&product);
  MlirValue input = operandOf(op, product.input);
  if (valueRank(input) < 0)
    return false;
  Shape sources = shapeFilled(valueRank(input), NO_AXIS);
  if (!followLinks(&product.batch, &sources) || !followLinks(&product.inputFree, &sources) ||
      !followLinks(&product.summed, &sources))
    return false;
  *reduction = (Reduction){.op = OPERATOR_ADD,
                           .length = 1,
                           .accumulator = accumulatorOf(graph, op),
                           .weight = operandOf(op, product.weight)};
  if (!pickElement(tracer, &result->index, input, &sources, &reduction->term))
    return false;
  for (int i = 0; i < product.summed.count; ++i) {
    int64_t size = reduction->term.index.shape.dims[product.summed.items[i].input];
    reduction->length *= size == DYNAMIC ? INFINITY : (double)size;
  }
  return true;
}

// The body must yield combine(output, term), with the operands in either order.
static bool readLoopReduction(Tracer *tracer, const Element *result, Reduction *reduction) {
  Graph *graph = tracer->graph;
  MlirOperation op = definingOp(result->value);
  Loops loops;
  Element yielded;
  if (!readsOutput(result->value) || !describeLoops(graph, op, &loops) ||
      !findYielded(tracer, result, &loops, &yielded))
    return false;
  int output = outputBehind(result->value);
  MlirValue carried = mlirBlockGetArgument(entryBlock(op, 0), output);
  MlirOperation combine = definingOp(yielded.value);
  *reduction = (Reduction){.op = elementwiseOperatorOf(graph, combine),
                           .length = summedLength(graph, op),
                           .accumulator = valueDType(yielded.value),
                           .start = operandOf(op, output)};
  if (reduction->op != OPERATOR_ADD && reduction->op != OPERATOR_MAXIMUM)
    return false;
  int term = operandOf(combine, 0).ptr == carried.ptr ? 1 : 0;
  if (operandOf(combine, 1 - term).ptr != carried.ptr ||
      !operandElement(graph, &yielded, term, &reduction->term))
    return false;
  listOp(tracer, combine);
  return true;
}

static bool readReduction(Tracer *tracer, const Element *element, Reduction *reduction) {
  const OpInfo *info = infoOf(tracer->graph, definingOp(element->value));
  if (info->body.isStructured)
    return readLoopReduction(tracer, element, reduction);
  switch (info->role) {
  case ROLE_REDUCE:
  case ROLE_MEAN: return readAxisReduction(tracer, element, reduction);
  case ROLE_MATMUL: return readMatrixProduct(tracer, element, reduction);
  default: return false;
  }
}

bool stepThroughReduction(Tracer *tracer, const Element *element, Reduction *reduction) {
  if (!isReal(element->value) || !readReduction(tracer, element, reduction))
    return false;
  if (!isReal(reduction->term.value) || !dtypeIn(reduction->accumulator, REAL_DTYPES))
    return false;
  listOp(tracer, definingOp(element->value));
  return true;
}
