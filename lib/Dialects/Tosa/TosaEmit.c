// Spells in TOSA what it has no single plain op for: the operands that hold shapes and zero points,
// a quotient, a root or a "less than", and the casts that the specification lacks.
#include "Dialects/Tosa/Tosa.h"

#include "Support/Checked.h"

#include <assert.h>
#include <stdio.h>

MlirValue emitTosaShape(Emitter *emitter, const Shape *list) {
  // The C API can make a dialect's own type only from text.
  char typeName[32];
  snprintf(typeName, sizeof typeName, "!tosa.shape<%d>", list->rank);
  MlirType type = mlirTypeParseGet(emitter->context, stringRef(typeName));
  MlirAttribute values = listElements(mlirIndexTypeGet(emitter->context), list);
  return emitSmallConstant(emitter, "tosa.const_shape", type, (NamedAttr){"values", values});
}

// One element, in a tensor of that many axes.
static MlirValue emitScalar(Emitter *emitter, DType dtype, int rank, double value) {
  Shape ones = shapeFilled(rank, 1);
  MlirType type = tensorType(emitter->context, dtype, &ones);
  return emitSmallConstant(emitter, "tosa.const", type,
                           (NamedAttr){"values", splatElements(type, value)});
}

static MlirValue emitScalarLike(Emitter *emitter, MlirValue like, double value) {
  return emitScalar(emitter, valueDType(like), valueRank(like), value);
}

MlirValue emitTosaZeroPoint(Emitter *emitter, DType dtype) {
  return emitScalar(emitter, dtype, 1, 0);
}

// The value's shape with this element type, and without any encoding.
static MlirType plainTypeLike(Emitter *emitter, MlirValue value, DType dtype) {
  Shape shape;
  valueShape(value, &shape);
  return tensorType(emitter->context, dtype, &shape);
}

static MlirValue emitProduct(Emitter *emitter, MlirType type, MlirValue x, MlirValue y) {
  MlirValue noShift = emitTosaZeroPoint(emitter, DTYPE_I8);
  return emitOp(emitter, "tosa.mul", type, VALUES(x, y, noShift), NULL);
}

static MlirValue emitFloatQuotient(Emitter *emitter, MlirType type, MlirValue x, MlirValue y) {
  // A root is the reciprocal of an rsqrt, so a norm multiplies by that rsqrt.
  MlirOperation root = definingOp(y);
  MlirOperation inverseRoot =
      opIs(root, "tosa.reciprocal") ? definingOp(operandOf(root, 0)) : NO_OP;
  if (opIs(inverseRoot, "tosa.rsqrt"))
    return emitProduct(emitter, type, x, resultOf(inverseRoot));
  MlirType inverseType = plainTypeLike(emitter, y, valueDType(y));
  MlirValue inverse = emitOp(emitter, "tosa.reciprocal", inverseType, VALUES(y), NULL);
  return emitProduct(emitter, type, x, inverse);
}

static MlirValue emitNotEqual(Emitter *emitter, MlirType type, MlirValue x, MlirValue y) {
  MlirValue equal = emitOp(emitter, "tosa.equal", type, VALUES(x, y), NULL);
  return emitOp(emitter, "tosa.logical_not", type, VALUES(equal), NULL);
}

MlirValue emitTosaElementwise(Emitter *emitter, Operator op, MlirType type,
                              const MlirValue *operands) {
  MlirValue x = operands[0];
  MlirValue y = operatorArity(op) > 1 ? operands[1] : NO_VALUE;
  switch (op) {
  case OPERATOR_MULTIPLY: return emitProduct(emitter, type, x, y);
  case OPERATOR_DIVIDE:
    return dtypeIsFloat(valueDType(x)) ? emitFloatQuotient(emitter, type, x, y) : NO_VALUE;
  case OPERATOR_NEGATE: {
    MlirValue zero = emitTosaZeroPoint(emitter, valueDType(x));
    return emitOp(emitter, "tosa.negate", type, VALUES(x, zero, zero), NULL);
  }
  // TOSA leaves a power of a negative or infinite number undefined.
  case OPERATOR_SQRT: {
    MlirValue inverse = emitOp(emitter, "tosa.rsqrt", type, VALUES(x), NULL);
    return emitOp(emitter, "tosa.reciprocal", type, VALUES(inverse), NULL);
  }
  case OPERATOR_SHIFT_RIGHT:
    return emitOp(emitter, "tosa.arithmetic_right_shift", type, VALUES(x, y),
                  ATTRS({"round", mlirBoolAttrGet(emitter->context, false)}));
  case OPERATOR_NOT_EQUAL: return emitNotEqual(emitter, type, x, y);
  case OPERATOR_LESS: return emitOp(emitter, "tosa.greater", type, VALUES(y, x), NULL);
  case OPERATOR_LESS_EQUAL: return emitOp(emitter, "tosa.greater_equal", type, VALUES(y, x), NULL);
  default: return NO_VALUE;
  }
}

