// How a result differs from the reference's when each row is read as the scores of some classes. A
// softmax ignores what a row's logits have in common, which is most of what a cosine sees.
#ifndef PRECAST_MEASURE_LOGITS_H
#define PRECAST_MEASURE_LOGITS_H

#include "Numeric/Tensor.h"

// It starts zeroed. A row of the reference that has no softmax, as with a NaN, is left out.
typedef struct LogitDifference {
  int64_t rows;
  int64_t sameTop;         // rows in which the model picks a class that the reference puts first
  int64_t probabilityRows; // rows that the reference has already put through a softmax
  double totalDivergence, worstDivergence; // Kullback-Leibler, in nats
} LogitDifference;

// Adds the rows along `axis`. The tensors have one shape, and are not splats. False if memory ran
// out.
bool compareLogits(LogitDifference *total, const Tensor *model, const Tensor *reference, int axis);

static inline double meanDivergence(const LogitDifference *logits) {
  return logits->rows ? logits->totalDivergence / (double)logits->rows : 0;
}

static inline bool areProbabilities(const LogitDifference *logits) {
  return logits->rows && logits->probabilityRows == logits->rows;
}

#endif
