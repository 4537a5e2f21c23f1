// A product is a normalisation if one operand is the inverse of a sum, and the other is among the
// elements that this very sum has squared or added:
//
//   %q = mul(%x, %x)           : [4, 8]       %y[i, j] = %x[i, j] / sqrt(sum of %x[i, t]^2 + eps)
//   %s = sum(%q) over axis 1   : [4, 1]
//   %r = rsqrt(add(%s, eps))   : [4, 1]       t takes every value that j does, so the length of %y
//   %y = mul(%x, %r)           : [4, 8]       along axis 1 is at most 1.
//
// Both operands are followed back, element by element (Norms/Tracer.h), until they meet. Their
// indices then show whether the sum holds the element, and along which axes. The steps between the
// sum and the product (Norms/Statistic.h) give the limit (Norms/Estimate.h).
#include "Analysis/Norms/Norms.h"

#include "Analysis/Norms/Estimate.h"
#include "Analysis/Norms/Means.h"
#include "Rewrite/Describe.h"

#include <math.h>

// How far exp(0) may be from one, in units in the last place.
static const double EXP_ULPS = 4;

static Operator operatorBehind(Graph *graph, const Element *element) {
  return elementwiseOperatorOf(graph, definingOp(element->value));
}

static bool anyResultElement(Graph *graph, MlirOperation op, Element *element) {
  return resultCount(op) == 1 && anyElementOf(graph, resultOf(op), element);
}

static bool stepToOperand(Tracer *tracer, int operand, Element *element) {
  listOp(tracer, definingOp(element->value));
  return operandElement(tracer->graph, element, operand, element);
}

// Whether the element's op, past any moves, is one that `accepts` takes. If so, steps to its
// operand.
static bool skipUnary(Tracer *tracer, bool (*accepts)(Graph *, MlirOperation), Element *element) {
  Tracer ahead = lookingAhead(tracer);
  Element source = *element;
  skipMoves(&ahead, &source);
  if (!accepts(tracer->graph, definingOp(source.value)))
    return false;
  skipMoves(tracer, element);
  return stepToOperand(tracer, 0, element);
}

// Maxima.

typedef struct Maximum {
  Overlap overlap; // of the element that it is taken from, with those that it compares
  double start;    // the greatest of what else it compares; infinite if that is not known
} Maximum;

static void noteStart(Tracer *tracer, MlirValue start, Maximum *maximum) {
  Uniform uniform;
  bool isKnown = readUniform(tracer, start, &uniform);
  maximum->start = fmax(maximum->start, isKnown ? uniform.value : INFINITY);
}

// Takes the element back through a chain of maxima, one for each axis. False if there is none.
static bool skipMaxima(Tracer *tracer, Element *element, Maximum *maximum) {
  for (int count = 0; count <= MAX_RANK; ++count) {
    Tracer ahead = lookingAhead(tracer);
    Element source = *element;
    Reduction reduction;
    skipMoves(&ahead, &source);
    if (!stepThroughReduction(&ahead, &source, &reduction) || reduction.op != OPERATOR_MAXIMUM)
      return count > 0;
    skipMoves(tracer, element);
    stepThroughReduction(tracer, element, &reduction);
    if (reduction.start.ptr)
      noteStart(tracer, reduction.start, maximum);
    *element = reduction.term;
  }
  return false;
}

static bool readDifferenceFromMaximum(Tracer *tracer, const Element *difference, Maximum *maximum) {
  if (operatorBehind(tracer->graph, difference) != OPERATOR_SUBTRACT)
    return false;
  Element own = *difference;
  Element compared = *difference;
  int firstCompared = tracer->nextVariable;
  *maximum = (Maximum){.start = -INFINITY};
  if (!stepToOperand(tracer, 1, &compared) || !skipMaxima(tracer, &compared, maximum))
    return false;
  if (!stepToOperand(tracer, 0, &own) || !findCommonSource(tracer, &own, &compared))
    return false;
  return indexIsAmong(&own.index, &compared.index, firstCompared, &maximum->overlap);
}

