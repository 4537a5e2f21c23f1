#include "Runner/Print.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { MOST_PRINTED = 1000, EDGE = 3 };

void printTensorType(FILE *stream, const Tensor *tensor) {
  fputs("tensor<", stream);
  for (int axis = 0; axis < tensor->shape.rank; ++axis)
    fprintf(stream, "%" PRId64 "x", tensor->shape.dims[axis]);
  fprintf(stream, "%s>", dtypeName(tensor->dtype));
}

// With as few digits as read back to the same value.
static void printReal(FILE *stream, double value, bool isDouble) {
  char text[32] = "nan";
  for (int digits = FLT_DIG; !isnan(value) && digits <= DBL_DECIMAL_DIG; ++digits) {
    snprintf(text, sizeof text, "%.*g", digits, value);
    if ((isDouble ? strtod(text, NULL) : strtof(text, NULL)) == value)
      break;
  }
  fputs(text, stream);
}

static void printElement(FILE *stream, const Tensor *tensor, int64_t index) {
  if (dtypeIsFloat(tensor->dtype))
    printReal(stream, tensorGetReal(tensor, index), tensor->dtype == DTYPE_F64);
  else if (tensor->dtype == DTYPE_I1)
    fputs(tensorGetInteger(tensor, index) ? "true" : "false", stream);
  else if (dtypeIsUnsigned(tensor->dtype))
    fprintf(stream, "%" PRIu64, (uint64_t)tensorGetInteger(tensor, index));
  else
    fprintf(stream, "%" PRId64, tensorGetInteger(tensor, index));
}

static void printAxis(FILE *stream, const Tensor *tensor, int axis, int64_t outerIndex) {
  if (axis == tensor->shape.rank) {
    printElement(stream, tensor, outerIndex);
    return;
  }
  int64_t size = tensor->shape.dims[axis];
  fputc('[', stream);
  for (int64_t i = 0; i < size; ++i) {
    if (i && axis == tensor->shape.rank - 1)
      fputs(", ", stream);
    else if (i)
      fprintf(stream, ",\n%*s", axis + 1, "");
    if (i == EDGE && size - EDGE > EDGE + 1 && tensorCount(tensor) > MOST_PRINTED) {
      fputs("...", stream);
      i = size - EDGE - 1;
    } else {
      printAxis(stream, tensor, axis + 1, outerIndex * size + i);
    }
  }
  fputc(']', stream);
}

void printTensor(FILE *stream, const Tensor *tensor) {
  if (tensorCount(tensor))
    printAxis(stream, tensor, 0, 0);
  else
    fputs("[]", stream);
  fputc('\n', stream);
}
