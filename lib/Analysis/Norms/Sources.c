// A norm's data reaches its result by two ways, directly and through the statistic. Each may have
// moves of its own, and an exporter may compute the centred value once for each:
//
//   %c = sub(%x, %mean)      squared for the variance
//   %d = sub(%x, %mean)      multiplied by the inverse
//
// Such twins are equal only because each is rounded once, to the nearest. Two sums of the same
// terms are not, since each may be added in another order.
#include "Analysis/Norms/Sources.h"

#include "Numeric/Elements.h"
#include "Numeric/Extent.h"
#include "Rewrite/Constants.h"
#include "Rewrite/Describe.h"
#include "Rewrite/Measures.h"

// Constants.

// The casts and reciprocals between a constant and its use, last first.
enum { MOST_CONVERSIONS = 4 };

typedef struct ConstantPath {
  MlirValue constant;
  int count;
  MlirOperation conversions[MOST_CONVERSIONS];
} ConstantPath;

static bool findConstant(Tracer *tracer, MlirValue value, ConstantPath *path) {
  Graph *graph = tracer->graph;
  path->count = 0;
  for (int moves = 0; moves < MOST_MOVES; ++moves) {
    if (isConstant(graph, value)) {
      path->constant = value;
      return true;
    }
    MlirOperation op = definingOp(value);
    Element element;
    if (anyElementOf(graph, value, &element) && stepThroughMove(tracer, &element)) {
      value = element.value;
      continue;
    }
    bool converts =
        isFloatCast(graph, op) || elementwiseOperatorOf(graph, op) == OPERATOR_RECIPROCAL;
    if (!converts || path->count == MOST_CONVERSIONS)
      return false;
    path->conversions[path->count++] = op;
    listOp(tracer, op);
    value = operandOf(op, 0);
  }
  return false;
}

static bool readPath(const Tracer *tracer, MlirValue value, ConstantPath *path, Tensor *tensor) {
  Tracer ahead = lookingAhead(tracer);
  return findConstant(&ahead, value, path) &&
         readConstant(tracer->graph, path->constant, tensor, NULL);
}

static bool isNormalIn(DType dtype, double value) {
  return fabs(value) >= dtypeMinNormal(dtype) && fabs(value) <= dtypeMax(dtype);
}

static double roundedTo(DType dtype, double value) {
  double stored;
  storeReals(dtype, &stored, &value, 1);
  loadReals(dtype, &stored, &value, 1);
  return value;
}

static bool convertUniform(Graph *graph, MlirOperation op, Uniform *uniform) {
  DType dtype = valueDType(resultOf(op));
  if (roleOf(graph, op) == ROLE_CAST && uniform->error == 0) {
    uniform->value = roundedTo(dtype, uniform->value);
    return true;
  }
  if (!isNormalIn(dtype, uniform->value))
    return false;
  if (roleOf(graph, op) != ROLE_CAST)
    uniform->value = 1 / uniform->value;
  uniform->error = 2 * (uniform->error + unitInLastPlace(dtype));
  return isNormalIn(dtype, uniform->value);
}

bool readUniform(Tracer *tracer, MlirValue value, Uniform *uniform) {
  ConstantPath path;
  Tensor tensor;
  if (!readPath(tracer, value, &path, &tensor))
    return false;
  bool isUniform = tensorIsUniform(&tensor);
  *uniform = (Uniform){.value = isUniform ? tensorGetReal(&tensor, 0) : NAN};
  tensorRelease(&tensor);
  if (isnan(uniform->value))
    return false;
  for (int i = path.count - 1; i >= 0; --i)
    if (!convertUniform(tracer->graph, path.conversions[i], uniform))
      return false;
  return findConstant(tracer, value, &path);
}

bool readMagnitudes(Tracer *tracer, MlirValue value, Extent *magnitudes) {
  ConstantPath path;
  Span span;
  Tracer ahead = lookingAhead(tracer);
  if (!findConstant(&ahead, value, &path) || path.count > 0 ||
      !constantSpan(tracer->graph, path.constant, &span) ||
      !constantLeastMagnitude(tracer->graph, path.constant, &magnitudes->low))
    return false;
  magnitudes->high = extentMagnitude(span.finite);
  bool isFinite = !span.hasNan && !span.hasMinusInfinity && !span.hasPlusInfinity;
  return isFinite && magnitudes->high > 0 && findConstant(tracer, value, &path);
}

// Moves.

static bool isExactly(Tracer *tracer, MlirValue value, double number) {
  Uniform uniform;
  return readUniform(tracer, value, &uniform) && uniform.value == number && uniform.error == 0;
}

