// The walk that gives every value its bound. It runs the module as a program would, but on bounds
// instead of numbers. Only the files of this folder see it.
#ifndef PRECAST_ANALYSIS_BOUNDS_INTERPRETER_H
#define PRECAST_ANALYSIS_BOUNDS_INTERPRETER_H

#include "Analysis/Rules/Rule.h"

typedef enum PatternKind { NORMALIZES, SHIFTS_BY_MAXIMUM, SUMS_EXPONENTIALS } PatternKind;

// What is known of one op from the ops round it.
typedef struct Pattern {
  PatternKind kind;
  Normalization normalization;
} Pattern;

typedef enum Entry { NOT_ENTERED, ENTERED_AS_PROMISED, ENTERED_BLINDLY } Entry;

// A function or a variable.
typedef struct Symbol {
  MlirOperation op;
  bool isExposed;   // it may be called with, or set to, anything
  Entry entry;      // how a function has been visited, calls aside
  bool isCalled;    // a function that has been visited at all
  bool isRunning;   // a function that is being visited
  bool isAmbiguous; // nested modules repeat its name
} Symbol;

// The structured op whose body is being visited.
typedef struct Body {
  int depth;
  bool isWhole; // its ops are in no step of the trace, since its role says what it does
  bool mayMove;
} Body;

typedef struct Interpreter {
  Bounds *bounds;
  Graph *graph;
  VECTOR(Pattern) patterns;
  Map patternOfOp;
  VECTOR(Symbol) symbols;
  Map symbolOfName;

  Body body;
  int callDepth;
  int64_t budget; // of visits to ops. Once it is spent, calls and loops are not followed
  bool isTrial;   // the visit only looks for a loop's fixed point, and leaves no record
  int round;      // of the visits to the whole module, which settle its variables
  bool variablesGrew;
} Interpreter;

// Places.c: the record.

// `key` is a value's pointer, or a variable's. NO_PLACE if memory ran out.
int placeFor(Interpreter *interpreter, const void *key);
Bound readValue(Interpreter *interpreter, MlirValue value);
void writePlace(Interpreter *interpreter, int index, const Bound *bound);
void writeValue(Interpreter *interpreter, MlirValue value, const Bound *bound);
// What an earlier visit left is no longer read.
void forgetValue(Interpreter *interpreter, MlirValue value);
void addFinding(Interpreter *interpreter, MlirOperation op, Finding finding);
void addStep(Interpreter *interpreter, Step step);
// A step of the op, from one value to another. `to` may be null.
void addFlow(Interpreter *interpreter, StepKind kind, MlirOperation op, MlirValue from,
             MlirValue to);
// Zeroed. Null, after failing the pass, if memory ran out.
Bound *allocateBounds(Interpreter *interpreter, int count);

// Ranges.c: what the module's attributes state.

// Fails the pass if one is malformed.
void checkStatedRanges(Bounds *bounds);
// The promise, or a record if those are trusted, or else any value of the type.
Bound argumentBound(Interpreter *interpreter, MlirOperation function, int argument);
// Of the op's first result. False, and the bound is left alone, unless there is a trusted one.
bool readRecordedRange(Interpreter *interpreter, MlirOperation op, Bound *bound);

// Patterns.c: what takes several ops to see.

// Finds the norms and softmaxes, and pins their ops.
void findPatterns(Interpreter *interpreter);
bool isPinned(const Interpreter *interpreter, MlirOperation op);
// Applies the op's pattern, if it has one, to what its rule gave.
void applyPattern(Interpreter *interpreter, const Rule *rule, Bound *result);
// Records the finding, less a hazard that a pattern rules out.
void finishOp(Interpreter *interpreter, MlirOperation op, Finding finding);

// Ops.c: one op.

// The narrow type, if the op may move to it.
DType narrowTypeFor(const Interpreter *interpreter, MlirOperation op);
// The value's bound as `op` takes it: rounded if the op may move, and counted in its peak.
Bound takeValue(Interpreter *interpreter, MlirOperation op, MlirValue value);
Rule ruleFor(Interpreter *interpreter, MlirOperation op, MlirValue result, Finding *finding);
// Its results may be anything, and so may the arguments of its regions.
void visitUnknownOp(Interpreter *interpreter, MlirOperation op);
void visitOp(Interpreter *interpreter, MlirOperation op);

// Regions.c: control flow.

// The entry block's arguments have been written.
void visitRegion(Interpreter *interpreter, MlirRegion region);
void visitRegionsBlindly(Interpreter *interpreter, MlirOperation op);
// Joins into `results` what the region yields, and traces each to that result of `op`.
void joinYields(Interpreter *interpreter, MlirRegion region, MlirOperation op, Bound *results);
// Gives `op` the join of what the regions of `owner` yield: its own, or its function's.
void writeYields(Interpreter *interpreter, MlirOperation op, MlirOperation owner);
// Gives `to` the bound of `from`, as the op hands it on.
void handOver(Interpreter *interpreter, MlirOperation op, MlirValue from, MlirValue to);

// A loop, as one pass from the bounds that it carries to the next ones.
typedef struct Cycle {
  int count;
  const Bound *start;
  MlirValue (*carriedValue)(const struct Cycle *cycle, int index);
  void (*pass)(const struct Cycle *cycle, const Bound *carried, Bound *next);
  Interpreter *interpreter;
  MlirOperation op;
} Cycle;

// Finds bounds that hold in every iteration, and makes the pass once more with them, on record.
void runCycle(const Cycle *cycle);
void visitControlFlow(Interpreter *interpreter, MlirOperation op);

// Bodies.c
void visitStructuredOp(Interpreter *interpreter, MlirOperation op);

// Sizes.c

// The most terms in one result of a structured op. Infinite if nothing limits a dynamic loop.
double mostTermsOf(Interpreter *interpreter, MlirOperation op, const Loops *loops);

// Symbols.c: functions and variables.

void visitCall(Interpreter *interpreter, MlirOperation call);
void visitVariableAccess(Interpreter *interpreter, MlirOperation access);
void visitModule(Interpreter *interpreter);

#endif
