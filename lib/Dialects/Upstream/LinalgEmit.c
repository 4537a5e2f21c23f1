// Builds linalg's ops, which take a region and a tensor to write into. To add a vector of 8 along
// axis 1 of [?, 8, 4]:
//
//   %out = tensor.empty(size of %x along 0) : [?, 8, 4]
//   linalg.generic ins(%x by (d0, d1, d2), %vector : [8, 1] by (d1, 0)) outs(%out) { addf }
#include "Dialects/Upstream/Linalg.h"

#include "Support/Checked.h"

#include <mlir-c/AffineExpr.h>
#include <mlir-c/AffineMap.h>

static const char *scalarOpFor(Operator op) {
  switch (op) {
  case OPERATOR_ADD: return "arith.addf";
  case OPERATOR_SUBTRACT: return "arith.subf";
  case OPERATOR_MULTIPLY: return "arith.mulf";
  default: return NULL;
  }
}

bool linalgEmitsOperator(Operator op) { return scalarOpFor(op) != NULL; }

// A structured op's result has the shape of the tensor that it writes into.
static MlirValue originOfShape(MlirValue value) {
  enum { MOST_STEPS = 8 };
  for (int step = 0; step < MOST_STEPS; ++step) {
    MlirOperation op = definingOp(value);
    if (!op.ptr || resultCount(op) != 1 || !rowByName(op)->body.isStructured)
      break;
    value = operandOf(op, operandCount(op) - 1);
  }
  return value;
}

static MlirValue emitSize(Emitter *emitter, MlirValue value, int axis) {
  MlirType index = mlirIndexTypeGet(emitter->context);
  MlirValue position = emitSmallConstant(emitter, "arith.constant", index,
                                         (NamedAttr){"value", mlirIntegerAttrGet(index, axis)});
  return emitOp(emitter, "tensor.dim", index, VALUES(value, position), NULL);
}

// `type` has the shape of `like`, whose own empty tensor serves if it has one.
static MlirValue emitEmpty(Emitter *emitter, MlirType type, MlirValue like) {
  Shape shape;
  shapeOf(type, &shape);
  MlirValue origin = originOfShape(like);
  bool hasSizes = opIs(definingOp(origin), "tensor.empty");
  if (hasSizes && mlirTypeEqual(mlirValueGetType(origin), type))
    return origin;
  MlirValue sizes[MAX_RANK];
  int count = 0;
  for (int axis = 0; axis < shape.rank; ++axis) {
    if (shape.dims[axis] != DYNAMIC)
      continue;
    sizes[count] =
        hasSizes ? operandOf(definingOp(origin), count) : emitSize(emitter, origin, axis);
    ++count;
  }
  return emitOp(emitter, "tensor.empty", type, sizes, count, NULL);
}

// The last operand is the output. The body is left empty.
static MlirOperation emitStructured(Emitter *emitter, const char *name, MlirValue *operands,
                                    int count) {
  MlirType type = mlirValueGetType(operands[count - 1]);
  ValueList list = {.items = operands, .count = (size_t)count};
  MlirOperation op = createOpWithRegions(name, emitter->location, &list, &type, 1, 1);
  MlirBlock body = mlirBlockCreate(0, NULL, NULL);
  mlirRegionAppendOwnedBlock(mlirOperationGetRegion(op, 0), body);
  for (int i = 0; i < count; ++i)
    mlirBlockAddArgument(body, elementTypeOf(mlirValueGetType(operands[i])), emitter->location);
  insertEmitted(emitter, op);
  return op;
}

Emitter emitterInBody(const Emitter *emitter, MlirOperation structured) {
  return (Emitter){.context = emitter->context,
                   .block = entryBlock(structured, 0),
                   .location = emitter->location};
}

void emitLinalgYield(Emitter *inBody, MlirValue value) {
  insertEmitted(inBody, createOp("linalg.yield", inBody->location, VALUES(value), NULL, 0, NULL));
}

