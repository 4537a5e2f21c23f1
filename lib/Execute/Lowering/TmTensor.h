// The ops of torch-mlir's tm_tensor dialect, which it leaves among its linalg.
#ifndef PRECAST_EXECUTE_LOWERING_TMTENSOR_H
#define PRECAST_EXECUTE_LOWERING_TMTENSOR_H

#include "Execute/Evaluation.h"

extern const OpEvaluator TM_TENSOR_EVALUATORS[];

#endif
