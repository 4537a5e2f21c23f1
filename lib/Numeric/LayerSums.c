// A walk over the weights, in runs along which the factors and the totals each either move or stay.
// The two common kinds of run have kernels, and a plain matrix goes to one of them whole.
#include "Numeric/LayerSums.h"

#include "Numeric/Elements.h"
#include "Numeric/Kernels/LayerLoops.h"
#include "Numeric/Walk.h"
#include "Support/Checked.h"

// The walk's tensors.
enum { WEIGHTS, FACTORS, TOTALS };

typedef struct Job {
  const Tensor *weights;
  const Triple *factors, *totals;
  Walk walk;
} Job;

static SumArrays runAt(const Triple *triple, int64_t offset) {
  return (SumArrays){.linear = triple->linear + offset,
                     .square = triple->square + offset,
                     .absolute = triple->absolute + offset};
}

static void addFloats(const Job *job, SumArrays totals, SumArrays factors, const float *weights,
                      int64_t count) {
  int64_t factorStep = walkStep(&job->walk, FACTORS);
  int64_t totalStep = walkStep(&job->walk, TOTALS);
  if (factorStep == 0 && totalStep == 1)
    bestKernels()->addRows(totals, factors, weights, 0, 1, count);
  else if (factorStep == 1 && totalStep == 0)
    bestKernels()->addIntoOne(totals, factors, weights, count);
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
      loadF32(weights->dtype, stored, converted, count);
    SumArrays totals = runAt(job->totals, offsets[TOTALS] + done * walkStep(&job->walk, TOTALS));
    SumArrays factors =
        runAt(job->factors, offsets[FACTORS] + done * walkStep(&job->walk, FACTORS));
    addFloats(job, totals, factors, isF32 ? stored : converted, count);
  }
}

// Its rows are the inputs, and its columns the outputs.
static bool isPlainMatrix(const Job *job) {
  const Walk *walk = &job->walk;
  const int64_t *factors = walk->strides[FACTORS].dims;
  const int64_t *totals = walk->strides[TOTALS].dims;
  return job->weights->dtype == DTYPE_F32 && walk->shape.rank == 2 &&
         shapeCount(&walk->shape) > 0 && factors[0] == 1 && factors[1] == 0 && totals[0] == 0 &&
         totals[1] == 1;
}

static void addColumns(void *opaque, int64_t begin, int64_t end) {
  const Job *job = opaque;
  const int64_t *sizes = job->walk.shape.dims;
  bestKernels()->addRows(runAt(job->totals, begin), runAt(job->factors, 0),
                         tensorAt(job->weights, begin), sizes[1], sizes[0], end - begin);
}

static void addMatrix(ThreadPool pool, Job *job) {
  enum { LONG_RUN = BLOCK };
  int64_t columns = job->walk.shape.dims[1];
  int64_t widest = maxInt(GRAIN / 4 / job->walk.shape.dims[0], LONG_RUN);
  parallelFor(pool, columns, divideUp(columns, divideUp(columns, widest)), addColumns, job);
}

void addLayerSums(ThreadPool pool, const Tensor *weights, const Triple *factors, Triple *totals) {
  int rank = weights->shape.rank;
  Job job = {
      .weights = weights, .factors = factors, .totals = totals, .walk.shape = weights->shape};
  job.walk.strides[WEIGHTS] = broadcastStrides(weights, rank);
  job.walk.strides[FACTORS] = broadcastStrides(&(Tensor){.shape = factors->shape}, rank);
  job.walk.strides[TOTALS] = broadcastStrides(&(Tensor){.shape = totals->shape}, rank);
  walkSimplify(&job.walk);
  if (isPlainMatrix(&job))
    addMatrix(pool, &job);
  else
    walkReduction(pool, &job.walk, TOTALS, addRun, &job);
}