// Exporters spell a - b as a - 1 * b, and a broadcast as a product with ones. JAX ends a maximum
// with one more, against -inf, and Flax's RMS norm takes away a mean of zero.
static bool stepThroughNeutralOp(Tracer *tracer, Element *element) {
  MlirOperation op = definingOp(element->value);
  Operator which = elementwiseOperatorOf(tracer->graph, op);
  Formula formula;
  bool isPlainMaximum = which == OPERATOR_MAXIMUM && describeFormula(tracer->graph, op, &formula) &&
                        !formula.ignoreNan;
  if (which != OPERATOR_MULTIPLY && which != OPERATOR_SUBTRACT && !isPlainMaximum)
    return false;
  double neutral = isPlainMaximum ? -INFINITY : (double)(which == OPERATOR_MULTIPLY);
  for (int constant = which == OPERATOR_SUBTRACT; constant < 2; ++constant) {
    Tracer ahead = lookingAhead(tracer);
    if (isExactly(&ahead, operandOf(op, constant), neutral) &&
        operandElement(tracer->graph, element, 1 - constant, element)) {
      listOp(tracer, op);
      return isExactly(tracer, operandOf(op, constant), neutral);
    }
  }
  return false;
}

static bool stepBack(Tracer *tracer, Element *element) {
  return stepThroughMove(tracer, element) || stepThroughNeutralOp(tracer, element);
}

void skipMoves(Tracer *tracer, Element *element) {
  for (int moves = 0; moves < MOST_MOVES; ++moves)
    if (!stepBack(tracer, element))
      return;
}

// Common sources.

// The values that hold one element, from the last back.
typedef struct Holders {
  int count;
  MlirValue values[MOST_MOVES];
} Holders;

static Holders holdersOf(const Tracer *tracer, Element element) {
  Tracer ahead = lookingAhead(tracer);
  Holders holders = {0};
  do {
    holders.values[holders.count++] = element.value;
  } while (holders.count < MOST_MOVES && stepBack(&ahead, &element));
  return holders;
}

static int positionAmong(const Holders *holders, MlirValue value) {
  for (int i = 0; i < holders->count; ++i)
    if (holders->values[i].ptr == value.ptr)
      return i;
  return -1;
}

// Stops as early as it can, so that no op before the shared value is listed.
static bool meetAtOneValue(Tracer *tracer, Element *a, Element *b) {
  Holders holders = holdersOf(tracer, *a);
  for (int moves = 0; moves < MOST_MOVES && positionAmong(&holders, b->value) < 0; ++moves)
    if (!stepBack(tracer, b))
      break;
  int position = positionAmong(&holders, b->value);
  int moves = position < 0 ? holders.count - 1 : position;
  for (int i = 0; i < moves; ++i)
    stepBack(tracer, a);
  return position >= 0;
}

static bool roundsToNearest(Operator op) {
  return op == OPERATOR_ADD || op == OPERATOR_SUBTRACT || op == OPERATOR_MULTIPLY;
}

// How many operands the two ops have, if they compute the same function of them; else zero.
static int arityOfTwins(Graph *graph, MlirOperation a, MlirOperation b) {
  if (isFloatCast(graph, a) && isFloatCast(graph, b))
    return 1;
  Operator op = elementwiseOperatorOf(graph, a);
  return roundsToNearest(op) && op == elementwiseOperatorOf(graph, b) ? operatorArity(op) : 0;
}

// Twins may be made of twins, as where both cast the data before they centre it.
enum { MOST_TWIN_DEPTH = 3 };

static bool areSameWithin(Tracer *tracer, Element a, Element b, int depth);

static bool areTwins(Tracer *tracer, MlirValue a, MlirValue b, int depth) {
  Graph *graph = tracer->graph;
  int arity = arityOfTwins(graph, definingOp(a), definingOp(b));
  Element left;
  Element right;
  if (depth == 0 || arity == 0 || valueDType(a) != valueDType(b) ||
      !anyElementOf(graph, a, &left) || !anyElementOf(graph, b, &right) ||
      !shapeEqual(&left.index.shape, &right.index.shape))
    return false;
  for (int i = 0; i < arity; ++i) {
    Element leftOperand;
    Element rightOperand;
    if (!operandElement(graph, &left, i, &leftOperand) ||
        !operandElement(graph, &right, i, &rightOperand) ||
        !areSameWithin(tracer, leftOperand, rightOperand, depth - 1))
      return false;
  }
  listOp(tracer, definingOp(a));
  listOp(tracer, definingOp(b));
  return true;
}

static bool areSameNumber(Tracer *tracer, MlirValue a, MlirValue b) {
  Uniform left;
  Uniform right;
  return readUniform(tracer, a, &left) && readUniform(tracer, b, &right) &&
         left.value == right.value && left.error == 0 && right.error == 0;
}

static bool areSameWithin(Tracer *tracer, Element a, Element b, int depth) {
  if (areSameNumber(tracer, a.value, b.value))
    return true;
  if (!meetAtOneValue(tracer, &a, &b) && !areTwins(tracer, a.value, b.value, depth))
    return false;
  Overlap overlap;
  return indexIsAmong(&a.index, &b.index, NO_FREE_VARIABLE, &overlap);
}

bool findCommonSource(Tracer *tracer, Element *a, Element *b) {
  return meetAtOneValue(tracer, a, b) || areTwins(tracer, a->value, b->value, MOST_TWIN_DEPTH);
}

bool areSameElement(Tracer *tracer, Element a, Element b) {
  return areSameWithin(tracer, a, b, MOST_TWIN_DEPTH);
}
