// test-npy-copy: reads lines of "TYPE INPUT OUTPUT", and copies each array through the reader and
// the writer. TYPE is the expected type or "any". Prints one line for each: a note or the error.
#include "Formats/Npy/Npy.h"

#include <string.h>

int main(void) {
  char type[16];
  char input[256];
  char output[256];
  while (scanf("%15s %255s %255s", type, input, output) == 3) {
    Compute compute = {0};
    Tensor tensor = {0};
    NpyNote note;
    if (npyRead(&compute, input, dtypeParse(type, strlen(type)), &tensor, &note) &&
        npyWrite(output, &tensor, &compute.error))
      printf("%s\n", note.text);
    else
      printf("error: %s\n", compute.error.message);
    fflush(stdout);
    tensorRelease(&tensor);
  }
  return 0;
}
