// All that Precast knows of a dialect: a table with a row for each op, and hooks for what a row
// cannot say. Only these hold the names of ops and attributes.
//
// A row gives an op its role and its types. Hooks whose names start with `describe` read one op in
// terms that hold for every dialect, and fail with the reason in the query's error. Those that
// start with `emit` or `write` go the other way. Rewrites call them through Rewrite/Describe.h and
// Rewrite/Builder.h. FrontEnds/Onnx.c is a small example of a whole dialect.
#ifndef PRECAST_DIALECTS_DIALECT_H
#define PRECAST_DIALECTS_DIALECT_H

#include "Dialects/Query.h"
#include "Dialects/Role.h"
#include "IR/Emitter.h"
#include "Numeric/Arithmetic.h"
#include "Numeric/Convert.h"

// As a row's axis: the attribute is required.
#define NO_DEFAULT_AXIS INT64_MIN

// The other attributes that a rewrite reads or sets. Each is null if the op has none.
typedef struct AttrNames {
  const char *accumulator;                        // the type in which the op adds
  const char *low, *high;                         // a clamp's bounds, in its data's type
  const char *epsilon;                            // of an l2 norm
  const char *operandCount;                       // of a pack that repeats it
  const char *signature, *visibility, *arguments; // of a function; the last has their attributes
  const char *elementType, *initialValue;         // of a variable
  const char *window;         // of an average: its size on each of two axes, or one size for both
  const char *noInline;       // of a function or a call
  const char *unsignedBounds; // of a loop
  const char *rounding;       // of a cast that may not round to nearest
} AttrNames;

// An op with a body that takes one element of each operand. Its last operands are its outputs,
// which the body yields.
typedef struct Structured {
  bool isStructured;
  bool isParallel;  // no loop comes back to an element of an output, so none is a sum
  bool hasFreeBody; // the body may compute in other types than those of the operands
} Structured;

// How an op reads the bits of an integer operand.
typedef enum Reading {
  READ_BY_TYPE, // a signless integer is signed, and a truth value is 0 or 1
  READ_SIGNED,  // the same, but true is -1
  READ_UNSIGNED,
} Reading;

typedef struct OpInfo OpInfo;
struct OpInfo {
  const char *name;
  Role role;
  Operator op; // of an elementwise op or a reduction
  // A maximum or a minimum that takes the operand that is a number. Where an attribute decides
  // that, describeFormula tells.
  bool ignoresNan;
  bool reshapes; // a ROLE_MOVE whose result has its first operand's elements, in their order
  bool sumsAxisInOwnType; // a softmax that has no accumulator
  // Its regions only say how it combines or orders elements, and its row has said that already. So
  // the passes do not see their ops, which just follow its types.
  bool hidesRegions;
  bool startsFromIdentity; // operand 1 is the identity of a reduction, and reaches no result
  bool countsLoop;         // in a body, it gives the step of the loop that `attr` names
  bool looksUp;            // it gives one element: (tensor, an index for each axis...)
  bool countsData;         // the values of its operands decide how large its result is
  bool clamps;             // operand 0, between the other two
  bool compares;           // its two operands, in a way that an attribute chooses
  Reading reading;
  bool converts; // it only changes a value's type, but in a way that ROLE_CAST cannot make again
  // Which operands and results share an element type; Ports.h has the notation. Null if the op's
  // types must all stay.
  const char *ports;
  DTypeSet types; // that the ports marked T may have
  // Holds what the role is about: a constant's value, an axis, a permutation, a new shape, a
  // symbol's name or an assertion's message.
  const char *attr;
  int64_t axis; // applies when `attr` is absent
  AttrNames names;
  Structured body;

