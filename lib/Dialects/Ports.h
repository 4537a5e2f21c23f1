// The notation in which a row says which of an op's operands and results share an element type.
//
// It reads "operands:results", with a letter for each; the last letter of a side repeats. Ports
// with the same letter have one type, and change it together. So "TT.:T" is a product whose two
// factors and result share a type, and whose third operand, a shift, keeps its own.
#ifndef PRECAST_DIALECTS_PORTS_H
#define PRECAST_DIALECTS_PORTS_H

#include "Dialects/Dialect.h"

typedef enum PortLetter {
  PORT_DATA = 'T',        // one of the row's types
  PORT_ACCUMULATOR = 'A', // the type in which T is summed
  PORT_PARAMETER = 'P',   // any float
  PORT_INDEX = 'I',
  PORT_TRUTH = 'B', // of any integer type. Unlike the others, each such port has a type of its own
  PORT_FIXED = '.', // never changes
} PortLetter;

// The row must have ports.
PortLetter operandLetter(const OpInfo *info, int index);
PortLetter resultLetter(const OpInfo *info, int index);
DTypeSet typesOfLetter(const OpInfo *info, PortLetter letter);

// The first operand in the type that the op computes in. A selection's comes after its condition.
int firstDataOperand(const OpInfo *info);

#endif
