// Three kinds of op are rewritten to call the runtime (Runtime/Runtime.h):
//
//   cf.assert %holds, "why"           =>  check(%holds, "why"), since an assertion would abort
//   arith.divsi %a, %b                =>  check(%b != 0) and check(%a != least || %b != -1) come
//                                         first, since the processor would trap
//   arith.extf %x : f8E5M2 to f32     =>  decode(the bits of %x), since LLVM has no fp8; and
//                                         likewise encode for a truncation
//
// A maximum or a minimum of floats becomes LLVM's own, since MLIR's expansion takes -0 for 0.
#include "Execute/Lowering/Guards.h"

#include "Execute/Ops.h"
#include "Execute/Runtime/Runtime.h"
#include "Support/Checked.h"

#include <string.h>

// Of arith.cmpi.
enum { PREDICATE_NOT_EQUAL = 1 };
// Of an index, and of the widest integer whose least value can be written here.
enum { WORD_BITS = 64 };

#define NO_RESULT ((MlirType){NULL})

typedef struct Division {
  const char *name;
  bool isSigned;
} Division;

static const Division DIVISIONS[] = {
    {.name = "arith.divsi", .isSigned = true},
    {.name = "arith.remsi", .isSigned = true},
    {.name = "arith.floordivsi", .isSigned = true},
    {.name = "arith.ceildivsi", .isSigned = true},
    {.name = "index.divs", .isSigned = true},
    {.name = "index.rems", .isSigned = true},
    {.name = "arith.divui"},
    {.name = "arith.remui"},
    {.name = "arith.ceildivui"},
    {.name = "index.divu"},
    {.name = "index.remu"},
};

// Each of these inserts its ops before `anchor`.

static MlirValue insertOp(MlirOperation anchor, const char *name, const MlirValue *operands,
                          int count, MlirType type, const NamedAttr *attributes) {
  int results = type.ptr ? 1 : 0;
  MlirOperation op =
      createOp(name, mlirOperationGetLocation(anchor), operands, count, &type, results, attributes);
  mlirBlockInsertOwnedOperationBefore(mlirOperationGetBlock(anchor), anchor, op);
  return type.ptr ? resultOf(op) : NO_VALUE;
}

static MlirType typeFor(MlirOperation anchor, DType dtype) {
  return scalarType(mlirOperationGetContext(anchor), dtype);
}

static MlirValue insertInteger(MlirOperation anchor, MlirType type, int64_t value) {
  return insertOp(anchor, "arith.constant", NULL, 0, type,
                  ATTRS({"value", mlirIntegerAttrGet(type, value)}));
}

// Each of the runtime's functions takes a value and an i64.
static MlirValue insertCall(MlirOperation anchor, const char *callee, MlirValue value,
                            int64_t detail, MlirType type) {
  MlirAttribute symbol =
      mlirFlatSymbolRefAttrGet(mlirOperationGetContext(anchor), stringRef(callee));
  MlirValue second = insertInteger(anchor, typeFor(anchor, DTYPE_I64), detail);
  return insertOp(anchor, "func.call", VALUES(value, second), type, ATTRS({"callee", symbol}));
}

// The code holds the address of `message`, which must outlive it.
static void insertCheck(MlirOperation anchor, MlirValue holds, const char *message) {
  insertCall(anchor, RUNTIME_CHECK, holds, (intptr_t)message, NO_RESULT);
}

static MlirValue insertDiffers(MlirOperation anchor, MlirValue value, int64_t constant) {
  MlirAttribute predicate = integerAttr(mlirOperationGetContext(anchor), 64, PREDICATE_NOT_EQUAL);
  MlirValue other = insertInteger(anchor, mlirValueGetType(value), constant);
  return insertOp(anchor, "arith.cmpi", VALUES(value, other), typeFor(anchor, DTYPE_I1),
                  ATTRS({"predicate", predicate}));
}

static MlirValue insertCast(MlirOperation anchor, const char *name, MlirValue value, DType to) {
  if (valueDType(value) == to)
    return value;
  return insertOp(anchor, name, VALUES(value), typeFor(anchor, to), NULL);
}

static MlirValue insertDecode(MlirOperation anchor, MlirValue fp8, DType to) {
  MlirValue byte = insertCast(anchor, "arith.bitcast", fp8, DTYPE_I8);
  MlirValue bits = insertCast(anchor, "arith.extui", byte, DTYPE_I64);
  MlirValue real =
      insertCall(anchor, RUNTIME_DECODE, bits, valueDType(fp8), typeFor(anchor, DTYPE_F64));
  return insertCast(anchor, "arith.truncf", real, to);
}

