// Each site is handled alone. An operand that arrives at another exponent than its op wants gets a
// new constant, or a multiply if it is computed. A result has its op's clamp bounds and its
// recorded range scaled.
//
//   %a = conv(%x, %w, %b)          %a = conv(%x, %w / 4, %b / 4)
//   %c = clamp(%a, 0, 1e5)    =>   %c = clamp(%a, 0, 25000)
//   %d = conv(%c, %v, %e)          %d = conv(%c, %v * 4, %e)
//   return %d, %c                  return %d, mul(%c, 4) {precast.keep}
//
// One side of a multiply does not suit f16. Its mark keeps it in f32, and stops a later fold from
// putting it back into the weights.
#include "Transforms/Rescale/Apply.h"

#include "IR/Marks.h"
#include "Numeric/Elements.h"
#include "Numeric/Weights.h"
#include "Rewrite/Builder.h"
#include "Rewrite/Constants.h"
#include "Rewrite/Describe.h"
#include "Rewrite/Erase.h"
#include "Rewrite/Remarks.h"
#include "Support/Checked.h"

#include <float.h>

// By how much the site's number or operand must change.
static int changeAt(const Network *network, const Site *site) {
  int given =
      site->source == NO_INDEX ? 0 : exponentOfSite(network, &network->sites.items[site->source]);
  return exponentOfSite(network, site) - given;
}

// The dialect in which a multiply before this operand is built, or null.
static const Dialect *multiplyingDialect(Graph *graph, const Site *site) {
  MlirValue value = operandOf(site->op, site->operand);
  Shape shape;
  if (!valueShape(value, &shape) ||
      !mlirTypeEqual(mlirValueGetType(value), tensorType(graph->context, DTYPE_F32, &shape)))
    return NULL;
  const Dialect *dialect = dialectOf(graph, site->degree == 0 ? definingOp(value) : site->op);
  return canBuild(dialect, OPERATOR_MULTIPLY, value) ? dialect : NULL;
}

static double epsilonOf(Graph *graph, MlirOperation op) {
  const OpInfo *info = infoOf(graph, op);
  Norm norm = {0};
  if (info->describeNorm)
    return describeNorm(graph, op, &norm) ? norm.epsilon : NAN;
  readReal(op, info->names.epsilon, &norm.epsilon);
  return norm.epsilon;
}

static bool isClamp(Graph *graph, MlirOperation op) { return infoOf(graph, op)->names.low != NULL; }

// An exporter writes the largest f32 for a side that is not clamped.
static bool limitsAnything(double clampBound) { return fabs(clampBound) < FLT_MAX; }

// Checking.

static void takeIn(Extent *magnitudes, double number) {
  if (number != 0 && isfinite(number))
    extentTakeIn(magnitudes, fabs(number), fabs(number));
}

static bool measureConstant(Graph *graph, MlirValue constant, Extent *magnitudes) {
  Tensor tensor;
  if (!readConstant(graph, constant, &tensor, NULL))
    return false;
  int64_t count = tensorStoredCount(&tensor);
  for (int64_t start = 0; start < count; start += BLOCK) {
    double numbers[BLOCK];
    int64_t length = minInt(BLOCK, count - start);
    loadReals(tensor.dtype, tensorAt(&tensor, start), numbers, length);
    for (int64_t i = 0; i < length; ++i)
      takeIn(magnitudes, numbers[i]);
  }
  tensorRelease(&tensor);
  return true;
}

static bool measureSite(Graph *graph, Site *site) {
  site->magnitudes = EMPTY_EXTENT;
  if (site->isConstant)
    return measureConstant(graph, operandOf(site->op, site->operand), &site->magnitudes);
  if (site->operand == AT_EPSILON) {
    double epsilon = epsilonOf(graph, site->op);
    takeIn(&site->magnitudes, epsilon);
    return !isnan(epsilon);
  }
  if (isClamp(graph, site->op)) {
    Extent bounds = clampBoundsOf(graph, site->op);
    takeIn(&site->magnitudes, limitsAnything(bounds.low) ? bounds.low : 0);
    takeIn(&site->magnitudes, limitsAnything(bounds.high) ? bounds.high : 0);
  }
  return true;
}

static bool checkNumbers(Graph *graph, Site *site, int change) {
  const char *name = opName(site->op);
  if (site->whyFixed)
    return GRAPH_FAIL(graph, "a constant of %s cannot be scaled: %s", name, site->whyFixed);
  if (!site->isMeasured && !measureSite(graph, site))
    return false;
  site->isMeasured = true;
  if (change < 0 && ldexp(site->magnitudes.low, change) < FLT_MIN)
    return GRAPH_FAIL(graph, "times 2^%d, a constant of %s would be subnormal in f32", change,
                      name);
  if (ldexp(site->magnitudes.high, change) >= FLT_MAX)
    return GRAPH_FAIL(graph, "times 2^%d, a constant of %s would overflow f32", change, name);
  return true;
}

bool checkExponents(Network *network) {
  Graph *graph = network->graph;
  FOR_EACH (Site, site, &network->sites) {
    int change = changeAt(network, site);
    if (change == 0)
      continue;
    if (site->isConstant || site->operand < 0) {
      if (!checkNumbers(graph, site, change))
        return false;
    } else if (!multiplyingDialect(graph, site)) {
      return GRAPH_FAIL(graph,
                        "it would take a multiply before %s, which Precast cannot build there",
                        opName(site->op));
    }
  }
  return true;
}

