// test-convert: answers each line of "FROM TO saturate|round COUNT", and the elements that follow
// it, with a line of "OVERFLOWED FLUSHED" and the converted elements. The elements are raw bytes.
#include "Numeric/Convert.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Request {
  DType from, to;
  ConvertMode mode;
  int64_t count;
} Request;

// False at the end of the input.
static bool readRequest(Request *request) {
  char from[16];
  char to[16];
  char mode[16];
  char count[24];
  if (scanf("%15s %15s %15s %23s%*c", from, to, mode, count) != 4)
    return false;
  *request = (Request){.from = dtypeParse(from, strlen(from)),
                       .to = dtypeParse(to, strlen(to)),
                       .mode = strcmp(mode, "saturate") == 0 ? CONVERT_SATURATE : CONVERT_ROUND,
                       .count = strtoll(count, NULL, 10)};
  return true;
}

static bool readElements(const Request *request, Tensor *tensor, Error *error) {
  if (!tensorAllocate(tensor, request->from, &SHAPE(request->count), /*splat=*/false, error))
    return false;
  if (fread(tensor->data, (size_t)tensorBytes(tensor), 1, stdin) != 1) {
    tensorRelease(tensor);
    return FAIL(error, "the input ends before its elements do");
  }
  return true;
}

static bool answer(Compute *compute, const Request *request) {
  Tensor source;
  if (!readElements(request, &source, &compute->error))
    return false;
  Tensor result;
  Losses losses;
  bool converted = tensorConvert(compute, &source, request->to, request->mode, &result, &losses);
  tensorRelease(&source);
  if (!converted)
    return false;
  printf("%" PRId64 " %" PRId64 "\n", losses.overflowed, losses.flushed);
  fwrite(result.data, (size_t)tensorBytes(&result), 1, stdout);
  fflush(stdout);
  tensorRelease(&result);
  return true;
}

int main(void) {
  Request request;
  while (readRequest(&request)) {
    Compute compute = {0};
    if (!answer(&compute, &request)) {
      fprintf(stderr, "error: %s\n", compute.error.message);
      return EXIT_FAILURE;
    }
  }
  return EXIT_SUCCESS;
}
