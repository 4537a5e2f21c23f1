// test-kernels: holds the kernels that the library chooses to the scalar ones, bit for bit, on
// random runs of every length and alignment. With the argument "all", it narrows every f32 too.
//
// Comparing a function with itself shows nothing, so it prints a line for each kernel that says
// which it was: "avx2: f32 to f16 agrees with scalar", or "neon: scale is scalar".
#include "Numeric/Float.h"
#include "Numeric/Kernels/Kernels.h"
#include "Support/Checked.h"

#include "../../Support/Random.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_DOUBLES = 256, MOST_MISALIGNMENT = 8, ROUNDS = 4000 };

typedef union Data {
  uint16_t u16[4 * MOST_DOUBLES];
  uint32_t u32[2 * MOST_DOUBLES];
  int32_t i32[2 * MOST_DOUBLES];
  float f32[2 * MOST_DOUBLES];
  double f64[MOST_DOUBLES];
  int64_t i64[MOST_DOUBLES];
} Data;

// The arguments of one call to each kernel.
typedef struct Trial {
  Data singles, doubles, integers, factors;
  int64_t start, count;
  int64_t factorStep;
  bool saturate;
} Trial;

// All that a kernel gives. It is compared whole, so that a write past the end shows.
typedef struct Outcome {
  Data data;
  Losses losses;
  Extent extent;
  int64_t fits; // wider than a bool, so that the struct has no padding
} Outcome;

typedef enum Kernel {
  F32_TO_SMALL,
  F16_TO_F32,
  BF16_TO_F32,
  F32_TO_F64,
  F64_TO_F32,
  I64_TO_I32,
  SCALE,
  EXTENT,
  TRANSPOSE,
  ADD_ROWS,
  ADD_INTO_ONE,
  SEARCH_SCALES,
  ROUND_TO_LEVELS,
} Kernel;

typedef struct Case {
  const char *name;
  Kernel kernel;
  DType small; // for F32_TO_SMALL
} Case;

static const Case CASES[] = {
    {.name = "f32 to f16", .kernel = F32_TO_SMALL, .small = DTYPE_F16},
    {.name = "f32 to bf16", .kernel = F32_TO_SMALL, .small = DTYPE_BF16},
    {.name = "f32 to f8E4M3FN", .kernel = F32_TO_SMALL, .small = DTYPE_F8E4M3},
    {.name = "f32 to f8E5M2", .kernel = F32_TO_SMALL, .small = DTYPE_F8E5M2},
    {.name = "f16 to f32", .kernel = F16_TO_F32},
    {.name = "bf16 to f32", .kernel = BF16_TO_F32},
    {.name = "f32 to f64", .kernel = F32_TO_F64},
    {.name = "f64 to f32", .kernel = F64_TO_F32},
    {.name = "i64 to i32", .kernel = I64_TO_I32},
    {.name = "scale", .kernel = SCALE},
    {.name = "extent", .kernel = EXTENT},
    {.name = "transpose", .kernel = TRANSPOSE},
    {.name = "sums of rows", .kernel = ADD_ROWS},
    {.name = "sums into one", .kernel = ADD_INTO_ONE},
    {.name = "search for scales", .kernel = SEARCH_SCALES},
    {.name = "levels", .kernel = ROUND_TO_LEVELS},
};

static bool isScalar(const Kernels *kernels, Kernel kernel) {
  switch (kernel) {
  case F32_TO_SMALL: return kernels->f32ToSmall == SCALAR_KERNELS.f32ToSmall;
  case F16_TO_F32: return kernels->f16ToF32 == SCALAR_KERNELS.f16ToF32;
  case BF16_TO_F32: return kernels->bf16ToF32 == SCALAR_KERNELS.bf16ToF32;
  case F32_TO_F64: return kernels->f32ToF64 == SCALAR_KERNELS.f32ToF64;
  case F64_TO_F32: return kernels->f64ToF32 == SCALAR_KERNELS.f64ToF32;
  case I64_TO_I32: return kernels->i64ToI32 == SCALAR_KERNELS.i64ToI32;
  case SCALE: return kernels->scaleF32 == SCALAR_KERNELS.scaleF32;
  case EXTENT: return kernels->extentF32 == SCALAR_KERNELS.extentF32;
  case TRANSPOSE: return kernels->transpose32 == SCALAR_KERNELS.transpose32;
  case ADD_ROWS: return kernels->addRows == SCALAR_KERNELS.addRows;
  case ADD_INTO_ONE: return kernels->addIntoOne == SCALAR_KERNELS.addIntoOne;
  case SEARCH_SCALES: return kernels->searchScales == SCALAR_KERNELS.searchScales;
  case ROUND_TO_LEVELS: return kernels->roundToLevels == SCALAR_KERNELS.roundToLevels;
  }
  return true;
}

