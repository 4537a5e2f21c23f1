// What a formula can give, found by evaluating it where its operands are extreme.
#ifndef PRECAST_ANALYSIS_RULES_CORNERS_H
#define PRECAST_ANALYSIS_RULES_CORNERS_H

#include "Analysis/Bounds/Bounds.h"
#include "Analysis/Rules/Rounding.h"
#include "Numeric/Formula.h"

typedef struct Application {
  Formula formula;
  Bound operands[MAX_OPERATOR_ARITY];
  bool isSquare; // a product whose two factors are one value
} Application;

// In exact arithmetic. The extent may lie past the format's range, and its overflow is left to the
// caller. False if the formula is not defined on floats, or has no corners.
bool evaluateAtCorners(const Application *application, const Format *format, Bound *result,
                       Hazard *hazard);

// The same for each channel's extent. The operands that have channels all have `count`, and
// evaluateAtCorners has found no hazard.
void evaluateChannels(const Application *application, Channel *results, int64_t count);

#endif
