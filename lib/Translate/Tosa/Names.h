// Where a .tosa file's names and location texts live in MLIR.
//
// An op's location is the names of its results, nested, around the operator's own location:
// loc("real"("imaginary"("model.py":3:1))). A text that is not an MLIR location is kept whole, as
// fused<"text">[unknown].
//
// The network's inputs and outputs also have their names in the attribute ml_program.identifier.
// Callers need them, and a location is lost when its op is replaced or when text is printed without
// locations.
#ifndef PRECAST_TRANSLATE_TOSA_NAMES_H
#define PRECAST_TRANSLATE_TOSA_NAMES_H

#include "Formats/Tosa/TosaGraph.h"
#include "IR/Ir.h"

// A function's two lists of attributes, for `list` below.
#define ARGUMENT_ATTRS "arg_attrs"
#define RESULT_ATTRS "res_attrs"

static inline MlirStringRef refOfSpan(ByteSpan span) {
  return mlirStringRefCreate(span.size ? span.data : "", span.size);
}
static inline ByteSpan spanOfRef(MlirStringRef ref) { return spanOfBytes(ref.data, ref.length); }
static inline void appendSpanToText(ByteSpan span, Text *text) {
  appendToText(refOfSpan(span), text);
}
static inline ByteSpan nameOr(ByteSpan name, ByteSpan fallback) {
  return name.size ? name : fallback;
}

// For import. An empty name or text adds nothing to a location.
MlirLocation locationOfText(MlirContext context, ByteSpan text);
MlirLocation locationOfName(MlirContext context, ByteSpan name);
MlirLocation locationWithName(ByteSpan name, MlirLocation inner);
// False if memory ran out.
bool setInterfaceNames(MlirOperation function, const char *list, const TosaTensors *tensors);

// For export. Where there is no name, the result is empty.

// The outermost name.
ByteSpan locationName(MlirLocation location);
// What is inside that name.
MlirLocation locationWithoutName(MlirLocation location);
// The name that a value's location has for it.
ByteSpan valueName(MlirValue value);
// `owner` need not be a function.
ByteSpan interfaceName(MlirOperation owner, const char *list, intptr_t index);
// Appends nothing for an unknown location.
void appendLocationText(Text *text, MlirLocation location);

#endif
