// Each result has a heading. Its elements follow as nested lists, a row to a line; of a large
// tensor, only the ends of each axis:
//
//   result 0: tensor<2x1000xf32>
//   [[0.5, 1, 1.5, ..., 499, 499.5, 500],
//    [1, 2, 3, ..., 998, 999, 1000]]
#include "Print.h"

#include "common/Journal.h"

#include <assert.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>

// A tensor with more elements than MOST_PRINTED shows EDGE items at each end of an axis.
enum { MOST_PRINTED = 1000, EDGE = 3 };

static void printHeading(FILE *stream, size_t result, const Tensor *tensor) {
  fprintf(stream, "result %zu: tensor<", result);
  for (int axis = 0; axis < tensor->shape.rank; ++axis)
    fprintf(stream, "%" PRId64 "x", tensor->shape.dims[axis]);
  fprintf(stream, "%s>\n", dtypeName(tensor->dtype));
}

// With as few digits as read back to the same f64, or to the same f32 for any other type.
static void printReal(FILE *stream, double value, DType dtype) {
  if (isnan(value)) {
    fputs("nan", stream);
    return;
  }
  char text[32];
  for (int digits = FLT_DIG; digits <= DBL_DECIMAL_DIG; ++digits) {
    snprintf(text, sizeof text, "%.*g", digits, value);
    double readBack = dtype == DTYPE_F64 ? strtod(text, NULL) : strtof(text, NULL);
    if (readBack == value)
      break;
  }
  fputs(text, stream);
}

static void printElement(FILE *stream, const Tensor *tensor, int64_t index) {
  if (dtypeIsFloat(tensor->dtype))
    printReal(stream, tensorGetReal(tensor, index), tensor->dtype);
  else if (tensor->dtype == DTYPE_I1)
    fputs(tensorGetInteger(tensor, index) ? "true" : "false", stream);
  else if (dtypeIsUnsigned(tensor->dtype))
    fprintf(stream, "%" PRIu64, (uint64_t)tensorGetInteger(tensor, index));
  else
    fprintf(stream, "%" PRId64, tensorGetInteger(tensor, index));
}

static void printSeparator(FILE *stream, const Tensor *tensor, int axis) {
  if (axis == tensor->shape.rank - 1)
    fputs(", ", stream);
  else
    fprintf(stream, ",\n%*s", axis + 1, "");
}

// Prints one list along `axis`. `outerIndex` is its row-major number among all such lists.
static void printAxis(FILE *stream, const Tensor *tensor, int axis, int64_t outerIndex) {
  if (axis == tensor->shape.rank) {
    printElement(stream, tensor, outerIndex);
    return;
  }
  int64_t size = tensor->shape.dims[axis];
  // Dots in place of a single item would save nothing.
  bool skipsMiddle = tensorCount(tensor) > MOST_PRINTED && size > EDGE + 1 + EDGE;
  fputc('[', stream);
  for (int64_t i = 0; i < size; ++i) {
    if (i)
      printSeparator(stream, tensor, axis);
    if (skipsMiddle && i == EDGE) {
      fputs("...", stream);
      printSeparator(stream, tensor, axis);
      i = size - EDGE;
    }
    printAxis(stream, tensor, axis + 1, outerIndex * size + i);
  }
  fputc(']', stream);
}

static void printTensor(FILE *stream, const Tensor *tensor) {
  if (tensorCount(tensor))
    printAxis(stream, tensor, 0, 0);
  else
    fputs("[]", stream);
  fputc('\n', stream);
}

void printResults(FILE *stream, const Measurement *measurement) {
  assert(measurement->results.count == measurement->sampleCount * measurement->resultCount);
  for (size_t sample = 0; sample < measurement->sampleCount; ++sample) {
    for (size_t i = 0; i < measurement->resultCount; ++i) {
      const Tensor *result = &measurement->results.items[sample * measurement->resultCount + i];
      if (measurement->sampleCount > 1)
        fprintf(stream, "sample %zu, ", sample + 1);
      printHeading(stream, i, result);
      printTensor(stream, result);
    }
  }
}

static void printDifference(FILE *stream, const Difference *difference) {
  fprintf(stream, "  absolute error: %.3g\n", difference->absolute);
  fprintf(stream, "  relative error: %.3g\n", difference->relative);
  fprintf(stream, "  cosine: %.8f\n", difference->cosine);
  fprintf(stream, "  NaN: %" PRId64 " (reference: %" PRId64 ")\n", difference->model.nans,
          difference->reference.nans);
  fprintf(stream, "  inf: %" PRId64 " (reference: %" PRId64 ")\n", difference->model.infinities,
          difference->reference.infinities);
}

static void printWorstChannel(FILE *stream, const WorstChannel *channel) {
  if (channel->exists)
    fprintf(stream, "  worst channel's error: %.3g (channel %zu of axis %d%s)\n", channel->error,
            channel->index, channel->axis, channel->hasFewValues ? ", from few values" : "");
}

static void printLogits(FILE *stream, const LogitDifference *logits) {
  if (!logits->rows)
    return;
  fprintf(stream, "  top-1 agreement: %" PRId64 " of %" PRId64 "\n", logits->sameTop, logits->rows);
  fprintf(stream, "  KL divergence: %.3g (worst row: %.3g)\n", meanDivergence(logits),
          logits->worstDivergence);
}

void printDifferences(FILE *stream, const Measurement *measurement) {
  for (size_t i = 0; i < measurement->comparisons.count; ++i) {
    const Comparison *comparison = &measurement->comparisons.items[i];
    printHeading(stream, i, lastResult(measurement, i));
    printDifference(stream, &comparison->whole);
    printWorstChannel(stream, &comparison->worstChannel);
    printLogits(stream, &comparison->logits);
  }
}

void journalDifferences(const Measurement *measurement) {
  FOR_EACH (const Comparison, comparison, &measurement->comparisons) {
    JournalEntry entry = entryBegin("difference");
    entryAddNumber(&entry, "absolute_error", comparison->whole.absolute);
    entryAddNumber(&entry, "relative_error", comparison->whole.relative);
    entryAddNumber(&entry, "cosine", comparison->whole.cosine);
    if (comparison->worstChannel.exists)
      entryAddNumber(&entry, "channel_error", comparison->worstChannel.error);
    const LogitDifference *logits = &comparison->logits;
    if (logits->rows) {
      entryAddNumber(&entry, "same_top", (double)logits->sameTop / (double)logits->rows);
      entryAddNumber(&entry, "kl", meanDivergence(logits));
    }
    entryEnd(&entry);
  }
}
