// Widens a weight of levels and scales in one linalg.generic, which a compiler can fuse into its
// reader. With two levels to a byte:
//
//   linalg.generic ins(%bytes by (d0, d1, 0, d3), %scales by (d0, d1, 0, 0))
//                  outs([N, groups, 2, 16])
//     %level = (%byte << 4 * (1 - d2)) >> 4
//     yield sitofp(%level) * extf(%scale)
#include "Dialects/Upstream/Linalg.h"

static MlirValue emitInteger(Emitter *emitter, MlirType type, int64_t value) {
  return emitOp(emitter, "arith.constant", type, NULL, 0,
                ATTRS({"value", mlirIntegerAttrGet(type, value)}));
}

static MlirValue emitBinary(Emitter *emitter, const char *name, MlirValue x, MlirValue y) {
  return emitOp(emitter, name, mlirValueGetType(x), VALUES(x, y), NULL);
}

// `half` is an index, 0 or 1.
static MlirValue emitHalfOfByte(Emitter *emitter, MlirValue byte, MlirValue half) {
  MlirType type = mlirValueGetType(byte);
  MlirValue four = emitInteger(emitter, type, 4);
  MlirValue which = emitOp(emitter, "arith.index_cast", type, VALUES(half), NULL);
  MlirValue shift =
      emitBinary(emitter, "arith.subi", four, emitBinary(emitter, "arith.muli", which, four));
  return emitBinary(emitter, "arith.shrsi", emitBinary(emitter, "arith.shli", byte, shift), four);
}

static MlirValue emitScaledLevel(Emitter *emitter, MlirValue level, MlirValue scale, DType dtype) {
  MlirValue real = emitConversion(emitter, "arith.sitofp", level, dtype);
  if (valueDType(scale) != dtype)
    scale = emitConversion(emitter, "arith.extf", scale, dtype);
  return emitBinary(emitter, "arith.mulf", real, scale);
}

MlirValue emitLinalgDecoding(Emitter *emitter, const Decoding *decoding, MlirType type) {
  MlirOperation generic = emitGeneric(emitter, type, VALUES(decoding->levels, decoding->scales));
  Emitter inner = emitterInBody(emitter, generic);
  MlirValue level = mlirBlockGetArgument(inner.block, 0);
  if (decoding->halves != NO_AXIS) {
    MlirValue half = emitOp(&inner, "linalg.index", mlirIndexTypeGet(inner.context), NULL, 0,
                            ATTRS({"dim", integerAttr(inner.context, 64, decoding->halves)}));
    level = emitHalfOfByte(&inner, level, half);
  }
  emitLinalgYield(
      &inner, emitScaledLevel(&inner, level, mlirBlockGetArgument(inner.block, 1), dtypeOf(type)));
  return resultOf(generic);
}

// Its last axis takes `last`, and any between the first two and that take zero.
static MlirValue emitLookUp(Emitter *emitter, MlirValue table, MlirValue row, MlirValue group,
                            MlirValue last) {
  int rank = valueRank(table);
  MlirValue operands[MAX_RANK + 1] = {table, row, group};
  for (int axis = 2; axis < rank; ++axis)
    operands[1 + axis] =
        last.ptr && axis == rank - 1 ? last : emitInteger(emitter, mlirValueGetType(row), 0);
  return emitOp(emitter, "tensor.extract", elementTypeOf(mlirValueGetType(table)), operands,
                1 + rank, NULL);
}

MlirValue emitLinalgDecodedElement(Emitter *emitter, const Decoding *decoding, MlirValue row,
                                   MlirValue column, DType dtype) {
  MlirType index = mlirValueGetType(column);
  Shape stored;
  valueShape(decoding->levels, &stored);
  bool isPacked = decoding->halves != NO_AXIS;
  MlirValue bytesInGroup = emitInteger(emitter, index, stored.dims[stored.rank - 1]);
  MlirValue byte = emitBinary(emitter, "arith.remui", column, bytesInGroup);
  MlirValue run = emitBinary(emitter, "arith.divui", column, bytesInGroup);
  MlirValue two = isPacked ? emitInteger(emitter, index, 2) : NO_VALUE;
  MlirValue group = isPacked ? emitBinary(emitter, "arith.divui", run, two) : run;
  MlirValue level = emitLookUp(emitter, decoding->levels, row, group, byte);
  if (isPacked)
    level = emitHalfOfByte(emitter, level, emitBinary(emitter, "arith.remui", run, two));
  return emitScaledLevel(emitter, level,
                         emitLookUp(emitter, decoding->scales, row, group, NO_VALUE), dtype);
}

// The finest shape that both can be collapsed to. It has no axis of size one, unless it has no
// other.
static Shape commonShape(const Shape *a, const Shape *b) {
  Shape common = {0};
  int64_t done = 1;
  for (int end = 1; end <= a->rank; ++end) {
    int64_t count = shapeProduct(a, 0, end);
    for (int other = 1; other <= b->rank && count > done; ++other) {
      if (shapeProduct(b, 0, other) == count) {
        common.dims[common.rank++] = count / done;
        done = count;
      }
    }
  }
  return common.rank ? common : SHAPE(1);
}

// Which axes of `fine` make each of `coarse`.
static MlirAttribute reassociation(MlirContext context, const Shape *fine, const Shape *coarse) {
  MlirAttribute groups[MAX_RANK];
  int axis = 0;
  for (int i = 0; i < coarse->rank; ++i) {
    MlirAttribute members[MAX_RANK];
    int count = 0;
    for (int64_t size = 1; axis < fine->rank && (size < coarse->dims[i] || i == coarse->rank - 1);
         ++axis) {
      members[count++] = integerAttr(context, 64, axis);
      size *= fine->dims[axis];
    }
    groups[i] = mlirArrayAttrGet(context, count, members);
  }
  return mlirArrayAttrGet(context, coarse->rank, groups);
}

MlirValue emitLinalgReshape(Emitter *emitter, MlirValue value, const Shape *shape) {
  MlirContext context = emitter->context;
  MlirType type = mlirValueGetType(value);
  Shape own;
  shapeOf(type, &own);
  Shape common = commonShape(&own, shape);
  if (!shapeEqual(&own, &common))
    value = emitOp(emitter, "tensor.collapse_shape", typeWithShape(type, &common), VALUES(value),
                   ATTRS({"reassociation", reassociation(context, &own, &common)}));
  if (shapeEqual(&common, shape))
    return value;
  return emitOp(emitter, "tensor.expand_shape", typeWithShape(type, shape), VALUES(value),
                ATTRS({"reassociation", reassociation(context, shape, &common)},
                      {"static_output_shape", listAttr(context, shape)}));
}

MlirValue emitLinalgConcat(Emitter *emitter, MlirType type, MlirValue first, MlirValue second,
                           int axis) {
  return emitOp(emitter, "tensor.concat", type, VALUES(first, second),
                ATTRS({"dim", integerAttr(emitter->context, 64, axis)}));
}
