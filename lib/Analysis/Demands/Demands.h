// What the users of each value need of it, beyond a type that holds its bound: its small values, or
// its last digits. Exporters have broken the sensitive layers into plain arithmetic, so this is
// judged by data flow. Every demand is one of the guesses.
#ifndef PRECAST_ANALYSIS_DEMANDS_DEMANDS_H
#define PRECAST_ANALYSIS_DEMANDS_DEMANDS_H

#include "Analysis/Bounds/Bounds.h"
#include "Analysis/Demands/Guesses.h"

// Of one place. Each is GUESS_NONE, or the first demand of its kind that reached the place.
typedef struct Needs {
  Guess digits, smallValues;
  unsigned reaches; // the searches that have passed through it
} Needs;

typedef struct Demands {
  Bounds *bounds;
  DType narrow;
  Map guessOfOp;
  // One of each for every place.
  Needs *needs;
  unsigned *facts;
} Demands;

// The bounds need not have read large weights. Release the demands even if this fails.
bool findDemands(Demands *demands, Bounds *bounds, DType narrow);
void demandsRelease(Demands *demands);

// Why the op should not compute in the narrow type; GUESS_NONE if it may.
static inline Guess demandOnOp(const Demands *demands, MlirOperation op) {
  return (Guess)mapGet(&demands->guessOfOp, op.ptr, GUESS_NONE);
}

// Why the constant should not be stored in this type; GUESS_NONE if it may.
Guess demandOnConstant(const Demands *demands, MlirValue constant, DType stored);

// Whether the value is made of exponentials and constants alone, which nothing has normalised.
bool isExponential(const Demands *demands, MlirValue value);

#endif
