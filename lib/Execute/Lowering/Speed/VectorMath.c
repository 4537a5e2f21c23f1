// The C library's vector functions may be wrong by a few units in the last place. So a narrower
// float goes through the function for f64, and its rounding hides that:
//
//   math.erf %x : f32   =>   truncf(call @precast_erf(extf %x : f64)) : f32
//
// LLVM also declines to vectorise a maximum or a minimum of f16, so those become selections.
// A power gets a short cut for squares.
#include "Execute/Lowering/Speed/VectorMath.h"

#include "Execute/Runtime/Runtime.h"
#include "Execute/Runtime/VectorFunctions.h"
#include "IR/Emitter.h"

static MlirValue emitFloatCast(Emitter *emitter, const char *name, MlirValue value, DType to) {
  return valueDType(value) == to ? value : emitConversion(emitter, name, value, to);
}

// A NaN stays.
static MlirValue emitAtLeast(Emitter *emitter, MlirValue value, double least) {
  MlirType type = mlirValueGetType(value);
  MlirValue bound = emitOp(emitter, "arith.constant", type, NULL, 0,
                           ATTRS({"value", mlirFloatAttrDoubleGet(emitter->context, type, least)}));
  return emitOp(emitter, "arith.maximumf", type, VALUES(value, bound), NULL);
}

static void callVectorFunction(MlirOperation op, const VectorFunction *function) {
  DType dtype = valueDType(resultOf(op));
  if (!dtypeIn(dtype, HALF_DTYPES | ONLY(F32)))
    return;
  Emitter emitter = emitterBefore(op);
  MlirValue value = emitFloatCast(&emitter, "arith.extf", operandOf(op, 0), DTYPE_F32);
  if (function->flatBelow < 0)
    value = emitAtLeast(&emitter, value, function->flatBelow);
  value = emitFloatCast(&emitter, "arith.extf", value, DTYPE_F64);
  MlirAttribute callee = mlirFlatSymbolRefAttrGet(emitter.context, stringRef(function->name));
  value = emitOp(&emitter, "func.call", mlirValueGetType(value), VALUES(value),
                 ATTRS({"callee", callee}));
  // Processors have no conversion from f64 straight to a half.
  value = emitFloatCast(&emitter, "arith.truncf", value, DTYPE_F32);
  value = emitFloatCast(&emitter, "arith.truncf", value, dtype);
  replaceAndDestroy(op, value);
}

static void callPower(MlirOperation op) {
  Emitter emitter = emitterBefore(op);
  MlirAttribute callee = mlirFlatSymbolRefAttrGet(emitter.context, stringRef(RUNTIME_POWER));
  MlirValue power = emitOp(&emitter, "func.call", mlirValueGetType(resultOf(op)),
                           VALUES(operandOf(op, 0), operandOf(op, 1)), ATTRS({"callee", callee}));
  replaceAndDestroy(op, power);
}

// Of arith.cmpf.
enum { EQUAL = 1, GREATER = 2, LESS = 4, UNORDERED = 14 };

// `chosen` where the comparison of a with b holds, and otherwise `other`.
static MlirValue emitChoice(Emitter *emitter, int predicate, MlirValue a, MlirValue b,
                            MlirValue chosen, MlirValue other) {
  MlirValue holds =
      emitOp(emitter, "arith.cmpf", scalarType(emitter->context, DTYPE_I1), VALUES(a, b),
             ATTRS({"predicate", integerAttr(emitter->context, 64, predicate)}));
  return emitOp(emitter, "arith.select", mlirValueGetType(a), VALUES(holds, chosen, other), NULL);
}

// Equal values differ at most in the sign of a zero, which `tieBreak` settles on their bits.
static void selectExtreme(MlirOperation op, int wins, const char *tieBreak) {
  Emitter emitter = emitterBefore(op);
  MlirValue a = operandOf(op, 0);
  MlirValue b = operandOf(op, 1);
  MlirValue aBits = emitConversion(&emitter, "arith.bitcast", a, DTYPE_I16);
  MlirValue bBits = emitConversion(&emitter, "arith.bitcast", b, DTYPE_I16);
  MlirValue bits = emitOp(&emitter, tieBreak, mlirValueGetType(aBits), VALUES(aBits, bBits), NULL);
  MlirValue tie = emitConversion(&emitter, "arith.bitcast", bits, DTYPE_F16);
  MlirValue extreme = emitChoice(&emitter, wins, a, b, a, b);
  extreme = emitChoice(&emitter, EQUAL, a, b, tie, extreme);
  extreme = emitChoice(&emitter, UNORDERED, a, a, a, extreme);
  replaceAndDestroy(op, extreme);
}

void vectorizeFunction(MlirOperation op) {
  if (resultCount(op) != 1 || mlirTypeIsAShaped(mlirValueGetType(resultOf(op))))
    return;
  const VectorFunction *function = findVectorFunction(opName(op));
  bool isHalf = valueDType(resultOf(op)) == DTYPE_F16;
  if (function)
    callVectorFunction(op, function);
  else if (valueDType(resultOf(op)) == DTYPE_F32 && opIs(op, "math.powf"))
    callPower(op);
  else if (isHalf && opIs(op, "arith.maximumf"))
    selectExtreme(op, GREATER, "arith.andi");
  else if (isHalf && opIs(op, "arith.minimumf"))
    selectExtreme(op, LESS, "arith.ori");
}
