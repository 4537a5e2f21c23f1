// What Precast knows of a dialect: a table that gives each op a role, and how to build a few ops.
// Rewrites ask for roles and never for names.
#ifndef PRECAST_DIALECTS_DIALECT_H
#define PRECAST_DIALECTS_DIALECT_H

#include "IR/Ir.h"
#include "Numeric/Arithmetic.h"
#include "Numeric/Convert.h"

typedef enum Role {
  ROLE_UNKNOWN,
  ROLE_OTHER, // pure, but no rewrite knows more of it than its types
  ROLE_CONSTANT,
  ROLE_EMPTY, // a tensor with undefined contents
  ROLE_CAST,
  ROLE_ELEMENTWISE,
  ROLE_REDUCE,
  ROLE_MEAN,
  // These only move or pick elements.
  ROLE_RESHAPE, // to the shape of its result type
  ROLE_TRANSPOSE,
  ROLE_SLICE,
  ROLE_PAD,
  ROLE_TILE,
  ROLE_REVERSE,
  ROLE_CONCAT,
  ROLE_PACK,
  ROLE_BROADCAST,
  ROLE_GATHER,
  ROLE_MOVE,
  ROLE_DROPOUT,
  ROLE_MAX_POOL,
  // Layers.
  ROLE_AVERAGE,
  ROLE_CONVOLUTION,
  ROLE_MATMUL,
  ROLE_BIAS_ADD,
  ROLE_BATCH_NORM,
  ROLE_LAYER_NORM,
  ROLE_INSTANCE_NORM,
  ROLE_GROUP_NORM,
  ROLE_L2_NORMALIZE,
  ROLE_SOFTMAX,
  // From here on, an op may be needed even though its results are not.
  ROLE_FUNCTION,
  ROLE_CALL,
  ROLE_YIELD,     // its operands become its parent's results, or the next iteration's arguments
  ROLE_CONDITION, // the same, after a condition
  ROLE_IF,
  ROLE_WHILE,           // one set of values runs through both regions
  ROLE_TWO_PHASE_WHILE, // each region yields the other's arguments
  ROLE_FOR,
  ROLE_VARIABLE,
  ROLE_VARIABLE_ACCESS,
} Role;

static inline bool roleIsPure(Role role) { return role > ROLE_UNKNOWN && role < ROLE_FUNCTION; }
static inline bool roleMovesData(Role role) {
  return role >= ROLE_RESHAPE && role <= ROLE_MAX_POOL;
}
static inline bool roleIsLinear(Role role) {
  return role == ROLE_CONVOLUTION || role == ROLE_MATMUL;
}

// A convolution or a matrix product. Axes count from the front.
typedef struct Linear {
  int input, weight, bias;   // operand numbers; the bias is -1 if the op has none
  int inputAxis, outputAxis; // the channel axes of the input and of the result
  int weightInputAxis, weightOutputAxis;
  int64_t groups; // 0 makes each input channel a group
  // Whether the weight holds all input channels but one group's outputs, instead of the reverse.
  bool outputsPerGroup;
  // Whether every output sums over all taps, so that no padding or gap hides part of a shift.
  bool seesAllTaps;
  // Whether the operands are matrices that could each be the weight.
  bool symmetric;
} Linear;

// (data - mean) / sqrt(variance + epsilon) * gamma + beta. Any of the four may be null: a bias
// add has only beta.
typedef struct Norm {
  MlirValue data, gamma, beta, mean, variance;
  int axis;
  double epsilon;
} Norm;

typedef struct Builder Builder;
typedef struct Dialect Dialect;
typedef struct Graph Graph;
typedef struct OpInfo OpInfo;

// As a row's axis: the attribute is required.
#define NO_DEFAULT_AXIS INT64_MIN

struct OpInfo {
  const char *name;
  Role role;
  Operator op; // of an elementwise op or a reduction
  // The element types of "operands:results", a letter each; the last letter of a side repeats.
  // Ports with one letter share a type: T is one of `types`, A its accumulator, P a float
  // parameter, I an index. Each B is a truth value of any integer type, and a dot never changes.
  // Null if the op's types must all stay.
  const char *ports;
  DTypeSet types;
  const char *attr; // holds the constant's value, the axis or the permutation
  int64_t axis;     // applies when `attr` is absent
  bool hasAccType;
  bool structured; // a linalg op, whose body takes one element of each operand
  // For a constant without `attr`: its value as elements, or null.
  MlirAttribute (*readOtherValue)(MlirOperation op);
  bool (*describeLinear)(const OpInfo *info, MlirOperation op, Linear *linear, Error *error);
  bool (*describeNorm)(const OpInfo *info, MlirOperation op, Norm *norm, Error *error);
};

// The row must have ports.
char portLetter(const OpInfo *info, bool isResult, int index);
DTypeSet typesOfLetter(const OpInfo *info, char letter);

typedef enum Broadcasting { BROADCAST_NUMPY, BROADCAST_SAME_RANK, BROADCAST_EXPLICIT } Broadcasting;

// Every function may be null.
struct Dialect {
  const char *name;
  const OpInfo *ops;
  size_t opCount;
  Broadcasting broadcasting;
  ConvertMode castMode;
  bool narrowPermutations; // array<i32> instead of array<i64>
  bool isHost;             // made by precastDescribeOps
  bool looseTypes;         // a result's type may say less of its shape than the op's operands do
  // For ops that are not in the table.
  const OpInfo *(*classify)(const char *name);
  // Adds what an elementwise op's or a reduction's attributes and trailing operands say.
  bool (*describeFormula)(Graph *graph, MlirOperation op, Formula *formula);
  // For a pool whose row gives no axis.
  int (*poolChannelAxis)(MlirOperation op);
  // Adjusts the types that T may take from `from`. A non-null result says why none may change.
  const char *(*limitTypes)(Graph *graph, MlirOperation op, DType from, DTypeSet *types);
  // Whether a matrix product of this type must have a wider result.
  bool (*needsWideAccumulator)(DType dtype);
  bool (*castIsLegal)(DType from, DType to);
  // A cast to i1 means "not zero", and one from i1 gives 0 or 1.
  MlirValue (*buildCast)(Builder *b, MlirValue value, DType to);
  MlirValue (*buildNotZero)(Builder *b, MlirValue value, DType to);
  MlirValue (*buildReshape)(Builder *b, MlirValue value, const Shape *shape);
  // `axis` is the channel axis of one of the dialect's convolutions or products.
  MlirValue (*buildBiasAdd)(Builder *b, MlirValue data, MlirValue bias, int axis);
  // For operators that need more than their operands and a row of the table. Null leaves it to
  // that.
  MlirValue (*buildElementwise)(Builder *b, Operator op, MlirType type, const MlirValue *operands);
};

extern const Dialect TOSA_DIALECT, RELAY_DIALECT, ARITH_DIALECT, MATH_DIALECT, TENSOR_DIALECT,
    LINALG_DIALECT, SCF_DIALECT, FUNC_DIALECT, TF_DIALECT, TFL_DIALECT, ONNX_DIALECT,
    STABLEHLO_DIALECT;

// An op's row and the row's dialect. Unknown ops get a row whose role is ROLE_UNKNOWN.
typedef struct OpKind {
  const OpInfo *info;
  const Dialect *dialect;
} OpKind;

OpKind findOpKind(const char *name);
// The first row with this role and operator, or null.
const OpInfo *findRole(const Dialect *dialect, Role role, Operator op);

// Adds a host's dialect, which must live as long as the program. False if the name is taken or
// there are too many.
bool addDialect(const Dialect *dialect);

#endif
