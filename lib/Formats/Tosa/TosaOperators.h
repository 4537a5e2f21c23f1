// The 75 operators of TOSA 1.0 and their attributes. Reading, writing, import and export all work
// from this table.
#ifndef PRECAST_FORMATS_TOSA_TOSAOPERATORS_H
#define PRECAST_FORMATS_TOSA_TOSAOPERATORS_H

#include "Formats/ByteSpan.h"

#include <stdbool.h>
#include <stdint.h>

// As the enum Op and the attribute tables of tosa.fbs list them, so numbered from 1.
// X(id, name in the tosa dialect, fields in slot order...). TosaOperators.c defines the fields.
#define FOR_EACH_TOSA_OPERATOR(X)                                                                  \
  X(ARGMAX, "argmax", INT(axis), NAN_MODE)                                                         \
  X(AVG_POOL2D, "avg_pool2d", LIST(kernel), LIST(stride), LIST(pad), ACC_TYPE)                     \
  X(CONV2D, "conv2d", CONVOLUTION)                                                                 \
  X(CONV3D, "conv3d", CONVOLUTION)                                                                 \
  X(DEPTHWISE_CONV2D, "depthwise_conv2d", CONVOLUTION)                                             \
  X(FFT2D, "fft2d", FLAG(inverse), LOCAL_BOUND)                                                    \
  X(MATMUL, "matmul", NO_FIELDS)                                                                   \
  X(MAX_POOL2D, "max_pool2d", LIST(kernel), LIST(stride), LIST(pad), NAN_MODE)                     \
  X(RFFT2D, "rfft2d", LOCAL_BOUND)                                                                 \
  X(TRANSPOSE_CONV2D, "transpose_conv2d", LIST(out_pad), LIST(stride), LOCAL_BOUND, ACC_TYPE)      \
  X(CLAMP, "clamp", FIELD(ELEMENT, min_val), FIELD(ELEMENT, max_val), NAN_MODE)                    \
  X(ERF, "erf", NO_FIELDS)                                                                         \
  X(SIGMOID, "sigmoid", NO_FIELDS)                                                                 \
  X(TANH, "tanh", NO_FIELDS)                                                                       \
  X(ADD, "add", NO_FIELDS)                                                                         \
  X(ARITHMETIC_RIGHT_SHIFT, "arithmetic_right_shift", FLAG(round))                                 \
  X(BITWISE_AND, "bitwise_and", NO_FIELDS)                                                         \
  X(BITWISE_OR, "bitwise_or", NO_FIELDS)                                                           \
  X(BITWISE_XOR, "bitwise_xor", NO_FIELDS)                                                         \
  X(INTDIV, "intdiv", NO_FIELDS)                                                                   \
  X(LOGICAL_AND, "logical_and", NO_FIELDS)                                                         \
  X(LOGICAL_LEFT_SHIFT, "logical_left_shift", NO_FIELDS)                                           \
  X(LOGICAL_RIGHT_SHIFT, "logical_right_shift", NO_FIELDS)                                         \
  X(LOGICAL_OR, "logical_or", NO_FIELDS)                                                           \
  X(LOGICAL_XOR, "logical_xor", NO_FIELDS)                                                         \
  X(MAXIMUM, "maximum", NAN_MODE)                                                                  \
  X(MINIMUM, "minimum", NAN_MODE)                                                                  \
  X(MUL, "mul", NO_FIELDS)                                                                         \
  X(POW, "pow", NO_FIELDS)                                                                         \
  X(SUB, "sub", NO_FIELDS)                                                                         \
  X(TABLE, "table", NO_FIELDS)                                                                     \
  X(ABS, "abs", NO_FIELDS)                                                                         \
  X(BITWISE_NOT, "bitwise_not", NO_FIELDS)                                                         \
  X(CEIL, "ceil", NO_FIELDS)                                                                       \
  X(CLZ, "clz", NO_FIELDS)                                                                         \
  X(COS, "cos", NO_FIELDS)                                                                         \
  X(EXP, "exp", NO_FIELDS)                                                                         \
  X(FLOOR, "floor", NO_FIELDS)                                                                     \
  X(LOG, "log", NO_FIELDS)                                                                         \
  X(LOGICAL_NOT, "logical_not", NO_FIELDS)                                                         \
  X(NEGATE, "negate", NO_FIELDS)                                                                   \
  X(RECIPROCAL, "reciprocal", NO_FIELDS)                                                           \
  X(RSQRT, "rsqrt", NO_FIELDS)                                                                     \
  X(SIN, "sin", NO_FIELDS)                                                                         \
  X(SELECT, "select", NO_FIELDS)                                                                   \
  X(EQUAL, "equal", NO_FIELDS)                                                                     \
  X(GREATER, "greater", NO_FIELDS)                                                                 \
  X(GREATER_EQUAL, "greater_equal", NO_FIELDS)                                                     \
  X(REDUCE_ALL, "reduce_all", INT(axis))                                                           \
  X(REDUCE_ANY, "reduce_any", INT(axis))                                                           \
  X(REDUCE_MAX, "reduce_max", INT(axis), NAN_MODE)                                                 \
  X(REDUCE_MIN, "reduce_min", INT(axis), NAN_MODE)                                                 \
  X(REDUCE_PRODUCT, "reduce_product", INT(axis))                                                   \
  X(REDUCE_SUM, "reduce_sum", INT(axis))                                                           \
  X(CONCAT, "concat", INT(axis))                                                                   \
  X(PAD, "pad", NO_FIELDS)                                                                         \
  X(RESHAPE, "reshape", NO_FIELDS)                                                                 \
  X(REVERSE, "reverse", INT(axis))                                                                 \
  X(SLICE, "slice", NO_FIELDS)                                                                     \
  X(TILE, "tile", NO_FIELDS)                                                                       \
  X(TRANSPOSE, "transpose", FIELD(PERMUTATION, perms))                                             \
  X(GATHER, "gather", NO_FIELDS)                                                                   \
  X(SCATTER, "scatter", NO_FIELDS)                                                                 \
  X(RESIZE, "resize", ENUM(mode, RESIZE_MODES))                                                    \
  X(CAST, "cast", NO_FIELDS)                                                                       \
  X(RESCALE, "rescale", FLAG(scale32), ENUM(rounding_mode, ROUNDING_MODES), FLAG(per_channel),     \
    FLAG(input_unsigned), FLAG(output_unsigned))                                                   \
  X(CONST, "const", NO_FIELDS)                                                                     \
  X(IDENTITY, "identity", NO_FIELDS)                                                               \
  X(CUSTOM, "custom", FIELD(STRING, operator_name), FIELD(STRING, domain_name),                    \
    FIELD(BYTES, implementation_attrs))                                                            \
  X(COND_IF, "cond_if", FIELD(BLOCK, then_graph), FIELD(BLOCK, else_graph))                        \
  X(WHILE_LOOP, "while_loop", FIELD(BLOCK, cond_graph), FIELD(BLOCK, body_graph))                  \
  X(VARIABLE, "variable", NO_FIELDS)                                                               \
  X(VARIABLE_WRITE, "variable_write", NO_FIELDS)                                                   \
  X(VARIABLE_READ, "variable_read", NO_FIELDS)                                                     \
  X(CONST_SHAPE, "const_shape", NO_FIELDS)