// The body applies `scalarOp` to the inputs, or yields the first if that is null.
static MlirValue fillBody(const Emitter *emitter, MlirOperation op, const char *scalarOp) {
  Emitter inner = emitterInBody(emitter, op);
  MlirValue arguments[MAX_OPERATOR_ARITY] = {0};
  int count = operandCount(op) - 1;
  for (int i = 0; i < count; ++i)
    arguments[i] = mlirBlockGetArgument(inner.block, i);
  MlirType type = elementTypeOf(mlirValueGetType(resultOf(op)));
  emitLinalgYield(&inner,
                  scalarOp ? emitOp(&inner, scalarOp, type, arguments, count, NULL) : arguments[0]);
  return resultOf(op);
}

// An operand of lower rank lacks the first axes, and one of size one is repeated.
static MlirAttribute broadcastingMap(MlirContext context, const Shape *own, const Shape *result) {
  MlirAffineExpr indices[MAX_RANK];
  for (int axis = 0; axis < own->rank; ++axis) {
    int loop = axis + result->rank - own->rank;
    bool repeats = own->dims[axis] == 1 && result->dims[loop] != 1;
    indices[axis] =
        repeats ? mlirAffineConstantExprGet(context, 0) : mlirAffineDimExprGet(context, loop);
  }
  return mlirAffineMapAttrGet(mlirAffineMapGet(context, result->rank, 0, own->rank, indices));
}

static MlirAttribute parallelIterators(MlirContext context, int rank) {
  MlirAttribute kinds[MAX_RANK];
  MlirAttribute parallel =
      mlirAttributeParseGet(context, stringRef("#linalg.iterator_type<parallel>"));
  for (int loop = 0; loop < rank; ++loop)
    kinds[loop] = parallel;
  return mlirArrayAttrGet(context, rank, kinds);
}

MlirOperation emitGeneric(Emitter *emitter, MlirType type, const MlirValue *inputs, int count) {
  MlirContext context = emitter->context;
  MlirValue operands[MAX_OPERATOR_ARITY + 1];
  MlirAttribute maps[MAX_OPERATOR_ARITY + 1];
  Shape result;
  shapeOf(type, &result);
  for (int i = 0; i <= count; ++i) {
    Shape own;
    operands[i] = i < count ? inputs[i] : emitEmpty(emitter, type, inputs[0]);
    valueShape(operands[i], &own);
    maps[i] = broadcastingMap(context, &own, &result);
  }
  MlirOperation generic = emitStructured(emitter, "linalg.generic", operands, count + 1);
  setAttr(generic, "indexing_maps", mlirArrayAttrGet(context, count + 1, maps));
  setAttr(generic, "iterator_types", parallelIterators(context, result.rank));
  setAttr(generic, "operandSegmentSizes", listAttr32(context, &SHAPE(count, 1)));
  return generic;
}

MlirValue emitLinalgElementwise(Emitter *emitter, Operator op, MlirType type,
                                const MlirValue *operands) {
  return fillBody(emitter, emitGeneric(emitter, type, operands, operatorArity(op)),
                  scalarOpFor(op));
}

MlirValue emitLinalgCast(Emitter *emitter, MlirValue value, DType to) {
  bool widens = dtypeBits(to) > dtypeBits(valueDType(value));
  MlirOperation cast =
      emitGeneric(emitter, typeWithDType(mlirValueGetType(value), to), VALUES(value));
  return fillBody(emitter, cast, widens ? "arith.extf" : "arith.truncf");
}

MlirValue emitLinalgBroadcast(Emitter *emitter, MlirValue value, AxisSet axes, MlirValue like) {
  MlirType type = typeWithDType(mlirValueGetType(like), valueDType(value));
  MlirValue all[] = {value, emitEmpty(emitter, type, like)};
  MlirOperation broadcast = emitStructured(emitter, "linalg.broadcast", all, COUNT_OF(all));
  Shape added = listOfAxes(allAxes(valueRank(like)) & ~axes);
  setAttr(broadcast, "dimensions", listAttr(emitter->context, &added));
  return fillBody(emitter, broadcast, NULL);
}
