#include "Translate/Source.h"

#include "Support/Checked.h"

#include <stdio.h>
#include <string.h>

static const char *const FRONT_ENDS[] = {"tf", "tfl", "onnx", "stablehlo"};

static bool holdsAt(MlirStringRef source, size_t offset, const char *prefix) {
  size_t length = strlen(prefix);
  return source.length >= offset + length && memcmp(source.data + offset, prefix, length) == 0;
}

static bool contains(MlirStringRef source, const char *word) {
  return memmem(source.data, source.length, word, strlen(word)) != NULL;
}

bool isBytecode(MlirStringRef source) { return holdsAt(source, 0, "ML\xEFR"); }

// Returns the last character of the string or comment that starts at `at`, or else `at`.
static const char *skipOpaque(const char *at, const char *end) {
  if (*at == '/' && at + 1 < end && at[1] == '/') {
    const char *newline = memchr(at, '\n', (size_t)(end - at));
    return newline ? newline : end - 1;
  }
  if (*at != '"')
    return at;
  for (const char *quote = at; (quote = memchr(quote + 1, '"', (size_t)(end - quote - 1)));) {
    const char *escapes = quote;
    while (escapes[-1] == '\\')
      --escapes;
    if ((quote - escapes) % 2 == 0)
      return quote;
  }
  return end - 1;
}

static bool checkNesting(const char *path, MlirStringRef source, Error *error) {
  const char *end = source.data + source.length;
  int depth = 0;
  for (const char *at = source.data; at < end; ++at) {
    at = skipOpaque(at, end);
    bool isArrow = *at == '>' && at > source.data && at[-1] == '-';
    bool isComparison = at + 1 < end && at[1] == '=';
    depth += *at == '(' || *at == '[' || *at == '{' || (*at == '<' && !isComparison);
    depth -= depth > 0 && (*at == ')' || *at == ']' || *at == '}' || (*at == '>' && !isArrow));
    if (depth > MAX_BRACKET_DEPTH) {
      size_t line = 1;
      for (const char *before = source.data; before < at; ++before)
        line += *before == '\n';
      return FAIL(error, "%s:%zu: brackets nest deeper than the limit of %d", path, line,
                  MAX_BRACKET_DEPTH);
    }
  }
  return true;
}

bool prepareSource(const char *path, MlirStringRef *source, Error *error) {
  if (isBytecode(*source))
    return true;
  if (holdsAt(*source, 0, "\xFF\xFE") || holdsAt(*source, 0, "\xFE\xFF"))
    return FAIL(error, "%s is UTF-16; save it as UTF-8", path);
  if (holdsAt(*source, 4, "TOSA") && source->data[3] == '\0')
    return FAIL(error, "%s is a .tosa file; convert it with precast-translate --import-tosa", path);
  if (holdsAt(*source, 0, "\xEF\xBB\xBF"))
    *source = mlirStringRefCreate(source->data + 3, source->length - 3);
  return checkNesting(path, *source, error);
}

// `before` and `after` surround a front end's name.
static bool mentionsFrontEnd(MlirStringRef source, const char *before, const char *after) {
  for (size_t i = 0; i < COUNT_OF(FRONT_ENDS); ++i) {
    char pattern[32];
    snprintf(pattern, sizeof pattern, "%s%s%s", before, FRONT_ENDS[i], after);
    if (contains(source, pattern))
      return true;
  }
  return false;
}

bool usesFrontEndOps(MlirStringRef source) {
  // A front end's first op comes early, and the rest of a model is weights.
  source.length = (size_t)minInt((int64_t)source.length, 1 << 20);
  return !isBytecode(source) && mentionsFrontEnd(source, "= \"", ".");
}

const char *explainParseFailure(MlirStringRef source) {
  static const char *const OLD_TOSA[] = {"\"tosa.const\"() {value =",
                                         "\"tosa.const\"() <{value =",
                                         "new_shape =",
                                         "quantization_info",
                                         "tosa.fully_connected",
                                         "min_fp =",
                                         "{shift = "};
  if (isBytecode(source))
    return NULL;
  if (contains(source, "tosa."))
    for (size_t i = 0; i < COUNT_OF(OLD_TOSA); ++i)
      if (contains(source, OLD_TOSA[i]))
        return "this file is TOSA from before 1.0, which MLIR 22 cannot read; export the model "
               "again with a tool that writes TOSA 1.0, such as tools/precast-export";
  if (mentionsFrontEnd(source, "= ", "."))
    return "Precast reads tf, tfl, onnx and stablehlo ops in generic form only; print it with the "
           "front end's own tool and --mlir-print-op-generic";
  return NULL;
}