bool subtractsOwnMaximum(Graph *graph, MlirOperation op, OpList *ops) {
  Tracer tracer = tracerInto(graph, ops);
  Element difference;
  Maximum maximum;
  return elementwiseOperatorOf(graph, op) == OPERATOR_SUBTRACT &&
         anyResultElement(graph, op, &difference) &&
         readDifferenceFromMaximum(&tracer, &difference, &maximum);
}

// Whether the term is exp(x - max(x)), and its sum runs over all that the maximum compares.
static bool readShiftedExponential(Tracer *tracer, Element term, Maximum *maximum) {
  if (operatorBehind(tracer->graph, &term) != OPERATOR_EXP || !stepToOperand(tracer, 0, &term))
    return false;
  // Rounding keeps a zero, and makes nothing positive.
  skipUnary(tracer, isFloatCast, &term);
  skipMoves(tracer, &term);
  if (!readDifferenceFromMaximum(tracer, &term, maximum))
    return false;
  // A start above every element would leave no term of one. A type's lowest number is above only
  // -inf, which makes all terms zero.
  return maximum->overlap.within == 0 && maximum->start <= -dtypeMax(valueDType(term.value));
}

static bool isPlainSum(const Statistic *statistic) {
  for (int i = 0; i < statistic->count; ++i) {
    const StatisticStep *step = &statistic->steps[i];
    if (step->kind != STEP_ROUND && (step->kind != STEP_SUM || step->amount != 1))
      return false;
  }
  return true;
}

static bool mayReduce(const OpInfo *info) {
  return info->role == ROLE_REDUCE || (info->body.isStructured && !info->body.isParallel);
}

bool sumsShiftedExponentials(Graph *graph, MlirOperation op, OpList *ops) {
  Tracer tracer = tracerInto(graph, ops);
  Element sum;
  Statistic statistic;
  Maximum maximum;
  if (!mayReduce(infoOf(graph, op)) || !anyResultElement(graph, op, &sum) ||
      !readStatistic(&tracer, sum, &statistic))
    return false;
  // A dynamic sum may have no terms.
  return isPlainSum(&statistic) && isfinite(countTerms(&statistic)) &&
         readShiftedExponential(&tracer, statistic.term, &maximum) && maximum.start == -INFINITY;
}

// Normalisations.

// One way to read an op as data times a statistic, or over one.
typedef struct Candidate {
  Tracer tracer;
  Element result;
  Element data;
  Statistic statistic;
  Element summed; // what the statistic squares or adds
  Estimate estimate;
  Normalization *found;
  bool allowsDrift;
  int factorCount;
  double leastFactors; // the product of the factors' least magnitudes
  // An element of the data is at most growth * (what is summed + excess + share * uncentred).
  double growth, excess, share;
} Candidate;

// The tensor, if the scalar is an argument of a body.
static MlirValue tensorBehind(const Tracer *tracer, Element element) {
  Tracer ahead = lookingAhead(tracer);
  if (!definingOp(element.value).ptr)
    stepThroughMove(&ahead, &element);
  return element.value;
}

static bool isSquare(Tracer *tracer, const Element *term, double *ulps) {
  Graph *graph = tracer->graph;
  if (operatorBehind(graph, term) == OPERATOR_POW) {
    Uniform exponent;
    *ulps = ulpsOfPower(valueDType(term->value));
    return readUniform(tracer, operandOf(definingOp(term->value), 1), &exponent) &&
           exponent.value == 2 && exponent.error == 0;
  }
  Element left;
  Element right;
  *ulps = 1;
  if (operatorBehind(graph, term) == OPERATOR_SQUARE)
    return true;
  return operatorBehind(graph, term) == OPERATOR_MULTIPLY &&
         operandElement(graph, term, 0, &left) && operandElement(graph, term, 1, &right) &&
         areSameElement(tracer, left, right);
}

