// The header of a .npy file, as numpy.lib.format describes it ("Format Version 1.0" to "3.0"):
//
//   6 bytes   "\x93NUMPY"
//   2 bytes   the major and the minor version
//   2 bytes   the length of the text, little-endian; 4 bytes from version 2
//   text      {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }
//
// The text is a Python dictionary. Spaces and a newline pad it, so that the elements, which follow
// it, start at a multiple of 64 bytes.
#ifndef PRECAST_FORMATS_NPY_NPYHEADER_H
#define PRECAST_FORMATS_NPY_NPYHEADER_H

#include "Numeric/Shape.h"
#include "Support/Error.h"

#include <stddef.h>

#define NPY_MAGIC "\x93NUMPY"

enum {
  NPY_MAGIC_SIZE = sizeof NPY_MAGIC - 1,
  NPY_MAJOR_AT = NPY_MAGIC_SIZE,
  NPY_MINOR_AT = NPY_MAJOR_AT + 1,
  NPY_LENGTH_AT = NPY_MINOR_AT + 1,
  NPY_ALIGNMENT = 64,
};

typedef struct NpyHeader {
  char descr[16]; // NumPy's name for the element type, such as "<f4"
  bool fortranOrder;
  Shape shape;
  size_t dataOffset;
} NpyHeader;

// `data` is the whole file. If it is of another format, the error says which, where that is known.
bool npyParseHeader(const char *data, size_t size, NpyHeader *header, Error *error);

#endif
