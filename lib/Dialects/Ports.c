#include "Dialects/Ports.h"

#include "Support/Checked.h"

#include <assert.h>
#include <string.h>

static PortLetter letterAt(const char *side, int index) {
  int length = (int)strcspn(side, ":");
  return length ? (PortLetter)side[minInt(index, length - 1)] : PORT_FIXED;
}

PortLetter operandLetter(const OpInfo *info, int index) {
  assert(info->ports);
  return letterAt(info->ports, index);
}

PortLetter resultLetter(const OpInfo *info, int index) {
  assert(info->ports && strchr(info->ports, ':'));
  return letterAt(strchr(info->ports, ':') + 1, index);
}

DTypeSet typesOfLetter(const OpInfo *info, PortLetter letter) {
  switch (letter) {
  case PORT_DATA:
  case PORT_ACCUMULATOR: return info->types;
  case PORT_PARAMETER: return REAL_DTYPES;
  case PORT_INDEX: return INDEX_DTYPES;
  case PORT_TRUTH: return TRUTH_DTYPES;
  default: return 0;
  }
}

int firstDataOperand(const OpInfo *info) { return info->op == OPERATOR_SELECT ? 1 : 0; }
