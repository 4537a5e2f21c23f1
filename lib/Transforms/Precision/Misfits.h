// Whether the values fit the types that a policy has chosen for them.
#ifndef PRECAST_TRANSFORMS_PRECISION_MISFITS_H
#define PRECAST_TRANSFORMS_PRECISION_MISFITS_H

#include "Analysis/TypePlan.h"
#include "Transforms/Options.h"

// Why a slot is not proved to fit.
typedef struct Misfit {
  MlirOperation op;   // where that was found; null if the slot fits
  const char *reason; // null if it is this bound, which is past a limit of this type
  double bound;
  DType dtype;
} Misfit;

// Gives its old type back to each slot that is not proved to fit its new one. `misfits` has a
// zeroed entry for each slot.
void keepMisfits(TypePlan *plan, const Options *options, Misfit *misfits);
// For a remark on `op`, which owns the slot.
void describeMisfit(const Misfit *misfit, MlirOperation op, Error *error);

// One warning, if there are ops whose integers are known to reach past their new type.
void warnOfWraps(const TypePlan *plan);

#endif
