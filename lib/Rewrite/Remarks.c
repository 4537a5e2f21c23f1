#include "Rewrite/Remarks.h"

#include "Bridge/Bridge.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

// A number, or a name with a dot inside it. A type such as f16 is neither.
static bool isParticular(const char *word, size_t length) {
  const char *start = word + strspn(word, "([-");
  const char *dot = memchr(word, '.', length);
  return isdigit((unsigned char)*start) || strncmp(start, "inf,", strlen("inf,")) == 0 ||
         (dot && isalpha((unsigned char)dot[1]));
}

bool haveSameWords(const char *a, const char *b) {
  while (*a && *b) {
    size_t first = strcspn(a, " ");
    size_t second = strcspn(b, " ");
    bool areEqual = first == second && strncmp(a, b, first) == 0;
    if (!areEqual && !(isParticular(a, first) && isParticular(b, second)))
      return false;
    a += first + strspn(a + first, " ");
    b += second + strspn(b + second, " ");
  }
  return *a == *b;
}

void appendGist(Text *text, const char *message) {
  for (const char *word = message; *word;) {
    size_t length = strcspn(word, " ");
    textFormat(text, "%.*s ", isParticular(word, length) ? 0 : (int)length, word);
    word += length + strspn(word + length, " ");
  }
}

static void addToGroup(Graph *graph, MlirLocation location, const char *message) {
  FOR_EACH (RemarkGroup, group, &graph->remarkGroups) {
    if (haveSameWords(textString(&group->example), message)) {
      ++group->count;
      return;
    }
  }
  RemarkGroup group = {.location = location, .count = 1};
  textFormat(&group.example, "%s", message);
  if (!checkMemory(graph, !group.example.failed && VECTOR_PUSH(&graph->remarkGroups, group)))
    textFree(&group.example);
}

static int compareGroups(const void *left, const void *right) {
  const RemarkGroup *a = left;
  const RemarkGroup *b = right;
  if (a->count == b->count)
    return strcmp(textString(&a->example), textString(&b->example));
  return a->count > b->count ? -1 : 1;
}

void emitRemarkGroups(Graph *graph) {
  if (graph->remarkGroups.items)
    qsort(graph->remarkGroups.items, graph->remarkGroups.count, sizeof(RemarkGroup), compareGroups);
  FOR_EACH (RemarkGroup, group, &graph->remarkGroups) {
    Text message = {0};
    textFormat(&message, "%" PRId64 " %s: %s", group->count,
               group->count == 1 ? "op" : "ops, such as this one", textString(&group->example));
    bridgeEmit(MlirDiagnosticRemark, group->location, textString(&message));
    textFree(&message);
    textFree(&group->example);
  }
  VECTOR_FREE(&graph->remarkGroups);
}

const char *whyUnknown(Graph *graph, MlirOperation op) {
  if (infoOf(graph, op)->operandCast)
    return "it casts its operands, which precast-simplify-inference must spell out first";
  return isMalformed(graph, op) ? graphError(graph)->message
                                : "Precast does not know which types it accepts";
}

bool isExplaining(const Graph *graph) {
  return graph->explains || graph->constants.run->services.recordDecision;
}

static void announce(Graph *graph, Decision decision, const char *format, va_list arguments) {
  if (!isExplaining(graph))
    return;
  char message[2 * sizeof(Error)]; // room for an error and the words around it
  vsnprintf(message, sizeof message, format, arguments);
  decision.pass = graph->constants.residence.stage;
  decision.message = message;
  const Services *services = &graph->constants.run->services;
  if (services->recordDecision)
    services->recordDecision(&decision);
  MlirLocation location = mlirOperationGetLocation(decision.op);
  if (graph->explains == EXPLAIN_SUMMARY)
    addToGroup(graph, location, message);
  else if (graph->explains)
    bridgeEmit(MlirDiagnosticRemark, location, message);
}

void explain(Graph *graph, MlirOperation op, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  announce(graph, (Decision){.op = op, .isChange = true}, format, arguments);
  va_end(arguments);
}

void explainRetyped(Graph *graph, MlirOperation op, DType dtype, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  announce(graph, (Decision){.op = op, .isChange = true, .dtype = dtypeName(dtype)}, format,
           arguments);
  va_end(arguments);
}

void explainLeft(Graph *graph, MlirOperation op, DType dtype, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  announce(graph, (Decision){.op = op, .dtype = dtype ? dtypeName(dtype) : NULL}, format,
           arguments);
  va_end(arguments);
}

void decline(Graph *graph, MlirOperation op) {
  if (graphError(graph)->fatal)
    reportError(graph, op);
  else if (!graph->hidesDeclines)
    explainLeft(graph, op, DTYPE_NONE, "left %s: %s", opName(op), graphError(graph)->message);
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
