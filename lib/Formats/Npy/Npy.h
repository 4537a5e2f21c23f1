// NumPy's .npy files: versions 1 to 3, either byte order, C or Fortran order. A file is a header,
// which NpyHeader.h describes, and then the elements of one array with nothing between them.
//
// NumPy has no bf16, fp8 or 4-bit type. ml_dtypes and Arm's tools store them as raw bytes, so the
// reader is told what type to expect.
#ifndef PRECAST_FORMATS_NPY_NPY_H
#define PRECAST_FORMATS_NPY_NPY_H

#include "Numeric/Tensor.h"

#include <stdio.h>

// What to tell the user about a conversion. Empty if there was none.
typedef struct NpyNote {
  char text[160];
  bool hasOverflowed;
} NpyNote;

// The result is row-major and has the type `expected`; with DTYPE_NONE it keeps the file's type.
// Floats convert to floats and integers to any type, but an integer that does not fit is an error.
// The result may share `file`. `note` may be null.
bool npyParse(Compute *compute, Buffer *file, DType expected, Tensor *result, NpyNote *note);
// The same for a path, which the error names.
bool npyRead(Compute *compute, const char *path, DType expected, Tensor *result, NpyNote *note);

// As in Arm's tools, bf16 is written as `<V2`, f8E4M3FN as `<V1`, f8E5M2 as `|u1`, and i4, ui4 and
// i48 as the next wider NumPy integer. A failed write shows in the stream's error flag.
void npyPrint(FILE *stream, const Tensor *tensor);
// Replaces the file in one step, or leaves it as it was.
bool npyWrite(const char *path, const Tensor *tensor, Error *error);

#endif
