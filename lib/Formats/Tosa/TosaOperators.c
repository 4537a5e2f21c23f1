#include "Formats/Tosa/TosaOperators.h"

static const TosaEnum NAN_MODES = {2, {"#tosa.nan_mode<PROPAGATE>", "#tosa.nan_mode<IGNORE>"}};
static const TosaEnum RESIZE_MODES = {
    2, {"#tosa.resize_mode<NEAREST_NEIGHBOR>", "#tosa.resize_mode<BILINEAR>"}};
static const TosaEnum ROUNDING_MODES = {3,
                                        {"#tosa.rounding_mode<SINGLE_ROUND>",
                                         "#tosa.rounding_mode<INEXACT_ROUND>",
                                         "#tosa.rounding_mode<DOUBLE_ROUND>"}};

#define NO_FIELDS {0}
#define FIELD(kind, name) {#name, FIELD_##kind}
#define INT(name) FIELD(INT, name)
#define FLAG(name) FIELD(FLAG, name)
#define LIST(name) FIELD(LIST, name)
#define ENUM(name, values) {#name, FIELD_ENUM, &values}
#define NAN_MODE {"nan_mode", FIELD_ENUM, &NAN_MODES, .optional = true}
#define LOCAL_BOUND {"local_bound", FIELD_FLAG, .optional = true}
#define ACC_TYPE FIELD(TYPE, acc_type)
#define CONVOLUTION LIST(pad), LIST(stride), LIST(dilation), LOCAL_BOUND, ACC_TYPE

const TosaOperatorInfo TOSA_OPERATORS[OPCODE_COUNT] = {
#define X(id, name, ...) [OPCODE_##id] = {#id, "tosa." name, {__VA_ARGS__}},
    FOR_EACH_TOSA_OPERATOR(X)
#undef X
};

TosaOpcode tosaOpcodeOf(Span mlirName) {
  for (TosaOpcode opcode = OPCODE_UNKNOWN + 1; opcode < OPCODE_COUNT; ++opcode)
    if (spanCompare(mlirName, spanOf(TOSA_OPERATORS[opcode].mlirName)) == 0)
      return opcode;
  return OPCODE_UNKNOWN;
}
