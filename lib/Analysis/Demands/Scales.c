// A replay of the trace, with one rule for each role and operator. A constant's scale is its
// largest magnitude, so:
//
//   %a = mul(%x, const 1e6)     scale 1e6: too large for f16
//   %b = relu(%a)               scale 1e6
//   %c = mul(%b, const 1e-6)    scale 1: back in range
//   %d = add(%c, const -1e9)    scale 1, depth 1e9: too large for f16
//   %e = max_pool(%d)           scale 1
//
// These are guesses, not bounds. They only ever keep ops wide, and prove nothing.
#include "Analysis/Demands/Scales.h"

#include "Analysis/Demands/Guesses.h"
#include "Rewrite/Constants.h"
#include "Rewrite/Describe.h"
#include "Rewrite/Remarks.h"

static const Scale ORDINARY = {.size = 1};

static double wholeOf(Scale scale) { return fmax(scale.size, scale.depth); }

static Scale joinScales(Scale a, Scale b) {
  return (Scale){.size = fmax(a.size, b.size), .depth = fmax(a.depth, b.depth)};
}

static Scale scaleOfElements(const Bound *bound) {
  double magnitude = boundMagnitude(bound);
  return bound->extent.high <= 0 ? (Scale){.depth = magnitude} : (Scale){.size = magnitude};
}

static Scale latestOf(const Scales *scales, MlirValue value) {
  int place = placeOf(scales->bounds, value);
  return place == NO_PLACE ? ORDINARY : scales->latest[place];
}

// One where there is no such operand, or it is all zeros.
static double operandScale(const Scales *scales, MlirOperation op, int operand) {
  double scale = operand < operandCount(op) ? wholeOf(latestOf(scales, operandOf(op, operand))) : 1;
  return scale > 0 ? scale : 1;
}

// A layer of ordinary weights brings an ordinary input back to about one.
static double scaleOfLayer(const Scales *scales, MlirOperation op) {
  enum { BIAS = 2 };
  double first = operandScale(scales, op, 0);
  double second = operandScale(scales, op, 1);
  double bias = operandScale(scales, op, BIAS);
  bool isOrdinary = !isOutOfRange(scales->narrow, first) && !isOutOfRange(scales->narrow, second);
  double scale = isOrdinary ? 1 : first * second;
  return bias * HEADROOM > dtypeMax(scales->narrow) ? fmax(scale, bias) : scale;
}

static double scaleOfFunction(const Scales *scales, MlirOperation op, Operator which, Scale all) {
  // An exponent's scale is only its size, so it is not trusted far.
  const double largestExponent = 4;
  double a = operandScale(scales, op, 0);
  double b = operandScale(scales, op, 1);
  switch (operatorFamily(which)) {
  case OPERATOR_MULTIPLY: return a * b;
  case OPERATOR_MULTIPLY_ADD: return fmax(a * b, wholeOf(latestOf(scales, operandOf(op, 2))));
  case OPERATOR_DIVIDE: return a / b;
  case OPERATOR_POW: return pow(a, fmin(b, largestExponent));
  case OPERATOR_SQUARE: return a * a;
  case OPERATOR_SQRT: return sqrt(a);
  case OPERATOR_RSQRT: return 1 / sqrt(a);
  case OPERATOR_RECIPROCAL: return 1 / a;
  case OPERATOR_TANH:
  case OPERATOR_ERF:
  case OPERATOR_SIN: return fmin(a, 1);
  case OPERATOR_EXP:
  case OPERATOR_LOG:
  case OPERATOR_COS:
  case OPERATOR_ERFC:
  case OPERATOR_SIGMOID: return 1;
  default: return wholeOf(all);
  }
}

// The terms of a sum may all have one sign.
static double termsOf(const Scales *scales, const Step *step, const OpInfo *info) {
  bool isSum = info->role == ROLE_REDUCE && info->op == OPERATOR_ADD;
  double terms = isSum ? summedLength(scales->bounds->graph, step->op) : step->terms;
  return isfinite(terms) && terms > 0 ? terms : 1;
}

static Scale scaleOfOperands(const Scales *scales, MlirOperation op) {
  Scale all = {0};
  bool hasFloats = false;
  for (int i = 0; i < operandCount(op); ++i) {
    if (dtypeIsFloat(valueDType(operandOf(op, i)))) {
      all = joinScales(all, latestOf(scales, operandOf(op, i)));
      hasFloats = true;
    }
  }
  return hasFloats ? all : ORDINARY;
}

