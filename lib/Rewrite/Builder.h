// Builds ops in whichever dialect a rewrite found, so that the rewrite reads like its formula:
//
//   Builder b = builderBefore(graph, norm);
//   MlirValue scaled = buildMultiply(&b, data, buildAlong(&b, gamma, data, axis));
//
// Builders do not fail. If memory runs out they report it on the graph and still return a value.
#ifndef PRECAST_REWRITE_BUILDER_H
#define PRECAST_REWRITE_BUILDER_H

#include "Rewrite/Graph.h"

typedef struct Builder {
  Graph *graph;
  const Dialect *dialect;
  Emitter emitter;
  bool keepsConstants; // those of buildConstant get precast.keep
} Builder;

// Both take the op's dialect, its location, and its own precast.keep.
Builder builderBefore(Graph *graph, MlirOperation op);
Builder builderAfter(Graph *graph, MlirOperation op);
// Builds at the first place where the value is defined.
Builder builderAfterValue(Graph *graph, MlirValue value, const Dialect *dialect);

// For a function that returns a value: gives the reason for declining, and a null one.
#define CANNOT_BUILD(b, ...) (errorSet(graphError((b)->graph), __VA_ARGS__), NO_VALUE)

// `sources` is the storage of the constants that the tensor was made from.
MlirValue buildConstant(Builder *b, const Tensor *tensor, Storage sources);
// `type` may be a scalar, or have an element type that the tensor only carries.
MlirValue buildConstantOfType(Builder *b, MlirType type, const Tensor *tensor, Storage sources);
MlirValue buildSplat(Builder *b, DType dtype, const Shape *shape, double value);
// A constant that elementwise ops can combine with `like`.
MlirValue buildScalarLike(Builder *b, MlirValue like, double value);

// Whether the dialect can build the operator on data of this type, with a vector along one axis.
bool canBuild(const Dialect *dialect, Operator op, MlirValue data);
bool canBuildReshape(const Dialect *dialect);

// The operands are ranked, and are broadcast as in NumPy. A comparison gives i1.
MlirValue buildElementwise(Builder *b, Operator op, const MlirValue *operands, int count);

static inline MlirValue buildAdd(Builder *b, MlirValue x, MlirValue y) {
  return buildElementwise(b, OPERATOR_ADD, VALUES(x, y));
}
static inline MlirValue buildSubtract(Builder *b, MlirValue x, MlirValue y) {
  return buildElementwise(b, OPERATOR_SUBTRACT, VALUES(x, y));
}
static inline MlirValue buildMultiply(Builder *b, MlirValue x, MlirValue y) {
  return buildElementwise(b, OPERATOR_MULTIPLY, VALUES(x, y));
}
static inline MlirValue buildDivide(Builder *b, MlirValue x, MlirValue y) {
  return buildElementwise(b, OPERATOR_DIVIDE, VALUES(x, y));
}
static inline MlirValue buildSqrt(Builder *b, MlirValue x) {
  return buildElementwise(b, OPERATOR_SQRT, VALUES(x));
}

// Both leave the axes in the result, with size one.
MlirValue buildSum(Builder *b, MlirValue value, AxisSet axes);
MlirValue buildMean(Builder *b, MlirValue value, AxisSet axes);

// These three return the value itself where nothing would change.
MlirValue buildCast(Builder *b, MlirValue value, DType to);
MlirValue buildReshape(Builder *b, MlirValue value, const Shape *shape);
MlirValue buildTranspose(Builder *b, MlirValue value, const Shape *permutation);
// Whether buildTranspose needs a real transpose for this, and not just a reshape or nothing.
bool transposeMovesElements(const Shape *shape, const Shape *permutation);
// A reshape even to the value's own shape.
MlirValue buildReshapeOp(Builder *b, MlirValue value, const Shape *shape);

// Both take static shapes. The second gives the value itself where elementwise ops broadcast.
MlirValue buildJoined(Builder *b, MlirValue first, MlirValue second, int axis);
MlirValue buildBroadcastTo(Builder *b, MlirValue value, const Shape *shape);

// Lays a vector along `axis` of `data`, ready for an elementwise op.
MlirValue buildAlong(Builder *b, MlirValue vector, MlirValue data, int axis);
// The same for a constant vector; one of a single element needs no axis.
MlirValue buildConstantAlong(Builder *b, const Tensor *vector, Storage sources, MlirValue data,
                             int axis);

// A constant of the compact tensor (Evaluate.h), and the broadcast that gives it the type of
// `like`. The dialect must have one.
MlirValue buildConstantView(Builder *b, const Tensor *compact, Storage sources, MlirValue like);

// Each changes what an op says of its axes, in place. The builder stands before the op.
void rewriteAxis(Builder *b, MlirOperation op, int axis);
void rewriteSlice(Builder *b, MlirOperation op, const Slice *slice);
void rewritePadding(Builder *b, MlirOperation op, const Padding *padding);

#endif
