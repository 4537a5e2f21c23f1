// The choices of scale that a module offers. Each is an exponent: a value with exponent e is 2^e
// times what it was.
#ifndef PRECAST_TRANSFORMS_RESCALE_NETWORK_H
#define PRECAST_TRANSFORMS_RESCALE_NETWORK_H

#include "Numeric/Extent.h"
#include "Transforms/Rescale/Forms.h"

// Twice this is still the exponent of a normal f32.
enum { MOST_EXPONENT = 60 };

// The exponents from `low` to `high`.
typedef struct Leeway {
  int low, high;
} Leeway;

#define ANY_EXPONENT ((Leeway){.low = -MOST_EXPONENT, .high = MOST_EXPONENT})

static inline bool leewayHolds(Leeway leeway, int exponent) {
  return leeway.low <= exponent && exponent <= leeway.high;
}
static inline bool leewayIsEmpty(Leeway leeway) { return leeway.low > leeway.high; }
static inline Leeway meetLeeways(Leeway a, Leeway b) {
  return (Leeway){.low = a.low > b.low ? a.low : b.low, .high = a.high < b.high ? a.high : b.high};
}

enum { NO_INDEX = -1 };

// Values that linear ops join, so that they have one exponent.
typedef struct Group {
  int parent;      // while groups are being joined
  bool isComputed; // false if it holds only constants
  bool hasBorder;  // an exponent other than 0 takes a multiply, to or from a fixed op
  int firstEnd;    // heads a list of the links' ends that lie in it
  int exponent;
  // For the solver: what all its ends allow, and whether the search for one link has changed it.
  Leeway leeway;
  bool hasMoved;
} Group;

typedef enum Side { SIDE_FIRST, SIDE_SECOND, SIDE_RESULT, SIDE_COUNT, NO_SIDE = SIDE_COUNT } Side;

// One side of a link. End i is side i % SIDE_COUNT of link i / SIDE_COUNT.
typedef struct End {
  MlirValue value;
  int group, nextInGroup;
  const char *whyFixed; // for a constant that cannot be scaled
  Leeway leeway;        // the exponents at which the op may see or give the value
} End;

// A product. Its result's exponent is the sum of its factors', or their difference.
typedef struct Link {
  MlirOperation op;
  bool divides;
  End ends[SIDE_COUNT];
  // On this side, if any, a multiply lets the op's exponent be its group's plus `offset`.
  Side multiplied;
  int offset;
} Link;

enum { AT_RESULT = -1, AT_EPSILON = -2 };

// An operand, a result or an epsilon attribute that may be scaled, or a fixed op's operand whose
// value may be. Its exponent is `degree` times its group's.
typedef struct Site {
  MlirOperation op;
  int operand; // or one of the above
  int group, degree;
  int end;    // of the link that it belongs to, or NO_INDEX
  int source; // the site of the result that feeds it, or NO_INDEX
  bool isConstant;
  const char *whyFixed; // as in an End
  // The least and greatest magnitude of its numbers, zeros and infinities aside, once they are
  // read.
  bool isMeasured;
  Extent magnitudes;
} Site;

typedef struct Network {
  Graph *graph;
  VECTOR(Group) groups;
  VECTOR(Link) links;
  VECTOR(Site) sites;
} Network;

// A shared constant is scaled only if its copy is within `maxGrowth`. Release the network even if
// this fails.
bool buildNetwork(Network *network, Graph *graph, int64_t maxGrowth);
void networkRelease(Network *network);

int exponentOfSide(const Network *network, const Link *link, Side side);
int exponentOfSite(const Network *network, const Site *site);

#endif
