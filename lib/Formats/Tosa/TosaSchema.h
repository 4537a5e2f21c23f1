// Where a .tosa file keeps things: the slots of its tables, and its numbers for types.
#ifndef PRECAST_FORMATS_TOSA_TOSASCHEMA_H
#define PRECAST_FORMATS_TOSA_TOSASCHEMA_H

#include "Numeric/DType.h"

#define TOSA_IDENTIFIER "TOSA"
// The name of the region, and of its block, where a network starts.
#define TOSA_ENTRY "main"

enum { GRAPH_VERSION, GRAPH_REGIONS, GRAPH_SLOTS };
enum { VERSION_MAJOR, VERSION_MINOR, VERSION_PATCH, VERSION_DRAFT, VERSION_SLOTS };
enum { REGION_NAME, REGION_BLOCKS, REGION_SLOTS };
enum {
  BLOCK_NAME,
  BLOCK_OPERATORS,
  BLOCK_TENSORS,
  BLOCK_INPUTS,
  BLOCK_OUTPUTS,
  BLOCK_SHAPES,
  BLOCK_SLOTS
};
enum {
  TENSOR_NAME,
  TENSOR_SHAPE,
  TENSOR_TYPE,
  TENSOR_DATA,
  TENSOR_VARIABLE,
  TENSOR_UNRANKED,
  TENSOR_VARIABLE_NAME,
  TENSOR_OFFSET,
  TENSOR_SIZE,
  TENSOR_SLOTS
};
enum { SHAPE_NAME, SHAPE_RANK, SHAPE_DATA, SHAPE_SLOTS };
enum { OP_CODE, OP_ATTRIBUTE_TAG, OP_ATTRIBUTE, OP_INPUTS, OP_OUTPUTS, OP_LOCATION, OP_SLOTS };
enum { LOCATION_TEXT, LOCATION_SLOTS };

// Slots that version 1.1 appends. A file that sets one means something that 1.0 cannot say.
enum { TENSOR_SCALE_TYPE = TENSOR_SLOTS, CAST_INPUT_UNSIGNED = 0 };

enum { TOSA_TYPE_SHAPE = 10, TOSA_TYPE_COUNT = 13, TOSA_DYNAMIC = -1, TOSA_DATA_ALIGNMENT = 8 };

// DTYPE_NONE for a shape, and for a number that TOSA 1.0 does not have.
static inline DType dtypeOfTosaType(uint64_t number) {
  static const DType dtypes[TOSA_TYPE_COUNT] = {
      DTYPE_NONE, DTYPE_I1,  DTYPE_I4,   DTYPE_I8,   DTYPE_I16,    DTYPE_I32,   DTYPE_I48,
      DTYPE_F32,  DTYPE_F16, DTYPE_BF16, DTYPE_NONE, DTYPE_F8E4M3, DTYPE_F8E5M2};
  return number < TOSA_TYPE_COUNT ? dtypes[number] : DTYPE_NONE;
}

// Zero if TOSA 1.0 has no such type.
static inline uint32_t tosaTypeOf(DType dtype) {
  for (uint32_t number = 0; number < TOSA_TYPE_COUNT; ++number)
    if (dtypeOfTosaType(number) == dtype)
      return number;
  return 0;
}

#endif
