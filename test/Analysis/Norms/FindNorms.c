// Prints what Analysis/Norms/Norms.h finds in each function of a module.
//
//   test-find-norms FILE
//
// A line gives the op's name and what holds of it. A value or an op is known by the name in its
// location, as in `loc("gamma")`, and the last part of a line has the named ops that are listed.
#include "Analysis/Norms/Norms.h"
#include "common/LoadModel.h"
#include "common/ToolContext.h"

#include <stdio.h>

static void printName(const char *before, MlirLocation location) {
  if (mlirLocationIsAName(location))
    printf("%s%s", before, mlirIdentifierStr(mlirLocationNameGetName(location)).data);
}

static void printOps(const OpList *ops) {
  printf(", %zu ops", ops->count);
  FOR_EACH (MlirOperation, op, ops)
    printName(" ", mlirOperationGetLocation(*op));
  printf("\n");
}

static void printNormalization(const Normalization *found) {
  printf("%s along [", found->kind == BY_LENGTH ? "length" : "sum");
  const char *separator = "";
  for (int axis = 0; axis < found->shape.rank; ++axis) {
    if (!axisIn(axis, found->axes))
      continue;
    printf("%s%d", separator, axis);
    separator = ", ";
  }
  printf("] <= %.3g", found->limit);
  if (found->uncentred.ptr) {
    printName(" (", mlirValueGetLocation(found->uncentred));
    printf(" up to 1e6 gives %.3g, up to 1e38 %.3g)", limitGiven(found, 1e6),
           limitGiven(found, 1e38));
  }
  for (int i = 0; i < MOST_NORM_FACTORS; ++i)
    if (found->factors[i].ptr)
      printName(" times ", mlirValueGetLocation(found->factors[i]));
  if (found->data.ptr)
    printName(" of ", mlirValueGetLocation(found->data));
  if (found->guard.ptr)
    printf(", epsilon %g is operand %d of %s", found->epsilon, found->epsilonOperand,
           opName(found->guard));
}

static void printFindings(Graph *graph, MlirOperation op) {
  OpList ops = {0};
  Normalization found;
  bool isSteady = findNormalization(graph, op, &found, &ops);
  if (!isSteady)
    ops.count = 0;
  if (isSteady || findDriftingNormalization(graph, op, &found, &ops)) {
    printf("%s: %s", opName(op), isSteady ? "" : "drifting ");
    printNormalization(&found);
    printOps(&ops);
  }
  ops.count = 0;
  if (subtractsOwnMaximum(graph, op, &ops)) {
    printf("%s: subtracts its maximum", opName(op));
    printOps(&ops);
  }
  ops.count = 0;
  if (sumsShiftedExponentials(graph, op, &ops)) {
    printf("%s: has a term of one", opName(op));
    printOps(&ops);
  }
  VECTOR_FREE(&ops);
}

static bool printModule(MlirModule module) {
  Graph graph;
  RunState run = {0};
  if (graphOpen(&graph, mlirModuleGetOperation(module), CHOOSE_AS_SOURCES, &run)) {
    FOR_EACH (MlirOperation, op, &graph.ops) {
      if (roleOf(&graph, *op) == ROLE_FUNCTION)
        printf("@%s\n", stringOr(*op, "sym_name", ""));
      printFindings(&graph, *op);
    }
  }
  return graphClose(&graph);
}

int main(int argc, char **argv) {
  if (argc != 2)
    return EXIT_FAILURE;
  MlirContext context = createToolContext();
  MlirModule module = loadModel(context, argv[1]);
  bool success = module.ptr && printModule(module);
  if (module.ptr)
    mlirModuleDestroy(module);
  mlirContextDestroy(context);
  return success ? EXIT_SUCCESS : EXIT_FAILURE;
}
