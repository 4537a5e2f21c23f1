// Where an element comes from: a constant, or the same place as another element.
#ifndef PRECAST_ANALYSIS_NORMS_SOURCES_H
#define PRECAST_ANALYSIS_NORMS_SOURCES_H

#include "Analysis/Norms/Tracer.h"

// Covers the relative error of the arithmetic that works out a limit.
#define OWN_ERROR 0x1p-44

// A value whose elements are all one number.
typedef struct Uniform {
  double value;
  double error; // relative, where the graph computes the number
} Uniform;

// Both see through moves and casts, and list no op if they fail.
bool readUniform(Tracer *tracer, MlirValue value, Uniform *uniform);
// The least magnitude but zero, and the greatest, of a constant whose elements are finite.
bool readMagnitudes(Tracer *tracer, MlirValue value, Extent *magnitudes);

// Goes back to the op that computes the element, past moves and ops that change nothing.
void skipMoves(Tracer *tracer, Element *element);

// Takes both elements back to the first tensor that they share, or to two that are equal because
// equal ops compute them from the same operands. Their indices can then be compared.
bool findCommonSource(Tracer *tracer, Element *a, Element *b);
// Whether the two are equal, whatever their variables are.
bool areSameElement(Tracer *tracer, Element a, Element b);

#endif
