// Stable sorts along one axis, for the evaluators of any dialect.
#ifndef PRECAST_EXECUTE_SORT_H
#define PRECAST_EXECUTE_SORT_H

#include "Execute/Evaluation.h"

typedef enum Order {
  ORDER_REGION_PRECEDES, // the region says whether its first elements must come before its second
  ORDER_REGION_MAY_STAY, // it says whether they may
  ORDER_GREATEST_FIRST,  // of the first tensor; floats go by IEEE 754's total order
} Order;

// Appends a result for each tensor. All have one shape, and move together. A region takes two
// elements of each in turn.
bool sortTensors(const Evaluation *e, const Tensor *tensors, size_t count, int64_t axis,
                 Order order);

#endif
