#include "Runner/Guards.h"

#include "Support/Checked.h"

#include <string.h>

enum { PREDICATE_NOT_EQUAL = 1 };

// A null type gives an op without a result.
static MlirValue insertOp(MlirOperation anchor, const char *name, const MlirValue *operands,
                          int count, MlirType type, const NamedAttr *attributes) {
  MlirOperation op = createOp(name, mlirOperationGetLocation(anchor), operands, count, &type,
                              type.ptr != NULL, attributes);
  mlirBlockInsertOwnedOperationBefore(mlirOperationGetBlock(anchor), anchor, op);
  return type.ptr ? resultOf(op) : NO_VALUE;
}

static MlirType typeOf(MlirOperation op, DType dtype) {
  return scalarType(mlirOperationGetContext(op), dtype);
}

static MlirValue insertInteger(MlirOperation anchor, MlirType type, int64_t value) {
  return insertOp(anchor, "arith.constant", NULL, 0, type,
                  ATTRS({"value", mlirIntegerAttrGet(type, value)}));
}

static MlirValue insertCall(MlirOperation anchor, const char *callee, MlirValue value,
                            int64_t detail, MlirType type) {
  MlirAttribute symbol =
      mlirFlatSymbolRefAttrGet(mlirOperationGetContext(anchor), stringRef(callee));
  MlirValue second = insertInteger(anchor, typeOf(anchor, DTYPE_I64), detail);
  return insertOp(anchor, "func.call", VALUES(value, second), type, ATTRS({"callee", symbol}));
}

// The code holds the address of `message`, which must outlive it.
static void insertCheck(MlirOperation anchor, MlirValue holds, const char *message) {
  insertCall(anchor, "precast_check", holds, (intptr_t)message, (MlirType){NULL});
}

// MLIR's bounds checks give their cause on a line that starts with "^ ".
static void replaceAssertion(MlirOperation op) {
  const char *message = stringOr(op, "msg", "");
  const char *cause = strstr(message, "\n^ ");
  if (cause) {
    cause += strlen("\n^ ");
    MlirStringRef line = mlirStringRefCreate(cause, strcspn(cause, "\n"));
    message = mlirIdentifierStr(mlirIdentifierGet(mlirOperationGetContext(op), line)).data;
  }
  insertCheck(op, operandOf(op, 0), message);
  mlirOperationDestroy(op);
}

static MlirValue insertDiffers(MlirOperation anchor, MlirValue value, int64_t constant) {
  MlirAttribute predicate = integerAttr(mlirOperationGetContext(anchor), 64, PREDICATE_NOT_EQUAL);
  MlirValue other = insertInteger(anchor, mlirValueGetType(value), constant);
  return insertOp(anchor, "arith.cmpi", VALUES(value, other), typeOf(anchor, DTYPE_I1),
                  ATTRS({"predicate", predicate}));
}

static void guardDivision(MlirOperation op, bool isSigned) {
  MlirType type = mlirValueGetType(resultOf(op));
  unsigned bits = mlirTypeIsAInteger(type) ? mlirIntegerTypeGetWidth(type) : 64;
  if (mlirTypeIsAShaped(type))
    return;
  insertCheck(op, insertDiffers(op, operandOf(op, 1), 0), "division by zero");
  if (!isSigned || bits > 64)
    return;
  MlirValue notLeast = insertDiffers(op, operandOf(op, 0), (int64_t)(UINT64_MAX << (bits - 1)));
  MlirValue notNegating = insertDiffers(op, operandOf(op, 1), -1);
  insertCheck(op,
              insertOp(op, "arith.ori", VALUES(notLeast, notNegating), typeOf(op, DTYPE_I1), NULL),
              "the quotient overflows");
}

static MlirValue insertCast(MlirOperation anchor, const char *name, MlirValue value, DType to) {
  return valueDType(value) == to ? value
                                 : insertOp(anchor, name, VALUES(value), typeOf(anchor, to), NULL);
}

static void replaceFp8Conversion(MlirOperation op) {
  MlirValue value = operandOf(op, 0);
  DType from = valueDType(value);
  DType to = valueDType(resultOf(op));
  if (dtypeIn(from, FP8_DTYPES) && to) {
    value =
        insertCast(op, "arith.extui", insertCast(op, "arith.bitcast", value, DTYPE_I8), DTYPE_I64);
    value = insertCall(op, "precast_decode", value, from, typeOf(op, DTYPE_F64));
    value = insertCast(op, "arith.truncf", value, to);
  } else if (dtypeIn(to, FP8_DTYPES) && from) {
    value = insertCast(op, "arith.extf", value, DTYPE_F64);
    value = insertCall(op, "precast_encode", value, to, typeOf(op, DTYPE_I64));
    value = insertCast(op, "arith.bitcast", insertCast(op, "arith.trunci", value, DTYPE_I8), to);
  } else {
    return;
  }
  mlirValueReplaceAllUsesOfWith(resultOf(op), value);
  mlirOperationDestroy(op);
}

static void guard(MlirOperation op) {
  static const struct {
    const char *name;
    bool isSigned;
  } DIVISIONS[] = {{"arith.divsi", true},      {"arith.remsi", true},  {"arith.floordivsi", true},
                   {"arith.ceildivsi", true},  {"arith.divui", false}, {"arith.remui", false},
                   {"arith.ceildivui", false}, {"index.divs", true},   {"index.rems", true},
                   {"index.divu", false},      {"index.remu", false}};
  for (size_t i = 0; i < COUNT_OF(DIVISIONS); ++i)
    if (opIs(op, DIVISIONS[i].name))
      guardDivision(op, DIVISIONS[i].isSigned);
  if (opIs(op, "cf.assert"))
    replaceAssertion(op);
  else if (opIs(op, "arith.extf") || opIs(op, "arith.truncf"))
    replaceFp8Conversion(op);
}

bool addGuards(MlirOperation module, Error *error) {
  OpList ops = {0};
  bool ok = collectOps(module, &ops) || outOfMemory(error);
  FOR_EACH (MlirOperation, op, &ops)
    guard(*op);
  VECTOR_FREE(&ops);
  return ok;
}
