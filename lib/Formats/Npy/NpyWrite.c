// Writes a .npy file of version 1.0, little-endian and in C order. The elements go out as they lie
// in memory, unless the tensor is a splat or its type needs a carrier. Then they go one by one.
#include "Formats/Npy/Npy.h"
#include "Formats/Npy/NpyHeader.h"
#include "Formats/Npy/NpyTypes.h"
#include "Support/Checked.h"
#include "Support/File.h"

#include <inttypes.h>

#define DICTIONARY "{'descr': '%s', 'fortran_order': False, 'shape': (%s), }"

enum { MAJOR_VERSION = 1, MINOR_VERSION = 0, TEXT_AT = NPY_LENGTH_AT + sizeof(uint16_t) };

// The dimensions as the inside of a Python tuple: "", "5," or "2, 3".
static ShapeText tupleItems(const Shape *shape) {
  ShapeText items = {.text = ""};
  size_t length = 0;
  for (int i = 0; i < shape->rank; ++i)
    length += (size_t)snprintf(items.text + length, sizeof items.text - length, "%s%" PRId64,
                               i > 0 ? ", " : "", shape->dims[i]);
  if (shape->rank == 1)
    items.text[length] = ',';
  return items;
}

static void printHeader(FILE *stream, DType dtype, const Shape *shape) {
  char text[sizeof DICTIONARY + sizeof(NpyDescr) + sizeof(ShapeText)];
  int length =
      snprintf(text, sizeof text, DICTIONARY, npyDescrOf(dtype).text, tupleItems(shape).text);
  int64_t dataOffset = divideUp(TEXT_AT + length + 1, NPY_ALIGNMENT) * NPY_ALIGNMENT;
  uint16_t paddedLength = (uint16_t)(dataOffset - TEXT_AT); // with the newline

  fputs(NPY_MAGIC, stream);
  fputc(MAJOR_VERSION, stream);
  fputc(MINOR_VERSION, stream);
  fwrite(&paddedLength, sizeof paddedLength, 1, stream);
  fprintf(stream, "%-*s\n", paddedLength - 1, text);
}

static void printElement(FILE *stream, const Tensor *tensor, int64_t index, DType carrier) {
  size_t size = (size_t)dtypeSize(carrier);
  if (carrier == tensor->dtype) {
    fwrite(tensorAt(tensor, index), size, 1, stream);
  } else {
    int64_t widened = tensorGetInteger(tensor, index);
    fwrite(&widened, size, 1, stream); // its low bytes
  }
}

void npyPrint(FILE *stream, const Tensor *tensor) {
  DType carrier = npyCarrierOf(tensor->dtype);
  int64_t count = tensorCount(tensor);
  printHeader(stream, carrier, &tensor->shape);
  if (carrier != tensor->dtype || tensor->splat) {
    for (int64_t i = 0; i < count && !ferror(stream); ++i)
      printElement(stream, tensor, i, carrier);
  } else if (count) {
    fwrite(tensor->data, (size_t)dtypeSize(carrier), (size_t)count, stream);
  }
}

bool npyWrite(const char *path, const Tensor *tensor, Error *error) {
  OutputFile file;
  if (!outputOpen(&file, path, error))
    return false;
  npyPrint(file.stream, tensor);
  return outputCommit(&file, error);
}
