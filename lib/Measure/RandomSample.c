// One stream of SplitMix64 feeds all the arguments in turn, with 64 bits for each element. Floats
// are drawn as f32 and integers as i8 whatever the programs take, so that a model gets the same
// sample in any precision.
#include "Measure/RandomSample.h"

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

static bool drawFloats(const Shape *shape, uint64_t *state, Tensor *tensor, Error *error) {
  if (!tensorAllocate(tensor, DTYPE_F32, shape, false, error))
    return false;
  float *elements = tensor->data;
  for (int64_t i = 0, count = tensorCount(tensor); i < count; ++i)
    elements[i] = drawNormal(state);
  return true;
}

static bool drawIntegers(const Shape *shape, unsigned choices, uint64_t *state, Tensor *tensor,
                         Error *error) {
  if (!tensorAllocate(tensor, DTYPE_I8, shape, false, error))
    return false;
  int8_t *elements = tensor->data;
  for (int64_t i = 0, count = tensorCount(tensor); i < count; ++i)
    elements[i] = (int8_t)(drawBits(state) % choices);
  return true;
}

static bool drawArgument(ProgramPair programs, size_t argument, uint64_t *state, Tensor *tensor,
                         Error *error) {
  Shape shape;
  if (!smallestSampleShape(programs, argument, &shape))
    return FAIL(error, "%s has no rank, so it cannot be drawn at random",
                programArgumentText(programs.model, argument).text);
  DType dtype = sampleDType(programs, argument);
  if (dtypeIsFloat(dtype))
    return drawFloats(&shape, state, tensor, error);
  unsigned choices = dtype == DTYPE_I1 ? TRUTH_CHOICES : INTEGER_CHOICES;
  return drawIntegers(&shape, choices, state, tensor, error);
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
