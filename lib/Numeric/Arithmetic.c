// Applies a formula to tensors of any element type, a block at a time: load each operand's next
// elements as doubles or 64-bit integers, apply the formula, and store the values in the result's
// type. So a formula is written twice (Formula.c), and not once for each type.
//
// An elementwise operation takes its blocks from a walk over the broadcast shape. A reduction first
// transposes the reduced axes to the end, and then folds each row from left to right.
#include "Numeric/Arithmetic.h"

#include "Numeric/Copy.h"
#include "Numeric/Elements.h"
#include "Numeric/Movement.h"
#include "Support/Checked.h"

#include <assert.h>

// Holds reals if the operands are floats. A value of either kind may be copied as an integer.
typedef union Block {
  double reals[BLOCK];
  int64_t integers[BLOCK];
} Block;

static_assert(sizeof(double) == sizeof(int64_t), "both kinds of value lie at the same places");

// What the threads of one operation share.
typedef struct Calculation {
  Formula formula;
  DType operandType;
  Tensor *result;
  atomic_bool undefined;
} Calculation;

static bool isReal(const Calculation *calculation) {
  return dtypeIsFloat(calculation->operandType);
}

static void load(const Calculation *calculation, const Tensor *tensor, int64_t offset, Block *block,
                 int64_t count) {
  if (isReal(calculation))
    loadReals(tensor->dtype, tensorAt(tensor, offset), block->reals, count);
  else
    loadIntegers(tensor->dtype, tensorAt(tensor, offset), block->integers, count);
}

static void repeatFirst(Block *block, int64_t count) {
  copyRun(block->integers + 1, 1, block->integers, 0, count - 1, sizeof(int64_t));
}

// One block for each operand. Combines the first's first `count` values with the second's from
// index `secondStart`, and leaves the results in the first.
static void apply(Calculation *calculation, Block *blocks, int64_t secondStart, int64_t count) {
  bool defined;
  if (isReal(calculation))
    defined = applyToReals(&calculation->formula, blocks[0].reals, blocks[1].reals + secondStart,
                           blocks[2].reals, count);
  else
    defined = applyToIntegers(&calculation->formula, calculation->operandType,
                              calculation->result->dtype, blocks[0].integers,
                              blocks[1].integers + secondStart, blocks[2].integers, count);
  if (!defined)
    calculation->undefined = true;
}

static void store(const Calculation *calculation, int64_t offset, const Block *block,
                  int64_t count) {
  const Tensor *result = calculation->result;
  if (dtypeIsFloat(result->dtype)) {
    storeReals(result->dtype, tensorAt(result, offset), block->reals, count);
  } else if (isReal(calculation)) {
    // A comparison of floats.
    for (int64_t i = 0; i < count; ++i) {
      int64_t truth = block->reals[i] != 0;
      storeIntegers(result->dtype, tensorAt(result, offset + i), &truth, 1);
    }
  } else {
    storeIntegers(result->dtype, tensorAt(result, offset), block->integers, count);
  }
}

static bool finish(Compute *compute, const Calculation *calculation) {
  if (!calculation->undefined)
    return true;
  tensorRelease(calculation->result);
  return FAIL(&compute->error, "its result is undefined for these %s values",
              dtypeName(calculation->operandType));
}

// Elementwise operations.

// The walk's first tensors are the operands.
enum { WALK_RESULT = MAX_OPERATOR_ARITY };
static_assert(WALK_RESULT + 1 <= WALK_TENSORS, "a walk has room for the operands and result");

typedef struct Elementwise {
  Calculation calculation;
  const Tensor *operands;
  int arity;
  Walk walk;
} Elementwise;

static void computeRun(void *opaque, const int64_t offsets[WALK_TENSORS], int64_t length) {
  Elementwise *job = opaque;
  assert(job->arity > 0);
  Block blocks[MAX_OPERATOR_ARITY];
  for (int i = 0; i < job->arity; ++i) {
    bool isBroadcast = walkStep(&job->walk, i) == 0;
    load(&job->calculation, &job->operands[i], offsets[i], &blocks[i], isBroadcast ? 1 : length);
    if (isBroadcast)
      repeatFirst(&blocks[i], length);
  }
  apply(&job->calculation, blocks, 0, length);
  store(&job->calculation, offsets[WALK_RESULT], &blocks[0], length);
}

// A condition and the result of a comparison are integers. All else is of the operands' kind.
static bool kindsAgree(const Elementwise *job, DType resultType) {
  Operator op = job->calculation.formula.op;
  bool real = isReal(&job->calculation);
  for (int i = 0; i < job->arity; ++i) {
    bool isCondition = op == OPERATOR_SELECT && i == 0;
    if (dtypeIsFloat(job->operands[i].dtype) != (real && !isCondition))
      return false;
  }
  return dtypeIsFloat(resultType) == (real && !operatorCompares(op));
}

static bool eachStoresOneElement(const Tensor *tensors, int count) {
  for (int i = 0; i < count; ++i)
    if (tensorStoredCount(&tensors[i]) != 1)
      return false;
  return true;
}