// Applying.

// The last scaled copy that was made of a value.
typedef struct Copy {
  int change;
  MlirValue value;
} Copy;

typedef struct Applier {
  Graph *graph;
  VECTOR(Copy) copies;
  Map copyOfValue;
} Applier;

static MlirValue buildScaledConstant(Graph *graph, MlirValue constant, int change) {
  Builder b = builderAfter(graph, definingOp(constant));
  Storage storage = STORAGE_INLINE;
  Tensor original;
  if (!readConstant(graph, constant, &original, &storage))
    return NO_VALUE;
  double number = ldexp(1, change);
  Tensor factor = {.dtype = DTYPE_F64, .splat = true, .data = &number};
  Tensor scaled;
  bool isScaled = tensorScale(&graph->compute, &original, &factor, DTYPE_F32, &scaled, NULL);
  tensorRelease(&original);
  if (!isScaled)
    return NO_VALUE;
  MlirValue value = buildConstantOfType(&b, mlirValueGetType(constant), &scaled, storage);
  tensorRelease(&scaled);
  return value;
}

static MlirValue buildScaledValue(Graph *graph, const Site *site, int change) {
  MlirValue value = operandOf(site->op, site->operand);
  Builder b = builderAfterValue(graph, value, multiplyingDialect(graph, site));
  b.emitter.keep = true;
  explain(graph, site->op, "left a multiply by 2^%d before %s", change, opName(site->op));
  return buildMultiply(&b, value, buildScalarLike(&b, value, ldexp(1, change)));
}

static MlirValue scaledCopyFor(Applier *applier, const Site *site, int change) {
  Graph *graph = applier->graph;
  MlirValue value = operandOf(site->op, site->operand);
  int64_t last = mapGet(&applier->copyOfValue, value.ptr, NO_INDEX);
  if ((size_t)last < applier->copies.count && applier->copies.items[last].change == change)
    return applier->copies.items[last].value;
  Copy copy = {.change = change,
               .value = site->isConstant ? buildScaledConstant(graph, value, change)
                                         : buildScaledValue(graph, site, change)};
  if (copy.value.ptr && checkMemory(graph, VECTOR_PUSH(&applier->copies, copy)))
    checkMemory(graph,
                mapSet(&applier->copyOfValue, value.ptr, (int64_t)applier->copies.count - 1));
  return copy.value;
}

static void scaleOperand(Applier *applier, const Site *site, int change) {
  MlirValue scaled = scaledCopyFor(applier, site, change);
  if (scaled.ptr)
    replaceOperand(applier->graph, site->op, site->operand, scaled);
  else
    reportError(applier->graph, site->op);
}

static void setReal(Graph *graph, MlirOperation op, const char *name, DType dtype, double number) {
  MlirType type = scalarType(graph->context, dtype);
  setAttr(op, name, mlirFloatAttrDoubleGet(graph->context, type, number));
}

static void scaleEpsilon(Graph *graph, MlirOperation op, int change) {
  setReal(graph, op, infoOf(graph, op)->names.epsilon, DTYPE_F64,
          ldexp(epsilonOf(graph, op), change));
}

static void scaleClampBounds(Graph *graph, MlirOperation op, int change) {
  const AttrNames *names = &infoOf(graph, op)->names;
  Extent bounds = clampBoundsOf(graph, op);
  if (limitsAnything(bounds.low))
    setReal(graph, op, names->low, DTYPE_F32, ldexp(bounds.low, change));
  if (limitsAnything(bounds.high))
    setReal(graph, op, names->high, DTYPE_F32, ldexp(bounds.high, change));
}

// The analysis has checked the attribute.
static void scaleRecord(Graph *graph, MlirOperation op, int change) {
  MlirAttribute record = getAttr(op, RANGE_ATTR);
  if (!record.ptr)
    return;
  Extent seen = extentOfRange(record);
  Extent scaled = {.low = ldexp(seen.low, change), .high = ldexp(seen.high, change)};
  setAttr(op, RANGE_ATTR, rangeAttr(graph->context, scaled));
}

static void applyAt(Applier *applier, const Site *site, int change) {
  Graph *graph = applier->graph;
  if (site->operand == AT_EPSILON) {
    scaleEpsilon(graph, site->op, change);
  } else if (site->operand == AT_RESULT) {
    if (isClamp(graph, site->op))
      scaleClampBounds(graph, site->op, change);
    scaleRecord(graph, site->op, change);
  } else {
    scaleOperand(applier, site, change);
  }
  if (site->degree == 2 && site->operand != AT_RESULT)
    explain(graph, site->op, "scaled the epsilon of %s by 2^%d", opName(site->op), change);
}

void applyExponents(const Network *network) {
  Applier applier = {.graph = network->graph};
  FOR_EACH (const Site, site, &network->sites) {
    int change = changeAt(network, site);
    if (change != 0 && !applier.graph->failed)
      applyAt(&applier, site, change);
  }
  VECTOR_FREE(&applier.copies);
  mapFree(&applier.copyOfValue);
}