typedef enum TosaOpcode {
  OPCODE_UNKNOWN,
#define X(id, ...) OPCODE_##id,
  FOR_EACH_TOSA_OPERATOR(X)
#undef X
      OPCODE_COUNT
} TosaOpcode;

typedef enum TosaFieldKind {
  FIELD_INT,         // int32
  FIELD_FLAG,        // bool
  FIELD_ENUM,        // uint32
  FIELD_TYPE,        // uint32
  FIELD_LIST,        // [int32], which MLIR holds as i64
  FIELD_PERMUTATION, // [int32], which MLIR holds as i32
  FIELD_ELEMENT,     // [ubyte]: one element of the first input's type
  FIELD_BYTES,       // [ubyte]
  FIELD_STRING,
  FIELD_BLOCK, // string: the name of a region
} TosaFieldKind;

enum { TOSA_MAX_FIELDS = 5, TOSA_MAX_CASES = 3 };

// Each of the schema's enums starts with UNKNOWN.
enum { TOSA_UNKNOWN_CASE = 0, TOSA_FIRST_CASE = 1 };

typedef struct TosaEnum {
  int count;
  const char *cases[TOSA_MAX_CASES]; // in MLIR's syntax, from TOSA_FIRST_CASE on
} TosaEnum;

static inline bool tosaIsCase(const TosaEnum *values, int32_t number) {
  return number >= TOSA_FIRST_CASE && number < TOSA_FIRST_CASE + values->count;
}

typedef struct TosaFieldInfo {
  const char *name; // the same in the schema and in MLIR
  TosaFieldKind kind;
  const TosaEnum *values; // for FIELD_ENUM
  bool optional;          // if left out, it is false or the enum's first case
} TosaFieldInfo;

typedef struct TosaOperatorInfo {
  const char *name, *mlirName;
  TosaFieldInfo fields[TOSA_MAX_FIELDS + 1]; // up to one without a name
} TosaOperatorInfo;

extern const TosaOperatorInfo TOSA_OPERATORS[OPCODE_COUNT];

static inline bool tosaIsConstant(TosaOpcode opcode) {
  return opcode == OPCODE_CONST || opcode == OPCODE_CONST_SHAPE;
}

static inline bool tosaIsVariableAccess(TosaOpcode opcode) {
  return opcode == OPCODE_VARIABLE_READ || opcode == OPCODE_VARIABLE_WRITE;
}

static inline const TosaFieldInfo *tosaFieldInfo(TosaOpcode opcode, int slot) {
  return &TOSA_OPERATORS[opcode].fields[slot];
}

int tosaFieldCount(TosaOpcode opcode);
// The operator's blocks are its first fields, in the order of the op's regions.
int tosaBlockCount(TosaOpcode opcode);

// The slots of those blocks.
enum { COND_IF_THEN = 0, COND_IF_ELSE = 1, WHILE_LOOP_CONDITION = 0, WHILE_LOOP_BODY = 1 };

// OPCODE_UNKNOWN if TOSA 1.0 has no such operator.
TosaOpcode tosaOpcodeOf(ByteSpan mlirName);

#endif
