// Both a reshape and a comparison read digits from the lowest up. They first join neighbours that
// are parts of one variable, and then cut a digit in two wherever a boundary falls inside it.
#include "Analysis/Norms/Index.h"

#include "Support/Checked.h"

#include <math.h>

static bool appendDigit(Index *index, Digit digit) {
  if (index->count == MOST_DIGITS)
    return false;
  index->digits[index->count++] = digit;
  return true;
}

static bool appendVariable(Index *index, int axis, int variable) {
  Digit whole = {.variable = variable, .axis = axis, .stride = 1, .size = index->shape.dims[axis]};
  return whole.size != 0 && appendDigit(index, whole);
}

bool indexEveryElement(const Shape *shape, Index *index) {
  *index = (Index){.shape = *shape};
  for (int axis = 0; axis < shape->rank; ++axis)
    if (shape->dims[axis] != 1 && !appendVariable(index, axis, axis))
      return false;
  return true;
}

static bool copyAxis(const Index *from, int source, int axis, Index *to) {
  for (int i = 0; i < from->count; ++i) {
    Digit digit = from->digits[i];
    if (digit.axis != source)
      continue;
    digit.axis = axis;
    if (!appendDigit(to, digit))
      return false;
  }
  return true;
}

bool indexPickAxes(const Index *from, const Shape *shape, const Shape *sources, int *nextVariable,
                   Index *to) {
  if (sources->rank != shape->rank)
    return false;
  Index picked = {.shape = *shape, .firstSure = from->firstSure};
  AxisSet taken = 0;
  for (int axis = 0; axis < shape->rank; ++axis) {
    int source = (int)sources->dims[axis];
    if (shape->dims[axis] == 1)
      continue;
    if (source == NEW_VARIABLE) {
      if (!appendVariable(&picked, axis, *nextVariable))
        return false;
      ++*nextVariable;
      continue;
    }
    if (source < 0 || source >= from->shape.rank || axisIn(source, taken) ||
        from->shape.dims[source] != shape->dims[axis])
      return false;
    taken |= onlyAxis(source);
    if (!copyAxis(from, source, axis, &picked))
      return false;
  }
  for (int i = 0; i < from->count; ++i) {
    Digit digit = from->digits[i];
    if (digit.size == DYNAMIC && !axisIn(digit.axis, taken))
      picked.firstSure = (int)maxInt(picked.firstSure, digit.variable + 1);
  }
  *to = picked;
  return true;
}

// Makes `high` stand for both, if they are neighbours in one variable and along one axis.
static bool joinDigits(Digit *high, Digit low) {
  int64_t nextStride;
  if (high->variable != low.variable || high->axis != low.axis || low.size == DYNAMIC ||
      !checkedMultiply(low.stride, low.size, &nextStride) || high->stride != nextStride)
    return false;
  if (high->size != DYNAMIC)
    high->size *= low.size;
  high->stride = low.stride;
  return true;
}

static Index withJoinedDigits(const Index *index) {
  Index joined = {.shape = index->shape, .firstSure = index->firstSure};
  for (int i = 0; i < index->count; ++i)
    if (joined.count == 0 || !joinDigits(&joined.digits[joined.count - 1], index->digits[i]))
      appendDigit(&joined, index->digits[i]);
  return joined;
}

// Takes the low part of this size from the last digit. A dynamic digit is taken to be a multiple of
// the size, which a valid graph ensures wherever the rest of the digits come out even.
static bool takeLowDigit(Index *index, int64_t size, Digit *low) {
  Digit *last = &index->digits[index->count - 1];
  *low = *last;
  if (last->size == size) {
    --index->count;
    return true;
  }
  if (size == DYNAMIC || (last->size != DYNAMIC && last->size % size != 0))
    return false;
  low->size = size;
  if (last->size != DYNAMIC)
    last->size /= size;
  return checkedMultiply(last->stride, size, &last->stride);
}

static int64_t lastSize(const Index *index) { return index->digits[index->count - 1].size; }

// A dynamic size counts as the larger.
static int64_t smallerSize(int64_t a, int64_t b) {
  if (a == DYNAMIC)
    return b;
  return b == DYNAMIC ? a : minInt(a, b);
}

