// A pattern is matched against an op's name, and against each name in its location.
#include "Transforms/Precision/KeepPatterns.h"

#include "IR/Location.h"
#include "Rewrite/Remarks.h"
#include "Support/Patterns.h"

#include <fnmatch.h>
#include <string.h>

typedef struct Matcher {
  OptionValue patterns;
  PatternIndex index;
  bool *hasMatched; // one for each pattern
  bool *isNamed;    // the flag of the op at hand
} Matcher;

static void noteMatch(Matcher *matcher, size_t pattern) {
  matcher->hasMatched[pattern] = true;
  *matcher->isNamed = true;
}

static void tryWholeName(size_t pattern, const char *name, void *opaque) {
  Matcher *matcher = opaque;
  if (fnmatch(matcher->patterns.items[pattern], name, 0) == 0)
    noteMatch(matcher, pattern);
}

// A leading part counts too, such as `layer1` in `layer1.0.conv`.
static void tryLocationName(size_t pattern, const char *name, void *opaque) {
  Matcher *matcher = opaque;
  const char *text = matcher->patterns.items[pattern];
  size_t length = strlen(text);
  if (strncmp(name, text, length) == 0 && (!name[length] || strchr("./;:", name[length])))
    noteMatch(matcher, pattern);
  else
    tryWholeName(pattern, name, matcher);
}

// False, so that the search goes on to the location's other names.
static bool matchLocationName(const char *name, void *opaque) {
  Matcher *matcher = opaque;
  visitCandidates(&matcher->index, name, tryLocationName, matcher);
  return false;
}

static void matchOps(Graph *graph, Matcher *matcher, bool *isNamed) {
  for (size_t i = 0; i < graph->ops.count; ++i) {
    MlirOperation op = graph->ops.items[i];
    matcher->isNamed = &isNamed[i];
    visitCandidates(&matcher->index, opName(op), tryWholeName, matcher);
    anyLocationName(mlirOperationGetLocation(op), matchLocationName, matcher);
  }
  for (size_t i = 0; i < matcher->patterns.count; ++i)
    if (!matcher->hasMatched[i])
      emitWarning(mlirOperationGetLocation(graph->module),
                  "keep pattern '%s' matches no op name and no location name",
                  matcher->patterns.items[i]);
}

void findNamedOps(Graph *graph, OptionValue patterns, bool *isNamed) {
  if (patterns.count == 0)
    return;
  Matcher matcher = {.patterns = patterns, .hasMatched = calloc(patterns.count, sizeof(bool))};
  bool isIndexed = indexPatterns(&matcher.index, patterns.items, patterns.count);
  if (checkMemory(graph, isIndexed && matcher.hasMatched))
    matchOps(graph, &matcher, isNamed);
  patternIndexRelease(&matcher.index);
  free(matcher.hasMatched);
}
