// Every formula here is monotonic in each operand, on either side of zero. So its extremes lie
// among few points: the ends of each operand's extent, both zeros and the least numbers beside
// them, and the infinities and NaN. The formula itself, as the folds compute it, is tried on every
// combination of those:
//
//   1 / x for x in [0, 4]     x = 4, 1e-45, +0, -0     gives [0.25, 7e44], +inf and -inf
//
// Each result is finite, an infinity or NaN: its class. If operands of the same classes can give
// results of different ones, as here, then the operands' digits decide, and that is a hazard.
#include "Analysis/Rules/Corners.h"

#include "Support/Checked.h"

#include <float.h>

typedef enum Class { FINITE, NOT_A_NUMBER, MINUS_INFINITY, PLUS_INFINITY, CLASS_COUNT } Class;

static const unsigned SPECIAL_OF_CLASS[CLASS_COUNT] = {[NOT_A_NUMBER] = MAY_BE_NAN,
                                                       [MINUS_INFINITY] = MAY_BE_MINUS_INFINITY,
                                                       [PLUS_INFINITY] = MAY_BE_PLUS_INFINITY};

enum { MOST_POINTS = 12 };

typedef struct Points {
  int count;
  double items[MOST_POINTS];
} Points;

// What has been found so far.
typedef struct Survey {
  const Application *application;
  Extent extent;
  unsigned specials;
  // For each combination of operands' classes, the set of results' classes.
  unsigned char classes[CLASS_COUNT][CLASS_COUNT][CLASS_COUNT];
} Survey;

static Class classOf(double value) {
  if (isnan(value))
    return NOT_A_NUMBER;
  if (isinf(value))
    return value < 0 ? MINUS_INFINITY : PLUS_INFINITY;
  return FINITE;
}

static void addPoint(Points *points, double value) {
  points->items[points->count] = value;
  ++points->count;
}

static void addIfInside(Points *points, Extent extent, double value) {
  if (extent.low <= value && value <= extent.high)
    addPoint(points, value);
}

static Points pointsOf(const Bound *bound, Operator op, const Format *format) {
  Points points = {0};
  Extent extent = bound->extent;
  // An end without a limit stands for finite numbers.
  if (!extentIsEmpty(extent)) {
    addPoint(&points, fmin(fmax(extent.low, -DBL_MAX), DBL_MAX));
    addPoint(&points, fmin(fmax(extent.high, -DBL_MAX), DBL_MAX));
  }
  const double nearZero[] = {-format->minSubnormal, -0.0, 0.0, format->minSubnormal};
  for (size_t i = 0; i < COUNT_OF(nearZero); ++i)
    addIfInside(&points, extent, nearZero[i]);
  // One to any power is one, even to an infinite power or NaN. An odd power keeps a zero's sign.
  if (op == OPERATOR_POW) {
    addIfInside(&points, extent, -1);
    addIfInside(&points, extent, 1);
    addIfInside(&points, extent, 2 * ceil((extent.low - 1) / 2) + 1);
  }
  if (op == OPERATOR_LOG1P && extent.low <= -1) {
    addIfInside(&points, extent, -1);
    addIfInside(&points, extent, nextafter(-1, 0));
  }
  if (bound->specials & MAY_BE_NAN)
    addPoint(&points, NAN);
  if (bound->specials & MAY_BE_MINUS_INFINITY)
    addPoint(&points, -INFINITY);
  if (bound->specials & MAY_BE_PLUS_INFINITY)
    addPoint(&points, INFINITY);
  return points;
}

static bool tryPoint(Survey *survey, double a, double b, double c) {
  double result = a;
  if (!applyToReals(&survey->application->formula, &result, &b, &c, 1))
    return false;
  // Away from the pole, such an infinity is a finite number too large for f64.
  double pole = survey->application->formula.op == OPERATOR_LOG1P ? -1 : 0;
  bool isLarge = isinf(result) && isfinite(a) && isfinite(b) && isfinite(c) && a != pole && b != 0;
  Class class = isLarge ? FINITE : classOf(result);
  if (class == FINITE)
    extentTakeIn(&survey->extent, result, result);
  survey->specials |= SPECIAL_OF_CLASS[class];
  survey->classes[classOf(a)][classOf(b)][classOf(c)] |= 1U << class;
  return true;
}

static bool isMixed(unsigned classes) { return (classes & (classes - 1)) != 0; }

