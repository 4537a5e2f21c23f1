// A constant's elements in a .tosa file. They are as in memory, except that i4 packs two in a byte,
// the first in the low half.
#ifndef PRECAST_FORMATS_TOSA_TOSADATA_H
#define PRECAST_FORMATS_TOSA_TOSADATA_H

#include "Formats/ByteSpan.h"
#include "Numeric/Tensor.h"

#include <stdio.h>

// Negative if the shape is dynamic or the size overflows.
int64_t tosaPackedSize(const Tensor *tensor);

// Gives elements to a tensor that has only its type and shape. `bytes` lie in `file`, which the
// tensor shares if it can. If `file` is null, the tensor may borrow them.
bool tosaUnpack(Buffer *file, ByteSpan bytes, Tensor *tensor, Error *error);

// Writes tosaPackedSize bytes. A failed write shows in the stream's error flag.
void tosaPack(FILE *stream, const Tensor *tensor);

#endif
