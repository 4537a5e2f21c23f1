// A libFuzzer target for the .npy reader. The last byte of the input picks the expected type.
#include "Formats/Npy/Npy.h"

#include <stdlib.h>
#include <string.h>

// What was read must come back the same from what the writer makes of it.
static void checkWriter(const Tensor *tensor) {
  char *bytes = NULL;
  size_t size = 0;
  FILE *stream = open_memstream(&bytes, &size);
  npyPrint(stream, tensor);
  fclose(stream);
  Compute compute = {0};
  Buffer file = {.data = bytes, .size = size, .references = 1};
  Tensor again;
  if (!npyParse(&compute, &file, tensor->dtype, &again, NULL))
    abort();
  if (!shapeEqual(&again.shape, &tensor->shape) ||
      memcmp(again.data, tensor->data, (size_t)tensorBytes(tensor)) != 0)
    abort();
  tensorRelease(&again);
  free(bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (!size)
    return 0;
  // A copy of the exact size, so that the sanitizer sees any read past the end.
  Buffer file = {.data = malloc(size - 1), .size = size - 1, .references = 1};
  memcpy(file.data, data, file.size);
  Compute compute = {0};
  Tensor tensor = {0};
  NpyNote note;
  DType expected = data[size - 1] % DTYPE_COUNT;
  if (npyParse(&compute, &file, expected, &tensor, &note))
    checkWriter(&tensor);
  tensorRelease(&tensor);
  free(file.data);
  return 0;
}
