// A linalg.generic on buffers, read as a nest of loops.
#ifndef PRECAST_EXECUTE_LOWERING_SPEED_NEST_H
#define PRECAST_EXECUTE_LOWERING_SPEED_NEST_H

#include "Dialects/Descriptions.h"
#include "IR/Emitter.h"

typedef struct OperandAxis {
  int operand, axis;
} OperandAxis;

typedef struct Nest {
  MlirOperation op;
  int firstOutput;
  Shape sizes;                  // of the loops; some may be DYNAMIC
  OperandAxis bounds[MAX_RANK]; // an axis that is as long as each loop
  AxisSet reduced;              // the loops that come back to an element of some output
} Nest;

// False for any other op, and for one that computes where an output's elements go.
bool readNest(MlirOperation op, Nest *nest);

// As Dialects/Descriptions.h has it: the loop that runs along each axis.
Shape mapOfOperand(const Nest *nest, int operand);
// A scalar has rank zero.
Shape shapeOfBuffer(MlirValue value);
DType dtypeOfBuffer(MlirValue value);
bool isBuffer(MlirValue value);

// An index that is `start`, plus each loop's counter times its factor. None of these is negative.
typedef struct LinearIndex {
  int64_t start;
  Shape factors;
} LinearIndex;

// False if the index has another form.
bool readLinearIndex(const Nest *nest, OperandAxis place, LinearIndex *index);
// Whether all the indices of all operands have that form.
bool isLinear(const Nest *nest);

// The steps of these loops together, with a guess for each dynamic size.
double estimateSteps(const Nest *nest, AxisSet loops);

#endif
