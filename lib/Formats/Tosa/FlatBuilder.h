// Writes a FlatBuffer from front to back; FlatReader.h describes the layout.
//
// References point forward, so a parent comes before its children. Each function that adds an
// object takes the `referrer`: the position of the reference that shall point to it.
#ifndef PRECAST_FORMATS_TOSA_FLATBUILDER_H
#define PRECAST_FORMATS_TOSA_FLATBUILDER_H

#include "Formats/Tosa/Span.h"
#include "Support/Text.h"

#include <stdint.h>

// `failed` is set if memory ran out.
typedef Text FlatBuilder;

enum { FLAT_ROOT = 0, FLAT_WORD = 4, FLAT_MAX_SIZE = INT32_MAX };

// A zeroed field is absent.
typedef struct FlatField {
  size_t size;
  uint64_t value;
  size_t position; // set by flatAddTable
} FlatField;

#define FLAT_REFERENCE ((FlatField){FLAT_WORD})

// FLAT_ROOT is the referrer of the root table. The identifier has four letters.
FlatBuilder flatBuilder(const char *identifier);
void flatAlign(FlatBuilder *builder, size_t alignment);
// Overwrites a field, or with flatPoint a reference.
void flatSet(FlatBuilder *builder, size_t position, uint64_t value, size_t size);
void flatPoint(FlatBuilder *builder, size_t referrer, size_t target);

// Field i is slot i.
void flatAddTable(FlatBuilder *builder, size_t referrer, FlatField *fields, size_t count);
// A vector of scalars, aligned to 8 bytes.
void flatAddArray(FlatBuilder *builder, size_t referrer, Span bytes, size_t elementSize);
void flatAddString(FlatBuilder *builder, size_t referrer, Span string);
// A vector of references. Returns the position of the first; they are FLAT_WORD bytes apart.
size_t flatAddVector(FlatBuilder *builder, size_t referrer, size_t count);

#endif
