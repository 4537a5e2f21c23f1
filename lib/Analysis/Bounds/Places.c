// The record that the interpreter keeps. An op may be visited many times, in calls and loops. Its
// users see the latest bound, and the analysis's own users the join of them all.
#include "Analysis/Bounds/Interpreter.h"
#include "Rewrite/Constants.h"
#include "Rewrite/Remarks.h"

int placeFor(Interpreter *interpreter, const void *key) {
  Bounds *bounds = interpreter->bounds;
  int place = (int)mapGet(&bounds->indexOfPlace, key, NO_PLACE);
  if (place != NO_PLACE || interpreter->graph->failed)
    return place;
  place = (int)bounds->places.count;
  Place empty = {0};
  if (!checkMemory(interpreter->graph, VECTOR_PUSH(&bounds->places, empty)))
    return NO_PLACE;
  if (!checkMemory(interpreter->graph, VECTOR_PUSH(&bounds->trace.lastStepInto, NO_STEP)))
    return NO_PLACE;
  return checkMemory(interpreter->graph, mapSet(&bounds->indexOfPlace, key, place)) ? place
                                                                                    : NO_PLACE;
}

// A constant is measured when it is first used, so that its layer finds it in the cache.
Bound readValue(Interpreter *interpreter, MlirValue value) {
  Bounds *bounds = interpreter->bounds;
  int index = placeFor(interpreter, value.ptr);
  if (index == NO_PLACE)
    return anyValueLike(value);
  Place *place = &bounds->places.items[index];
  if (place->isCurrent)
    return place->latest;
  if (!isConstant(interpreter->graph, value))
    return anyValueLike(value);
  Bound bound =
      place->isReached ? place->bound : constantBound(bounds, value, bounds->options.effort);
  *place = (Place){.bound = bound, .latest = bound, .isReached = true, .isCurrent = true};
  return bound;
}

void writePlace(Interpreter *interpreter, int index, const Bound *bound) {
  if (index == NO_PLACE)
    return;
  Place *place = &interpreter->bounds->places.items[index];
  place->latest = *bound;
  place->isCurrent = true;
  if (interpreter->isTrial)
    return;
  place->bound = place->isReached ? joinBounds(&place->bound, bound) : *bound;
  place->isReached = true;
}

// The last round holds by itself, and a join with an earlier one would lose the channels.
void writeValue(Interpreter *interpreter, MlirValue value, const Bound *bound) {
  int index = placeFor(interpreter, value.ptr);
  if (index == NO_PLACE)
    return;
  Place *place = &interpreter->bounds->places.items[index];
  if (!interpreter->isTrial && place->round != interpreter->round) {
    place->round = interpreter->round;
    place->isReached = false;
  }
  writePlace(interpreter, index, bound);
}

void forgetValue(Interpreter *interpreter, MlirValue value) {
  int place = placeOf(interpreter->bounds, value);
  if (place != NO_PLACE)
    interpreter->bounds->places.items[place].isCurrent = false;
}

void addFinding(Interpreter *interpreter, MlirOperation op, Finding finding) {
  Bounds *bounds = interpreter->bounds;
  if (interpreter->isTrial || interpreter->graph->failed)
    return;
  int64_t index = mapGet(&bounds->indexOfOp, op.ptr, -1);
  if (index < 0) {
    index = (int64_t)bounds->findings.count;
    if (checkMemory(interpreter->graph, VECTOR_PUSH(&bounds->findings, finding)))
      checkMemory(interpreter->graph, mapSet(&bounds->indexOfOp, op.ptr, index));
    return;
  }
  Finding *all = &bounds->findings.items[index];
  notePeak(all, finding.peak, finding.peakLooseness);
  noteHazard(all, finding.hazard);
  all->isPinned |= finding.isPinned;
}

void addStep(Interpreter *interpreter, Step step) {
  Trace *trace = &interpreter->bounds->trace;
  if (interpreter->isTrial || interpreter->body.isWhole || interpreter->graph->failed)
    return;
  step.earlier = step.to == NO_PLACE ? NO_STEP : trace->lastStepInto.items[step.to];
  int index = (int)trace->steps.count;
  if (checkMemory(interpreter->graph, VECTOR_PUSH(&trace->steps, step)) && step.to != NO_PLACE)
    trace->lastStepInto.items[step.to] = index;
}

void addFlow(Interpreter *interpreter, StepKind kind, MlirOperation op, MlirValue from,
             MlirValue to) {
  int source = from.ptr ? placeFor(interpreter, from.ptr) : NO_PLACE;
  int target = to.ptr ? placeFor(interpreter, to.ptr) : NO_PLACE;
  addStep(interpreter, (Step){.kind = kind, .op = op, .from = source, .to = target});
}

Bound *allocateBounds(Interpreter *interpreter, int count) {
  Bound *bounds = calloc((size_t)count + 1, sizeof *bounds);
  checkMemory(interpreter->graph, bounds != NULL);
  return bounds;
}
