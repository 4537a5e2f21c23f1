#include "Numeric/DType.h"

#include <math.h>
#include <string.h>
#include <strings.h>

const DTypeInfo DTYPES[DTYPE_COUNT] = {{"an unsupported type", CLASS_NONE, 0, 0, ""},
#define X(id, name, class, bits, mantissaBits, spellings)                                          \
  {name, CLASS_##class, bits, mantissaBits, spellings},
                                       FOR_EACH_DTYPE(X)
#undef X
};

static bool listHas(const char *list, const char *word, size_t length) {
  while (*list) {
    size_t itemLength = strcspn(list, " ");
    if (itemLength == length && strncasecmp(list, word, length) == 0)
      return true;
    list += itemLength + (list[itemLength] == ' ');
  }
  return false;
}

DType dtypeParse(const char *name, size_t length) {
  for (DType dtype = DTYPE_I1; dtype < DTYPE_COUNT; ++dtype)
    if (listHas(DTYPES[dtype].name, name, length) || listHas(DTYPES[dtype].spellings, name, length))
      return dtype;
  return DTYPE_NONE;
}

DType dtypeOfInteger(DTypeClass class, int bits) {
  for (DType dtype = DTYPE_I1; dtype < DTYPE_COUNT; ++dtype)
    if (DTYPES[dtype].class == class && DTYPES[dtype].bits == bits)
      return dtype;
  return DTYPE_NONE;
}

uint64_t dtypeMaxInteger(DType dtype) {
  return UINT64_MAX >> (64 - dtypeBits(dtype) + dtypeIsSigned(dtype));
}

int64_t dtypeMinInteger(DType dtype) {
  return dtypeIsSigned(dtype) ? -(int64_t)dtypeMaxInteger(dtype) - 1 : 0;
}

static int exponentBias(DType dtype) {
  return (1 << (dtypeBits(dtype) - DTYPES[dtype].mantissaBits - 2)) - 1;
}

double dtypeMax(DType dtype) {
  if (!dtypeIsFloat(dtype))
    return (double)dtypeMaxInteger(dtype);
  // f8E4M3FN has no infinity, and spends its top exponent on numbers.
  if (dtype == DTYPE_F8E4M3)
    return 448;
  return ldexp(2 - ldexp(1, -DTYPES[dtype].mantissaBits), exponentBias(dtype));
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
    return dtypeBits(narrow) - dtypeIsSigned(narrow) <= DTYPES[wide].mantissaBits + 1;
  return dtypeMinInteger(wide) <= dtypeMinInteger(narrow) &&
         dtypeMaxInteger(wide) >= dtypeMaxInteger(narrow);
}
