// What an op means to the code that runs it or watches it run, read from its dialect's table.
#ifndef PRECAST_EXECUTE_OPS_H
#define PRECAST_EXECUTE_OPS_H

#include "Execute/Lowering/Runnable.h"

// How an op is run.
typedef enum Action {
  ACTION_COMPILE,  // as a kernel, if `isCompilable`; this is also the action of any unknown op
  ACTION_EVALUATE, // by its evaluator (Evaluation.h)
  // The interpreter's own.
  ACTION_CALL,
  ACTION_IF,
  ACTION_SWITCH, // runs the region that its operand numbers, or else the last
  ACTION_RUN_REGION,
  ACTION_WHILE,           // one set of values runs through both regions
  ACTION_TWO_PHASE_WHILE, // each region yields the other's arguments
  ACTION_FOR,
  ACTION_BRANCH,
  ACTION_CONDITIONAL_BRANCH,
  ACTION_ASSERT,
  ACTION_DECLARE_VARIABLE,
  ACTION_READ_VARIABLE,
  ACTION_WRITE_VARIABLE,
  ACTION_PROBE,
  // Those of Direct.h.
  ACTION_CONSTANT,
  ACTION_EMPTY,
  ACTION_IDENTITY,
  ACTION_RESHAPE, // to the shape that its second operand holds
  ACTION_CAST,
  ACTION_BITCAST,
  ACTION_RELABEL_INTEGER,
  ACTION_AXIS_SIZE,
} Action;

// All ops of one name have the same action, and a null op has ACTION_COMPILE. This searches tables,
// as do all the functions below.
Action actionOf(MlirOperation op);
// Checks an op that MLIR could not, if its dialect's table can.
bool verifyByTable(MlirOperation op, Error *error);
// False for a null op, and for the constants of dialects that do not run.
bool isConstantOp(MlirOperation op);
bool isFunctionOp(MlirOperation op);
// The attribute that holds a constant's value.
MlirAttribute constantValueAttr(MlirOperation constant);
// The attribute that names a call's function, or the variable that an op declares, reads or writes.
MlirAttribute targetNameAttr(MlirOperation op);

const char *functionName(MlirOperation function);
void setFunctionName(MlirOperation function, const char *name);
bool functionIsPublic(MlirOperation function);
MlirType functionTypeOf(MlirOperation function);

bool loopHasUnsignedBounds(MlirOperation loop);
const char *assertionMessage(MlirOperation assertion);
// Null if the variable has none.
MlirAttribute variableInitialValue(MlirOperation declaration);
MlirType variableElementType(MlirOperation declaration);

#endif
