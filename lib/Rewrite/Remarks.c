#include "Rewrite/Remarks.h"

#include "Bridge/Bridge.h"

#include <stdarg.h>
#include <stdio.h>

void explain(Graph *graph, MlirOperation op, const char *format, ...) {
  if (!graph->explains)
    return;
  char message[2 * sizeof(Error)]; // room for an error and the words around it
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  bridgeEmit(MlirDiagnosticRemark, mlirOperationGetLocation(op), message);
}

void decline(Graph *graph, MlirOperation op) {
  if (graphError(graph)->fatal)
    reportError(graph, op);
  else if (!graph->hidesDeclines)
    explain(graph, op, "left %s: %s", opName(op), graphError(graph)->message);
}

void declineForMissingWeights(Graph *graph, MlirOperation op) {
  RunState *run = graph->constants.run;
  if (!run->warnedOfMissingWeights)
    emitWarning(mlirOperationGetLocation(op),
                "some weights are elided or are function arguments, so the folds that need their "
                "values are declined; explain=true lists them");
  run->warnedOfMissingWeights = true;
  decline(graph, op);
}

void reportError(Graph *graph, MlirOperation op) {
  if (!graph->failed)
    emitError(mlirOperationGetLocation(op), "%s", graphError(graph)->message);
  graph->failed = true;
}

void failPass(Graph *graph, MlirOperation op, const char *format, ...) {
  Error error;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(error.message, sizeof error.message, format, arguments);
  va_end(arguments);
  errorSet(graphError(graph), "%s", error.message);
  reportError(graph, op);
}
