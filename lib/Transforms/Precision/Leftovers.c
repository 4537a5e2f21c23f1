// Adds up what stays wide by its reason, and names the reason that weighs most:
//
//   warning: 94% of the multiply-adds and 97% of the weight bytes stay wide, mainly as this
//   onnx.Conv does: Precast does not retype onnx ops; lower the model to TOSA, linalg or StableHLO
//   first
#include "Transforms/Precision/Leftovers.h"

#include "IR/Constant.h"
#include "Rewrite/Constants.h"
#include "Rewrite/Remarks.h"

static Cause *findCause(Leftovers *leftovers, MlirOperation op, const Excuse *excuse) {
  FOR_EACH (Cause, cause, &leftovers->causes)
    if (haveSameWords(cause->excuse.reason.message, excuse->reason.message))
      return cause;
  Cause cause = {.excuse = *excuse, .first = op};
  if (!checkMemory(leftovers->graph, VECTOR_PUSH(&leftovers->causes, cause)))
    return NULL;
  return &leftovers->causes.items[leftovers->causes.count - 1];
}

void countPart(Leftovers *leftovers, Measure measure, double amount, MlirOperation op,
               const Excuse *excuse) {
  leftovers->totals[measure] += amount;
  Cause *cause = excuse && amount > 0 ? findCause(leftovers, op, excuse) : NULL;
  if (cause)
    cause->amounts[measure] += amount;
}

// A short vector is a bias or a norm's parameter, and a splat takes no room.
double weightBytesOf(Graph *graph, MlirOperation op) {
  enum { LONG_VECTOR = 4096 };
  MlirAttribute attr = constantAttrOf(graph, op);
  Shape shape;
  if (!attr.ptr || !dtypeIsFloat(valueDType(resultOf(op))) || !isUsed(resultOf(op)) ||
      isSplatConstant(graph, resultOf(op)) || !shapeOf(mlirAttributeGetType(attr), &shape))
    return 0;
  bool isTable = listOfAxes(longAxesOf(&shape)).rank > 1;
  return isTable || shapeCount(&shape) > LONG_VECTOR ? (double)constantBytes(attr) : 0;
}

static double shareOf(const Leftovers *leftovers, const Cause *cause, Measure measure) {
  return cause->amounts[measure] > 0 ? cause->amounts[measure] / leftovers->totals[measure] : 0;
}

static double wideShare(const Leftovers *leftovers, Measure measure) {
  double share = 0;
  FOR_EACH (const Cause, cause, &leftovers->causes)
    share += shareOf(leftovers, cause, measure);
  return share;
}

static const Cause *findMainCause(const Leftovers *leftovers, Measure measure) {
  const Cause *main = leftovers->causes.items;
  FOR_EACH (const Cause, cause, &leftovers->causes)
    if (cause->amounts[measure] > main->amounts[measure])
      main = cause;
  return main;
}

void warnOfLeftovers(Leftovers *leftovers) {
  static const char *const NOUNS[MEASURE_COUNT] = {[MEASURE_MULTIPLY_ADDS] = "multiply-adds",
                                                   [MEASURE_WEIGHT_BYTES] = "weight bytes",
                                                   [MEASURE_OPS] = "float ops"};
  // A little more, so that the sum of shares does not round a tenth up.
  const double tenth = 0.1 + 1e-9;
  const Cause *main = NULL;
  Text shares = {0};
  for (Measure measure = 0; measure < MEASURE_COUNT; ++measure) {
    double share = wideShare(leftovers, measure);
    if (share <= tenth || (measure == MEASURE_OPS && main))
      continue;
    textFormat(&shares, "%s%.0f%% of the %s", main ? " and " : "", 100 * share, NOUNS[measure]);
    main = main ? main : findMainCause(leftovers, measure);
  }
  if (main && !leftovers->graph->failed)
    emitWarning(mlirOperationGetLocation(main->first), "%s %s, mainly as this %s does: %s; %s",
                textString(&shares), leftovers->outcome ? leftovers->outcome : "stay wide",
                opName(main->first), main->excuse.reason.message, main->excuse.wayOn);
  textFree(&shares);
  VECTOR_FREE(&leftovers->causes);
}
