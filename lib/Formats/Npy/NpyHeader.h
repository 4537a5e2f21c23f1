// The start of a .npy file: a magic string, a version, a length, and a Python dictionary.
#ifndef PRECAST_FORMATS_NPY_NPYHEADER_H
#define PRECAST_FORMATS_NPY_NPYHEADER_H

#include "Numeric/Shape.h"
#include "Support/Error.h"

#include <stddef.h>

#define NPY_MAGIC "\x93NUMPY"

typedef struct NpyHeader {
  char descr[16]; // NumPy's name for the element type, such as "<f4"
  bool fortranOrder;
  Shape shape;
  size_t dataOffset;
} NpyHeader;

bool npyParseHeader(const char *data, size_t size, NpyHeader *header, Error *error);

#endif