bool tensorElementwise(Compute *compute, Formula formula, const Tensor *operands, DType dtype,
                       Tensor *result) {
  int arity = operatorArity(formula.op);
  // The last operand is never a condition.
  DType operandType = operands[arity - 1].dtype;
  Elementwise job = {
      .calculation = {.formula = formula, .operandType = operandType, .result = result},
      .operands = operands,
      .arity = arity};
  Shape shape = {0};
  for (int i = 0; i < arity; ++i)
    if (!shapeBroadcast(&shape, &operands[i].shape, &shape))
      return FAIL(&compute->error, "its operands' shapes do not broadcast");
  if (!kindsAgree(&job, dtype))
    return FAIL(&compute->error, "it mixes floats and integers");
  bool splat = eachStoresOneElement(operands, arity);
  if (!tensorAllocate(result, dtype, &shape, splat, &compute->error))
    return false;

  job.walk.shape = splat ? (Shape){0} : shape;
  job.walk.strides[WALK_RESULT] = shapeStrides(&shape);
  for (int i = 0; i < arity; ++i)
    job.walk.strides[i] = broadcastStrides(&operands[i], shape.rank);
  walkSimplify(&job.walk);
  walkRuns(compute->pool, &job.walk, BLOCK, computeRun, &job);
  return finish(compute, &job.calculation);
}

bool tensorUpdate(Compute *compute, Tensor *left, Operator op, const Tensor *right) {
  assert(operatorArity(op) == (right ? 2 : 1));
  Tensor operands[MAX_OPERATOR_ARITY] = {*left};
  if (right)
    operands[1] = *right;
  Tensor result;
  if (!tensorElementwise(compute, (Formula){.op = op}, operands, DTYPE_F64, &result))
    return false;
  tensorRelease(left);
  *left = result;
  return true;
}

// Reductions.

typedef struct Reduction {
  Calculation calculation;
  Tensor rows; // one for each element of the result
  int64_t rowLength;
  bool mean;
} Reduction;

// The two operands of a reduction's formula. The total is the first value of its block.
enum { TOTAL, TERMS };

// Goes by the bits of the row's length, from the top. For a length of 5, which is 101 in binary,
// the total goes from x to 2x, to 4x, and then to 5x.
static void reduceSplat(Reduction *job, Block *blocks) {
  int64_t element = blocks[TOTAL].integers[0];
  int topBit = 63 - __builtin_clzll((uint64_t)job->rowLength);
  for (int bit = topBit - 1; bit >= 0; --bit) {
    blocks[TERMS].integers[0] = blocks[TOTAL].integers[0];
    apply(&job->calculation, blocks, 0, 1);
    if ((job->rowLength >> bit) & 1) {
      blocks[TERMS].integers[0] = element;
      apply(&job->calculation, blocks, 0, 1);
    }
  }
}

static void reduceRestOfRow(Reduction *job, int64_t rowStart, Block *blocks) {
  for (int64_t done = 1; done < job->rowLength; done += BLOCK) {
    int64_t count = minInt(BLOCK, job->rowLength - done);
    load(&job->calculation, &job->rows, rowStart + done, &blocks[TERMS], count);
    for (int64_t i = 0; i < count; ++i)
      apply(&job->calculation, blocks, i, 1);
  }
}

static void reduceRows(void *opaque, int64_t begin, int64_t end) {
  Reduction *job = opaque;
  Block blocks[MAX_OPERATOR_ARITY];
  for (int64_t row = begin; row < end; ++row) {
    int64_t rowStart = row * job->rowLength;
    load(&job->calculation, &job->rows, rowStart, &blocks[TOTAL], 1);
    if (job->rows.splat)
      reduceSplat(job, blocks);
    else
      reduceRestOfRow(job, rowStart, blocks);
    if (job->mean)
      blocks[TOTAL].reals[0] /= (double)job->rowLength;
    store(&job->calculation, row, &blocks[TOTAL], 1);
  }
}

static bool hasAxis(uint32_t axes, int axis) { return (axes >> axis) & 1; }

static void appendAxes(Shape *list, uint32_t axes, int rank) {
  for (int axis = 0; axis < rank; ++axis) {
    if (hasAxis(axes, axis)) {
      list->dims[list->rank] = axis;
      ++list->rank;
    }
  }
}

bool tensorReduce(Compute *compute, Formula formula, const Tensor *source, uint32_t axes, bool mean,
                  Tensor *result) {
  Reduction job = {
      .calculation = {.formula = formula, .operandType = source->dtype, .result = result},
      .rowLength = 1,
      .mean = mean};
  Shape shape = source->shape;
  for (int axis = 0; axis < shape.rank; ++axis) {
    if (hasAxis(axes, axis)) {
      job.rowLength *= shape.dims[axis];
      shape.dims[axis] = 1;
    }
  }
  if (job.rowLength == 0)
    return FAIL(&compute->error, "it reduces an empty axis");
  if (mean && !dtypeIsFloat(source->dtype))
    return FAIL(&compute->error, "a mean of integers has no defined rounding");

  Shape reducedLast = {0};
  appendAxes(&reducedLast, ~axes, shape.rank);
  appendAxes(&reducedLast, axes, shape.rank);
  if (!tensorTranspose(compute, source, &reducedLast, &job.rows))
    return false;
  if (!tensorAllocate(result, source->dtype, &shape, source->splat, &compute->error)) {
    tensorRelease(&job.rows);
    return false;
  }
  parallelFor(compute->pool, tensorStoredCount(result), GRAIN / job.rowLength, reduceRows, &job);
  tensorRelease(&job.rows);
  return finish(compute, &job.calculation);
}
