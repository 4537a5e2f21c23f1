// Each thread takes a band of rows of the sums, as far as the diagonal.
#include "Search/Covariance.h"

#include "Execute/Runtime/Matrix.h"
#include "Execute/Values.h"

#include <string.h>

enum { BAND = 192 };

bool covarianceOpen(Covariance *covariance, int64_t channels, Error *error) {
  *covariance = (Covariance){0};
  if (!tensorAllocate(&covariance->sums, DTYPE_F32, &SHAPE(channels, channels), /*splat=*/false,
                      error))
    return false;
  memset(covariance->sums.data, 0, (size_t)tensorBytes(&covariance->sums));
  return true;
}

// The input is [outer, channels, inner].
typedef struct Job {
  Covariance *covariance;
  float *input;
  int64_t outer, inner;
  atomic_bool failed;
} Job;

// The channels in [begin, end) as rows, and one column for each vector of a slab.
static Matrix channelsBetween(const Job *job, int64_t slab, int64_t begin, int64_t end) {
  int64_t channels = channelsOf(job->covariance);
  if (job->inner == 1)
    return (Matrix){.data = job->input + begin,
                    .rows = end - begin,
                    .columns = job->outer,
                    .byColumns = true,
                    .lineStride = channels};
  return (Matrix){.data = job->input + (slab * channels + begin) * job->inner,
                  .rows = end - begin,
                  .columns = job->inner,
                  .lineStride = job->inner};
}

static void addBand(void *opaque, int64_t begin, int64_t end) {
  Job *job = opaque;
  int64_t channels = channelsOf(job->covariance);
  Matrix sums = {.data = tensorAt(&job->covariance->sums, begin * channels),
                 .rows = end - begin,
                 .columns = end,
                 .lineStride = channels};
  for (int64_t slab = 0; slab < (job->inner == 1 ? 1 : job->outer); ++slab)
    if (!addMatrixProduct(sums, channelsBetween(job, slab, begin, end),
                          transposedMatrix(channelsBetween(job, slab, 0, end))))
      job->failed = true;
}

bool covarianceAdd(Compute *compute, Covariance *covariance, const Tensor *input, int axis) {
  Tensor singles;
  if (tensorCount(input) == 0)
    return true;
  if (!convertDense(compute, input, DTYPE_F32, &singles))
    return false;
  Job job = {.covariance = covariance,
             .input = singles.data,
             .outer = shapeProduct(&input->shape, 0, axis),
             .inner = shapeProduct(&input->shape, axis + 1, input->shape.rank)};
  parallelFor(compute->pool, channelsOf(covariance), BAND, addBand, &job);
  covariance->vectors += job.outer * job.inner;
  tensorRelease(&singles);
  return !job.failed || outOfMemory(&compute->error);
}