static Hazard hazardOf(const Survey *survey) {
  if (isMixed(survey->classes[FINITE][FINITE][FINITE]))
    return HAZARD_DOMAIN;
  // Such as infinity times a number that may be zero.
  for (int a = 0; a < CLASS_COUNT; ++a)
    for (int b = 0; b < CLASS_COUNT; ++b)
      for (int c = 0; c < CLASS_COUNT; ++c)
        if (isMixed(survey->classes[a][b][c]))
          return HAZARD_OVERFLOW;
  return HAZARD_NONE;
}

// A negative base gives a number for each whole exponent, and NaN between them.
static bool hasCorners(const Application *application) {
  Extent base = application->operands[0].extent;
  Extent exponent = application->operands[1].extent;
  bool mayBeNegative = base.low < 0 || (application->operands[0].specials & MAY_BE_MINUS_INFINITY);
  switch (application->formula.op) {
  case OPERATOR_POW: return !mayBeNegative || exponent.low >= exponent.high;
  case OPERATOR_REMAINDER:
  case OPERATOR_TAN: return false;
  default: return true;
  }
}

bool evaluateAtCorners(const Application *application, const Format *format, Bound *result,
                       Hazard *hazard) {
  Operator op = application->formula.op;
  if (!hasCorners(application))
    return false;
  Points points[MAX_OPERATOR_ARITY];
  for (int i = 0; i < MAX_OPERATOR_ARITY; ++i) {
    bool isFree = i < operatorArity(op) && !(i == 1 && application->isSquare);
    points[i] = isFree ? pointsOf(&application->operands[i], op, format)
                       : (Points){.count = 1, .items = {1}};
  }
  Survey survey = {.application = application, .extent = EMPTY_EXTENT};
  for (int a = 0; a < points[0].count; ++a) {
    for (int b = 0; b < points[1].count; ++b) {
      double second = application->isSquare ? points[0].items[a] : points[1].items[b];
      for (int c = 0; c < points[2].count; ++c)
        if (!tryPoint(&survey, points[0].items[a], second, points[2].items[c]))
          return false;
    }
  }
  if (operatorTakesAngle(op) && !extentIsEmpty(survey.extent))
    survey.extent = intervalAround(1);
  *result = (Bound){.extent = survey.extent, .specials = survey.specials};
  *hazard = hazardOf(&survey);
  return true;
}

// Channels. Without a hazard there is no pole, so three points of each operand are enough.

typedef enum Corner { LOW, HIGH, NEAREST_ZERO } Corner;

static double pointAt(Extent extent, Corner corner) {
  if (corner == LOW || (corner == NEAREST_ZERO && extent.low > 0))
    return extent.low;
  return corner == HIGH || extent.high < 0 ? extent.high : 0;
}

static void loadCorner(const Bound *bound, Corner corner, int64_t first, double *values,
                       int64_t count) {
  for (int64_t i = 0; i < count; ++i)
    values[i] =
        pointAt(bound->channels ? bound->channels[first + i].extent : bound->extent, corner);
}

static int cornerCount(const Application *application, int operand) {
  Operator op = application->formula.op;
  Extent extent = application->operands[operand].extent;
  bool isTied = operand == 1 && application->isSquare;
  if (operand >= operatorArity(op) || isTied || extent.low == extent.high)
    return 1;
  bool turnsAtZero = op == OPERATOR_ABS || op == OPERATOR_POW || op == OPERATOR_COSH ||
                     op == OPERATOR_SQUARE || application->isSquare;
  return turnsAtZero ? NEAREST_ZERO + 1 : HIGH + 1;
}

static void tryCorner(const Application *application, const int corners[MAX_OPERATOR_ARITY],
                      int64_t first, Channel *results, int64_t count) {
  double values[MAX_OPERATOR_ARITY][BLOCK];
  loadCorner(&application->operands[0], (Corner)corners[0], first, values[0], count);
  for (int i = 1; i < operatorArity(application->formula.op); ++i) {
    Corner corner = (Corner)(application->isSquare ? corners[0] : corners[i]);
    loadCorner(&application->operands[i], corner, first, values[i], count);
  }
  applyToReals(&application->formula, values[0], values[1], values[2], count);
  for (int64_t i = 0; i < count; ++i)
    extentTakeIn(&results[first + i].extent, values[0][i], values[0][i]);
}

void evaluateChannels(const Application *application, Channel *results, int64_t count) {
  for (int64_t i = 0; i < count; ++i)
    results[i].extent = EMPTY_EXTENT;
  for (int64_t first = 0; first < count; first += BLOCK)
    for (int a = 0; a < cornerCount(application, 0); ++a)
      for (int b = 0; b < cornerCount(application, 1); ++b)
        for (int c = 0; c < cornerCount(application, 2); ++c)
          tryCorner(application, (int[]){a, b, c}, first, results, minInt(BLOCK, count - first));
}
