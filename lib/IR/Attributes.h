// Reading and making attributes. The readers check what they find, so they are safe on ops that
// nobody has verified: each leaves its output alone if the attribute is absent, and is false if
// it is of another kind.
#ifndef PRECAST_IR_ATTRIBUTES_H
#define PRECAST_IR_ATTRIBUTES_H

#include "Numeric/Shape.h"
#include "Support/Text.h"

#include <mlir-c/BuiltinAttributes.h>

#define NO_ATTR ((MlirAttribute){NULL})

static inline MlirStringRef stringRef(const char *text) {
  return mlirStringRefCreateFromCString(text);
}

static inline MlirAttribute getAttr(MlirOperation op, const char *name) {
  return mlirOperationGetAttributeByName(op, stringRef(name));
}

static inline bool hasAttr(MlirOperation op, const char *name) {
  return getAttr(op, name).ptr != NULL;
}

// A null value removes an attribute that is not the op's own.
void setAttr(MlirOperation op, const char *name, MlirAttribute value);

// False unless the attribute is an integer of at most 64 bits.
bool integerOfAttr(MlirAttribute attr, int64_t *value);

// Integers and floats of any width; a real may be written as an integer, and a flag as 0 or 1.
bool readInteger(MlirOperation op, const char *name, int64_t *value);
bool readReal(MlirOperation op, const char *name, double *value);
bool readFlag(MlirOperation op, const char *name, bool *value);
bool readString(MlirOperation op, const char *name, const char **value);
// array<i64: ...>, array<i32: ...>, [...] or dense<...> of at most MAX_RANK integers.
bool readList(MlirOperation op, const char *name, Shape *list);
// Whether the attribute is absent, or is such a list with no other value in it.
bool listIsAll(MlirOperation op, const char *name, int64_t value);

// For verified ops.
int64_t integerOr(MlirOperation op, const char *name, int64_t fallback);
bool flagOr(MlirOperation op, const char *name, bool fallback);
const char *stringOr(MlirOperation op, const char *name, const char *fallback);
Shape listOr(MlirOperation op, const char *name, Shape fallback);

// The C API can read a dialect's own attributes only as text. Empty if there is none; free it.
Text attrText(MlirOperation op, const char *name);
// Whether that text holds `word`.
bool attrMentions(MlirOperation op, const char *name, const char *word);

// A pointer that is the same for a symbol's name and for each reference to it. Null if the
// attribute is neither.
const void *symbolKey(MlirAttribute name);

MlirAttribute integerAttr(MlirContext context, unsigned bits, int64_t value);
MlirAttribute stringAttr(MlirContext context, const char *value);
MlirAttribute listAttr(MlirContext context, const Shape *list);
MlirAttribute listAttr32(MlirContext context, const Shape *list);

#endif
