// The StableHLO and CHLO ops that do not go through IREE.
#ifndef PRECAST_EXECUTE_LOWERING_STABLEHLO_HLOEVALUATORS_H
#define PRECAST_EXECUTE_LOWERING_STABLEHLO_HLOEVALUATORS_H

#include "Execute/Evaluation.h"

// HloShapes.c: views, conversions, and the ops whose operands give their shapes.
extern const OpEvaluator HLO_SHAPE_EVALUATORS[];
// HloIndexing.c: gathers, scatters and sorts.
extern const OpEvaluator HLO_INDEXING_EVALUATORS[];
// HloCustomCall.c
extern const OpEvaluator HLO_CALL_EVALUATORS[];

// What they share. The first counts from zero along one axis, and the second takes operand 0.
bool makeIota(Compute *compute, DType dtype, const Shape *shape, int axis, Tensor *result);
bool giveTopK(const Evaluation *e, int64_t k);
bool giveOperands(const Evaluation *e);

#endif
