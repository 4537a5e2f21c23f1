// test-kernels: holds this processor's vector kernels to the scalar ones, bit for bit. With the
// argument "all", it narrows every f32 too.
#include "Numeric/Kernels/Kernels.h"
#include "Numeric/Float.h"
#include "Support/Checked.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST = 256, ROUNDS = 4000 };

typedef union Data {
  uint16_t u16[4 * MOST];
  uint32_t u32[2 * MOST];
  float f32[2 * MOST];
  double f64[MOST];
  int64_t i64[MOST];
} Data;

// All that a kernel gives. It is compared whole, so that a write past the end shows.
typedef struct Outcome {
  Data data;
  Losses losses;
  Extent extent;
  int64_t fits;
} Outcome;

typedef struct Trial {
  Data singles, doubles, integers, factors;
  int64_t start, count;
  bool flag;
} Trial;

static const DType SMALL[] = {DTYPE_F16, DTYPE_BF16, DTYPE_F8E4M3, DTYPE_F8E5M2};
static const char *const NAMES[] = {"f32 to f16", "f32 to bf16", "f32 to f8E4M3FN", "f32 to f8E5M2",
                                    "f16 to f32", "bf16 to f32", "f32 to f64",      "f64 to f32",
                                    "i64 to i32", "scale",       "extent",          "transpose"};

static void runKernel(const Kernels *k, size_t which, const Trial *t, Outcome *out) {
  const float *singles = t->singles.f32 + t->start;
  int64_t rows = t->count % 19;
  *out = (Outcome){.extent = {INFINITY, -INFINITY}};
  float *result = out->data.f32;
  switch (which) {
  default: k->f32ToSmall(singles, result, t->count, SMALL[which], t->flag, &out->losses); break;
  case 4: k->f16ToF32(t->singles.u16 + t->start, result, t->count); break;
  case 5: k->bf16ToF32(t->singles.u16 + t->start, result, t->count); break;
  case 6: k->f32ToF64(singles, out->data.f64, t->count); break;
  case 7: k->f64ToF32(t->doubles.f64 + t->start, result, t->count, t->flag, &out->losses); break;
  case 8:
    k->i64ToI32(t->integers.i64 + t->start, (int32_t *)out->data.u32, t->count, t->flag,
                &out->losses);
    break;
  case 9: out->fits = k->scaleF32(singles, t->factors.f64, t->flag, result, t->count); break;
  case 10:
    k->extentF32(singles, t->count, &out->extent);
    // An extent does not tell the zeros apart.
    out->extent = (Extent){out->extent.low + 0.0, out->extent.high + 0.0};
    break;
  case 11: k->transpose32(t->singles.u32, 23, out->data.u32, 21, rows, t->count % 22); break;
  }
}

static bool agrees(const Kernels *vector, size_t kernels, const Trial *trial) {
  for (size_t which = 0; which < kernels; ++which) {
    Outcome expected;
    Outcome actual;
    runKernel(&SCALAR_KERNELS, which, trial, &expected);
    runKernel(vector, which, trial, &actual);
    if (memcmp((const char *)&expected, (const char *)&actual, sizeof actual) != 0) {
      printf("%s differs on %d elements from %a\n", NAMES[which], (int)trial->count,
             trial->singles.f32[trial->start]);
      return false;
    }
  }
  return true;
}

static uint32_t nextRandom(uint64_t *state) {
  *state = *state * 6364136223846793005U + 1442695040888963407U;
  return (uint32_t)(*state >> 32);
}

// Most values share an exponent, so that whole vectors are in range. Clearing low bits makes ties.
static float randomSingle(uint64_t *state, uint32_t exponent) {
  static const float SPECIAL[] = {0, -0.0F, INFINITY, -INFINITY, NAN, 65504, 65520, 448, 464};
  uint32_t choice = nextRandom(state) % 128;
  uint32_t bits = nextRandom(state);
  if (choice == 0)
    return SPECIAL[bits % COUNT_OF(SPECIAL)];
  if (choice == 1)
    return floatOfBits(bits);
  return floatOfBits(((bits & 0x807FFFFF) | exponent << 23) & (~0U << (nextRandom(state) % 24)));
}

static void fill(Trial *trial, uint64_t *state, int round) {
  for (size_t i = 0; i < COUNT_OF(trial->singles.f32); ++i)
    trial->singles.f32[i] = randomSingle(state, (uint32_t)round % 256);
  for (int i = 0; i < MOST; ++i) {
    trial->factors.f64[i] = (int32_t)nextRandom(state) * 0x1p-30;
    trial->doubles.f64[i] = trial->singles.f32[i] * trial->factors.f64[i];
    trial->integers.i64[i] = (int32_t)nextRandom(state) * ((int64_t)1 << (round % 33)) / 2;
  }
  trial->start = nextRandom(state) % 8;
  trial->count = nextRandom(state) % (MOST - 8);
  trial->flag = nextRandom(state) & 1;
}

int main(int argc, char **argv) {
  const Kernels *vector = bestKernels();
  uint64_t state = 1;
  Trial trial;
  for (int round = 0; round < ROUNDS; ++round) {
    fill(&trial, &state, round);
    if (!agrees(vector, COUNT_OF(NAMES), &trial))
      return EXIT_FAILURE;
  }
  trial = (Trial){.count = COUNT_OF(trial.singles.u32), .flag = true};
  for (int64_t bits = 0; argc > 1 && strcmp(argv[1], "all") == 0 && bits <= UINT32_MAX;) {
    for (int64_t i = 0; i < trial.count; ++i)
      trial.singles.u32[i] = (uint32_t)bits++;
    if (!agrees(vector, COUNT_OF(SMALL), &trial))
      return EXIT_FAILURE;
  }
  printf("%s agrees with scalar\n", vector->name);
  return EXIT_SUCCESS;
}
