// The one way for a pass to read a constant, in any dialect and any form: splat, inline, resource,
// or made by this pass and still pending in its store. Builder.h has the way to make one.
#ifndef PRECAST_REWRITE_CONSTANTS_H
#define PRECAST_REWRITE_CONSTANTS_H

#include "Rewrite/Graph.h"

// The value of a constant op, if the op is well formed. Null also while the value is pending.
MlirAttribute constantAttrOf(Graph *graph, MlirOperation op);
// The same for all constant ops that name one blob. Null for any other op, and for an elided blob.
const void *blobOfConstant(Graph *graph, MlirOperation op);
// True for elided constants too.
bool isConstant(Graph *graph, MlirValue value);
// Null unless the op is a constant in a form that cannot be read, which counts as no constant.
const char *whyUnreadable(Graph *graph, MlirOperation op);
bool isElidedConstant(Graph *graph, MlirValue value);
bool isSplatConstant(Graph *graph, MlirValue value);
// Whether the op is a constant with a precast.keep of its own.
bool isKeptConstant(Graph *graph, MlirOperation op);
// Why the user wants the op's types and scale left as they are, or null.
const char *whyKept(Graph *graph, MlirOperation op);
// Raises `*storage`, which may be null, to the constant's own. The tensor is zeroed on failure.
bool readConstant(Graph *graph, MlirValue value, Tensor *tensor, Storage *storage);
// The same for a value that is no op's result, such as a variable's first.
bool readAttribute(Graph *graph, MlirAttribute attr, Tensor *tensor);
// What the module would shrink by if this constant were erased.
int64_t bytesFreedWith(Graph *graph, MlirValue constant);

// Gives the pending constants their attributes now, for a pass that takes another round.
void finishPendingConstants(Graph *graph);
// For graphClose: erases each of the small constants that is unused, or repeats an earlier constant
// of its block.
void mergeSmallConstants(Graph *graph);

#endif
