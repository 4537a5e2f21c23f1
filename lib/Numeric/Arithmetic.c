#include "Numeric/Arithmetic.h"

#include "Numeric/Copy.h"
#include "Numeric/Elements.h"
#include "Numeric/Formula.h"
#include "Numeric/Movement.h"
#include "Support/Checked.h"

typedef union Block {
  double reals[BLOCK];
  int64_t integers[BLOCK];
} Block;

typedef struct Job {
  Formula formula;
  DType operandType;
  const Tensor *operands;
  Tensor *result;
  Walk walk;
  int64_t length; // of a reduction
  bool mean;
  atomic_bool undefined;
} Job;

enum { WALK_RESULT = WALK_TENSORS - 1 };

// The step is 1, or 0 to repeat an element.
static void load(const Job *job, const Tensor *tensor, int64_t offset, int64_t step, Block *block,
                 int64_t count) {
  if (dtypeIsFloat(job->operandType))
    loadReals(tensor->dtype, tensorAt(tensor, offset), block->reals, step ? count : 1);
  else
    loadIntegers(tensor->dtype, tensorAt(tensor, offset), block->integers, step ? count : 1);
  if (!step)
    copyRun(block->integers + 1, 1, block->integers, 0, count - 1, sizeof(int64_t));
}

static void store(const Job *job, int64_t offset, const Block *block, int64_t count) {
  DType dtype = job->result->dtype;
  void *result = tensorAt(job->result, offset);
  if (dtypeIsFloat(dtype)) {
    storeReals(dtype, result, block->reals, count);
  } else if (dtypeIsFloat(job->operandType)) {
    for (int64_t i = 0; i < count; ++i)
      storeIntegers(dtype, tensorAt(job->result, offset + i), &(int64_t){block->reals[i] != 0}, 1);
  } else {
    storeIntegers(dtype, result, block->integers, count);
  }
}

// Combines `count` values from index `at` of the later blocks into the start of the first.
static void apply(Job *job, Block *blocks, int64_t at, int64_t count) {
  bool defined =
      dtypeIsFloat(job->operandType)
          ? applyToReals(&job->formula, blocks[0].reals, blocks[1].reals + at, blocks[2].reals,
                         count)
          : applyToIntegers(&job->formula, job->operandType, job->result->dtype, blocks[0].integers,
                            blocks[1].integers + at, blocks[2].integers, count);
  if (!defined)
    job->undefined = true;
}

static void computeRun(void *opaque, const int64_t offsets[WALK_TENSORS], int64_t length) {
  Job *job = opaque;
  Block blocks[3];
  for (int i = 0; i < operatorArity(job->formula.op); ++i)
    load(job, &job->operands[i], offsets[i], walkStep(&job->walk, i), &blocks[i], length);
  apply(job, blocks, 0, length);
  store(job, offsets[WALK_RESULT], &blocks[0], length);
}

static bool finish(Compute *compute, const Job *job) {
  if (!job->undefined)
    return true;
  tensorRelease(job->result);
  return FAIL(&compute->error, "its result is undefined for these %s values",
              dtypeName(job->operandType));
}

bool tensorElementwise(Compute *compute, Formula formula, const Tensor *operands, DType dtype,
                       Tensor *result) {
  int arity = operatorArity(formula.op);
  Job job = {.formula = formula,
             .operandType = operands[arity - 1].dtype,
             .operands = operands,
             .result = result};
  bool real = dtypeIsFloat(job.operandType);
  bool typesAgree = dtypeIsFloat(dtype) == (real && !operatorCompares(formula.op));
  bool splat = true;
  Shape shape = {0};
  for (int i = 0; i < arity; ++i) {
    bool isCondition = formula.op == OPERATOR_SELECT && i == 0;
    typesAgree &= dtypeIsFloat(operands[i].dtype) == (real && !isCondition);
    splat &= tensorStoredCount(&operands[i]) == 1;
    if (!shapeBroadcast(&shape, &operands[i].shape, &shape))
      return FAIL(&compute->error, "its operands' shapes do not broadcast");
  }
  if (!typesAgree)
    return FAIL(&compute->error, "it mixes floats and integers");
  if (!tensorAllocate(result, dtype, &shape, splat, &compute->error))
    return false;
  job.walk.shape = splat ? (Shape){0} : shape;
  job.walk.strides[WALK_RESULT] = shapeStrides(&shape);
  for (int i = 0; i < arity; ++i)
    job.walk.strides[i] = broadcastStrides(&operands[i], shape.rank);
  walkSimplify(&job.walk);
  walkRuns(compute->pool, &job.walk, BLOCK, computeRun, &job);
  return finish(compute, &job);
}

