// The user asked for narrow signatures, so no guess stands in the way. But a caller must know its
// types, and a risk must not pass in silence, so each of these is a warning:
//
//   evidence=assumed    %x {precast.range = [0, 1e6]}    goes narrow, though it may overflow
//   evidence=proved     %x, without a promise            stays f32
#include "Transforms/Precision/Signatures.h"

typedef struct Judgement {
  Verdict refusal, suspicion;
} Judgement;

static void judgeValue(const Safety *safety, MlirValue value, Judgement *judgement) {
  if (!judgement->refusal.reason)
    judgement->refusal = verdictOnValue(safety, value);
  Verdict suspicion = suspicionOfValue(safety, value);
  // What is too small loses digits, as the user may well expect.
  if (suspicion.reason && suspicion.bound > suspicion.limit)
    judgement->suspicion = suspicion;
}

static void warn(MlirOperation function, const char *noun, int number, const char *outcome,
                 const Verdict *verdict) {
  Text why = {0};
  appendVerdict(&why, verdict);
  emitWarning(mlirOperationGetLocation(function), "%s %d of this function %s: %s", noun, number,
              outcome, textString(&why));
  textFree(&why);
}

// A function's slots are those of its arguments, then those of its results.
static void narrowSignatureSlot(TypePlan *plan, const Safety *safety, Slot *slot) {
  MlirOperation function = opOfNode(plan, slot->node);
  MlirBlock entry = entryBlock(function, 0);
  int arguments = (int)mlirBlockGetNumArguments(entry);
  int index = (int)(slot - slotOfNode(plan, slot->node, 0));
  Judgement judgement = {0};
  if (index < arguments)
    judgeValue(safety, mlirBlockGetArgument(entry, index), &judgement);
  for (int port = slot->lastPort; port != NO_PORT; port = plan->ports.items[port].previousOfSlot)
    judgeValue(safety, plan->ports.items[port].value, &judgement);

  const char *noun = index < arguments ? "argument" : "result";
  int number = index < arguments ? index : index - arguments;
  if (judgement.refusal.reason) {
    warn(function, noun, number, "stays f32", &judgement.refusal);
    return;
  }
  if (judgement.suspicion.reason)
    warn(function, noun, number, "may overflow its new type", &judgement.suspicion);
  slot->to = safety->narrowing.type;
}

void narrowSignatures(TypePlan *plan, const Safety *safety) {
  FOR_EACH (Slot, slot, &plan->slots)
    if (slot->kind == SLOT_PUBLIC && slot->from == DTYPE_F32 &&
        slotAccepts(slot, safety->narrowing.type))
      narrowSignatureSlot(plan, safety, slot);
}