// Whether one of the two types is in each set.
static bool linksSets(DType a, DType b, DTypeSet left, DTypeSet right) {
  return (dtypeIn(a, left) && dtypeIn(b, right)) || (dtypeIn(b, left) && dtypeIn(a, right));
}

bool tosaCastIsLegal(DType from, DType to) {
  DTypeSet integers = TOSA_SMALL_INTEGERS | ONLY(I32);
  return linksSets(from, to, integers, integers | TOSA_FLOATS | ONLY(I1)) ||
         linksSets(from, to, ONLY(F32), HALF_DTYPES) ||
         linksSets(from, to, FP8_DTYPES, TOSA_FLOATS) || linksSets(from, to, ONLY(I32), ONLY(I64));
}

// A type between two that have no cast, through which no value changes. Where TOSA has none, as
// for f64 and the unsigned types, MLIR still accepts the direct cast.
static DType middleType(DType from, DType to) {
  static const DType MIDDLES[] = {DTYPE_I32, DTYPE_F32};
  for (size_t i = 0; i < COUNT_OF(MIDDLES); ++i) {
    DType middle = MIDDLES[i];
    // An integer that wraps twice ends where it would if it wrapped once.
    bool onlyWraps = !dtypeIsFloat(from) && !dtypeIsFloat(to) && !dtypeIsFloat(middle);
    if (tosaCastIsLegal(from, middle) && tosaCastIsLegal(middle, to) &&
        (dtypeHolds(middle, from) || onlyWraps))
      return middle;
  }
  return DTYPE_NONE;
}

MlirValue emitTosaCast(Emitter *emitter, MlirValue value, DType to) {
  DType from = valueDType(value);
  if (tosaCastIsLegal(from, to))
    return emitConversion(emitter, "tosa.cast", value, to);
  if (to == DTYPE_I1 && dtypeIn(from, TOSA_NUMBERS) && valueRank(value) >= 0) {
    MlirValue zero = emitScalarLike(emitter, value, 0);
    return emitNotEqual(emitter, plainTypeLike(emitter, value, DTYPE_I1), value, zero);
  }
  DType middle = to == DTYPE_I1 ? DTYPE_NONE : middleType(from, to);
  if (middle)
    value = emitConversion(emitter, "tosa.cast", value, middle);
  return emitConversion(emitter, "tosa.cast", value, to);
}

bool tosaGathersRows(MlirOperation gather) { return valueRank(resultOf(gather)) > 0; }

MlirValue emitTosaGatherLike(Emitter *emitter, MlirOperation gather, MlirValue table) {
  return emitOp(emitter, "tosa.gather", typeOfRows(gather, table),
                VALUES(table, operandOf(gather, 1)), NULL);
}

void writeTosaSlice(Emitter *emitter, MlirOperation op, const Slice *slice) {
  assert(slice->hasConstantSize);
  mlirOperationSetOperand(op, TOSA_SLICE_START, emitTosaShape(emitter, &slice->start));
  mlirOperationSetOperand(op, TOSA_SLICE_SIZE, emitTosaShape(emitter, &slice->size));
}

void writeTosaPadding(Emitter *emitter, MlirOperation op, const Padding *padding) {
  Shape pairs = {.rank = 2 * padding->before.rank};
  assert(pairs.rank <= MAX_RANK);
  for (int64_t axis = 0; axis < padding->before.rank; ++axis) {
    pairs.dims[2 * axis] = padding->before.dims[axis];
    pairs.dims[2 * axis + 1] = padding->after.dims[axis];
  }
  mlirOperationSetOperand(op, TOSA_PAD_PADDING, emitTosaShape(emitter, &pairs));
}
