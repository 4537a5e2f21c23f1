// Expands the list in TosaOperators.h into the table TOSA_OPERATORS.
#include "Formats/Tosa/TosaOperators.h"

static const TosaEnum NAN_MODES = {
    .count = 2, .cases = {"#tosa.nan_mode<PROPAGATE>", "#tosa.nan_mode<IGNORE>"}};
static const TosaEnum RESIZE_MODES = {
    .count = 2, .cases = {"#tosa.resize_mode<NEAREST_NEIGHBOR>", "#tosa.resize_mode<BILINEAR>"}};
static const TosaEnum ROUNDING_MODES = {.count = 3,
                                        .cases = {"#tosa.rounding_mode<SINGLE_ROUND>",
                                                  "#tosa.rounding_mode<INEXACT_ROUND>",
                                                  "#tosa.rounding_mode<DOUBLE_ROUND>"}};

#define NO_FIELDS {0}
#define FIELD(id, field) {.name = #field, .kind = FIELD_##id}
#define INT(field) FIELD(INT, field)
#define FLAG(field) FIELD(FLAG, field)
#define LIST(field) FIELD(LIST, field)
#define ENUM(field, cases) {.name = #field, .kind = FIELD_ENUM, .values = &cases}
#define NAN_MODE {.name = "nan_mode", .kind = FIELD_ENUM, .values = &NAN_MODES, .optional = true}
#define LOCAL_BOUND {.name = "local_bound", .kind = FIELD_FLAG, .optional = true}
#define ACC_TYPE FIELD(TYPE, acc_type)
#define CONVOLUTION LIST(pad), LIST(stride), LIST(dilation), LOCAL_BOUND, ACC_TYPE

const TosaOperatorInfo TOSA_OPERATORS[OPCODE_COUNT] = {
#define X(id, op, ...)                                                                             \
  [OPCODE_##id] = {.name = #id, .mlirName = "tosa." op, .fields = {__VA_ARGS__}},
    FOR_EACH_TOSA_OPERATOR(X)
#undef X
};

int tosaFieldCount(TosaOpcode opcode) {
  int count = 0;
  while (tosaFieldInfo(opcode, count)->name)
    ++count;
  return count;
}

int tosaBlockCount(TosaOpcode opcode) {
  int count = 0;
  while (tosaFieldInfo(opcode, count)->kind == FIELD_BLOCK)
    ++count;
  return count;
}

TosaOpcode tosaOpcodeOf(ByteSpan mlirName) {
  for (TosaOpcode opcode = OPCODE_UNKNOWN + 1; opcode < OPCODE_COUNT; ++opcode)
    if (spanEqual(mlirName, spanOf(TOSA_OPERATORS[opcode].mlirName)))
      return opcode;
  return OPCODE_UNKNOWN;
}
