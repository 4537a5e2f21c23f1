// TOSA's hooks, for its table, and the operands that only TOSA has, for a lowering to it.
#ifndef PRECAST_DIALECTS_TOSA_TOSA_H
#define PRECAST_DIALECTS_TOSA_TOSA_H

#include "Dialects/Dialect.h"

// The sets of types from which the specification's tables are made.
#define TOSA_FLOATS (HALF_DTYPES | ONLY(F32))
#define TOSA_WORDS (ONLY(I32) | ONLY(I64))
#define TOSA_SMALL_INTEGERS (ONLY(I8) | ONLY(I16))
#define TOSA_INTEGERS (TOSA_SMALL_INTEGERS | TOSA_WORDS)
#define TOSA_NUMBERS (TOSA_FLOATS | TOSA_WORDS)

// The operands after an op's data.
enum { TOSA_SLICE_START = 1, TOSA_SLICE_SIZE = 2 };
enum { TOSA_PAD_PADDING = 1, TOSA_PAD_FILL = 2 };

// TosaDescribe.c
bool describeTosaConvolution(const Query *query, Contraction *contraction);
bool describeTosaDepthwise(const Query *query, Contraction *contraction);
bool describeTosaMatmul(const Query *query, Contraction *contraction);
bool describeTosaFormula(const Query *query, Formula *formula);
bool describeTosaReducedAxes(const Query *query, AxisSet *axes);
bool describeTosaSlice(const Query *query, Slice *slice);
bool describeTosaPadding(const Query *query, Padding *padding);
const char *limitTosaTypes(const Query *query, DType from, DTypeSet *types);

// TosaEmit.c
bool tosaCastIsLegal(DType from, DType to);
MlirValue emitTosaCast(Emitter *emitter, MlirValue value, DType to);
MlirValue emitTosaElementwise(Emitter *emitter, Operator op, MlirType type,
                              const MlirValue *operands);
// A !tosa.shape.
MlirValue emitTosaShape(Emitter *emitter, const Shape *list);
// One zero, as the ops that have zero points take it.
MlirValue emitTosaZeroPoint(Emitter *emitter, DType dtype);
void writeTosaSlice(Emitter *emitter, MlirOperation op, const Slice *slice);
void writeTosaPadding(Emitter *emitter, MlirOperation op, const Padding *padding);
bool tosaGathersRows(MlirOperation gather);
MlirValue emitTosaGatherLike(Emitter *emitter, MlirOperation gather, MlirValue table);

#endif
