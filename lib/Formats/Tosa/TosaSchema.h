// The layout of a .tosa file: a FlatBuffer after Arm's schema, tosa.fbs, which comes with
// tosa-tools. [x] is a vector.
//
//   graph       version, [region]
//   region      name, [block]
//   block       name, [operator], [tensor], [input's name], [output's name], [shape]
//   operator    opcode, attribute, [input's name], [output's name], location
//   tensor      name, [dimension], type, [byte], and whether it is a variable or unranked
//   shape       name, rank, [byte]
//
// Only names link these. An operator names its tensors and shapes, and the attribute of a COND_IF
// or a WHILE_LOOP names regions. A constant is the output of a CONST operator, and has its elements
// in the tensor. A FlatBuffer ends at 2 GB, so a tensor may instead give the offset and the size of
// bytes that lie after it in the file.
//
// The enums below are the slots of each table. TosaOperators.h has those of the attributes.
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
// The attribute is a union: the tag says which table it is, and equals that operator's opcode.
enum { OP_CODE, OP_ATTRIBUTE_TAG, OP_ATTRIBUTE, OP_INPUTS, OP_OUTPUTS, OP_LOCATION, OP_SLOTS };
enum { LOCATION_TEXT, LOCATION_SLOTS };

// Slots that version 1.1 appends. A file that sets one means something that 1.0 cannot say.
enum { TENSOR_SCALE_TYPE = TENSOR_SLOTS, CAST_INPUT_UNSIGNED = 0 };

enum {
  TOSA_DYNAMIC = -1, // as a dimension
  TOSA_DATA_ALIGNMENT = 8,
  TOSA_PLACEHOLDER_OFFSET = 1, // a tensor's offset counts only if it is greater
};

// The schema's numbers for element types. dtypeOfTosaType has the rest.
enum { TOSA_TYPE_UNKNOWN = 0, TOSA_TYPE_SHAPE = 10, TOSA_TYPE_COUNT = 13 };

// DTYPE_NONE for a shape, and for a number that TOSA 1.0 does not have.
static inline DType dtypeOfTosaType(uint32_t number) {
  static const DType dtypes[TOSA_TYPE_COUNT] = {
      [1] = DTYPE_I1,   [2] = DTYPE_I4,      [3] = DTYPE_I8,     [4] = DTYPE_I16,
      [5] = DTYPE_I32,  [6] = DTYPE_I48,     [7] = DTYPE_F32,    [8] = DTYPE_F16,
      [9] = DTYPE_BF16, [11] = DTYPE_F8E4M3, [12] = DTYPE_F8E5M2};
  return number < TOSA_TYPE_COUNT ? dtypes[number] : DTYPE_NONE;
}

// TOSA_TYPE_UNKNOWN if TOSA 1.0 has no such type.
static inline uint32_t tosaTypeOf(DType dtype) {
  for (uint32_t number = 0; number < TOSA_TYPE_COUNT; ++number)
    if (dtypeOfTosaType(number) == dtype)
      return number;
  return TOSA_TYPE_UNKNOWN;
}

#endif
