// One pass over the text counts ( [ { < up and their partners down, outside strings and comments.
// It does not pair them: a wrong partner is left for the parser to report. Most of a model's text
// is weights in long strings, so those are skipped with memchr.
#include "Translate/Brackets.h"

#include <string.h>

// Whether an odd number of backslashes comes before this character of a string.
static bool isEscaped(const char *at) {
  const char *firstBackslash = at;
  while (firstBackslash[-1] == '\\')
    --firstBackslash;
  return (at - firstBackslash) % 2 != 0;
}

// The first `wanted` after `at`, or null.
static const char *findAfter(const char *at, const char *end, char wanted) {
  return memchr(at + 1, wanted, (size_t)(end - at - 1));
}

// The last character of the string or comment that starts at `at`, or else `at`.
static const char *skipStringOrComment(const char *at, const char *end) {
  const char *last = at;
  if (*at == '"') {
    do
      last = findAfter(last, end, '"');
    while (last && isEscaped(last));
  } else if (*at == '/' && at + 1 < end && at[1] == '/') {
    last = findAfter(at, end, '\n');
  }
  return last ? last : end - 1;
}

// 1 for an opening bracket, -1 for a closing one, and otherwise 0. "<=" and "->" are neither.
static int depthChange(const char *start, const char *at, const char *end) {
  switch (*at) {
  case '(':
  case '[':
  case '{': return 1;
  case '<': return at + 1 < end && at[1] == '=' ? 0 : 1;
  case ')':
  case ']':
  case '}': return -1;
  case '>': return at > start && at[-1] == '-' ? 0 : -1;
  default: return 0;
  }
}

static size_t lineOf(const char *start, const char *at) {
  size_t line = 1;
  for (const char *before = start; before < at; ++before)
    if (*before == '\n')
      ++line;
  return line;
}

bool checkBracketDepth(const char *path, MlirStringRef source, Error *error) {
  const char *start = source.data;
  const char *end = start + source.length;
  int depth = 0;
  for (const char *at = start; at < end; ++at) {
    at = skipStringOrComment(at, end);
    depth += depthChange(start, at, end);
    if (depth < 0)
      depth = 0;
    if (depth > MAX_BRACKET_DEPTH)
      return FAIL(error, "%s:%zu: brackets nest deeper than the limit of %d", path,
                  lineOf(start, at), MAX_BRACKET_DEPTH);
  }
  return true;
}
