// With e the errors of one output's weights and H = L L^T the covariance of its inputs, the
// output's squared error is |L^T e|^2, of which term k is
//
//   (L[k][k] e[k] + sum over j > k of L[j][k] e[j])^2
//
// So the weights are rounded from the last to the first, each to the level nearest to
//
//   w[k] + sum over j > k of L[j][k] / L[k][k] * e[j]
//
// which makes up for the errors so far. The channels that vary most are put last, where they have
// most others to make up for them. A group's channels stay together, and it gets its scale when its
// turn comes. Outputs do not depend on one another, so threads take bands of them.
#include "Search/Feedback.h"

#include "Execute/Runtime/Matrix.h"
#include "Numeric/Convert.h"
#include "Numeric/Elements.h"
#include "Support/Checked.h"

#include <lapacke.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { BAND = 16 * TILE_GROUPS };

typedef struct Ranked {
  int64_t channel, group;
  float variance, ofGroup; // the second is the greatest in its group
} Ranked;

typedef struct Job {
  const Tensor *weight;
  Grouping grouping;
  int bits;
  Quantized *result;
  Ranked *order;
  float *factor;     // L, by rows, with each column over its diagonal entry
  float *importance; // the squares of those entries
  double *losses;    // two sums for each band
  atomic_bool failed;
} Job;

static int compareRanks(const void *left, const void *right) {
  const Ranked *a = left;
  const Ranked *b = right;
  if (a->ofGroup != b->ofGroup)
    return a->ofGroup < b->ofGroup ? -1 : 1;
  if (a->group != b->group)
    return a->group < b->group ? -1 : 1;
  if (a->variance != b->variance)
    return a->variance < b->variance ? -1 : 1;
  return a->channel < b->channel ? -1 : 1;
}

static float greatestVariance(const float *sums, int64_t length, int64_t begin, int64_t end) {
  float greatest = 0;
  for (int64_t k = begin; k < end; ++k)
    greatest = fmaxf(greatest, sums[k * length + k]);
  return greatest;
}

// Gives the mean variance.
static double rankChannels(Job *job, const float *sums) {
  int64_t length = job->grouping.length;
  int64_t size = job->grouping.size;
  double total = 0;
  float greatest = 0;
  for (int64_t k = 0; k < length; ++k) {
    if (k % size == 0)
      greatest = greatestVariance(sums, length, k, minInt(k + size, length));
    job->order[k] = (Ranked){
        .channel = k, .group = k / size, .variance = sums[k * length + k], .ofGroup = greatest};
    total += sums[k * length + k];
  }
  if (isfinite(total))
    qsort(job->order, (size_t)length, sizeof *job->order, compareRanks);
  return total / (double)length;
}

// Few samples show ties between channels that are only chance, so the diagonal is raised: by a
// share of its mean, and the fewer the samples, the more by a share of itself.
static bool factorize(Job *job, const Covariance *covariance) {
  const double ofMean = 0.01;
  int64_t length = job->grouping.length;
  const float *sums = covariance->sums.data;
  double mean = rankChannels(job, sums);
  if (!(mean > 0) || !isfinite(mean))
    return false;
  double ofItself = 0.5 * (double)length / (double)covariance->vectors;
  for (int64_t row = 0; row < length; ++row) {
    for (int64_t column = 0; column <= row; ++column) {
      int64_t a = job->order[row].channel;
      int64_t b = job->order[column].channel;
      double entry = sums[maxInt(a, b) * length + minInt(a, b)] / mean;
      job->factor[row * length + column] =
          (float)(row == column ? entry * (1 + ofItself) + ofMean : entry);
    }
  }
  // To LAPACK, which reads by columns, that is the upper triangle.
  if (LAPACKE_spotrf_work(LAPACK_COL_MAJOR, 'U', (lapack_int)length, job->factor,
                          (lapack_int)length) != 0)
    return false;
  for (int64_t k = 0; k < length; ++k) {
    job->importance[k] = job->factor[k * length + k] * job->factor[k * length + k];
    job->order[k].variance /= (float)mean;
  }
  for (int64_t row = 1; row < length; ++row)
    for (int64_t column = 0; column < row; ++column)
      job->factor[row * length + column] /= job->factor[column * length + column];
  return true;
}