  // For an op that nobody else verifies. One that fails is an unknown op to every pass.
  bool (*verify)(const Query *query);
  // For an op whose name does not say what it does: the row for this one op. It is asked once in a
  // pass, so it must not depend on element types, which the pass may change.
  const OpInfo *(*refine)(MlirOperation op);
  // For an op that casts its operands before it computes: the type to which it casts this one.
  // Such a row has no ports and ROLE_OTHER. With the casts spelled out, `refine` gives another.
  DType (*operandCast)(MlirOperation op, int operand);
  // For a constant without `attr`: its value as elements, or null.
  MlirAttribute (*readOtherValue)(MlirOperation op);
  // For a constant whose value may be in a form of its dialect's own: what to do, or null if not.
  const char *(*explainValue)(MlirOperation op);
  bool (*describeContraction)(const Query *query, Contraction *contraction);
  bool (*describeNorm)(const Query *query, Norm *norm);
  // For a reduction over a window, which has no reduced axes: the most terms in one result.
  double (*windowSize)(const Query *query);
  // For an op whose last result holds positions or sizes: the greatest that it can hold, or
  // DYNAMIC. None is negative, and any result before it holds elements of operand 0.
  int64_t (*greatestIndex)(const Query *query);
};

// Whether the result has the first operand's elements in their order, and at most another shape.
static inline bool keepsElementOrder(const OpInfo *info) {
  return info->role == ROLE_RESHAPE || info->role == ROLE_SHAPE_CAST || info->reshapes;
}

static inline bool onlyChangesType(const OpInfo *info) {
  return info->role == ROLE_CAST || info->converts;
}

// A weight's levels and scales (Numeric/Quantize.h), of one rank. The scales broadcast. If the
// levels are packed, they have size one along `halves`, which is two long in the result.
typedef struct Decoding {
  MlirValue levels, scales;
  int halves; // NO_AXIS if each byte is one level
} Decoding;

typedef enum Broadcasting {
  BROADCAST_NUMPY,
  BROADCAST_SAME_RANK, // as in NumPy, once the operands have one rank
  BROADCAST_EXPLICIT,  // only by an op or a map that says so
} Broadcasting;

