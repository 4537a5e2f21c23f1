// The one answer to whether an op may go narrow, and on what evidence. It joins the bounds, which
// say what each value can be, with the demands, which say what its users need.
#ifndef PRECAST_ANALYSIS_SAFETY_H
#define PRECAST_ANALYSIS_SAFETY_H

#include "Analysis/Demands/Demands.h"
#include "Analysis/Demands/Scales.h"
#include "Analysis/Evidence.h"
#include "Analysis/Exactness.h"

typedef struct Safety {
  Graph *graph;
  Narrowing narrowing; // as the policy gave it
  Evidence least;
  Bounds sketch; // of the module as it is, without its large weights
  Demands demands;
  Bounds proved;
  Bounds recorded; // only if the module has records
  Exactness exactness;
  Exactness domains; // for the hazards that narrowing would make
  Scales scales;
} Safety;

typedef struct Verdict {
  const char *reason; // why it must stay wide; null if it need not
  Guess guess;        // if that reason is one
  bool lacksEvidence; // that is the only reason
  Evidence evidence;
  double bound, limit;  // the numbers behind the reason or the evidence; `limit` is zero without
  MlirOperation hazard; // the op that the reason is about, if that is another
} Verdict;

// Release the result even if this fails. It must not move in memory.
bool analyzeSafety(Safety *safety, Graph *graph, Narrowing narrowing, Evidence least);
void safetyRelease(Safety *safety);

// Whether an operand or a result is f32, the only type that goes narrow.
bool touchesF32(MlirOperation op);
// For an op that the narrowing allows to move.
Verdict verdictOnOp(const Safety *safety, MlirOperation op);
// For an argument or a result of a public function. Only evidence counts, since the user asked.
Verdict verdictOnValue(const Safety *safety, MlirValue value);
// What the value's size says against the narrow type, if anything.
Verdict suspicionOfValue(const Safety *safety, MlirValue value);

// "it is a long sum [a guess]", or "proved to fit (bound 52.2, limit 65504)".
void appendVerdict(Text *text, const Verdict *verdict);

#endif
