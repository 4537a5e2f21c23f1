// Each op that widens is marked precast.compressed, which keeps later folds from undoing it. Other
// tools do not know the mark, and fold arith's cast of a tensor. So beside structured ops the cast
// is the body of one, which they leave.
//
// A look-up takes its rows from the narrow table, and only those are widened:
//
//   %rows = gather(const : f32, %ids)    =>    %rows = cast(gather(const : f16, %ids)) : f32
#include "Transforms/Compress/Widening.h"

#include "IR/Marks.h"
#include "Rewrite/Bodies.h"
#include "Rewrite/Erase.h"
#include "Rewrite/Layers.h"
#include "Transforms/Precision/RetypeCast.h"

Wideners findWideners(Graph *graph) {
  Wideners wideners = {.usual = usualCastDialect(graph)};
  FOR_EACH (MlirOperation, op, &graph->ops)
    if (dialectOf(graph, *op)->emitCastInBody)
      wideners.structured = dialectOf(graph, *op);
  return wideners;
}

const Dialect *widenerOf(Graph *graph, MlirValue weight, const Wideners *wideners) {
  const Dialect *dialect = castDialect(graph, weight, firstUser(weight), wideners->usual);
  bool isTensor = mlirTypeIsARankedTensor(mlirValueGetType(weight));
  if (dialect == fallbackDialect() && wideners->structured && isTensor)
    return wideners->structured;
  return dialect;
}

// One constant op, and the constants that stand for it.
typedef struct Replacement {
  Graph *graph;
  const EncodedWeight *encoded;
  const Dialect *widener;
  MlirType tableType; // the constant's own
  MlirValue narrow;   // for a float
  BuiltLevels levels; // else
} Replacement;

static Builder decoderBefore(const Replacement *replacement, MlirOperation op) {
  Builder b = builderBefore(replacement->graph, op);
  b.dialect = replacement->widener;
  b.emitter.decodes = true;
  return b;
}

static bool takesWholeRows(const Replacement *replacement, const WeightReader *reader) {
  Graph *graph = replacement->graph;
  const Grouping *grouping = &replacement->levels.grouping;
  MlirOperation op = reader->layer;
  if (!reader->isInOrder || !isLookUp(graph, op) || replacement->encoded->scales.dtype)
    return false;
  if (!replacement->narrow.ptr &&
      (grouping->inner != 1 || grouping->length != reader->summed.length ||
       grouping->length % grouping->size != 0))
    return false;
  if (structuredOpAround(graph, op).ptr)
    return replacement->widener->emitDecodedElement && valueRank(operandOf(op, 0)) == 2 &&
           mlirTypeEqual(mlirValueGetType(operandOf(op, 0)), replacement->tableType);
  const Dialect *dialect = dialectOf(graph, op);
  return dialect == replacement->widener && dialect->gathersRows && dialect->gathersRows(op) &&
         valueCount(operandOf(op, 0)) > 0 &&
         (replacement->narrow.ptr || valueCount(resultOf(op)) > 0);
}

static MlirValue buildNarrowRows(Builder *b, MlirValue narrow, MlirOperation lookUp) {
  DType wide = valueDType(resultOf(lookUp));
  if (structuredOpAround(b->graph, lookUp).ptr) {
    MlirType element = elementTypeOf(mlirValueGetType(narrow));
    MlirValue value = emitOp(&b->emitter, opName(lookUp), element,
                             VALUES(narrow, operandOf(lookUp, 1), operandOf(lookUp, 2)), NULL);
    return fallbackDialect()->emitCast(&b->emitter, value, wide);
  }
  Shape table;
  valueShape(operandOf(lookUp, 0), &table);
  return buildCast(b, buildGatherFrom(b, lookUp, narrow, &table), wide);
}

static void replaceLookUps(const Replacement *replacement, MlirValue table) {
  Graph *graph = replacement->graph;
  WeightReaders readers = {0};
  findWeightReaders(graph, table, &readers);
  FOR_EACH (const WeightReader, reader, &readers) {
    if (isErased(reader->layer) || !takesWholeRows(replacement, reader))
      continue;
    Builder b = decoderBefore(replacement, reader->layer);
    MlirValue rows = replacement->narrow.ptr
                         ? buildNarrowRows(&b, replacement->narrow, reader->layer)
                         : buildDecodedRows(&b, &replacement->levels, reader->layer);
    copyMark(definingOp(rows), reader->layer, RANGE_ATTR);
    replaceOp(graph, reader->layer, rows);
  }
  VECTOR_FREE(&readers);
}

static MlirValue buildWholeWeight(const Replacement *replacement, MlirOperation constant) {
  const EncodedWeight *encoded = replacement->encoded;
  MlirType type = mlirValueGetType(resultOf(constant));
  Builder b = decoderBefore(replacement, constant);
  if (!replacement->narrow.ptr)
    return buildDecoded(&b, &replacement->levels, type);
  MlirValue wide = b.dialect->emitCastInBody
                       ? b.dialect->emitCastInBody(&b.emitter, replacement->narrow, dtypeOf(type))
                       : buildCast(&b, replacement->narrow, dtypeOf(type));
  if (!encoded->scales.dtype)
    return wide;
  b.emitter.decodes = false;
  return buildMultiply(
      &b, wide, buildConstantAlong(&b, &encoded->scales, encoded->storage, wide, encoded->axis));
}

void replaceWeight(Graph *graph, const Wideners *wideners, MlirOperation constant,
                   const EncodedWeight *encoded) {
  MlirValue weight = resultOf(constant);
  Replacement replacement = {.graph = graph,
                             .encoded = encoded,
                             .widener = widenerOf(graph, weight, wideners),
                             .tableType = mlirValueGetType(weight)};
  Builder own = builderBefore(graph, constant);
  Tensor narrow = encoded->narrow;
  valueShape(weight, &narrow.shape);
  if (narrow.dtype)
    replacement.narrow = buildConstant(&own, &narrow, encoded->storage);
  else
    replacement.levels = buildLevels(&own, &encoded->levels, encoded->storage);
  replaceLookUps(&replacement, weight);
  if (!isErased(constant))
    replaceOp(graph, constant, buildWholeWeight(&replacement, constant));
}
