// The table of types, and the limits that follow from each type's class and widths.
#include "Numeric/DType.h"

#include <assert.h>
#include <limits.h>
#include <math.h>
#include <string.h>
#include <strings.h>

static_assert(DTYPE_COUNT < sizeof(DTypeSet) * CHAR_BIT, "a DTypeSet has a bit for each type");

#define ROW(id, mlirName, kind, width, mantissaWidth, otherNames)                                  \
  [DTYPE_##id] = {.name = mlirName,                                                                \
                  .class = CLASS_##kind,                                                           \
                  .bits = width,                                                                   \
                  .mantissaBits = mantissaWidth,                                                   \
                  .spellings = otherNames},

const DTypeInfo DTYPES[DTYPE_COUNT] = {
    [DTYPE_NONE] = {.name = "an unsupported type", .class = CLASS_NONE, .spellings = ""},
    FOR_EACH_DTYPE(ROW)};

// f8E4M3FN has no infinity, and spends its top exponent on numbers.
enum { F8E4M3_MAX = 448 };

// Whether `word` is among the words of `list`, in any letter case.
static bool listHas(const char *list, const char *word, size_t length) {
  while (*list) {
    size_t itemLength = strcspn(list, " ");
    if (itemLength == length && strncasecmp(list, word, length) == 0)
      return true;
    list += itemLength;
    list += strspn(list, " ");
  }
  return false;
}

DType dtypeParse(const char *name, size_t length) {
  for (DType dtype = FIRST_DTYPE; dtype < DTYPE_COUNT; ++dtype)
    if (listHas(DTYPES[dtype].name, name, length) || listHas(DTYPES[dtype].spellings, name, length))
      return dtype;
  return DTYPE_NONE;
}

DType dtypeOfInteger(DTypeClass class, int bits) {
  for (DType dtype = FIRST_DTYPE; dtype < DTYPE_COUNT; ++dtype)
    if (DTYPES[dtype].class == class && DTYPES[dtype].bits == bits)
      return dtype;
  return DTYPE_NONE;
}

uint64_t dtypeMaxInteger(DType dtype) { return UINT64_MAX >> (64 - dtypeValueBits(dtype)); }

int64_t dtypeMinInteger(DType dtype) {
  return dtypeIsSigned(dtype) ? -(int64_t)dtypeMaxInteger(dtype) - 1 : 0;
}

static int exponentBias(DType dtype) {
  int exponentBits = dtypeBits(dtype) - 1 - DTYPES[dtype].mantissaBits;
  return (1 << (exponentBits - 1)) - 1;
}

double dtypeMax(DType dtype) {
  if (!dtypeIsFloat(dtype))
    return (double)dtypeMaxInteger(dtype);
  if (dtype == DTYPE_F8E4M3)
    return F8E4M3_MAX;
  double largestSignificand = 2 - ldexp(1, -DTYPES[dtype].mantissaBits);
  return ldexp(largestSignificand, exponentBias(dtype));
}

double dtypeMinNormal(DType dtype) { return ldexp(1, 1 - exponentBias(dtype)); }

double dtypeMinSubnormal(DType dtype) {
  return ldexp(dtypeMinNormal(dtype), -DTYPES[dtype].mantissaBits);
}

bool dtypeHolds(DType wide, DType narrow) {
  if (dtypeIsFloat(narrow))
    return dtypeIsFloat(wide) && DTYPES[wide].mantissaBits >= DTYPES[narrow].mantissaBits &&
           dtypeMax(wide) >= dtypeMax(narrow);
  if (dtypeIsFloat(wide))
    return dtypeValueBits(narrow) <= DTYPES[wide].mantissaBits + 1;
  return dtypeMinInteger(wide) <= dtypeMinInteger(narrow) &&
         dtypeMaxInteger(wide) >= dtypeMaxInteger(narrow);
}
