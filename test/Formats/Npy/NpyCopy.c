// test-npy-copy: reads lines of "TYPE INPUT OUTPUT", and copies each array through the reader and
// the writer. TYPE is the expected type or "any". Prints one line for each: a note or the error.
#include "Formats/Npy/Npy.h"

#include <string.h>

static bool copy(Compute *compute, DType type, const char *input, const char *output,
                 NpyNote *note) {
  Tensor tensor;
  if (!npyRead(compute, input, type, &tensor, note))
    return false;
  bool written = npyWrite(output, &tensor, &compute->error);
  tensorRelease(&tensor);
  return written;
}

int main(void) {
  char type[16];
  char input[256];
  char output[256];
  while (scanf("%15s %255s %255s", type, input, output) == 3) {
    Compute compute = {0};
    NpyNote note;
    if (copy(&compute, dtypeParse(type, strlen(type)), input, output, &note))
      printf("%s\n", note.text);
    else
      printf("error: %s\n", compute.error.message);
    fflush(stdout);
  }
  return 0;
}