bool tensorUpdate(Compute *compute, Tensor *left, Operator op, const Tensor *right) {
  Tensor operands[3] = {*left, right ? *right : *left};
  Tensor result;
  if (!tensorElementwise(compute, (Formula){op}, operands, DTYPE_F64, &result))
    return false;
  tensorRelease(left);
  *left = result;
  return true;
}

// Combining a splat with itself needs no loop over its elements: the count is taken bit by bit.
static void reduceSplat(Job *job, Block *blocks) {
  for (int bit = 62 - __builtin_clzll((uint64_t)job->length); bit >= 0; --bit) {
    blocks[1].integers[0] = blocks[0].integers[0];
    load(job, job->operands, 0, 1, &blocks[2], 1);
    blocks[1].integers[1] = blocks[2].integers[0];
    apply(job, blocks, 0, 1);
    if ((job->length >> bit) & 1)
      apply(job, blocks, 1, 1);
  }
}

static void reduceRow(Job *job, int64_t row, Block *blocks) {
  for (int64_t start = 1; start < job->length; start += BLOCK) {
    int64_t count = minInt(BLOCK, job->length - start);
    load(job, job->operands, row * job->length + start, 1, &blocks[1], count);
    for (int64_t i = 0; i < count; ++i)
      apply(job, blocks, i, 1);
  }
}

static void reduceRows(void *opaque, int64_t begin, int64_t end) {
  Job *job = opaque;
  Block blocks[3];
  for (int64_t row = begin; row < end; ++row) {
    load(job, job->operands, row * job->length, 1, &blocks[0], 1);
    if (job->operands->splat)
      reduceSplat(job, blocks);
    else
      reduceRow(job, row, blocks);
    if (job->mean)
      blocks[0].reals[0] /= (double)job->length;
    store(job, row, &blocks[0], 1);
  }
}

bool tensorReduce(Compute *compute, Formula formula, const Tensor *source, uint32_t axes, bool mean,
                  Tensor *result) {
  // The reduced axes move to the end, so that each result comes from one contiguous row.
  Shape shape = source->shape;
  Shape order = {0};
  Job job = {.formula = formula, .operandType = source->dtype, .result = result, .length = 1};
  for (uint32_t reduced = 0; reduced < 2; ++reduced)
    for (int axis = 0; axis < shape.rank; ++axis)
      if (((axes >> axis) & 1) == reduced)
        order.dims[order.rank++] = axis;
  for (int axis = 0; axis < shape.rank; ++axis) {
    if ((axes >> axis) & 1) {
      job.length *= shape.dims[axis];
      shape.dims[axis] = 1;
    }
  }
  if (!job.length)
    return FAIL(&compute->error, "it reduces an empty axis");
  if (mean && !dtypeIsFloat(source->dtype))
    return FAIL(&compute->error, "a mean of integers has no defined rounding");
  Tensor rows;
  if (!tensorTranspose(compute, source, &order, &rows))
    return false;
  job.operands = &rows;
  job.mean = mean;
  bool allocated = tensorAllocate(result, source->dtype, &shape, source->splat, &compute->error);
  if (allocated)
    parallelFor(compute->pool, tensorStoredCount(result), GRAIN / job.length, reduceRows, &job);
  tensorRelease(&rows);
  return allocated && finish(compute, &job);
}
