// The linalg dialect. Precast retypes its ops, with their bodies, and folds none.
//
// It has too many named ops to list, so products and convolutions are told by their names. A
// linalg.generic is told by its loops.
#include "Dialects/Known.h"
#include "Support/Checked.h"

#include <mlir-c/AffineExpr.h>
#include <mlir-c/Dialect/Linalg.h>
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

static int64_t lastIndexOfLoop(const Query *query);

static const OpInfo OPS[] = {
    {GENERIC, .refine = refineGeneric},
    {STRUCTURED("fill", MOVE)},
    {STRUCTURED("broadcast", MOVE)},
    {STRUCTURED("transpose", MOVE)},
    {OP("yield", YIELD, ANY_DTYPE)},
    {OP("pack", MOVE, ANY_DTYPE)},
    {OP("unpack", MOVE, ANY_DTYPE)},
    {OP("softmax", SOFTMAX, REAL_DTYPES), .attr = "dimension", .sumsAxisInOwnType = true},
    {.name = "linalg.fill_rng_2d", .role = ROLE_UNKNOWN},
    {.name = "linalg.index", .role = ROLE_OTHER, .attr = "dim", .greatestIndex = lastIndexOfLoop},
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

static bool readIndexingMap(const Query *query, int operand, MlirAffineMap *map) {
  MlirAttribute maps = mlirLinalgGetIndexingMapsAttribute(query->op);
  if (!maps.ptr || mlirArrayAttrGetNumElements(maps) != operandCount(query->op) ||
      operand >= operandCount(query->op))
    return FAIL(query->error, "it has no map for each operand");
  *map = mlirAffineMapAttrGetValue(mlirArrayAttrGetElement(maps, operand));
  if (mlirAffineMapGetNumDims(*map) > MAX_RANK || mlirAffineMapGetNumResults(*map) > MAX_RANK)
    return FAIL(query->error, "it has too many loops");
  return true;
}

static int64_t loopOfIndex(MlirAffineExpr index) {
  if (mlirAffineExprIsADim(index))
    return mlirAffineDimExprGetPosition(index);
  bool isZero = mlirAffineExprIsAConstant(index) && mlirAffineConstantExprGetValue(index) == 0;
  return isZero ? INDEX_ZERO : INDEX_COMPUTED;
}

static bool describeOperandMap(const Query *query, int operand, Shape *map) {
  MlirAffineMap indices;
  if (!readIndexingMap(query, operand, &indices))
    return false;
  *map = (Shape){.rank = (int)mlirAffineMapGetNumResults(indices)};
  for (int axis = 0; axis < map->rank; ++axis)
    map->dims[axis] = loopOfIndex(mlirAffineMapGetResult(indices, axis));
  return true;
}

static void takeLoopSizes(MlirValue operand, const Shape *map, Shape *sizes) {
  Shape shape;
  if (!valueShape(operand, &shape) || shape.rank != map->rank)
    return;
  for (int axis = 0; axis < map->rank; ++axis)
    if (map->dims[axis] >= 0 && shape.dims[axis] != DYNAMIC)
      sizes->dims[map->dims[axis]] = shape.dims[axis];
}

// False if an index is computed, so that two steps may meet at one element.
static bool findUnusedLoops(const Shape *map, int loopCount, AxisSet *unused) {
  *unused = allAxes(loopCount);
  for (int axis = 0; axis < map->rank; ++axis) {
    if (map->dims[axis] == INDEX_COMPUTED)
      return false;
    if (map->dims[axis] >= 0)
      *unused &= ~onlyAxis((int)map->dims[axis]);
  }
  return true;
}

static bool describeLoops(const Query *query, Loops *loops) {
  MlirOperation op = query->op;
  if (resultCount(op) == 0)
    return FAIL(query->error, "its outputs are not tensors");
  MlirAffineMap first;
  if (!readIndexingMap(query, 0, &first))
    return false;
  *loops = (Loops){.sizes = shapeFilled((int)mlirAffineMapGetNumDims(first), DYNAMIC)};
  int firstOutput = operandCount(op) - resultCount(op);
  for (int i = 0; i < operandCount(op); ++i) {
    Shape map;
    if (!describeOperandMap(query, i, &map))
      return false;
    takeLoopSizes(operandOf(op, i), &map, &loops->sizes);
    if (i < firstOutput)
      continue;
    AxisSet unused;
    if (!findUnusedLoops(&map, loops->sizes.rank, &unused))
      return FAIL(query->error, "it computes where an output's elements go");
    if (i > firstOutput && unused != loops->reduced)
      return FAIL(query->error, "its outputs reduce different loops");
    loops->reduced = unused;
  }
  return true;
}

static int64_t lastIndexOfLoop(const Query *query) {
  Query parent = {.op = mlirOperationGetParentOperation(query->op), .error = query->error};
  Loops loops;
  if (!describeLoops(&parent, &loops))
    return DYNAMIC;
  int64_t size = loops.sizes.dims[integerOr(query->op, query->info->attr, 0)];
  return size == DYNAMIC ? DYNAMIC : maxInt(size - 1, 0);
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
    .describeLoops = describeLoops,
    .describeOperandMap = describeOperandMap,
    .limitTypes = limitTypes,
};
