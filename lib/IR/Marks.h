// The attributes that Precast itself puts on, or reads from, an op of any dialect. Users store
// them with their models, so their names and forms are fixed.
#ifndef PRECAST_IR_MARKS_H
#define PRECAST_IR_MARKS_H

#include "IR/Ir.h"
#include "Numeric/Extent.h"

// Marks an op that must keep its types, and so must not be folded into one that may lose them.
#define KEEP_ATTR "precast.keep"
// Marks the ops that widen a weight which is stored narrow.
#define COMPRESSED_ATTR "precast.compressed"
// array<f64: low, high>. On an argument it is the user's promise; on an op, what its first result
// was seen to be on samples.
#define RANGE_ATTR "precast.range"
// The same form on an argument, for what was seen there. It promises nothing.
#define OBSERVED_ATTR "precast.observed"
// A layer's number in a plan. It exists only while that is applied.
#define LAYER_ATTR "precast.layer"

// Whether the op, or one that holds it, has KEEP_ATTR. Every pass asks in this way, so a mark on a
// function covers all of its ops.
bool isMarkedKeep(MlirOperation op);

// Sets a mark that has no value.
void addMark(MlirOperation op, const char *name);
// Gives `to` the mark that `from` has, or takes it away if `from` has none.
void copyMark(MlirOperation to, MlirOperation from, const char *name);
// `all` is a function's array of dictionaries, one for each argument. It and the result may be
// null.
MlirAttribute markOfArgument(MlirAttribute all, intptr_t argument, const char *name);

// Whether the attribute has the form of RANGE_ATTR. Accepts null.
bool isRange(MlirAttribute attr);
// Its ends as they are written. Empty if it is no range.
Extent extentOfRange(MlirAttribute attr);
MlirAttribute rangeAttr(MlirContext context, Extent extent);

#endif
