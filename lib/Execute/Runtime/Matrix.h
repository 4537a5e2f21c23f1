// The product of two matrices, by oneDNN. Nothing else in Precast calls that library.
#ifndef PRECAST_EXECUTE_RUNTIME_MATRIX_H
#define PRECAST_EXECUTE_RUNTIME_MATRIX_H

#include <stdbool.h>
#include <stdint.h>

// Its lines are its rows or its columns. Each is contiguous, and no two overlap.
typedef struct Matrix {
  float *data;
  int64_t rows, columns;
  bool byColumns;
  int64_t lineStride;
} Matrix;

Matrix transposedMatrix(Matrix matrix);

// sums += left * right, on the calling thread. Many threads may call it at once. False if memory
// ran out.
bool addMatrixProduct(Matrix sums, Matrix left, Matrix right);

#endif