// The one step that applies epsilon, and whether a root comes before it.
static bool readGuard(const Statistic *statistic, Normalization *found) {
  if (countSteps(statistic, STEP_ADD) + countSteps(statistic, STEP_AT_LEAST) != 1)
    return false;
  bool followsRoot = false;
  for (int i = statistic->count - 1; i >= 0; --i) {
    const StatisticStep *step = &statistic->steps[i];
    followsRoot |= step->kind == STEP_POWER;
    if (step->kind != STEP_ADD && step->kind != STEP_AT_LEAST)
      continue;
    found->epsilon = step->amount;
    if (!followsRoot && step->constant != NO_OPERAND) {
      found->guard = step->op;
      found->epsilonOperand = step->constant;
    }
  }
  return true;
}

static bool readSquares(Candidate *candidate) {
  const Statistic *statistic = &candidate->statistic;
  double ulps;
  if (!readGuard(statistic, candidate->found) ||
      !isSquare(&candidate->tracer, &statistic->term, &ulps))
    return false;
  if (!stepToOperand(&candidate->tracer, 0, &candidate->summed))
    return false;
  candidate->found->kind = BY_LENGTH;
  candidate->found->data = tensorBehind(&candidate->tracer, candidate->summed);
  // A cast from a narrower type limits the squares, which keeps the inverse from underflowing.
  Tracer ahead = lookingAhead(&candidate->tracer);
  Element source = candidate->summed;
  skipMoves(&ahead, &source);
  double most = pow(dtypeMax(valueDType(source.value)), 2);
  candidate->estimate = estimateRoundedTerm(most, valueDType(statistic->term.value), ulps);
  return estimateStatistic(statistic, 0, &candidate->estimate);
}

static bool readExponentials(Candidate *candidate) {
  const Statistic *statistic = &candidate->statistic;
  Maximum maximum;
  if (countSteps(statistic, STEP_FACTOR) > 0 ||
      !readShiftedExponential(&candidate->tracer, statistic->term, &maximum))
    return false;
  double error = EXP_ULPS * unitInLastPlace(valueDType(statistic->term.value));
  candidate->found->kind = BY_SUM;
  candidate->estimate = estimateExactTerm(1 + error);
  return estimateStatistic(statistic, 1 - error, &candidate->estimate);
}

// A factor must broadcast as the op's own operands do, so its product must be one of them.
static bool addFactor(Candidate *candidate, MlirOperation product, int operand, Extent magnitudes) {
  MlirOperation op = definingOp(candidate->result.value);
  MlirValue value = resultOf(product);
  bool isOperand = value.ptr == operandOf(op, 0).ptr || value.ptr == operandOf(op, 1).ptr;
  if (!isOperand || candidate->factorCount == MOST_NORM_FACTORS)
    return false;
  candidate->found->factors[candidate->factorCount++] = operandOf(product, operand);
  candidate->leastFactors *= magnitudes.low;
  return true;
}

static bool readFactorOfInverse(Candidate *candidate) {
  for (int i = 0; i < candidate->statistic.count; ++i) {
    const StatisticStep *step = &candidate->statistic.steps[i];
    if (step->kind == STEP_FACTOR &&
        !addFactor(candidate, step->op, step->constant, step->magnitudes))
      return false;
  }
  return true;
}

// Whether the data may be multiplied by so much in this type. Where that overflows, the statistic
// must too, so that the result is NaN and not infinite.
static bool dataFits(const Candidate *candidate, double factor, DType dtype) {
  double greatest = candidate->found->kind == BY_SUM ? 1 : sqrt(candidate->estimate.mostSum);
  return 2 * greatest * factor <= dtypeMax(dtype);
}

static void allowRoundedData(Candidate *candidate, DType dtype, double leastFactor) {
  candidate->growth *= 1 + unitInLastPlace(dtype);
  candidate->excess += dtypeMinSubnormal(dtype) / leastFactor;
}

