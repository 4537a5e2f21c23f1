// The element types that Precast computes with.
#ifndef PRECAST_NUMERIC_DTYPE_H
#define PRECAST_NUMERIC_DTYPE_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// In memory an element takes whole bytes, little-endian: i1 is a byte of 0 or 1, i4 the low half
// of a byte, i48 six bytes. MLIR's signless integers are read as signed.
// X(id, MLIR's name, class, bits, mantissa bits, other spellings)
#define FOR_EACH_DTYPE(X)                                                                          \
  X(I1, "i1", BOOL, 1, 0, "bool boolean bool_ int1")                                               \
  X(I4, "i4", SIGNED, 4, 0, "int4 s4 si4")                                                         \
  X(I8, "i8", SIGNED, 8, 0, "int8 s8 si8")                                                         \
  X(I16, "i16", SIGNED, 16, 0, "int16 s16 si16 short")                                             \
  X(I32, "i32", SIGNED, 32, 0, "int32 s32 si32 int")                                               \
  X(I48, "i48", SIGNED, 48, 0, "int48")                                                            \
  X(I64, "i64", SIGNED, 64, 0, "int64 s64 si64 long")                                              \
  X(U4, "ui4", UNSIGNED, 4, 0, "u4 uint4")                                                         \
  X(U8, "ui8", UNSIGNED, 8, 0, "u8 uint8")                                                         \
  X(U16, "ui16", UNSIGNED, 16, 0, "u16 uint16")                                                    \
  X(U32, "ui32", UNSIGNED, 32, 0, "u32 uint32")                                                    \
  X(U64, "ui64", UNSIGNED, 64, 0, "u64 uint64")                                                    \
  X(F8E4M3, "f8E4M3FN", FLOAT, 8, 3, "fp8e4m3 fp8e4m3fn fp8_e4m3 float8_e4m3fn e4m3 e4m3fn")       \
  X(F8E5M2, "f8E5M2", FLOAT, 8, 2, "fp8e5m2 fp8_e5m2 float8_e5m2 e5m2")                            \
  X(F16, "f16", FLOAT, 16, 10, "fp16 float16 half")                                                \
  X(BF16, "bf16", FLOAT, 16, 7, "bfloat16 bfloat")                                                 \
  X(F32, "f32", FLOAT, 32, 23, "fp32 float32 float single")                                        \
  X(F64, "f64", FLOAT, 64, 52, "fp64 float64 double")

typedef enum DType {
  DTYPE_NONE,
#define X(id, ...) DTYPE_##id,
  FOR_EACH_DTYPE(X)
#undef X
      DTYPE_COUNT
} DType;

// Every type: `for (DType dtype = FIRST_DTYPE; dtype < DTYPE_COUNT; ++dtype)`.
#define FIRST_DTYPE ((DType)(DTYPE_NONE + 1))

typedef enum DTypeClass {
  CLASS_NONE,
  CLASS_BOOL,
  CLASS_SIGNED,
  CLASS_UNSIGNED,
  CLASS_FLOAT
} DTypeClass;

typedef struct DTypeInfo {
  const char *name;
  DTypeClass class;
  int bits;
  int mantissaBits;      // those that are stored, without the leading one
  const char *spellings; // separated by spaces
} DTypeInfo;

extern const DTypeInfo DTYPES[DTYPE_COUNT];

// A set of types has a bit for each: `ONLY(F16) | ONLY(F32)`.
typedef uint32_t DTypeSet;
#define DTYPE_BIT(dtype) ((DTypeSet)1 << (dtype))
#define ONLY(id) DTYPE_BIT(DTYPE_##id)
#define ANY_DTYPE ((DTYPE_BIT(DTYPE_COUNT) - 1) & ~ONLY(NONE))
#define SIGNED_DTYPES (ONLY(I4) | ONLY(I8) | ONLY(I16) | ONLY(I32) | ONLY(I48) | ONLY(I64))
#define UNSIGNED_DTYPES (ONLY(U4) | ONLY(U8) | ONLY(U16) | ONLY(U32) | ONLY(U64))
// Every integer type, since any of them may hold a condition.
#define TRUTH_DTYPES (ONLY(I1) | SIGNED_DTYPES | UNSIGNED_DTYPES)
#define INDEX_DTYPES (ONLY(I32) | ONLY(I64))
#define HALF_DTYPES (ONLY(F16) | ONLY(BF16))
#define FP8_DTYPES (ONLY(F8E4M3) | ONLY(F8E5M2))
// The floats that hardware does arithmetic in, which leaves out fp8.
#define REAL_DTYPES (HALF_DTYPES | ONLY(F32) | ONLY(F64))

static inline bool dtypeIn(DType dtype, DTypeSet set) { return (set >> dtype) & 1; }
static inline const char *dtypeName(DType dtype) { return DTYPES[dtype].name; }
static inline int dtypeBits(DType dtype) { return DTYPES[dtype].bits; }
// In bytes.
static inline int64_t dtypeSize(DType dtype) { return (DTYPES[dtype].bits + 7) / 8; }
static inline bool dtypeIsFloat(DType dtype) { return DTYPES[dtype].class == CLASS_FLOAT; }
static inline bool dtypeIsSigned(DType dtype) { return DTYPES[dtype].class == CLASS_SIGNED; }
static inline bool dtypeIsUnsigned(DType dtype) { return DTYPES[dtype].class == CLASS_UNSIGNED; }

// The bits of an integer type, without its sign.
static inline int dtypeValueBits(DType dtype) {
  return dtypeIsSigned(dtype) ? dtypeBits(dtype) - 1 : dtypeBits(dtype);
}

// One unit in the last place, relative to a normal number. It covers any direction of rounding.
static inline double unitInLastPlace(DType dtype) { return ldexp(1, -DTYPES[dtype].mantissaBits); }

// Accepts every spelling in the table, in any letter case. DTYPE_NONE if there is no such type.
DType dtypeParse(const char *name, size_t length);
// The integer type of that class and width, or DTYPE_NONE.
DType dtypeOfInteger(DTypeClass class, int bits);

int64_t dtypeMinInteger(DType dtype);
uint64_t dtypeMaxInteger(DType dtype);
// The largest finite value of a type of any class.
double dtypeMax(DType dtype);
// The least positive values of a float type.
double dtypeMinNormal(DType dtype);
double dtypeMinSubnormal(DType dtype);
// Whether every value of `narrow` is also a value of `wide`.
bool dtypeHolds(DType wide, DType narrow);

#endif
