// NumPy's names for element types. A "descr" such as "<f4" is a byte order ('<' little-endian,
// '>' big-endian, '=' native, '|' none), then a code: a kind and a size in bytes. The kind 'V' is
// raw bytes, which is how ml_dtypes saves most of the types that NumPy lacks.
#ifndef PRECAST_FORMATS_NPY_NPYTYPES_H
#define PRECAST_FORMATS_NPY_NPYTYPES_H

#include "Numeric/DType.h"
#include "Support/Error.h"

#define NIBBLE_DTYPES (ONLY(I4) | ONLY(U4))

// The next wider integer for i4, ui4 and i48, which stands in for them; any other type itself.
DType npyCarrierOf(DType dtype);

// The type of a file's elements. `expected` decides where the descr alone does not, and may be
// DTYPE_NONE.
bool npyParseDescr(const char *descr, DType expected, DType *stored, Error *error);

typedef struct NpyDescr {
  char text[4];
} NpyDescr;

// What to write for a type that is its own carrier.
NpyDescr npyDescrOf(DType dtype);

#endif
