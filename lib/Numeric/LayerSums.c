// A walk over the weights, in runs along which the factors and the totals each either move or stay.
// The two common kinds of run have loops that the compiler vectorises.
#include "Numeric/LayerSums.h"

#include "Numeric/Elements.h"
#include "Numeric/Walk.h"
#include "Support/Checked.h"

#include <math.h>

// The walk's tensors.
enum { WEIGHTS, FACTORS, TOTALS };

typedef struct Job {
  const Tensor *weights;
  const Triple *factors, *totals;
  Walk walk;
} Job;

// A Triple's arrays, from some offset on.
typedef struct Run {
  float *restrict linear, *restrict square, *restrict absolute;
} Run;

static Run runAt(const Triple *triple, int64_t offset) {
  return (Run){.linear = triple->linear + offset,
               .square = triple->square + offset,
               .absolute = triple->absolute + offset};
}

static inline void addTerm(Run totals, int64_t total, Run factors, int64_t factor, float weight) {
  float scaled = factors.square[factor] * weight;
  totals.linear[total] += factors.linear[factor] * weight;
  totals.square[total] += scaled * scaled;
  totals.absolute[total] += factors.absolute[factor] * fabsf(weight);
}

// One input's weights, for a run of outputs.
static void addAlongOutputs(Run totals, Run factors, const float *restrict weights, int64_t count) {
  for (int64_t i = 0; i < count; ++i)
    addTerm(totals, i, factors, 0, weights[i]);
}

// One output's weights, for a run of inputs. Independent lanes fix the order of the sum.
static void addAlongInputs(Run totals, Run factors, const float *restrict weights, int64_t count) {
  enum { LANES = 16 };
  float linear[LANES] = {0};
  float square[LANES] = {0};
  float absolute[LANES] = {0};
  Run lanes = {.linear = linear, .square = square, .absolute = absolute};
  int64_t done = 0;
  for (; done + LANES <= count; done += LANES)
    for (int lane = 0; lane < LANES; ++lane)
      addTerm(lanes, lane, factors, done + lane, weights[done + lane]);
  for (; done < count; ++done)
    addTerm(totals, 0, factors, done, weights[done]);
  for (int lane = 0; lane < LANES; ++lane) {
    *totals.linear += linear[lane];
    *totals.square += square[lane];
    *totals.absolute += absolute[lane];
  }
}

static void addFloats(const Job *job, Run totals, Run factors, const float *weights,
                      int64_t count) {
  int64_t factorStep = walkStep(&job->walk, FACTORS);
  int64_t totalStep = walkStep(&job->walk, TOTALS);
  if (factorStep == 0 && totalStep == 1)
    addAlongOutputs(totals, factors, weights, count);
  else if (factorStep == 1 && totalStep == 0)
    addAlongInputs(totals, factors, weights, count);
  else
    for (int64_t i = 0; i < count; ++i)
      addTerm(totals, i * totalStep, factors, i * factorStep, weights[i]);
}

static void addRun(void *opaque, const int64_t offsets[WALK_TENSORS], int64_t length) {
  const Job *job = opaque;
  const Tensor *weights = job->weights;
  bool isF32 = weights->dtype == DTYPE_F32;
  int64_t blockSize = isF32 ? length : BLOCK;
  for (int64_t done = 0; done < length; done += blockSize) {
    int64_t count = minInt(blockSize, length - done);
    const void *stored = tensorAt(weights, offsets[WEIGHTS] + done);
    float converted[BLOCK];
    if (!isF32)
      convertFloats(weights->dtype, stored, DTYPE_F32, converted, count, /*saturate=*/false,
                    &(Losses){0});
    Run totals = runAt(job->totals, offsets[TOTALS] + done * walkStep(&job->walk, TOTALS));
    Run factors = runAt(job->factors, offsets[FACTORS] + done * walkStep(&job->walk, FACTORS));
    addFloats(job, totals, factors, isF32 ? stored : converted, count);
  }
}

void addLayerSums(ThreadPool pool, const Tensor *weights, const Triple *factors, Triple *totals) {
  int rank = weights->shape.rank;
  Job job = {
      .weights = weights, .factors = factors, .totals = totals, .walk.shape = weights->shape};
  job.walk.strides[WEIGHTS] = broadcastStrides(weights, rank);
  job.walk.strides[FACTORS] = broadcastStrides(&(Tensor){.shape = factors->shape}, rank);
  job.walk.strides[TOTALS] = broadcastStrides(&(Tensor){.shape = totals->shape}, rank);
  walkSimplify(&job.walk);
  walkReduction(pool, &job.walk, TOTALS, addRun, &job);
}