static Scale scaleOfResult(const Scales *scales, const Step *step) {
  MlirOperation op = step->op;
  const OpInfo *info = infoOf(scales->bounds->graph, op);
  if (info->role == ROLE_EMPTY)
    return (Scale){0};
  if (roleNormalizes(info->role) || findingAt(scales->bounds, op).isPinned)
    return ORDINARY;
  if (roleContracts(info->role))
    return (Scale){.size = scaleOfLayer(scales, op)};
  Scale all = scaleOfOperands(scales, op);
  if (info->role == ROLE_MAX_POOL || info->op == OPERATOR_MAXIMUM || info->op == OPERATOR_RELU)
    return (Scale){.size = all.size};
  double terms = termsOf(scales, step, info);
  bool keepsSigns = roleMovesData(info->role) || info->role == ROLE_CAST ||
                    info->op == OPERATOR_SELECT || info->op == OPERATOR_ADD;
  if (keepsSigns && terms == 1)
    return all;
  bool isFormula = info->role != ROLE_REDUCE && operandCount(op) >= operatorArity(info->op);
  return (Scale){.size = terms *
                         (isFormula ? scaleOfFunction(scales, op, info->op, all) : wholeOf(all))};
}

// No value is larger than its bound, as after a clamp.
static void setScale(Scales *scales, int place, Scale scale) {
  double magnitude = boundMagnitude(boundAt(scales->bounds, place));
  scale = (Scale){.size = fmin(scale.size, magnitude), .depth = fmin(scale.depth, magnitude)};
  scales->latest[place] = scale;
  scales->largest[place] = fmax(scales->largest[place], wholeOf(scale));
}

static void replayTrace(Scales *scales) {
  FOR_EACH (const Step, step, &scales->bounds->trace.steps) {
    if (step->to == NO_PLACE)
      continue;
    if (step->kind == STEP_COMPUTE)
      setScale(scales, step->to, scaleOfResult(scales, step));
    else if (step->kind == STEP_PASS)
      setScale(scales, step->to, scales->latest[step->from]);
    else
      setScale(scales, step->to, joinScales(scales->latest[step->to], scales->latest[step->from]));
  }
}

// Of the places that no step leads into, a constant has the scale of its elements.
static void setSources(Scales *scales) {
  const Bounds *bounds = scales->bounds;
  for (int place = 0; place < (int)bounds->places.count; ++place)
    if (bounds->trace.lastStepInto.items[place] == NO_STEP)
      scales->latest[place] = ORDINARY;
  FOR_EACH (MlirOperation, op, &bounds->graph->ops) {
    const OpInfo *info = infoOf(bounds->graph, *op);
    MlirAttribute attr = info->role == ROLE_VARIABLE ? getAttr(*op, info->names.initialValue)
                                                     : constantAttrOf(bounds->graph, *op);
    if (!attr.ptr || isElided(attr))
      continue;
    int place = info->role == ROLE_VARIABLE ? (int)mapGet(&bounds->indexOfPlace, attr.ptr, NO_PLACE)
                                            : placeOf(bounds, resultOf(*op));
    if (place != NO_PLACE)
      scales->latest[place] = scaleOfElements(boundAt(bounds, place));
  }
}

bool guessScales(Scales *scales, const Bounds *bounds, DType narrow) {
  *scales = (Scales){.bounds = bounds,
                     .narrow = narrow,
                     .latest = calloc(bounds->places.count + 1, sizeof(Scale)),
                     .largest = calloc(bounds->places.count + 1, sizeof(double))};
  if (!checkMemory(bounds->graph, scales->latest && scales->largest))
    return false;
  setSources(scales);
  replayTrace(scales);
  if (bounds->trace.flowsBack)
    replayTrace(scales);
  return true;
}

void scalesRelease(Scales *scales) {
  free(scales->latest);
  free(scales->largest);
}

double scaleOf(const Scales *scales, MlirValue value) {
  int place = placeOf(scales->bounds, value);
  if (place == NO_PLACE)
    return 1;
  return fmax(scales->largest[place], wholeOf(scales->latest[place]));
}
