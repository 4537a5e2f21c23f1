// A place in a block at which ops are created by name. A dialect's hooks use it to spell their own
// ops; a rewrite uses a Builder (Rewrite/Builder.h), which holds one.
#ifndef PRECAST_IR_EMITTER_H
#define PRECAST_IR_EMITTER_H

#include "IR/Ir.h"

// The zero points, shapes and scalars that were made in passing. Each is made anew whenever it is
// needed, so whoever owns this list merges the repeats at the end.
typedef struct SmallConstants {
  OpList ops;
  bool failed; // memory ran out
} SmallConstants;

typedef struct Emitter {
  MlirContext context;
  MlirBlock block;
  MlirOperation before; // null for the end of the block
  MlirLocation location;
  bool keep;    // marks each new op that has operands with precast.keep
  bool decodes; // the same with precast.compressed
  SmallConstants *smallConstants;
} Emitter;

// With the op's location, and no list of small constants.
Emitter emitterBefore(MlirOperation op);

// Puts an op that is in no block yet at the emitter's place.
void insertEmitted(Emitter *emitter, MlirOperation op);
// Creates an op with one result, and returns that.
MlirValue emitOp(Emitter *emitter, const char *name, MlirType type, const MlirValue *operands,
                 int count, const NamedAttr *attributes);
// An op that takes one value, and gives its shape with another element type.
MlirValue emitConversion(Emitter *emitter, const char *name, MlirValue value, DType to);
// A constant op whose value is the one attribute. It is added to the small constants.
MlirValue emitSmallConstant(Emitter *emitter, const char *name, MlirType type, NamedAttr value);

// The elements of a tensor type, all `value`, or that value as a scalar type. Null on failure.
MlirAttribute splatElements(MlirType type, double value);
// The list as a vector of `element`, which is i64 or index.
MlirAttribute listElements(MlirType element, const Shape *list);

#endif