static bool readFactorOfData(Candidate *candidate) {
  Tracer *tracer = &candidate->tracer;
  MlirOperation product = definingOp(candidate->data.value);
  if (elementwiseOperatorOf(tracer->graph, product) != OPERATOR_MULTIPLY)
    return false;
  DType dtype = valueDType(resultOf(product));
  for (int factor = 0; factor < 2; ++factor) {
    Extent magnitudes;
    if (!readMagnitudes(tracer, operandOf(product, factor), &magnitudes))
      continue;
    if (magnitudes.high > 1 && !dataFits(candidate, magnitudes.high, dtype))
      return false;
    allowRoundedData(candidate, dtype, magnitudes.low);
    return addFactor(candidate, product, factor, magnitudes) &&
           stepToOperand(tracer, 1 - factor, &candidate->data);
  }
  return false;
}

static bool readCastOfData(Candidate *candidate) {
  skipMoves(&candidate->tracer, &candidate->data);
  DType dtype = valueDType(candidate->data.value);
  allowRoundedData(candidate, dtype, 1);
  return dataFits(candidate, 1, dtype) &&
         skipUnary(&candidate->tracer, isFloatCast, &candidate->data);
}

// Takes the data and what is summed back to what they centre.
static bool readTwoMeans(Candidate *candidate) {
  Tracer *tracer = &candidate->tracer;
  Element *data = &candidate->data;
  Element *summed = &candidate->summed;
  skipMoves(tracer, data);
  skipMoves(tracer, summed);
  Gap gap;
  if (operatorBehind(tracer->graph, data) != OPERATOR_SUBTRACT ||
      operatorBehind(tracer->graph, summed) != OPERATOR_SUBTRACT ||
      !readGapBetweenMeans(tracer, data, summed, &gap))
    return false;
  allowRoundedData(candidate, valueDType(data->value), 1);
  allowRoundedData(candidate, valueDType(summed->value), 1);
  candidate->excess += gap.underflow + dtypeMinNormal(valueDType(summed->value));
  candidate->share = gap.share;
  candidate->found->uncentred = tensorBehind(tracer, gap.term);
  candidate->found->mostUncentred = gap.mostMagnitude;
  return stepToOperand(tracer, 0, data) && stepToOperand(tracer, 0, summed);
}

// Whether the data is among what is summed. If so, finds along which axes.
static bool meetData(Candidate *candidate) {
  Element *data = &candidate->data;
  Element *summed = &candidate->summed;
  Overlap overlap;
  if (!findCommonSource(&candidate->tracer, data, summed) ||
      !indexIsAmong(&data->index, &summed->index, MAX_RANK, &overlap))
    return false;
  // Rounding may lose any share of a sum whose length has no limit.
  if (isfinite(countTerms(&candidate->statistic)))
    candidate->found->axes = overlap.within & ~overlap.between &
                             indexWholeVariables(&data->index, &candidate->found->shape);
  return true;
}

static bool isMagnitude(Graph *graph, MlirOperation op) {
  return elementwiseOperatorOf(graph, op) == OPERATOR_ABS;
}

// A vector norm takes magnitudes before it squares them.
static bool readMagnitudeOfSummed(Candidate *candidate) {
  return skipUnary(&candidate->tracer, isMagnitude, &candidate->summed);
}

// Reads what lies between the data and what is summed, if `read` is not null, and then looks for
// the one among the other. Leaves the candidate as it was on failure.
static bool meetDataAfter(Candidate *candidate, bool (*read)(Candidate *)) {
  size_t opCount = candidate->tracer.ops->count;
  Normalization found = *candidate->found;
  Candidate attempt = *candidate;
  if ((!read || read(&attempt)) && meetData(&attempt)) {
    *candidate = attempt;
    return true;
  }
  candidate->tracer.ops->count = opCount;
  *candidate->found = found;
  return false;
}

