// oneDNN's own threads stay off. They would spin while they wait, and would split a sum differently
// for each number of cores.
#include "Execute/Runtime/Matrix.h"

#include <oneapi/dnnl/dnnl.h>

// Of the OpenMP library that oneDNN runs on, whose header only its own compiler has. The setting
// belongs to the calling thread.
int omp_get_max_threads(void);
void omp_set_num_threads(int count);

Matrix transposedMatrix(Matrix matrix) {
  return (Matrix){.data = matrix.data,
                  .rows = matrix.columns,
                  .columns = matrix.rows,
                  .byColumns = !matrix.byColumns,
                  .lineStride = matrix.lineStride};
}

static char orderOf(Matrix matrix) { return matrix.byColumns ? 'T' : 'N'; }

bool addMatrixProduct(Matrix sums, Matrix left, Matrix right) {
  if (sums.byColumns)
    return addMatrixProduct(transposedMatrix(sums), transposedMatrix(right),
                            transposedMatrix(left));
  int threads = omp_get_max_threads();
  omp_set_num_threads(1);
  dnnl_status_t status = dnnl_sgemm(
      orderOf(left), orderOf(right), sums.rows, sums.columns, left.columns, /*alpha=*/1, left.data,
      left.lineStride, right.data, right.lineStride, /*beta=*/1, sums.data, sums.lineStride);
  omp_set_num_threads(threads);
  return status == dnnl_success;
}
