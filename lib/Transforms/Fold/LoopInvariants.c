// JAX hands a recurrent layer's weights round its loop, as if they might change. A value that the
// body returns as it came is used from outside instead, where it can fold and be stored narrow:
//
//   while(%w, %h0) { ^(%v, %h):              while(%h0) { ^(%h):
//     return %v, dot(%h, %v)          =>       return dot(%h, %w)
//   }                                        }
//
// An op cannot lose results, so the regions move into a new one.
#include "Transforms/Fold/Flatten.h"

#include "IR/Marks.h"
#include "Rewrite/Erase.h"
#include "Rewrite/Remarks.h"

enum { CONDITION, BODY, REGIONS };

static bool isInvariant(MlirOperation loop, int index) {
  MlirBlock body = entryBlock(loop, BODY);
  MlirValue argument = mlirBlockGetArgument(body, index);
  MlirType type = mlirValueGetType(operandOf(loop, index));
  return operandOf(terminatorOf(body), index).ptr == argument.ptr &&
         mlirTypeEqual(type, mlirValueGetType(argument)) &&
         mlirTypeEqual(type, mlirValueGetType(mlirOperationGetResult(loop, index))) &&
         mlirTypeEqual(type,
                       mlirValueGetType(mlirBlockGetArgument(entryBlock(loop, CONDITION), index)));
}

// What the loop still carries.
typedef struct Carried {
  ValueList starts, nexts, results;
  VECTOR(MlirType) types;
} Carried;

static bool listCarried(MlirOperation loop, Carried *carried) {
  MlirOperation yield = terminatorOf(entryBlock(loop, BODY));
  for (int i = 0; i < operandCount(loop); ++i) {
    MlirValue result = mlirOperationGetResult(loop, i);
    if (isInvariant(loop, i))
      continue;
    if (!VECTOR_PUSH(&carried->starts, operandOf(loop, i)) ||
        !VECTOR_PUSH(&carried->nexts, operandOf(yield, i)) ||
        !VECTOR_PUSH(&carried->results, result) ||
        !VECTOR_PUSH(&carried->types, mlirValueGetType(result)))
      return false;
  }
  return true;
}

static void rebuildLoop(Graph *graph, MlirOperation loop, const Carried *carried) {
  MlirOperation smaller =
      createOpWithRegions(opName(loop), mlirOperationGetLocation(loop), &carried->starts,
                          carried->types.items, (int)carried->types.count, REGIONS);
  for (intptr_t i = 0; i < mlirOperationGetNumDiscardableAttributes(loop); ++i) {
    MlirNamedAttribute attr = mlirOperationGetDiscardableAttribute(loop, i);
    setAttr(smaller, mlirIdentifierStr(attr.name).data, attr.attribute);
  }
  // That is about the first result, which may now be another.
  setAttr(smaller, RANGE_ATTR, NO_ATTR);
  mlirBlockInsertOwnedOperationBefore(mlirOperationGetBlock(loop), loop, smaller);
  mlirOperationSetOperands(terminatorOf(entryBlock(loop, BODY)), (intptr_t)carried->nexts.count,
                           carried->nexts.items);
  size_t kept = carried->results.count;
  for (int i = operandCount(loop) - 1; i >= 0; --i) {
    MlirValue result = mlirOperationGetResult(loop, i);
    if (kept > 0 && carried->results.items[kept - 1].ptr == result.ptr) {
      --kept;
      mlirValueReplaceAllUsesOfWith(result, mlirOperationGetResult(smaller, (intptr_t)kept));
      continue;
    }
    mlirValueReplaceAllUsesOfWith(result, operandOf(loop, i));
    for (int region = 0; region < REGIONS; ++region) {
      MlirBlock block = entryBlock(loop, region);
      mlirValueReplaceAllUsesOfWith(mlirBlockGetArgument(block, i), operandOf(loop, i));
      mlirBlockEraseArgument(block, (unsigned)i);
    }
  }
  for (int region = 0; region < REGIONS; ++region)
    mlirRegionTakeBody(mlirOperationGetRegion(smaller, region),
                       mlirOperationGetRegion(loop, region));
  eraseShell(graph, loop);
}

static void dropInvariantsOf(Graph *graph, MlirOperation loop) {
  Carried carried = {0};
  if (checkMemory(graph, listCarried(loop, &carried)) && carried.starts.count > 0 &&
      carried.starts.count < (size_t)operandCount(loop)) {
    explain(graph, loop, "took %zu unchanging value(s) out of %s",
            (size_t)operandCount(loop) - carried.starts.count, opName(loop));
    rebuildLoop(graph, loop, &carried);
  }
  VECTOR_FREE(&carried.starts);
  VECTOR_FREE(&carried.nexts);
  VECTOR_FREE(&carried.results);
  VECTOR_FREE(&carried.types);
}

// Backward, since an outer loop may pass a value through an inner one.
void dropLoopInvariants(Graph *graph) {
  for (size_t i = graph->ops.count; i-- > 0;) {
    MlirOperation op = graph->ops.items[i];
    if (isLive(graph, op) && roleOf(graph, op) == ROLE_WHILE &&
        dialectOf(graph, op)->wrapsLayersInCalls && !isMarkedKeep(op))
      dropInvariantsOf(graph, op);
  }
}