static MlirValue insertEncode(MlirOperation anchor, MlirValue value, DType fp8) {
  MlirValue real = insertCast(anchor, "arith.extf", value, DTYPE_F64);
  MlirValue bits = insertCall(anchor, RUNTIME_ENCODE, real, fp8, typeFor(anchor, DTYPE_I64));
  MlirValue byte = insertCast(anchor, "arith.trunci", bits, DTYPE_I8);
  return insertCast(anchor, "arith.bitcast", byte, fp8);
}

// MLIR's bounds checks give their cause on a line of its own, among much else. The result lives as
// long as the context.
static const char *shortMessageOf(MlirOperation assertion) {
  static const char CAUSE_MARK[] = "\n^ ";
  const char *message = assertionMessage(assertion);
  const char *mark = strstr(message, CAUSE_MARK);
  if (!mark)
    return message;
  const char *cause = mark + strlen(CAUSE_MARK);
  MlirStringRef line = mlirStringRefCreate(cause, strcspn(cause, "\n"));
  return mlirIdentifierStr(mlirIdentifierGet(mlirOperationGetContext(assertion), line)).data;
}

static void replaceAssertion(MlirOperation op) {
  insertCheck(op, operandOf(op, 0), shortMessageOf(op));
  mlirOperationDestroy(op);
}

static void guardDivision(MlirOperation op, const Division *division) {
  MlirType type = mlirValueGetType(resultOf(op));
  if (mlirTypeIsAShaped(type))
    return;
  MlirValue dividend = operandOf(op, 0);
  MlirValue divisor = operandOf(op, 1);
  MlirValue notZero = insertDiffers(op, divisor, 0);
  insertCheck(op, notZero, "division by zero");

  unsigned bits = mlirTypeIsAInteger(type) ? mlirIntegerTypeGetWidth(type) : WORD_BITS;
  if (!division->isSigned || bits > WORD_BITS)
    return;
  int64_t least = (int64_t)(UINT64_MAX << (bits - 1));
  MlirValue notLeast = insertDiffers(op, dividend, least);
  MlirValue notNegating = insertDiffers(op, divisor, -1);
  MlirValue fits =
      insertOp(op, "arith.ori", VALUES(notLeast, notNegating), typeFor(op, DTYPE_I1), NULL);
  insertCheck(op, fits, "the quotient overflows");
}

static void replaceFp8Conversion(MlirOperation op) {
  MlirValue value = operandOf(op, 0);
  DType from = valueDType(value);
  DType to = valueDType(resultOf(op));
  MlirValue converted;
  if (dtypeIn(from, FP8_DTYPES) && to)
    converted = insertDecode(op, value, to);
  else if (dtypeIn(to, FP8_DTYPES) && from)
    converted = insertEncode(op, value, to);
  else
    return;
  mlirValueReplaceAllUsesOfWith(resultOf(op), converted);
  mlirOperationDestroy(op);
}

static void replaceByIntrinsic(MlirOperation op, const char *intrinsic) {
  if (!dtypeIn(valueDType(resultOf(op)), REAL_DTYPES) || valueRank(resultOf(op)) >= 0)
    return;
  MlirValue result = insertOp(op, intrinsic, VALUES(operandOf(op, 0), operandOf(op, 1)),
                              mlirValueGetType(resultOf(op)), NULL);
  mlirValueReplaceAllUsesOfWith(resultOf(op), result);
  mlirOperationDestroy(op);
}

static const Division *findDivision(MlirOperation op) {
  for (size_t i = 0; i < COUNT_OF(DIVISIONS); ++i)
    if (opIs(op, DIVISIONS[i].name))
      return &DIVISIONS[i];
  return NULL;
}

bool mayFail(MlirOperation op) { return findDivision(op) != NULL; }

static void guard(MlirOperation op) {
  const Division *division = findDivision(op);
  if (division)
    guardDivision(op, division);
  else if (opIs(op, "cf.assert"))
    replaceAssertion(op);
  else if (opIs(op, "arith.extf") || opIs(op, "arith.truncf"))
    replaceFp8Conversion(op);
  else if (opIs(op, "arith.maximumf"))
    replaceByIntrinsic(op, "llvm.intr.maximum");
  else if (opIs(op, "arith.minimumf"))
    replaceByIntrinsic(op, "llvm.intr.minimum");
}

bool addGuards(MlirOperation module, Error *error) {
  OpList ops = {0};
  if (!collectOps(module, &ops)) {
    VECTOR_FREE(&ops);
    return outOfMemory(error);
  }
  FOR_EACH (const MlirOperation, op, &ops)
    guard(*op);
  VECTOR_FREE(&ops);
  return true;
}