// Up to BAND outputs. Each array has a row of BAND for each channel, in the job's order.
typedef struct Band {
  Job *job;
  int64_t first, count;
  float *weights, *errors;
  float *targets, *ideal, *tile; // only for the rows of one group
  double error, signal;
} Band;

static void loadBand(Band *band) {
  const Job *job = band->job;
  int64_t length = job->grouping.length;
  for (int64_t i = 0; i < band->count; ++i) {
    const float *own =
        tensorAt(job->weight, placeInWeight(&job->grouping, band->first + i, 0, length));
    for (int64_t k = 0; k < length; ++k) {
      float weight = own[job->order[k].channel * job->grouping.inner];
      band->weights[k * BAND + i] = weight;
      band->signal += (double)job->order[k].variance * weight * weight;
    }
  }
}

// Hands the error of row `k` to the rows of its group that come after it, from `begin` on.
static void feedBack(const Band *band, int64_t begin, int64_t k, const float *restrict errors,
                     float *restrict targets) {
  const float *factors = band->job->factor + k * band->job->grouping.length;
  for (int64_t row = begin; row < k; ++row)
    for (int i = 0; i < BAND; ++i)
      targets[(row - begin) * BAND + i] += factors[row] * errors[i];
}

// What the group's weights would become if none of them had to be rounded.
static void findIdeal(const Band *band, int64_t begin, int64_t end) {
  memcpy(band->ideal, band->targets, (size_t)(end - begin) * BAND * sizeof(float));
  for (int64_t k = end - 1; k > begin; --k) {
    float errors[BAND];
    for (int i = 0; i < BAND; ++i)
      errors[i] = band->weights[k * BAND + i] - band->ideal[(k - begin) * BAND + i];
    feedBack(band, begin, k, errors, band->ideal);
  }
}

static void chooseScales(const Band *band, int64_t begin, int64_t end, float scales[BAND],
                         float factors[BAND]) {
  const Job *job = band->job;
  ScaleSearch search = scaleSearchFor(job->bits, end - begin);
  search.importance = job->importance + begin;
  for (int column = 0; column < BAND; column += TILE_GROUPS) {
    for (int64_t row = 0; row < search.rows; ++row)
      memcpy(band->tile + row * TILE_GROUPS, band->ideal + row * BAND + column,
             TILE_GROUPS * sizeof(float));
    bestKernels()->searchScales(band->tile, &search, scales + column);
  }
  Tensor *all = &job->result->scales;
  uint16_t stored[BAND];
  storeScales(all->dtype, scales, BAND, stored, factors);
  loadF32(all->dtype, stored, scales, BAND);
  for (int64_t i = 0; i < band->count; ++i)
    ((uint16_t *)all->data)[placeInWeight(&job->grouping, band->first + i, job->order[begin].group,
                                          groupCount(&job->grouping))] = stored[i];
}

static void roundRow(Band *band, int64_t begin, int64_t k, const float scales[BAND],
                     const float factors[BAND]) {
  const Job *job = band->job;
  const float *targets = band->targets + (k - begin) * BAND;
  float *errors = band->errors + k * BAND;
  int8_t levels[BAND];
  bestKernels()->roundToLevels(targets, factors, 1, scaleSearchFor(job->bits, 0).lowest, levels,
                               BAND);
  int8_t *stored = job->result->levels.data;
  for (int64_t i = 0; i < band->count; ++i) {
    float decoded = (float)levels[i] * scales[i];
    errors[i] = band->weights[k * BAND + i] - decoded;
    band->error += (double)job->importance[k] * (targets[i] - decoded) * (targets[i] - decoded);
    stored[placeInWeight(&job->grouping, band->first + i, job->order[k].channel,
                         job->grouping.length)] = levels[i];
  }
  feedBack(band, begin, k, errors, band->targets);
}

