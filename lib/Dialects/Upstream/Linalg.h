// linalg's hooks, for its table.
#ifndef PRECAST_DIALECTS_UPSTREAM_LINALG_H
#define PRECAST_DIALECTS_UPSTREAM_LINALG_H

#include "Dialects/Dialect.h"

// LinalgLoops.c

bool describeLinalgLoops(const Query *query, Loops *loops);
bool describeLinalgMap(const Query *query, int operand, Shape *map);
AxisSet loopsInComputedIndices(const Query *query, int operand);

// LinalgProducts.c

// Whether the body adds the product of two float inputs to its one output, and does no more.
bool addsProductOfInputs(MlirOperation op);
// Whether the op works out where it reads its first input, as a convolution does.
bool slidesOverInput(MlirOperation op);
bool describeLinalgContraction(const Query *query, Contraction *contraction);

// LinalgEmit.c

bool linalgEmitsOperator(Operator op);
MlirValue emitLinalgElementwise(Emitter *emitter, Operator op, MlirType type,
                                const MlirValue *operands);
MlirValue emitLinalgCast(Emitter *emitter, MlirValue value, DType to);
MlirValue emitLinalgBroadcast(Emitter *emitter, MlirValue value, AxisSet axes, MlirValue like);
// With parallel loops and an empty body. The first input has the result's dynamic sizes.
MlirOperation emitGeneric(Emitter *emitter, MlirType type, const MlirValue *inputs, int count);
Emitter emitterInBody(const Emitter *emitter, MlirOperation structured);
void emitLinalgYield(Emitter *inBody, MlirValue value);

// LinalgDecode.c

MlirValue emitLinalgDecoding(Emitter *emitter, const Decoding *decoding, MlirType type);
MlirValue emitLinalgDecodedElement(Emitter *emitter, const Decoding *decoding, MlirValue row,
                                   MlirValue column, DType dtype);
MlirValue emitLinalgReshape(Emitter *emitter, MlirValue value, const Shape *shape);
MlirValue emitLinalgConcat(Emitter *emitter, MlirType type, MlirValue first, MlirValue second,
                           int axis);

#endif
