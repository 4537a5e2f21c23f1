// How values flow through a module, as the bounds analysis walked it: into calls, round loops and
// through bodies. Later analyses replay the steps in order, or follow them backward from a place,
// and so need know nothing of control flow.
//
//   %r = call @double(%x)         pass     %x  -> @double's %a
//                                 compute  add -> %sum
//                                 pass     %sum -> %r
#ifndef PRECAST_ANALYSIS_BOUNDS_TRACE_H
#define PRECAST_ANALYSIS_BOUNDS_TRACE_H

#include "IR/Ir.h"

enum { NO_PLACE = -1, NO_STEP = -1 };

typedef enum StepKind {
  STEP_COMPUTE, // the op makes `to` from its operands; `to` is NO_PLACE if it has no result
  STEP_PASS,    // `to` becomes `from`
  STEP_MERGE,   // `to` is `from` or something else, as after a branch
  STEP_STEER,   // `from` decides which way the op's control flow goes
  STEP_ESCAPE,  // `from` goes where the analysis cannot follow it
} StepKind;

typedef struct Step {
  StepKind kind;
  MlirOperation op;
  int from, to; // places
  double terms; // of an add in a body that stands for a whole sum; else zero
  int earlier;  // the last step before this one into the same place, or NO_STEP
} Step;

typedef struct Trace {
  VECTOR(Step) steps;
  VECTOR(int) lastStepInto; // for each place
  bool flowsBack;           // a step takes what a later one gives, as in a loop
} Trace;

#define FOR_EACH_STEP_INTO(step, trace, place)                                                     \
  for (const Step *step = stepAt(trace, (trace)->lastStepInto.items[place]); step;                 \
       step = stepAt(trace, step->earlier))

static inline const Step *stepAt(const Trace *trace, int index) {
  return index == NO_STEP ? NULL : &trace->steps.items[index];
}

#endif