static bool alignData(Candidate *candidate) {
  if (meetDataAfter(candidate, NULL) || meetDataAfter(candidate, readCastOfData) ||
      meetDataAfter(candidate, readFactorOfData))
    return true;
  if (candidate->found->kind != BY_LENGTH)
    return false;
  return meetDataAfter(candidate, readMagnitudeOfSummed) ||
         (candidate->allowsDrift && meetDataAfter(candidate, readTwoMeans));
}

static bool setLimit(const Candidate *candidate) {
  Normalization *found = candidate->found;
  DType dtype = valueDType(candidate->result.value);
  double growth = candidate->growth * (1 + unitInLastPlace(dtype));
  double inverse = greatestValue(&candidate->estimate);
  double count = countAlong(&found->shape, found->axes);
  // The length, or the sum, of a vector of ones.
  double ones = found->kind == BY_LENGTH ? sqrt(count) : count;
  double excess = candidate->excess * inverse + dtypeMinSubnormal(dtype) / candidate->leastFactors;
  found->limit = growth * (greatestRatio(&candidate->estimate) + ones * excess);
  if (found->uncentred.ptr) {
    found->drift = growth * ones * candidate->share * inverse;
    found->mostUncentred =
        fmin(found->mostUncentred, (dtypeMax(dtype) - found->limit) / found->drift);
  }
  return found->limit <= dtypeMax(dtype);
}

static bool readCandidate(Candidate *candidate, int dataOperand, bool divides) {
  Tracer *tracer = &candidate->tracer;
  Element scale = candidate->result;
  if (!stepToOperand(tracer, 1 - dataOperand, &scale) ||
      !readStatistic(tracer, scale, &candidate->statistic) ||
      !operandElement(tracer->graph, &candidate->result, dataOperand, &candidate->data))
    return false;
  candidate->summed = candidate->statistic.term;
  bool addsExponentials = operatorBehind(tracer->graph, &candidate->summed) == OPERATOR_EXP;
  if (addsExponentials ? !readExponentials(candidate) : !readSquares(candidate))
    return false;
  StatisticStep reciprocal = reciprocalStep(valueDType(candidate->result.value));
  if (divides && !estimateStep(&reciprocal, &candidate->estimate))
    return false;
  if (candidate->estimate.power != (addsExponentials ? -1 : -0.5))
    return false;
  return readFactorOfInverse(candidate) && alignData(candidate) && setLimit(candidate);
}

static bool readNormalization(Graph *graph, MlirOperation op, bool allowsDrift,
                              Normalization *found, OpList *ops) {
  Operator which = elementwiseOperatorOf(graph, op);
  bool divides = which == OPERATOR_DIVIDE;
  Element result;
  if ((which != OPERATOR_MULTIPLY && !divides) || !anyResultElement(graph, op, &result))
    return false;
  size_t opCount = ops->count;
  for (int dataOperand = 0; dataOperand < (divides ? 1 : 2); ++dataOperand) {
    ops->count = opCount;
    *found = (Normalization){.shape = result.index.shape};
    Candidate candidate = {.tracer = tracerInto(graph, ops),
                           .result = result,
                           .found = found,
                           .allowsDrift = allowsDrift,
                           .leastFactors = 1,
                           .growth = 1};
    if (readCandidate(&candidate, dataOperand, divides))
      return true;
  }
  return false;
}

bool findNormalization(Graph *graph, MlirOperation op, Normalization *found, OpList *ops) {
  return readNormalization(graph, op, false, found, ops);
}

bool findDriftingNormalization(Graph *graph, MlirOperation op, Normalization *found, OpList *ops) {
  return readNormalization(graph, op, true, found, ops);
}

double limitGiven(const Normalization *found, double magnitude) {
  if (!found->uncentred.ptr)
    return found->limit;
  return magnitude <= found->mostUncentred ? found->limit + found->drift * magnitude : INFINITY;
}
