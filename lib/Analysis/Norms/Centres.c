// Both forms are followed back element by element (Tracer.h), so it does not matter how an exporter
// has spelled their means and broadcasts.
#include "Analysis/Norms/Centres.h"

#include "Analysis/Norms/Means.h"
#include "Analysis/Norms/Sources.h"

#include <math.h>

// What the op squares, or null.
static MlirValue squaredBy(Graph *graph, MlirOperation op) {
  Operator which = elementwiseOperatorOf(graph, op);
  bool isProduct = which == OPERATOR_MULTIPLY && operandOf(op, 0).ptr == operandOf(op, 1).ptr;
  return which == OPERATOR_SQUARE || isProduct ? operandOf(op, 0) : NO_VALUE;
}

// The one sum over whole axes that the value is the mean of, element for element. Else null.
static MlirOperation sumBehindMean(Graph *graph, MlirValue mean) {
  MlirOperation scaling = definingOp(mean);
  Operator which = elementwiseOperatorOf(graph, scaling);
  if (which != OPERATOR_DIVIDE && which != OPERATOR_MULTIPLY)
    return NO_OP;
  MlirOperation sum = definingOp(operandOf(scaling, 0));
  Tracer tracer = {.graph = graph};
  Uniform factor;
  if (roleOf(graph, sum) != ROLE_REDUCE || infoOf(graph, sum)->op != OPERATOR_ADD ||
      !readUniform(&tracer, operandOf(scaling, 1), &factor))
    return NO_OP;
  double count = summedLength(graph, sum);
  double gain = which == OPERATOR_DIVIDE ? count / factor.value : count * factor.value;
  return fabs(gain - 1) <= unitInLastPlace(valueDType(mean)) ? sum : NO_OP;
}

bool findOnePassVariance(Graph *graph, MlirOperation op, OnePassVariance *found) {
  if (elementwiseOperatorOf(graph, op) != OPERATOR_SUBTRACT)
    return false;
  found->mean = squaredBy(graph, definingOp(operandOf(op, 1)));
  found->sumOfSquares = sumBehindMean(graph, operandOf(op, 0));
  MlirOperation sum = found->mean.ptr ? sumBehindMean(graph, found->mean) : NO_OP;
  AxisSet axes;
  if (!sum.ptr || !found->sumOfSquares.ptr || !describeReducedAxes(graph, sum, &axes) ||
      !describeReducedAxes(graph, found->sumOfSquares, &found->summed))
    return false;
  found->data = operandOf(sum, 0);
  return axes == found->summed &&
         squaredBy(graph, definingOp(operandOf(found->sumOfSquares, 0))).ptr == found->data.ptr &&
         valueRank(found->mean) + listOfAxes(axes).rank == valueRank(found->data);
}

// Takes the element back to the difference that it is, and finds that one's first operand.
static bool findCentred(Tracer *tracer, Element *difference, Element *centred) {
  skipMoves(tracer, difference);
  return elementwiseOperatorOf(tracer->graph, definingOp(difference->value)) == OPERATOR_SUBTRACT &&
         operandElement(tracer->graph, difference, 0, centred);
}

bool areCentredAlike(Graph *graph, MlirValue one, MlirValue other) {
  Tracer tracer = {.graph = graph, .nextVariable = MAX_RANK};
  Element first;
  Element second;
  Element firstData;
  Element secondData;
  Gap gap;
  if (!anyElementOf(graph, one, &first) || !anyElementOf(graph, other, &second) ||
      !shapeEqual(&first.index.shape, &second.index.shape))
    return false;
  return findCentred(&tracer, &first, &firstData) && findCentred(&tracer, &second, &secondData) &&
         areSameElement(&tracer, firstData, secondData) &&
         readGapBetweenMeans(&tracer, &first, &second, &gap) &&
         gap.exactShare <= unitInLastPlace(valueDType(one));
}