static void runExtent(const Kernels *kernels, const Trial *trial, Outcome *out) {
  Extent *extent = &out->extent;
  *extent = (Extent){.low = INFINITY, .high = -INFINITY};
  out->fits = kernels->extentF32(trial->singles.f32 + trial->start, trial->count, extent);
  // An extent does not tell the zeros apart, and this makes -0 into +0.
  extent->low += 0.0;
  extent->high += 0.0;
}

// The strides are longer than the rows, and no size is a multiple of a vector's.
static void runTranspose(const Kernels *kernels, const Trial *trial, uint32_t *result) {
  enum { ROW_LIMIT = 19, COLUMN_LIMIT = 22, SOURCE_STRIDE = 23, RESULT_STRIDE = 21 };
  kernels->transpose32(trial->singles.u32, SOURCE_STRIDE, result, RESULT_STRIDE,
                       trial->count % ROW_LIMIT, trial->count % COLUMN_LIMIT);
}

static void runSums(const Kernels *kernels, Kernel kernel, const Trial *trial, float *result) {
  enum { ROW_LIMIT = 11, STRIDE = 43, SECOND = STRIDE, THIRD = 2 * STRIDE };
  Data copy = trial->singles;
  SumArrays factors = {
      .linear = copy.f32, .square = copy.f32 + SECOND, .absolute = copy.f32 + THIRD};
  SumArrays totals = {.linear = result, .square = result + SECOND, .absolute = result + THIRD};
  const float *weights = trial->singles.f32 + trial->start;
  if (kernel == ADD_ROWS)
    kernels->addRows(totals, factors, weights, STRIDE, trial->count % ROW_LIMIT,
                     trial->count % STRIDE);
  else
    kernels->addIntoOne(totals, factors, weights, trial->count % STRIDE);
  // Which of two NaNs a sum takes is up to the compiler.
  for (int i = 0; i < THIRD + STRIDE; ++i)
    result[i] = isnan(result[i]) ? NAN : result[i];
}

static void runSearch(const Kernels *kernels, const Trial *trial, float *scales) {
  static const float REACHES[] = {-8, -7.5F, 7};
  static const float IMPORTANCE[2 * MOST_DOUBLES / TILE_GROUPS] = {1, 0.25F, 3, 0, 2, 9, 1, 0.5F};
  ScaleSearch search = {.rows = trial->count % (int64_t)COUNT_OF(IMPORTANCE),
                        .importance = trial->saturate ? IMPORTANCE : NULL,
                        .lowest = -8,
                        .reaches = REACHES,
                        .reachCount = COUNT_OF(REACHES)};
  kernels->searchScales(trial->singles.f32, &search, scales);
  for (int i = 0; i < TILE_GROUPS; ++i)
    scales[i] = isnan(scales[i]) ? NAN : scales[i];
}

static void run(const Kernels *kernels, const Case *which, const Trial *trial, Outcome *out) {
  const float *singles = trial->singles.f32 + trial->start;
  const uint16_t *halves = trial->singles.u16 + trial->start;
  const double *doubles = trial->doubles.f64 + trial->start;
  const int64_t *integers = trial->integers.i64 + trial->start;
  int64_t count = trial->count;
  bool saturate = trial->saturate;
  memset(out, 0, sizeof *out);
  Data *result = &out->data;
  switch (which->kernel) {
  case F32_TO_SMALL:
    kernels->f32ToSmall(singles, result, count, which->small, saturate, &out->losses);
    break;
  case F16_TO_F32: kernels->f16ToF32(halves, result->f32, count); break;
  case BF16_TO_F32: kernels->bf16ToF32(halves, result->f32, count); break;
  case F32_TO_F64: kernels->f32ToF64(singles, result->f64, count); break;
  case F64_TO_F32: kernels->f64ToF32(doubles, result->f32, count, saturate, &out->losses); break;
  case I64_TO_I32: kernels->i64ToI32(integers, result->i32, count, saturate, &out->losses); break;
  case SCALE:
    out->fits =
        kernels->scaleF32(singles, trial->factors.f64, trial->factorStep, result->f32, count);
    break;
  case EXTENT: runExtent(kernels, trial, out); break;
  case TRANSPOSE: runTranspose(kernels, trial, result->u32); break;
  case ADD_ROWS:
  case ADD_INTO_ONE: runSums(kernels, which->kernel, trial, result->f32); break;
  case SEARCH_SCALES: runSearch(kernels, trial, result->f32); break;
  case ROUND_TO_LEVELS:
    kernels->roundToLevels(singles, trial->singles.f32 + MOST_DOUBLES, trial->factorStep,
                           saturate ? -8 : -128, (int8_t *)result, count);
    break;
  }
}

