// Builds ops in whichever dialect a rewrite found, so that it reads like its formula.
//
// Builders do not fail. If memory runs out they report it on the graph and still return a value.
#ifndef PRECAST_DIALECTS_BUILDER_H
#define PRECAST_DIALECTS_BUILDER_H

#include "Dialects/Graph.h"

struct Builder {
  Graph *graph;
  const Dialect *dialect;
  MlirBlock block;
  MlirOperation before; // null for the end of the block
  MlirLocation location;
  bool keep; // marks what it builds with precast.keep
};

// Both take the op's dialect, location and precast.keep.
Builder builderBefore(Graph *graph, MlirOperation op);
Builder builderAfter(Graph *graph, MlirOperation op);
// Builds at the first place where the value is defined.
Builder builderAfterValue(Graph *graph, MlirValue value, const Dialect *dialect);

MlirValue buildOp(Builder *b, const char *name, MlirType type, const MlirValue *operands, int count,
                  const NamedAttr *attributes);

// `type` may be a scalar, or have an element type that the tensor only carries.
MlirValue buildConstantOfType(Builder *b, MlirType type, const Tensor *tensor, Storage sources);
MlirValue buildConstant(Builder *b, const Tensor *tensor, Storage sources);
MlirValue buildSplat(Builder *b, DType dtype, const Shape *shape, double value);
// A constant that elementwise ops can combine with `like`.
MlirValue buildScalarLike(Builder *b, MlirValue like, double value);
// A vector of i64.
MlirValue buildList(Builder *b, const Shape *list);

// Whether the dialect can build the operator on data of this type, with a vector along one axis.
bool canBuild(const Dialect *dialect, Operator op, MlirValue data);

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

// These three return the value itself where nothing would change.
MlirValue buildCast(Builder *b, MlirValue value, DType to);
MlirValue buildReshape(Builder *b, MlirValue value, const Shape *shape);
MlirValue buildTranspose(Builder *b, MlirValue value, const Shape *permutation);

// Lays a vector along `axis` of `data`, ready for an elementwise op.
MlirValue buildAlong(Builder *b, MlirValue vector, MlirValue data, int axis);
// The same for a constant vector; one of a single element needs no axis.
MlirValue buildConstantAlong(Builder *b, const Tensor *vector, Storage sources, MlirValue data,
                             int axis);

#endif