// The rows in [begin, end) are one group, and those after them are rounded.
static bool roundGroup(Band *band, int64_t begin, int64_t end) {
  const Job *job = band->job;
  int64_t length = job->grouping.length;
  memcpy(band->targets, band->weights + begin * BAND, (size_t)(end - begin) * BAND * sizeof(float));
  Matrix targets = {
      .data = band->targets, .rows = end - begin, .columns = BAND, .lineStride = BAND};
  Matrix shares = {.data = job->factor + end * length + begin,
                   .rows = end - begin,
                   .columns = length - end,
                   .byColumns = true,
                   .lineStride = length};
  Matrix errors = {
      .data = band->errors + end * BAND, .rows = length - end, .columns = BAND, .lineStride = BAND};
  if (end < length && !addMatrixProduct(targets, shares, errors))
    return false;
  float scales[BAND];
  float factors[BAND];
  findIdeal(band, begin, end);
  chooseScales(band, begin, end, scales, factors);
  for (int64_t k = end - 1; k >= begin; --k)
    roundRow(band, begin, k, scales, factors);
  return true;
}

static void roundBand(void *opaque, int64_t first, int64_t last) {
  Job *job = opaque;
  size_t whole = (size_t)job->grouping.length * BAND;
  size_t ofGroup = (size_t)job->grouping.size * BAND;
  float *room = calloc(2 * whole + 3 * ofGroup, sizeof(float));
  if (!room) {
    job->failed = true;
    return;
  }
  Band band = {.job = job,
               .first = first,
               .count = last - first,
               .weights = room,
               .errors = room + whole,
               .targets = room + 2 * whole,
               .ideal = room + 2 * whole + ofGroup,
               .tile = room + 2 * whole + 2 * ofGroup};
  loadBand(&band);
  for (int64_t end = job->grouping.length, begin = end; end > 0; end = begin) {
    while (begin > 0 && job->order[begin - 1].group == job->order[end - 1].group)
      --begin;
    if (!roundGroup(&band, begin, end))
      job->failed = true;
  }
  job->losses[2 * (first / BAND)] = band.error;
  job->losses[2 * (first / BAND) + 1] = band.signal;
  free(room);
}

static bool roundAllBands(Compute *compute, Job *job, double *loss) {
  const Tensor *given = job->weight;
  Tensor singles;
  if (!tensorConvert(compute, given, DTYPE_F32, CONVERT_SATURATE, &singles, NULL))
    return false;
  job->weight = &singles;
  int64_t outputs = job->grouping.outer * job->grouping.inner;
  parallelFor(compute->pool, outputs, BAND, roundBand, job);
  job->weight = given;
  tensorRelease(&singles);
  double error = 0;
  double signal = 0;
  for (int64_t band = 0; band < divideUp(outputs, BAND); ++band) {
    error += job->losses[2 * band];
    signal += job->losses[2 * band + 1];
  }
  *loss = signal > 0 ? error / signal : *loss;
  return !job->failed || outOfMemory(&compute->error);
}

bool roundWithFeedback(Compute *compute, const Tensor *weight, const Grouping *grouping, int bits,
                       const Covariance *covariance, Quantized *result, double *loss) {
  if (grouping->length < 1 || grouping->size < 1)
    return true;
  size_t length = (size_t)grouping->length;
  Job job = {.weight = weight,
             .grouping = *grouping,
             .bits = bits,
             .result = result,
             .order = calloc(length, sizeof(Ranked)),
             .factor = calloc(length * length, sizeof(float)),
             .importance = calloc(length, sizeof(float)),
             .losses = calloc(2 * (size_t)divideUp(grouping->outer * grouping->inner, BAND),
                              sizeof(double))};
  bool success =
      (job.order && job.factor && job.importance && job.losses) || outOfMemory(&compute->error);
  if (success && factorize(&job, covariance))
    success = roundAllBands(compute, &job, loss);
  free(job.order);
  free(job.factor);
  free(job.importance);
  free(job.losses);
  return success;
}
