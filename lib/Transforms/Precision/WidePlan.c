// A layer's multiply-adds count as wide if its first operand stays so, and a weight's bytes if any
// of its uses does. Where Precast knows neither the layers nor the weights, it goes by the ops of
// unknown dialects and those on memrefs.
#include "Transforms/Precision/WidePlan.h"

#include "Rewrite/Bodies.h"
#include "Rewrite/Views.h"
#include "Rewrite/Work.h"

#include <string.h>

typedef struct Survey {
  Leftovers leftovers;
  const TypePlan *plan;
  DTypeSet wide;
  FindExcuse *find;
  const void *policy;
} Survey;

static bool retypesDialect(const Dialect *dialect) {
  for (size_t i = 0; i < dialect->opCount; ++i)
    if (dialect->ops[i].ports)
      return true;
  return false;
}

static void excuseUnknownOp(Graph *graph, MlirOperation op, Excuse *excuse) {
  const Dialect *dialect = dialectOf(graph, op);
  const char *name = opName(op);
  if (isMalformed(graph, op)) {
    errorSet(&excuse->reason, "it is malformed");
    excuse->wayOn = "check the model with the tools of its dialect";
  } else if (retypesDialect(dialect)) {
    errorSet(&excuse->reason, "Precast does not know which types it accepts");
    excuse->wayOn = "precast-compress-weights stores weights narrow under any op";
  } else {
    errorSet(&excuse->reason, "Precast does not retype %.*s ops", (int)strcspn(name, "."), name);
    excuse->wayOn = dialect->isHost ? "give the dialect's table to precastDescribeTypedOps"
                                    : "lower the model to TOSA, linalg or StableHLO first";
  }
}

static bool staysWide(const Survey *survey, const Port *port) {
  const Slot *slot = slotAt(survey->plan, port->slot);
  return dtypeIn(port->original, survey->wide) && !slotChanges(slot);
}

static void countOperand(Survey *survey, Measure measure, double amount, MlirOperation op,
                         const Port *port) {
  Excuse excuse = {0};
  const Slot *slot = slotAt(survey->plan, port->slot);
  if (staysWide(survey, port) && slot)
    survey->find(survey->policy, slot, &excuse);
  else if (staysWide(survey, port))
    excuseUnknownOp(survey->plan->graph, op, &excuse);
  countPart(&survey->leftovers, measure, amount, op, excuse.wayOn ? &excuse : NULL);
}

// The use that keeps a weight wide, past the ops that only move it for that use. Else any use.
static MlirOpOperand findDecidingUse(const Survey *survey, MlirValue weight) {
  enum { MOST_MOVES = 8 };
  Graph *graph = survey->plan->graph;
  MlirOpOperand deciding = mlirValueGetFirstUse(weight);
  FOR_EACH_USE (use, weight)
    if (portOfUse(survey->plan, use) && staysWide(survey, portOfUse(survey->plan, use)))
      deciding = use;
  for (int moves = 0; moves < MOST_MOVES; ++moves) {
    MlirOperation user = mlirOpOperandGetOwner(deciding);
    if (!roleMovesData(roleOf(graph, user)) || resultCount(user) != 1)
      break;
    MlirOpOperand next = onlyReader(graph, resultOf(user));
    bool bothAreWide = next.ptr && portOfUse(survey->plan, next) &&
                       staysWide(survey, portOfUse(survey->plan, deciding)) &&
                       staysWide(survey, portOfUse(survey->plan, next));
    if (!bothAreWide)
      break;
    deciding = next;
  }
  return deciding;
}

static bool takesWideMemory(const Survey *survey, MlirOperation op) {
  for (int i = 0; i < operandCount(op); ++i) {
    MlirType type = mlirValueGetType(operandOf(op, i));
    if (mlirTypeIsAMemRef(type) &&
        dtypeIn(dtypeOf(mlirShapedTypeGetElementType(type)), survey->wide))
      return true;
  }
  return false;
}

// A buffer that is only passed on, or made a tensor, keeps no arithmetic wide.
static bool computesInWideMemory(const Survey *survey, MlirOperation op) {
  Graph *graph = survey->plan->graph;
  MlirOperation around = structuredOpAround(graph, op);
  if (around.ptr)
    return takesWideMemory(survey, around);
  bool loads = resultCount(op) == 1 && mlirTypeIsAFloat(mlirValueGetType(resultOf(op)));
  return (loads || isStructured(graph, op)) && takesWideMemory(survey, op);
}

static void countFloatOp(Survey *survey, MlirOperation op) {
  Graph *graph = survey->plan->graph;
  Excuse excuse = {0};
  if (computesInWideMemory(survey, op)) {
    errorSet(&excuse.reason, "it works on memrefs, which keep their types");
    excuse.wayOn = "run Precast before bufferization";
    countPart(&survey->leftovers, MEASURE_OPS, 1, op, &excuse);
    return;
  }
  if (operandCount(op) == 0 || resultCount(op) == 0 || !dtypeIsFloat(valueDType(resultOf(op))))
    return;
  if (dtypeIn(valueDType(resultOf(op)), survey->wide) && !retypesDialect(dialectOf(graph, op)))
    excuseUnknownOp(graph, op, &excuse);
  countPart(&survey->leftovers, MEASURE_OPS, 1, op, excuse.wayOn ? &excuse : NULL);
}

void warnOfWidePlan(const TypePlan *plan, DTypeSet wide, FindExcuse *find, const void *policy) {
  Graph *graph = plan->graph;
  Survey survey = {
      .leftovers = {.graph = graph}, .plan = plan, .wide = wide, .find = find, .policy = policy};
  for (int node = 0; node < (int)graph->ops.count; ++node) {
    MlirOperation op = opOfNode(plan, node);
    double multiplyAdds = workOf(graph, op).multiplyAdds;
    double bytes = weightBytesOf(graph, op);
    if (multiplyAdds > 0)
      countOperand(&survey, MEASURE_MULTIPLY_ADDS, multiplyAdds, op, portOf(plan, node, 0));
    MlirOpOperand use = bytes > 0 ? findDecidingUse(&survey, resultOf(op)) : (MlirOpOperand){NULL};
    if (use.ptr && portOfUse(plan, use))
      countOperand(&survey, MEASURE_WEIGHT_BYTES, bytes, mlirOpOperandGetOwner(use),
                   portOfUse(plan, use));
    countFloatOp(&survey, op);
  }
  warnOfLeftovers(&survey.leftovers);
}