static bool moveDigit(Index *rest, int64_t size, int axis, Index *reversed) {
  Digit digit;
  if (!takeLowDigit(rest, size, &digit))
    return false;
  digit.axis = axis;
  return appendDigit(reversed, digit);
}

static bool fillStaticAxis(Index *rest, int axis, Index *reversed) {
  int64_t wanted = reversed->shape.dims[axis];
  while (wanted > 1 && rest->count > 0) {
    int64_t size = smallerSize(wanted, lastSize(rest));
    if (wanted % size != 0 || !moveDigit(rest, size, axis, reversed))
      return false;
    wanted /= size;
  }
  return wanted == 1;
}

// It gets all that the axes before it, which are static, do not need.
static bool fillDynamicAxis(Index *rest, int axis, Index *reversed) {
  int64_t needed = shapeProduct(&reversed->shape, 0, axis);
  int kept = 0;
  while (needed > 1 && kept < rest->count && rest->digits[kept].size != DYNAMIC &&
         needed % rest->digits[kept].size == 0) {
    needed /= rest->digits[kept].size;
    ++kept;
  }
  if (needed != 1)
    return false;
  while (rest->count > kept)
    if (!moveDigit(rest, lastSize(rest), axis, reversed))
      return false;
  return true;
}

bool indexReshape(const Index *from, const Shape *shape, Index *to) {
  Index rest = *from;
  for (int i = 0; i < rest.count; ++i)
    rest.digits[i].axis = 0;
  rest = withJoinedDigits(&rest);
  Index reversed = {.shape = *shape};
  for (int axis = shape->rank - 1; axis >= 0; --axis) {
    bool isFilled = shape->dims[axis] == DYNAMIC ? fillDynamicAxis(&rest, axis, &reversed)
                                                 : fillStaticAxis(&rest, axis, &reversed);
    if (!isFilled)
      return false;
  }
  if (rest.count != 0)
    return false;
  *to = (Index){.shape = *shape, .firstSure = rest.firstSure};
  for (int i = reversed.count - 1; i >= 0; --i)
    appendDigit(to, reversed.digits[i]);
  return true;
}

static AxisSet setOfVariable(int variable) { return variable < MAX_RANK ? onlyAxis(variable) : 0; }

bool indexIsAmong(const Index *one, const Index *many, int firstFree, Overlap *overlap) {
  if (!shapeEqual(&one->shape, &many->shape) || many->firstSure > firstFree)
    return false;
  Index left = withJoinedDigits(one);
  Index right = withJoinedDigits(many);
  *overlap = (Overlap){0};
  while (left.count > 0 && right.count > 0) {
    int64_t size = smallerSize(lastSize(&left), lastSize(&right));
    Digit own;
    Digit other;
    if (!takeLowDigit(&left, size, &own) || !takeLowDigit(&right, size, &other))
      return false;
    if (own.axis != other.axis)
      return false;
    if (other.variable >= firstFree)
      overlap->within |= setOfVariable(own.variable);
    else if (own.variable == other.variable && own.stride == other.stride)
      overlap->between |= setOfVariable(own.variable);
    else
      return false;
  }
  return left.count == 0 && right.count == 0;
}

AxisSet indexWholeVariables(const Index *index, const Shape *sizes) {
  Shape missing = *sizes;
  for (int i = 0; i < index->count; ++i) {
    Digit digit = index->digits[i];
    if (digit.variable < missing.rank && missing.dims[digit.variable] != DYNAMIC)
      missing.dims[digit.variable] /= digit.size;
  }
  AxisSet whole = 0;
  for (int variable = 0; variable < missing.rank; ++variable)
    if (missing.dims[variable] == 1)
      whole |= onlyAxis(variable);
  return whole;
}

double indexCountValues(const Index *index, int firstFree) {
  double count = 1;
  for (int i = 0; i < index->count; ++i) {
    Digit digit = index->digits[i];
    if (digit.variable >= firstFree)
      count *= digit.size == DYNAMIC ? INFINITY : (double)digit.size;
  }
  return count;
}
