// test-convert: answers each line of "FROM TO saturate|round COUNT", and the elements that follow
// it, with a line of "OVERFLOWED FLUSHED" and the converted elements.
#include "Numeric/Convert.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool answer(Compute *compute, DType from, DType to, ConvertMode mode, int64_t count) {
  Tensor source = {0};
  Tensor result = {0};
  Losses losses = {0};
  bool success = false;
  if (tensorAllocate(&source, from, &SHAPE(count), false, &compute->error) &&
      fread(source.data, (size_t)tensorBytes(&source), 1, stdin) == 1 &&
      tensorConvert(compute, &source, to, mode, &result, &losses)) {
    printf("%" PRId64 " %" PRId64 "\n", losses.overflowed, losses.flushed);
    fwrite(result.data, (size_t)tensorBytes(&result), 1, stdout);
    fflush(stdout);
    success = true;
  }
  tensorRelease(&source);
  tensorRelease(&result);
  return success;
}

int main(void) {
  char from[16];
  char to[16];
  char mode[16];
  char count[24];
  while (scanf("%15s %15s %15s %23s%*c", from, to, mode, count) == 4) {
    Compute compute = {0};
    if (!answer(&compute, dtypeParse(from, strlen(from)), dtypeParse(to, strlen(to)),
                strcmp(mode, "saturate") == 0 ? CONVERT_SATURATE : CONVERT_ROUND,
                strtoll(count, NULL, 10))) {
      fprintf(stderr, "error: %s\n", compute.error.message);
      return EXIT_FAILURE;
    }
  }
  return EXIT_SUCCESS;
}
