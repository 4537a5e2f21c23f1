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
#include "IR/Emitter.h"
#include "Support/Checked.h"

#include <string.h>

// Of arith.cmpi.
enum { PREDICATE_NOT_EQUAL = 1 };
// Of an index, and of the widest integer whose least value can be written here.
enum { WORD_BITS = 64 };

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
    {.name = "index.floordivs", .isSigned = true},
    {.name = "index.ceildivs", .isSigned = true},
    {.name = "arith.divui"},
    {.name = "arith.remui"},
    {.name = "arith.ceildivui"},
    {.name = "index.divu"},
    {.name = "index.remu"},
    {.name = "index.ceildivu"},
};

static MlirValue emitInteger(Emitter *emitter, MlirType type, int64_t value) {
  return emitOp(emitter, "arith.constant", type, NULL, 0,
                ATTRS({"value", mlirIntegerAttrGet(type, value)}));
}

// Each of the runtime's functions takes a value and an i64. `result` is DTYPE_NONE if it has none.
static MlirOperation emitCall(Emitter *emitter, const char *callee, MlirValue value, int64_t detail,
                              DType result) {
  MlirContext context = emitter->context;
  MlirValue second = emitInteger(emitter, scalarType(context, DTYPE_I64), detail);
  MlirType type = result ? scalarType(context, result) : (MlirType){NULL};
  MlirOperation call =
      createOp("func.call", emitter->location, VALUES(value, second), &type, result ? 1 : 0,
               ATTRS({"callee", mlirFlatSymbolRefAttrGet(context, stringRef(callee))}));
  insertEmitted(emitter, call);
  return call;
}

// The code holds the address of `message`, which must outlive it.
static void emitCheck(Emitter *emitter, MlirValue holds, const char *message) {
  emitCall(emitter, RUNTIME_CHECK, holds, (intptr_t)message, DTYPE_NONE);
}

static MlirValue emitDiffers(Emitter *emitter, MlirValue value, int64_t constant) {
  MlirAttribute predicate = integerAttr(emitter->context, 64, PREDICATE_NOT_EQUAL);
  MlirValue other = emitInteger(emitter, mlirValueGetType(value), constant);
  return emitOp(emitter, "arith.cmpi", scalarType(emitter->context, DTYPE_I1), VALUES(value, other),
                ATTRS({"predicate", predicate}));
}

static MlirValue emitCast(Emitter *emitter, const char *name, MlirValue value, DType to) {
  return valueDType(value) == to ? value : emitConversion(emitter, name, value, to);
}

static MlirValue emitDecode(Emitter *emitter, MlirValue fp8, DType to) {
  MlirValue byte = emitCast(emitter, "arith.bitcast", fp8, DTYPE_I8);
  MlirValue bits = emitCast(emitter, "arith.extui", byte, DTYPE_I64);
  MlirValue real = resultOf(emitCall(emitter, RUNTIME_DECODE, bits, valueDType(fp8), DTYPE_F64));
  return emitCast(emitter, "arith.truncf", real, to);
}

static MlirValue emitEncode(Emitter *emitter, MlirValue value, DType fp8) {
  MlirValue real = emitCast(emitter, "arith.extf", value, DTYPE_F64);
  MlirValue bits = resultOf(emitCall(emitter, RUNTIME_ENCODE, real, fp8, DTYPE_I64));
  MlirValue byte = emitCast(emitter, "arith.trunci", bits, DTYPE_I8);
  return emitCast(emitter, "arith.bitcast", byte, fp8);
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
  Emitter emitter = emitterBefore(op);
  emitCheck(&emitter, operandOf(op, 0), shortMessageOf(op));
  mlirOperationDestroy(op);
}

static void guardDivision(MlirOperation op, const Division *division) {
  MlirType type = mlirValueGetType(resultOf(op));
  if (mlirTypeIsAShaped(type))
    return;
  Emitter emitter = emitterBefore(op);
  MlirValue dividend = operandOf(op, 0);
  MlirValue divisor = operandOf(op, 1);
  MlirValue notZero = emitDiffers(&emitter, divisor, 0);
  emitCheck(&emitter, notZero, "division by zero");

  unsigned bits = mlirTypeIsAInteger(type) ? mlirIntegerTypeGetWidth(type) : WORD_BITS;
  if (!division->isSigned || bits > WORD_BITS)
    return;
  int64_t least = (int64_t)(UINT64_MAX << (bits - 1));
  MlirValue notLeast = emitDiffers(&emitter, dividend, least);
  MlirValue notNegating = emitDiffers(&emitter, divisor, -1);
  MlirValue fits = emitOp(&emitter, "arith.ori", mlirValueGetType(notLeast),
                          VALUES(notLeast, notNegating), NULL);
  emitCheck(&emitter, fits, "the quotient overflows");
}

static void replaceFp8Conversion(MlirOperation op) {
  MlirValue value = operandOf(op, 0);
  DType from = valueDType(value);
  DType to = valueDType(resultOf(op));
  Emitter emitter = emitterBefore(op);
  if (dtypeIn(from, FP8_DTYPES) && to)
    replaceAndDestroy(op, emitDecode(&emitter, value, to));
  else if (dtypeIn(to, FP8_DTYPES) && from)
    replaceAndDestroy(op, emitEncode(&emitter, value, to));
}

static void replaceByIntrinsic(MlirOperation op, const char *intrinsic) {
  if (!dtypeIn(valueDType(resultOf(op)), REAL_DTYPES) || valueRank(resultOf(op)) >= 0)
    return;
  Emitter emitter = emitterBefore(op);
  MlirValue result = emitOp(&emitter, intrinsic, mlirValueGetType(resultOf(op)),
                            VALUES(operandOf(op, 0), operandOf(op, 1)), NULL);
  replaceAndDestroy(op, result);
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
