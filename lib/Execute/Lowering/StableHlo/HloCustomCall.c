// A custom call means what its target's author says. Those that JAX puts into plain networks run.
#include "Execute/Lowering/StableHlo/HloEvaluators.h"

#include "Execute/Lowering/StableHlo/HloRestate.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

// The operands are a condition and the numbers that the message has as {0}, {1} and so on.
static bool checkShapeAssertion(const Evaluation *e) {
  Shape holds;
  if (!readSizes(e, 0, &holds))
    return false;
  if (holds.rank == 1 && holds.dims[0])
    return true;
  const char *message = "the shapes of the inputs are not those that were exported";
  (void)readString(e->op, "error_message", &message);
  Text text = {0};
  for (const char *at = message; *at; ++at) {
    bool isField = at[0] == '{' && isdigit((unsigned char)at[1]) && at[2] == '}';
    int operand = isField ? at[1] - '0' + 1 : operandCount(e->op);
    Shape number = {0};
    if (operand < operandCount(e->op) && readSizes(e, operand, &number)) {
      textFormat(&text, "%" PRId64, number.dims[0]);
      at += 2;
    } else {
      textAppend(&text, at, 1);
    }
  }
  errorSet(evaluationError(e), "%s", textString(&text));
  textFree(&text);
  return false;
}

static bool evaluateCustomCall(const Evaluation *e) {
  const char *target = "";
  (void)readString(e->op, "call_target_name", &target);
  int operands = operandCount(e->op);
  if (strcmp(target, "shape_assertion") == 0 && operands)
    return checkShapeAssertion(e);
  if (strcmp(target, "Sharding") == 0)
    return giveOperands(e);
  Shape k = {0};
  if (strcmp(target, "stablehlo.dynamic_top_k") == 0 && operands == 2)
    return readSizes(e, 1, &k) && giveTopK(e, k.dims[0]);
  if (isDynamicReduceWindow(e->op) && !mlirOperationGetNumRegions(e->op))
    return jitRun(e->jit, e->op, e->operands, e->results);
  return FAIL(evaluationError(e), "the runner does not know what '%s' computes", target);
}

const OpEvaluator HLO_CALL_EVALUATORS[] = {
    {.name = "stablehlo.custom_call", .evaluate = evaluateCustomCall, .operands = ANY_NUMBER},
    {0},
};
