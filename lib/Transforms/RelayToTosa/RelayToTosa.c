// Lowers the relay dialect to TOSA that passes strict validation, or fails and names the op.
//
// Norms and dropout first become plain relay arithmetic, and casts within an op become ops. Then
// each op is lowered alone (LowerOps.c), and all that it became is checked against TOSA's own table
// of types. So a rule need not know which types TOSA lacks:
//
//   relay.relu(%x) : f32    =>    tosa.clamp(%x) {min_val = 0, max_val = inf}
//   relay.relu(%x) : f64    =>    error: cannot lower relay.relu: TOSA has no tosa.clamp of f64
#include "Dialects/Known.h"
#include "Dialects/Ports.h"
#include "IR/Marks.h"
#include "Rewrite/Erase.h"
#include "Rewrite/Remarks.h"
#include "Rewrite/Shunned.h"
#include "Transforms/Passes.h"
#include "Transforms/RelayToTosa/Level.h"
#include "Transforms/RelayToTosa/Lowering.h"
#include "Transforms/RelayToTosa/TosaMoves.h"

// Two types with several dynamic dimensions may be equal where their shapes are not.
static bool checkReshape(Graph *graph, MlirOperation op) {
  if (roleOf(graph, op) != ROLE_RESHAPE)
    return true;
  Shape shape = rankedShapeOf(resultOf(op));
  if (shapeDynamicCount(&shape) > 1)
    return GRAPH_FAIL(graph, "tosa.reshape can work out only one dynamic dimension");
  return true;
}

static DTypeSet legalTypesOf(const OpInfo *info, bool strict) {
  DTypeSet legal = info->types;
  // The table leaves out quantised layers, since the precision passes must not make them.
  if (roleContracts(info->role))
    legal |= ONLY(I8) | (strict ? 0 : ONLY(I32));
  if (strict)
    return legal;
  bool onlyMoves =
      info->role == ROLE_CONSTANT || (roleMovesData(info->role) && info->role != ROLE_MAX_POOL);
  return legal | (onlyMoves ? ANY_DTYPE : ONLY(F64));
}

static bool checkBuilt(Graph *graph, MlirOperation built, bool strict) {
  const OpInfo *info = infoOf(graph, built);
  MlirValue result = resultOf(built);
  MlirValue data = operandCount(built) ? operandOf(built, firstDataOperand(info)) : result;
  if (!TOSA_DIALECT.takesShapeOf(mlirValueGetType(data)) ||
      !TOSA_DIALECT.takesShapeOf(mlirValueGetType(result)))
    return GRAPH_FAIL(graph, "TOSA has no empty tensors");
  if (!checkReshape(graph, built))
    return false;
  DType dtype = valueDType(data);
  if (info->role == ROLE_CAST) {
    if (strict && !TOSA_DIALECT.castIsLegal(dtype, valueDType(result)))
      return GRAPH_FAIL(graph, "TOSA has no cast from %s to %s", dtypeName(dtype),
                        dtypeName(valueDType(result)));
    return true;
  }
  if (!opIs(built, "tosa.const_shape") && !dtypeIn(dtype, legalTypesOf(info, strict)))
    return GRAPH_FAIL(graph, "TOSA has no %s of %s", opName(built),
                      typeText(elementTypeOf(mlirValueGetType(data))).text);
  return true;
}

// Null if the op cannot be lowered. Lists the new ops either way.
static MlirValue buildReplacement(Graph *graph, MlirOperation op, bool strict, OpList *built) {
  if (!checkReshape(graph, op))
    return NO_VALUE;
  // The C API cannot step back from an op, so this marks where the new ones start.
  MlirOperation marker = createOp("builtin.unrealized_conversion_cast",
                                  mlirOperationGetLocation(op), NULL, 0, NULL, 0, NULL);
  mlirBlockInsertOwnedOperationBefore(mlirOperationGetBlock(op), op, marker);
  Builder b = builderBefore(graph, op);
  b.dialect = &TOSA_DIALECT;
  MlirValue value = lowerOp(&b, op, strict);
  if (value.ptr) {
    Shape shape = rankedShapeOf(resultOf(op));
    value = buildReshape(&b, value, &shape);
  }
  for (MlirOperation next = mlirOperationGetNextInBlock(marker); next.ptr != op.ptr;
       next = mlirOperationGetNextInBlock(next))
    checkMemory(graph, VECTOR_PUSH(built, next));
  mlirOperationDestroy(marker);
  return value;
}

static bool checkAllBuilt(Graph *graph, const OpList *built, bool strict) {
  FOR_EACH (const MlirOperation, op, built)
    if (!checkBuilt(graph, *op, strict))
      return false;
  return true;
}

// One warning is enough to send the user to the validator.
static void warnOfLevel(Graph *graph, const OpList *built) {
  RunState *run = graph->constants.run;
  FOR_EACH (const MlirOperation, op, built) {
    if (run->warnedOfLevel || checkLevel(graph, *op))
      continue;
    run->warnedOfLevel = true;
    emitWarning(mlirOperationGetLocation(*op),
                "the TOSA for this op is past level 8K, and needs level none: it has %s",
                graphError(graph)->message);
  }
}

static void refuse(Graph *graph, MlirOperation op) {
  failPass(graph, op, "cannot lower %s: %s", opName(op), graphError(graph)->message);
}

static void lowerRelayOp(Graph *graph, const Options *options, MlirOperation op) {
  OpList built = {0};
  MlirValue value = buildReplacement(graph, op, options->strict, &built);
  if (value.ptr && checkAllBuilt(graph, &built, options->strict)) {
    explain(graph, op, "lowered %s to %zu TOSA op(s)", opName(op), built.count);
    if (options->strict)
      warnOfLevel(graph, &built);
    if (built.count) {
      copyMark(definingOp(value), op, RANGE_ATTR);
      copyMark(definingOp(value), op, COMPRESSED_ATTR);
    }
    replaceOp(graph, op, value);
  } else {
    refuse(graph, op);
  }
  FOR_EACH (MlirOperation, unused, &built)
    eraseIfDead(graph, *unused);
  VECTOR_FREE(&built);
}

static bool isLiveRelayOp(Graph *graph, MlirOperation op) {
  return isLive(graph, op) && dialectOf(graph, op) == &RELAY_DIALECT;
}

static bool checkPlain(Graph *graph, MlirOperation op) {
  if (roleOf(graph, op) == ROLE_UNKNOWN)
    return GRAPH_FAIL(graph, "it depends on a cycle of ops");
  if (touchesEncoding(op))
    return GRAPH_FAIL(graph, "a tensor has an encoding, which its TOSA ops would lose");
  return true;
}

static void simplifyRelayOps(Graph *graph, const Options *options) {
  FOR_EACH (MlirOperation, op, &graph->ops) {
    if (!isLiveRelayOp(graph, *op))
      continue;
    eraseIfDead(graph, *op);
    if (!isErased(*op) && !(checkPlain(graph, *op) && simplifyOp(graph, options, *op)))
      refuse(graph, *op);
  }
  graphRefresh(graph);
}

void lowerRelayToTosa(Graph *graph, const Options *options) {
  simplifyRelayOps(graph, options);
  // An empty tensor cannot be lowered, but a concatenation drops it, so those wait until last.
  FOR_EACH (MlirOperation, op, &graph->ops)
    if (isLiveRelayOp(graph, *op) && valueCount(resultOf(*op)) != 0)
      lowerRelayOp(graph, options, *op);
  FOR_EACH (MlirOperation, op, &graph->ops)
    if (isLiveRelayOp(graph, *op))
      lowerRelayOp(graph, options, *op);
}
