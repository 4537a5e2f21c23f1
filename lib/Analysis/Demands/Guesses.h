// Every rule that keeps an op or a constant wide, or declines a fold, without a proof that it must,
// and the numbers that those rules go by. A guess only ever makes a pass more careful. It never
// yields "proved".
#ifndef PRECAST_ANALYSIS_DEMANDS_GUESSES_H
#define PRECAST_ANALYSIS_DEMANDS_GUESSES_H

#include "Numeric/DType.h"

// X(name, what a remark says). The comment before each says why the guess is made.
// clang-format off
#define FOR_EACH_GUESS(X) \
  /* The error of a sum grows with its length, and its value may too. */ \
  X(LONG_SUM, "it is a long sum") \
  /* A variance or a denominator has a far wider range than the data has. */ \
  X(STATISTICS, "it is part of the statistics of a norm or a softmax") \
  X(NORM_OP, "it is or feeds a norm or a softmax") \
  X(TAKES_STATISTIC, "it takes a sum, a power or an inverse that is kept wide") \
  /* An author who adds an epsilon expects values near it. */ \
  X(GUARDED, "it is part of a division that an epsilon guards") \
  /* An exponential turns an absolute error into a relative one. */ \
  X(EXPONENTIAL, "it is or feeds an exponential, as in a softmax with its mask") \
  /* These reach 65504 from modest inputs. */ \
  X(POWER, "a power or an inverse may overflow f16") \
  /* A value that underflows to zero becomes infinite there. */ \
  X(SMALL_VALUES, "it is or feeds a logarithm or a division, which needs its small values") \
  X(DIFFERENCE, "it is or feeds a difference that a logarithm or a division magnifies") \
  /* The users of all these read digits that are far below the value's first. */ \
  X(ANGLE, "it is or feeds a sine or a cosine") \
  X(ROUNDING, "it feeds a rounding to whole numbers") \
  X(INTEGER_CAST, "it feeds a cast to an integer") \
  X(ORDER, "it feeds a search for the greatest value or for a position") \
  X(POSITION, "it computes with positions or sizes cast from integers") \
  X(OFFSET, "it computes with a large offset, which leaves its values few digits") \
  X(NO_RULE, "no rule shows that it is safe in a narrow type") \
  /* The rest are about size. One tiny factor ruins its whole channel. */ \
  X(UNFIT_CONSTANT, "the narrow type cannot hold one of its constants") \
  X(NEAR_OVERFLOW, "its range comes near overflow") \
  X(FAR_PAST_OVERFLOW, "its bound is far past overflow") \
  /* It passes 65504 at an input of 11.1, so even a loose bound on it is taken at its word. */ \
  X(LARGE_EXPONENTIAL, "it takes an exponential that may overflow") \
  X(TOO_SMALL, "its range is too small for the narrow type") \
  X(SCALED, "constants have scaled its values out of the narrow type's range") \
  X(LEAVES_DOMAIN, "its rounding could take a division, a root or a logarithm out of its domain") \
  /* These decline folds, which move a scale or a shift to the other side of a layer's rounding. */ \
  X(SHRINKS_INPUT, "it may keep the layer's input within f16") \
  X(LIFTS_INPUT, "it may keep the layer's input from vanishing in f16") \
  X(CENTRES_INPUT, "it may centre the layer's input, which would lose its digits without that") \
  X(SHIFTS_INPUT, "its shift, divided by its scale, may take the layer's input out of f16") \
  X(CANCELS_IN_SUM, "its shift would cancel most digits of the layer's sum") \
  X(ENLARGES_RESULT, "it may take the layer's result out of f16") \
  X(PENDING_SHIFT, "the layer's sum may overflow f16 before it is shifted") \
  X(FAINT_CHANNEL, "the scaled weights would be too small") \
  X(CENTRES_CHAIN, "without its centring the chain may cancel or overflow")
// clang-format on

typedef enum Guess {
  GUESS_NONE,
#define X(name, reason) GUESS_##name,
  FOR_EACH_GUESS(X)
#undef X
      GUESS_COUNT
} Guess;

const char *guessReason(Guess guess);

// Guards are rarely larger than this, and ordinary constants rarely smaller.
static const double LARGEST_EPSILON = 1.1e-3;
// A divisor that stays this far from zero has no small values to lose.
static const double SAFE_DIVISOR = 1.0 / 16;
// A factor of this size before a rounding means coordinates, whose last digits count.
static const double LARGE_FACTOR = 16;
// A constant that is never positive, and goes this low, is a mask and no offset.
static const double MASK_DEPTH = -1e4;
// A table's row whose values differ by this share of their size keeps seven bits of that in f16.
static const double LEAST_SPREAD_OF_ROW = 1.0 / 16;
// Two layers from a stated range, or one from a norm, a bound is seldom this much too large.
static const double LOOSE_BY = 16;

// For folds.

// One factor for a whole tensor is its author's choice, and from this size on it is commonly there
// to keep a layer within f16.
static const double DELIBERATE_FACTOR = 8;
// Activations seldom pass 512, so f16 holds fewer than this many times one, with headroom. That
// admits the sum under a 7x7 mean.
static const double ACTIVATION_GROWTH = 64;
// An image is normalised from pixels of at most this value.
static const double BRIGHTEST_PIXEL = 255;
// A trained norm divides by sqrt(1e-5) at the least, and scales reach 2300 in MobileNetV3.
static const double LARGEST_NORM_SCALE = 4096;
// Scaled data is about one, and beside a shift of this size f16 rounds it by a hundredth.
static const double LARGEST_CENTRING = 20;
// A sum this many times its result leaves that five bits in f16. A normalised image's shift stays
// below it, even under a flat filter of 16x16x3.
static const double LARGEST_CANCELLING = 64;
// A value that a shift of this size is yet to bring down has lost little of f16's range to it.
static const double LARGEST_PENDING_SHIFT = 1024;
// Below this, f16 has fewer digits than bf16.
static const double FAINTEST_WEIGHT = 0x1p-17;
// Weights that shrink by less than this lose under three bits, however small they were.
static const double NOTABLE_SHRINKING = 8;
// Up to this gain, what f16 loses of a faint value stays far below an ordinary one's last digit.
static const double HARMLESS_GAIN = 256;

// The error of a sum grows with its length, and bf16 has three bits fewer to lose.
static inline double longestNarrowSum(DType narrow) { return narrow == DTYPE_BF16 ? 4 : 16; }
// Past this, the type's step is an eighth or more, which is coarse for data of about one.
double largeOffsetIn(DType narrow);
// Whether values of this size come near overflow in the type, or are all subnormal.
bool isOutOfRange(DType narrow, double magnitude);

// Rescaling guesses a value's typical size, to keep that clear of the subnormals.

// It stays this many times above the least normal f16, in case the size is guessed high.
enum { FLOOR_MARGIN = 16 };
// How far the largest elements are taken to pass the typical one, where no tight bound says.
enum { CREST = 256 };
// A tight bound is seldom further above the typical size than this.
enum { SCREEN_CREST = 1024 };
// The end of a range is at least the first of these times a typical value. In a language model it
// may be the second.
enum { LEAST_CREST = 4, GREATEST_CREST = 4096 };
// A promise that is wider says only that the input is finite.
static const double WIDEST_TELLING_PROMISE = 0x1p32;

#endif
