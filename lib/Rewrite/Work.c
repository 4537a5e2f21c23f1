// A contraction does one multiply-add for each term of each element of its result.
#include "Rewrite/Work.h"

#include "Rewrite/Describe.h"

#include <math.h>

static void multiplyBySize(Work *work, int64_t size) {
  if (size == DYNAMIC)
    work->isDynamic = true;
  else
    work->multiplyAdds *= (double)size;
}

static Work workOfEachStep(const Shape *steps) {
  Work work = {.multiplyAdds = 1};
  for (int axis = 0; axis < steps->rank; ++axis)
    multiplyBySize(&work, steps->dims[axis]);
  return work;
}

Work workOf(Graph *graph, MlirOperation op) {
  Shape result;
  Loops loops;
  if (!roleContracts(roleOf(graph, op)) || resultCount(op) != 1 || operandCount(op) < 2 ||
      !valueShape(resultOf(op), &result))
    return (Work){0};
  if (describeLoops(graph, op, &loops))
    return workOfEachStep(&loops.sizes);
  Work work = workOfEachStep(&result);
  double terms = summedLength(graph, op);
  if (isfinite(terms)) {
    work.multiplyAdds *= terms;
    return work;
  }
  Contraction contraction;
  Shape weight;
  if (!describeContraction(graph, op, &contraction) ||
      !valueShape(operandOf(op, contraction.weight), &weight) || shapeDynamicCount(&weight) == 0)
    return (Work){0};
  for (int i = 0; i < contraction.summed.count; ++i)
    if (contraction.summed.items[i].weight < weight.rank)
      multiplyBySize(&work, weight.dims[contraction.summed.items[i].weight]);
  return work;
}
