// The linalg dialect. Most of its ops have a body, which the passes read as they would any other
// ops.
//
// It has too many named ops to list, so products and convolutions are told by their names. A
// linalg.generic is told by its loops and its body.
#include "Dialects/Upstream/Linalg.h"

#include "Dialects/Known.h"
#include "Support/Checked.h"

#include <string.h>

// A body computes with arith, which has neither unsigned types nor arithmetic on truth values.
#define BODY_TYPES (REAL_DTYPES | SIGNED_DTYPES)

#define OP(name_, role_, types_)                                                                   \
  .name = "linalg." name_, .role = ROLE_##role_, .ports = "T:T", .types = (types_)
#define STRUCTURED(name_, role_) OP(name_, role_, BODY_TYPES), .body.isStructured = true
#define GENERIC(role_) STRUCTURED("generic", role_), .body.hasFreeBody = true
#define CONTRACTS .describeContraction = describeLinalgContraction

// Such an op is a broadcast, a transpose or a copy.
static bool onlyYieldsItsInput(MlirOperation op) {
  MlirBlock body = entryBlock(op, 0);
  if (operandCount(op) != 2 || resultCount(op) != 1 || !body.ptr)
    return false;
  MlirOperation first = mlirBlockGetFirstOperation(body);
  return opIs(first, "linalg.yield") &&
         operandOf(first, 0).ptr == mlirBlockGetArgument(body, 0).ptr;
}

static const OpInfo *refineGeneric(MlirOperation op) {
  static const OpInfo MOVING = {GENERIC(MOVE), .body.isParallel = true};
  static const OpInfo PARALLEL = {GENERIC(OTHER), .body.isParallel = true};
  static const OpInfo PRODUCT = {GENERIC(MATMUL), CONTRACTS};
  static const OpInfo CONVOLUTION = {GENERIC(CONVOLUTION), CONTRACTS};
  static const OpInfo REDUCING = {GENERIC(OTHER)};
  if (!attrMentions(op, "iterator_types", "reduction"))
    return onlyYieldsItsInput(op) ? &MOVING : &PARALLEL;
  Error ignored;
  Contraction contraction;
  if (!describeLinalgContraction(&(Query){.op = op, .error = &ignored}, &contraction))
    return &REDUCING;
  return slidesOverInput(op) ? &CONVOLUTION : &PRODUCT;
}

static int64_t lastIndexOfLoop(const Query *query) {
  Query parent = {.op = mlirOperationGetParentOperation(query->op), .error = query->error};
  Loops loops;
  if (!describeLinalgLoops(&parent, &loops))
    return DYNAMIC;
  return lastIndexOfSize(loops.sizes.dims[integerOr(query->op, query->info->attr, 0)]);
}

static const OpInfo OPS[] = {
    {GENERIC(OTHER), .refine = refineGeneric},
    {STRUCTURED("fill", MOVE)},
    {STRUCTURED("broadcast", MOVE)},
    {STRUCTURED("transpose", MOVE)},
    {OP("yield", YIELD, ANY_DTYPE)},
    {OP("pack", MOVE, ANY_DTYPE)},
    {OP("unpack", MOVE, ANY_DTYPE)},
    {OP("softmax", SOFTMAX, REAL_DTYPES), .attr = "dimension", .sumsAxisInOwnType = true},
    {.name = "linalg.fill_rng_2d", .role = ROLE_UNKNOWN},
    {.name = "linalg.index",
     .role = ROLE_OTHER,
     .attr = "dim",
     .countsLoop = true,
     .greatestIndex = lastIndexOfLoop},
};

static const OpInfo *classify(const char *name) {
  static const OpInfo PRODUCT = {STRUCTURED("*matmul*", MATMUL), CONTRACTS};
  static const OpInfo CONVOLUTION = {STRUCTURED("*conv*", CONVOLUTION), CONTRACTS};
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

static bool isWideIntegerSum(const Query *query, DType dtype) {
  MlirOperation op = query->op;
  return roleContracts(query->info->role) && resultCount(op) == 1 && !dtypeIsFloat(dtype) &&
         dtype == valueDType(resultOf(op)) &&
         dtypeBits(valueDType(operandOf(op, 0))) < dtypeBits(dtype);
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
  if (isWideIntegerSum(query, from))
    return "it sums integers in a wider type than theirs";
  return NULL;
}

const Dialect LINALG_DIALECT = {
    .name = "linalg",
    .ops = OPS,
    .opCount = COUNT_OF(OPS),
    .classify = classify,
    .describeLoops = describeLinalgLoops,
    .describeOperandMap = describeLinalgMap,
    .limitTypes = limitTypes,
    .emitsOperator = linalgEmitsOperator,
    .emitElementwise = emitLinalgElementwise,
    .emitCastInBody = emitLinalgCast,
    .emitBroadcast = emitLinalgBroadcast,
    .emitDecoding = emitLinalgDecoding,
    .emitDecodedElement = emitLinalgDecodedElement,
    .emitReshape = emitLinalgReshape,
    .emitConcat = emitLinalgConcat,
};
