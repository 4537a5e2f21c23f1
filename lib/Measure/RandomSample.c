// One stream of SplitMix64 feeds all the arguments in turn, with 64 bits for each element. Floats
// are drawn as f32 and integers as i64 whatever the programs take, so that a model gets the same
// sample in any precision.
//
// An element that breaks its argument's promise is replaced by one that keeps it.
#include "Measure/RandomSample.h"

#include "Measure/Arguments.h"

#include <assert.h>
#include <math.h>

// How many values a random integer can have.
enum { INTEGER_CHOICES = 4, TRUTH_CHOICES = 2 };

// SplitMix64, with its published constants.
static uint64_t drawBits(uint64_t *state) {
  *state += 0x9E3779B97F4A7C15;
  uint64_t bits = *state;
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
  return bits ^ (bits >> 31);
}

// Box and Muller's transform, of the two halves of one draw.
static float drawNormal(uint64_t *state) {
  enum { HALF_BITS = 32 };
  uint64_t bits = drawBits(state);
  double aboveZero = ldexp((double)(bits >> HALF_BITS) + 1, -HALF_BITS); // in (0, 1]
  double turn = ldexp((uint32_t)bits, -HALF_BITS);                       // in [0, 1)
  return (float)(sqrt(-2 * log(aboveZero)) * cos(2 * M_PI * turn));
}

static double clampTo(Extent extent, double value) {
  return fmin(fmax(value, extent.low), extent.high);
}

// The value itself if it keeps the promise. Otherwise any that does, or the end of a promise that
// has only one.
static double keepPromise(double value, Extent promise, uint64_t *state) {
  enum { ALL_BITS = 64 };
  double nearest = clampTo(promise, value);
  double width = promise.high - promise.low;
  if (nearest == value || !isfinite(width))
    return nearest;
  return clampTo(promise, promise.low + width * ldexp((double)drawBits(state), -ALL_BITS));
}

static bool drawFloats(const Shape *shape, Extent promise, uint64_t *state, Tensor *tensor,
                       Error *error) {
  if (!tensorAllocate(tensor, DTYPE_F32, shape, false, error))
    return false;
  float *elements = tensor->data;
  for (int64_t i = 0, count = tensorCount(tensor); i < count; ++i)
    elements[i] = (float)keepPromise(drawNormal(state), promise, state);
  return true;
}

static bool drawIntegers(const Shape *shape, unsigned choices, Extent promise, uint64_t *state,
                         Tensor *tensor, Error *error) {
  static const Extent EXACT_INTEGERS = {.low = -0x1p53, .high = 0x1p53};
  if (!tensorAllocate(tensor, DTYPE_I64, shape, false, error))
    return false;
  Extent whole = {.low = ceil(promise.low), .high = floor(promise.high)};
  int64_t *elements = tensor->data;
  for (int64_t i = 0, count = tensorCount(tensor); i < count; ++i) {
    double value = keepPromise((double)(drawBits(state) % choices), whole, state);
    elements[i] = llround(clampTo(EXACT_INTEGERS, value));
  }
  return true;
}

// If no value keeps both, the model's promise decides.
static Extent sharedPromise(ProgramPair programs, size_t argument) {
  Extent ours = promiseOf(programs.model, argument);
  Extent theirs = programs.reference ? promiseOf(programs.reference, argument) : ours;
  return (Extent){.low = clampTo(ours, theirs.low), .high = clampTo(ours, theirs.high)};
}

static bool drawArgument(ProgramPair programs, size_t argument, uint64_t *state, Tensor *tensor,
                         Error *error) {
  Shape shape;
  if (!smallestSampleShape(programs, argument, &shape))
    return FAIL(error, "%s has no rank, so it cannot be drawn at random",
                programArgumentText(programs.model, argument).text);
  DType dtype = sampleDType(programs, argument);
  Extent promise = sharedPromise(programs, argument);
  if (dtypeIsFloat(dtype))
    return drawFloats(&shape, promise, state, tensor, error);
  unsigned choices = dtype == DTYPE_I1 ? TRUTH_CHOICES : INTEGER_CHOICES;
  return drawIntegers(&shape, choices, promise, state, tensor, error);
}

bool drawSample(Compute *compute, ProgramPair programs, uint64_t seed, TensorList *sample) {
  assert(!sample->count);
  uint64_t state = seed;
  for (size_t i = 0; i < programArgumentCount(programs.model); ++i) {
    Tensor tensor;
    if (!drawArgument(programs, i, &state, &tensor, &compute->error))
      return false;
    if (!tensorListPush(sample, tensor, &compute->error))
      return false;
  }
  return true;
}
