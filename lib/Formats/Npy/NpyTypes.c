// One table of codes serves both directions. The types of a byte or less that NumPy lacks are the
// exceptions: several share a code, so the reader goes by the type that it expects.
#include "Formats/Npy/NpyTypes.h"

#include <assert.h>
#include <string.h>

#define RAW_BYTE "V1"

// The types that a code names by itself. ml_dtypes calls f8E5M2 "f1".
static const char *const CODES[DTYPE_COUNT] = {
    [DTYPE_I1] = "b1",  [DTYPE_I8] = "i1",     [DTYPE_I16] = "i2", [DTYPE_I32] = "i4",
    [DTYPE_I64] = "i8", [DTYPE_U8] = "u1",     [DTYPE_U16] = "u2", [DTYPE_U32] = "u4",
    [DTYPE_U64] = "u8", [DTYPE_F8E5M2] = "f1", [DTYPE_F16] = "f2", [DTYPE_BF16] = "V2",
    [DTYPE_F32] = "f4", [DTYPE_F64] = "f8"};

DType npyCarrierOf(DType dtype) {
  switch (dtype) {
  case DTYPE_I4: return DTYPE_I8;
  case DTYPE_U4: return DTYPE_U8;
  case DTYPE_I48: return DTYPE_I64;
  default: return dtype;
  }
}

static const char *withoutByteOrder(const char *descr) {
  bool hasByteOrder = descr[0] && strchr("<>|=", descr[0]);
  return hasByteOrder ? descr + 1 : descr;
}

static DType dtypeOfCode(const char *code) {
  for (DType dtype = DTYPE_NONE; dtype != DTYPE_COUNT; ++dtype)
    if (CODES[dtype] && strcmp(code, CODES[dtype]) == 0)
      return dtype;
  return DTYPE_NONE;
}

// Whether the elements are to be taken as the bits of `expected`.
static bool holdsBitsOf(const char *code, DType expected) {
  if (strcmp(code, RAW_BYTE) == 0)
    return dtypeIn(expected, FP8_DTYPES | NIBBLE_DTYPES);
  return strcmp(code, CODES[DTYPE_U8]) == 0 && dtypeIn(expected, FP8_DTYPES);
}

bool npyParseDescr(const char *descr, DType expected, DType *stored, Error *error) {
  const char *code = withoutByteOrder(descr);
  *stored = holdsBitsOf(code, expected) ? expected : dtypeOfCode(code);
  if (*stored == DTYPE_U16 && expected == DTYPE_BF16)
    return FAIL(error, "a uint16 array could hold numbers or the bits of bf16; save it as float32 "
                       "or as ml_dtypes.bfloat16");
  if (*stored != DTYPE_NONE)
    return true;
  if (strcmp(code, RAW_BYTE) == 0)
    return FAIL(error, "the array holds raw bytes ('%s'), which can only be read as fp8 or i4",
                descr);
  if (code[0] == 'O')
    return FAIL(error, "the array holds pickled objects, which are never loaded");
  return FAIL(error, "the element type '%s' is not a bool, an integer or a float of up to 64 bits",
              descr);
}

static const char *codeToWrite(DType dtype) {
  switch (dtype) {
  case DTYPE_F8E4M3: return RAW_BYTE;
  // NumPy cannot load ml_dtypes' "f1", and Arm's tools take f8E5M2 only as "u1".
  case DTYPE_F8E5M2: return CODES[DTYPE_U8];
  default: return CODES[dtype];
  }
}

NpyDescr npyDescrOf(DType dtype) {
  const char *code = codeToWrite(dtype);
  assert(code && "the type needs a carrier");
  bool hasByteOrder = code[0] == 'V' || dtypeSize(dtype) > 1;
  return (NpyDescr){.text = {hasByteOrder ? '<' : '|', code[0], code[1]}};
}
