// Models use infinities on purpose: -inf hides places from a softmax and starts a max, and a
// constant +inf starts a min. So these are accidents:
//
//   - a NaN, a +inf that an argument affects, and any infinity that comes out of a sum;
//   - any other infinity that does harm, by leading to one of those or to a result. A -inf that
//     constants give, or that an op only hands on, is never to blame.
//
// Nor is a value that only goes on to selections that leave it out: JAX computes both branches.
//
// One pass from the last value to the first finds what does harm.
//
//   %masked = add %scores, %mask    hands on the -inf of a constant
//   %weights = exp %masked          finite, so nothing before it did harm
//   %square = mul %x, %x            +inf: the first accident, though the result is finite
//   %result = rsqrt %square         zero
#include "Measure/NonFinite.h"

#include "Dialects/Dialect.h"
#include "IR/Constant.h"

typedef struct Search {
  const Trace *trace;
  MlirOperation entry;
  bool *doesHarm, *isLeftOut; // for each record that has been visited
} Search;

static const OpInfo *refinedRowOf(MlirOperation op) {
  const OpInfo *info = rowByName(op);
  return info->refine ? info->refine(op) : info;
}

// A null op stands for an argument.
static bool isSum(MlirOperation op) {
  const OpInfo *info = refinedRowOf(op);
  bool adds = info->role == ROLE_REDUCE && info->op == OPERATOR_ADD;
  return adds || info->role == ROLE_MEAN || roleContracts(info->role);
}

bool isPlainAccident(const Record *record) {
  return record->nans || (record->extent.high == INFINITY && !record->fromConstants);
}

// Constants have no records. One that cannot be read is taken to be finite.
static bool isConstantWithMinusInfinity(MlirOperation op) {
  const OpInfo *info = refinedRowOf(op);
  if (info->role != ROLE_CONSTANT || !info->attr || !hasAttr(op, info->attr))
    return false;
  Tensor tensor;
  Error error;
  if (!readConstantAttr(getAttr(op, info->attr), &tensor, &error))
    return false;
  Extent extent = tensorExtent((ThreadPool){0}, &tensor);
  tensorRelease(&tensor);
  return extent.low == -INFINITY;
}

static bool takesMinusInfinity(const Trace *trace, MlirOperation op) {
  for (int i = 0; op.ptr && i < operandCount(op); ++i) {
    MlirValue operand = operandOf(op, i);
    const Record *record = traceFind(trace, operand);
    if (record ? record->extent.low == -INFINITY : isConstantWithMinusInfinity(definingOp(operand)))
      return true;
  }
  return false;
}

static bool takesPlainAccident(const Trace *trace, MlirOperation op) {
  for (int i = 0; i < operandCount(op); ++i) {
    const Record *record = traceFind(trace, operandOf(op, i));
    if (record && isPlainAccident(record))
      return true;
  }
  return false;
}

// Whether an infinity does harm by being an operand of `user`.
static bool harmsUser(const Search *search, MlirOperation user) {
  if (!resultCount(user))
    return mlirOperationGetParentOperation(user).ptr == search->entry.ptr;
  // A mask is not to blame for the scores that it is added to.
  if (takesPlainAccident(search->trace, user))
    return false;
  for (int i = 0; i < resultCount(user); ++i) {
    const Record *record = traceFind(search->trace, mlirOperationGetResult(user, i));
    if (record && search->doesHarm[record - search->trace->records.items])
      return true;
  }
  return false;
}

static bool harmsAnyUser(const Search *search, MlirValue value) {
  FOR_EACH_USE (use, value)
    if (harmsUser(search, mlirOpOperandGetOwner(use)))
      return true;
  return false;
}

static bool isLeftOutByUsers(const Search *search, MlirValue value) {
  FOR_EACH_USE (use, value) {
    MlirOperation user = mlirOpOperandGetOwner(use);
    const Record *next = resultCount(user) == 1 ? traceFind(search->trace, resultOf(user)) : NULL;
    if (!next)
      return false;
    bool leavesOut = recordIsFinite(next) ? refinedRowOf(user)->op == OPERATOR_SELECT
                                          : search->isLeftOut[next - search->trace->records.items];
    if (!leavesOut)
      return false;
  }
  return isUsed(value);
}

static bool isCertainAccident(const Record *record) {
  return isPlainAccident(record) || isSum(definingOp(record->value));
}

static bool isToBlame(const Trace *trace, const Record *harmful) {
  if (isCertainAccident(harmful) || harmful->extent.high == INFINITY)
    return true;
  return !harmful->fromConstants && !takesMinusInfinity(trace, definingOp(harmful->value));
}

bool findFirstAccident(const Trace *trace, MlirOperation entry, const Record **first) {
  *first = NULL;
  size_t count = trace->records.count;
  if (!count)
    return true;
  Search search = {.trace = trace, .entry = entry, .doesHarm = calloc(2 * count, sizeof(bool))};
  if (!search.doesHarm)
    return false;
  search.isLeftOut = search.doesHarm + count;
  for (size_t left = count; left > 0; --left) {
    const Record *record = &trace->records.items[left - 1];
    if (recordIsFinite(record))
      continue;
    search.isLeftOut[left - 1] = isLeftOutByUsers(&search, record->value);
    if (!search.isLeftOut[left - 1])
      search.doesHarm[left - 1] = isCertainAccident(record) || harmsAnyUser(&search, record->value);
  }
  for (size_t i = 0; i < count && !*first; ++i)
    if (search.doesHarm[i] && isToBlame(trace, &trace->records.items[i]))
      *first = &trace->records.items[i];
  free(search.doesHarm);
  return true;
}
