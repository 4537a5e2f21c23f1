// How an op's result changes when its operands are multiplied by powers of two.
#ifndef PRECAST_TRANSFORMS_RESCALE_FORMS_H
#define PRECAST_TRANSFORMS_RESCALE_FORMS_H

#include "Analysis/Norms/Norms.h"

typedef enum FormKind {
  FORM_FIXED,   // it needs its operands as they are
  FORM_LINEAR,  // f(s * x, s * y) = s * f(x, y). A comparison is one with no result to scale
  FORM_PRODUCT, // f(s * x, t * y, s * t * addend) = s * t * f(x, y, addend), or the same with 1 / t
  FORM_NORM,    // f(s * x) = f(x), once its epsilon attribute is multiplied by s * s
} FormKind;

// Only f32 operands and results are ever scaled.
typedef struct Form {
  FormKind kind;
  // Of a product. The addend may be NO_OPERAND.
  int first, second, addend;
  bool divides;
} Form;

static inline bool isF32(MlirValue value) { return valueDType(value) == DTYPE_F32; }

Form formOf(Graph *graph, MlirOperation op);
// The operator of an op that is one elementwise operation, on tensors or on scalars; else none.
Operator plainOperatorOf(Graph *graph, MlirOperation op);
// False unless the op raises operand 0 to a constant power.
bool readPower(Graph *graph, MlirOperation op, double *power);
// Whether the value is a constant that no scale changes: zero, or an infinity.
bool ignoresScale(Graph *graph, MlirValue value);

// A value has degree d if it is multiplied by s^d when some others are multiplied by s. The map
// holds degrees by value; one that it lacks has degree 0.
//
// Gives the data of a norm that is spelled as `ops` degree 1, and works out the rest. False unless
// that, with epsilon at degree 2, changes nothing that another op sees.
bool findDegreesInNorm(Graph *graph, const Normalization *norm, const OpList *ops, Map *degrees);

#endif