// A hook may be null, unless the table has a row of the role that it serves.
typedef struct Dialect {
  const char *name;
  const OpInfo *ops;
  size_t opCount;
  // For a few more ops under another prefix. That dialect's hooks serve them, and it has none.
  const struct Dialect *partOf;
  // The row for an op that is not in the table, or null.
  const OpInfo *(*classify)(const char *name);

  Broadcasting broadcasting;
  ConvertMode castMode;
  bool narrowPermutations;  // array<i32> instead of array<i64>
  bool wideAxes;            // i64 instead of i32
  bool zeroCopiesSize;      // in a reshape's list, 0 stands for the operand's size on that axis
  bool reshapesByType;      // a reshape has no list of sizes
  bool wrapsLayersInCalls;  // its exporters leave helper functions, and pass weights through loops
  bool readsTrueAsMinusOne; // in arithmetic and comparisons
  bool looseTypes;          // a result's type may say less of its shape than the op's operands do
  bool isAuxiliary;         // its ops stand beside those of any model, and are no model's own
  bool isHost;              // made by precastDescribeOps

  // Adds what an elementwise op's or a reduction's attributes and trailing operands say.
  bool (*describeFormula)(const Query *query, Formula *formula);
  // Also those of a reversal whose row gives no axis.
  bool (*describeReducedAxes)(const Query *query, AxisSet *axes);
  bool (*describeSlice)(const Query *query, Slice *slice);
  bool (*describePadding)(const Query *query, Padding *padding);
  // For a pool whose row gives no axis. Negative if it cannot be told.
  int (*poolChannelAxis)(const Query *query);
  // Both are for structured ops.
  bool (*describeLoops)(const Query *query, Loops *loops);
  bool (*describeOperandMap)(const Query *query, int operand, Shape *map);

  // Adjusts the types that T may take from `from`. A non-null result says why none may change.
  const char *(*limitTypes)(const Query *query, DType from, DTypeSet *types);
  // Whether a matrix product of this type must have a wider result.
  bool (*needsWideAccumulator)(DType dtype);
  bool (*castIsLegal)(DType from, DType to);
  // Whether the dialect's ops take a tensor of this type's shape.
  bool (*takesShapeOf)(MlirType tensor);

  // A cast to i1 means "not zero", and one from i1 gives 0 or 1.
  MlirValue (*emitCast)(Emitter *emitter, MlirValue value, DType to);
  // A host has this instead. It gives an op in no block, or null to leave the cast to another
  // dialect.
  MlirOperation (*createCast)(MlirLocation location, MlirValue value, MlirType type);
  // For a dialect of structured ops: one whose body casts a float to another.
  MlirValue (*emitCastInBody)(Emitter *emitter, MlirValue value, DType to);
  // Gives the truth value in any integer type.
  MlirValue (*emitNotZero)(Emitter *emitter, MlirValue value, DType to);
  // The operand from which a reshape takes its sizes, if that is not a vector of i64.
  MlirValue (*emitShape)(Emitter *emitter, const Shape *list);
  // Repeats the value up to the shape of `like`. Its axes become `axes`, in their order.
  MlirValue (*emitBroadcast)(Emitter *emitter, MlirValue value, AxisSet axes, MlirValue like);
  // For a dialect that has no row for the operator.
  bool (*emitsOperator)(Operator op);
  // `axis` is the channel axis of one of the dialect's contractions.
  MlirValue (*emitBiasAdd)(Emitter *emitter, MlirValue data, MlirValue bias, int axis);
  // The axes stay in the result, with size one.
  MlirValue (*emitReduction)(Emitter *emitter, const OpInfo *info, MlirValue value, AxisSet axes);
  // For operators that need more than their operands and a row of the table. A null value leaves
  // the operator to that.
  MlirValue (*emitElementwise)(Emitter *emitter, Operator op, MlirType type,
                               const MlirValue *operands);
  // These four are for a dialect of structured ops. The first gives levels * scales in one op.
  MlirValue (*emitDecoding)(Emitter *emitter, const Decoding *decoding, MlirType type);
  // One element of a table of [rows, groups, ...], in a body.
  MlirValue (*emitDecodedElement)(Emitter *emitter, const Decoding *decoding, MlirValue row,
                                  MlirValue column, DType dtype);
  // Both take static shapes.
  MlirValue (*emitReshape)(Emitter *emitter, MlirValue value, const Shape *shape);
  MlirValue (*emitConcat)(Emitter *emitter, MlirType type, MlirValue first, MlirValue second,
                          int axis);
  // The same rows as the gather takes, of a table that differs only in its type and its last size.
  // It is for a gather of whole rows, along its result's last axis.
  bool (*gathersRows)(MlirOperation gather);
  MlirValue (*emitGatherLike)(Emitter *emitter, MlirOperation gather, MlirValue table);
  // The name of an op that passes a table on. Later versions of MLIR fold this dialect's reshape of
  // a resource into a second constant, which IREE then stores too; this op keeps them apart.
  const char *reshapeGuard;
  // Both change the op's lists in place, and a pad keeps its fill. The emitter stands before the
  // op.
  void (*writeSlice)(Emitter *emitter, MlirOperation op, const Slice *slice);
  void (*writePadding)(Emitter *emitter, MlirOperation op, const Padding *padding);
} Dialect;

static inline bool hasCast(const Dialect *dialect) {
  return dialect->emitCast || dialect->createCast;
}

static inline bool canCast(const Dialect *dialect, MlirType tensor) {
  return hasCast(dialect) && (!dialect->takesShapeOf || dialect->takesShapeOf(tensor));
}

// An op's row and the row's dialect. Unknown ops get a row whose role is ROLE_UNKNOWN.
typedef struct OpKind {
  const OpInfo *info;
  const Dialect *dialect;
} OpKind;

// By name alone, before any `refine`. Within a pass, ask kindOf instead.
OpKind findOpKind(const char *name);
// The same, for just the row. A null op gets an unknown one.
const OpInfo *rowByName(MlirOperation op);
// The row of an op that is valid, but in a form that no pass understands.
const OpInfo *unknownRow(void);
// The first row with this role and operator, or null.
const OpInfo *findRole(const Dialect *dialect, Role role, Operator op);
// The dialect for the constants and casts that no other can make.
const Dialect *fallbackDialect(void);
// Adds MLIR's own dialects whose ops a pass may create in a module that has none of them yet.
void addEmittedDialects(MlirDialectRegistry registry);

// Adds a host's dialect, which must live as long as the program. False if the name is taken or
// there are too many.
bool addDialect(const Dialect *dialect);

#endif
