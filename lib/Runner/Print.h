// Tensors as text for people.
#ifndef PRECAST_RUNNER_PRINT_H
#define PRECAST_RUNNER_PRINT_H

#include "Numeric/Tensor.h"

#include <stdio.h>

// "tensor<2x3xf32>"
void printTensorType(FILE *stream, const Tensor *tensor);
// Nested lists, a row to a line. Of a large tensor, only the ends of each axis.
void printTensor(FILE *stream, const Tensor *tensor);

#endif
