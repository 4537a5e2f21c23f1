// Keeps wide the ops that feed one which needs exact inputs.
#ifndef PRECAST_ANALYSIS_EXACTINPUTS_H
#define PRECAST_ANALYSIS_EXACTINPUTS_H

#include "Analysis/TypePlan.h"

// What a backward search may pass through, as a set.
typedef enum Reach {
  THROUGH_ARITHMETIC = 1 << 0,
  THROUGH_SUMMING_PRODUCT = 1 << 1, // a matrix product that stands for a norm's sum
  THROUGH_LAYERS = 1 << 2,

  REACH_LAYERS = THROUGH_ARITHMETIC,
  REACH_SUM = THROUGH_ARITHMETIC | THROUGH_SUMMING_PRODUCT,
  REACH_ALL = THROUGH_ARITHMETIC | THROUGH_SUMMING_PRODUCT | THROUGH_LAYERS,
} Reach;

typedef struct Search {
  MlirValue value;
  Reach reach;
  const char *reason;
} Search;

typedef VECTOR(Search) SearchList;

// Adds a search from each of the op's float operands.
void requestExactOperands(Graph *graph, SearchList *searches, MlirOperation op, Reach reach,
                          const char *reason);
// Runs the searches, and gives each node that one reaches its reason, unless the node has one.
void keepSourcesWide(const TypePlan *plan, SearchList *searches, const char **reasons);

#endif
