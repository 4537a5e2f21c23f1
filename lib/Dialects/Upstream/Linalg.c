// The linalg dialect. Precast retypes its ops, with their bodies, and folds none.
//
// It has too many named ops to list, so products and convolutions are told by their names. A
// linalg.generic is told by its loops.
#include "Dialects/Known.h"
#include "Support/Checked.h"

#include <math.h>
#include <string.h>

// A body computes with arith, which has neither unsigned types nor arithmetic on truth values.
#define BODY_TYPES (REAL_DTYPES | SIGNED_DTYPES)

#define OP(name_, role_, types_)                                                                   \
  .name = "linalg." name_, .role = ROLE_##role_, .ports = "T:T", .types = (types_)
#define STRUCTURED(name_, role_) OP(name_, role_, BODY_TYPES), .body.isStructured = true
#define GENERIC STRUCTURED("generic", OTHER), .body.hasFreeBody = true

static const OpInfo *refineGeneric(MlirOperation op) {
  static const OpInfo PARALLEL = {GENERIC, .body.isParallel = true};
  static const OpInfo REDUCING = {GENERIC};
  return attrMentions(op, "iterator_types", "reduction") ? &REDUCING : &PARALLEL;
}

static const OpInfo OPS[] = {
    {GENERIC, .refine = refineGeneric},
    {STRUCTURED("fill", MOVE)},
    {STRUCTURED("broadcast", MOVE)},
    {STRUCTURED("transpose", MOVE)},
    {OP("yield", YIELD, ANY_DTYPE)},
    {OP("pack", MOVE, ANY_DTYPE)},
    {OP("unpack", MOVE, ANY_DTYPE)},
    {OP("softmax", OTHER, REAL_DTYPES), .op = OPERATOR_EXP},
    {.name = "linalg.fill_rng_2d", .role = ROLE_UNKNOWN},
    {.name = "linalg.index", .role = ROLE_UNKNOWN},
};

static const OpInfo *classify(const char *name) {
  static const OpInfo PRODUCT = {STRUCTURED("*matmul*", MATMUL)};
  static const OpInfo CONVOLUTION = {STRUCTURED("*conv*", CONVOLUTION)};
  static const OpInfo ANY = {STRUCTURED("*", OTHER)};
  static const char *const PRODUCT_NAMES[] = {"matmul", "matvec", "vecmat",
                                              "mmt4d",  ".dot",   ".contract"};
  if (strstr(name, "winograd"))
    return NULL;
  for (size_t i = 0; i < COUNT_OF(PRODUCT_NAMES); ++i)
    if (strstr(name, PRODUCT_NAMES[i]))
      return &PRODUCT;
  return strstr(name, "conv") ? &CONVOLUTION : &ANY;
}

// Worked out from the numbers of elements alone.
static double estimateSummedLength(const Query *query) {
  MlirOperation op = query->op;
  double inputs = (double)valueCount(operandOf(op, 0));
  double weights = (double)valueCount(operandOf(op, 1));
  Shape result;
  if (resultCount(op) != 1 || !valueShape(resultOf(op), &result) || inputs < 0 || weights < 0 ||
      shapeCount(&result) <= 0)
    return INFINITY;
  if (query->info->role == ROLE_MATMUL) {
    // [M, K] x [K, N] has M * K * K * N over M * N, which is K squared.
    double batches = result.rank > 2 ? (double)shapeProduct(&result, 0, result.rank - 2) : 1;
    return sqrt(inputs * weights / (double)shapeCount(&result) / batches);
  }
  if (result.rank == 0)
    return weights;
  // A convolution's name gives its layout, as in conv_2d_nchw_fchw.
  bool channelsFirst = result.rank > 1 && strstr(opName(op), "_nc");
  return weights / (double)result.dims[channelsFirst ? 1 : result.rank - 1];
}

static const char *limitTypes(const Query *query, DType from, DTypeSet *types) {
  (void)types;
  if (!query->info->body.isStructured)
    return NULL;
  // A named op's body is not printed, so a cast that keeps the meaning of its inputs would be lost.
  if (strstr(opName(query->op), "unsigned") || attrMentions(query->op, "cast", "unsigned"))
    return "it reads its operands as unsigned";
  if (from == DTYPE_I1 || dtypeIsUnsigned(from))
    return "its body cannot compute in another type";
  return NULL;
}

const Dialect LINALG_DIALECT = {
    .name = "linalg",
    .ops = OPS,
    .opCount = COUNT_OF(OPS),
    .classify = classify,
    .estimateSummedLength = estimateSummedLength,
    .limitTypes = limitTypes,
};