static bool agrees(const Kernels *kernels, const Case *which, const Trial *trial) {
  Outcome expected;
  Outcome actual;
  run(&SCALAR_KERNELS, which, trial, &expected);
  run(kernels, which, trial, &actual);
  if (memcmp((const char *)&expected, (const char *)&actual, sizeof actual) == 0)
    return true;
  printf("%s: %s differs on %d elements from %a\n", kernels->name, which->name, (int)trial->count,
         trial->singles.f32[trial->start]);
  return false;
}

// Most values have the given exponent, so that whole vectors are in range. Clearing their low bits
// makes ties.
static float randomSingle(Random *random, uint32_t biasedExponent) {
  // The finite ones are the largest f16 and f8E4M3FN, and the ties just past them.
  static const float SPECIAL[] = {0, -0.0F, INFINITY, -INFINITY, NAN, 65504, 65520, 448, 464};
  enum { TAKE_SPECIAL, TAKE_ANY_BITS, CHOICES = 128 };
  uint32_t choice = randomBelow(random, CHOICES);
  if (choice == TAKE_SPECIAL)
    return SPECIAL[randomBelow(random, COUNT_OF(SPECIAL))];
  uint32_t bits = randomBits(random);
  if (choice == TAKE_ANY_BITS)
    return floatOfBits(bits);
  uint32_t signAndMantissa = bits & ~(uint32_t)F32_INFINITY;
  uint32_t kept = UINT32_MAX << randomBelow(random, F32_MANTISSA_BITS + 1);
  return floatOfBits((signAndMantissa & kept) | (biasedExponent << F32_MANTISSA_BITS));
}

// The rounds go through every exponent of an f32, and integers of 31 to 63 bits.
static void makeTrial(Trial *trial, Random *random, uint32_t round) {
  enum { EXPONENTS = 256, WIDTHS = 33 };
  for (size_t i = 0; i < COUNT_OF(trial->singles.f32); ++i)
    trial->singles.f32[i] = randomSingle(random, round % EXPONENTS);
  int64_t integerScale = (int64_t)1 << (round % WIDTHS);
  for (int i = 0; i < MOST_DOUBLES; ++i) {
    trial->factors.f64[i] = (int32_t)randomBits(random) * 0x1p-30; // in [-2, 2)
    trial->doubles.f64[i] = trial->singles.f32[i] * trial->factors.f64[i];
    trial->integers.i64[i] = (int32_t)randomBits(random) * integerScale / 2;
  }
  trial->start = randomBelow(random, MOST_MISALIGNMENT);
  trial->count = randomBelow(random, MOST_DOUBLES - MOST_MISALIGNMENT);
  trial->factorStep = randomBelow(random, 2);
  trial->saturate = randomBelow(random, 2) == 0;
}

static bool agreesOnRandomRuns(const Kernels *kernels) {
  Random random = {.state = 1};
  for (uint32_t round = 0; round < ROUNDS; ++round) {
    Trial trial;
    makeTrial(&trial, &random, round);
    for (size_t i = 0; i < COUNT_OF(CASES); ++i)
      if (!agrees(kernels, &CASES[i], &trial))
        return false;
  }
  return true;
}

static bool agreesOnEveryF32(const Kernels *kernels) {
  Trial trial = {.count = COUNT_OF(trial.singles.u32), .saturate = true};
  for (int64_t first = 0; first <= UINT32_MAX; first += trial.count) {
    for (int64_t i = 0; i < trial.count; ++i)
      trial.singles.u32[i] = (uint32_t)(first + i);
    for (size_t i = 0; i < COUNT_OF(CASES); ++i)
      if (CASES[i].kernel == F32_TO_SMALL && !agrees(kernels, &CASES[i], &trial))
        return false;
  }
  return true;
}

int main(int argc, char **argv) {
  const Kernels *kernels = bestKernels();
  if (!agreesOnRandomRuns(kernels))
    return EXIT_FAILURE;
  bool wantsAll = argc > 1 && strcmp(argv[1], "all") == 0;
  if (wantsAll && !agreesOnEveryF32(kernels))
    return EXIT_FAILURE;
  for (size_t i = 0; i < COUNT_OF(CASES); ++i)
    printf("%s: %s %s\n", kernels->name, CASES[i].name,
           isScalar(kernels, CASES[i].kernel) ? "is scalar" : "agrees with scalar");
  return EXIT_SUCCESS;
}
