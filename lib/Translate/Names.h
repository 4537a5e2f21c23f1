// Where a .tosa file's names and location texts live in MLIR.
//
// An op's location is the names of its results, nested, around the operator's own location:
// loc("real"("imaginary"("model.py":3:1))). A text that is not an MLIR location is kept whole, as
// fused<"text">[unknown].
#ifndef PRECAST_TRANSLATE_NAMES_H
#define PRECAST_TRANSLATE_NAMES_H

#include "Formats/Span.h"
#include "IR/Ir.h"

// The network's inputs and outputs also have their names in this attribute. Callers need them, and
// a location is lost when its op is replaced or when text is printed without locations.
#define INTERFACE_NAME "ml_program.identifier"

static inline MlirStringRef refOfSpan(Span span) {
  return mlirStringRefCreate(span.size ? span.data : "", span.size);
}
static inline Span spanOfRef(MlirStringRef ref) { return (Span){ref.data, ref.length}; }

MlirLocation locationOfText(MlirContext context, Span text);
MlirLocation locationWithName(Span name, MlirLocation inner);

// Returns the outermost name, or an empty one, and leaves the rest in `location`.
Span takeLocationName(MlirLocation *location);
// Appends nothing for an unknown location.
void appendLocationText(Text *text, MlirLocation location);

#endif
