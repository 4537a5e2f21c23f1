// A pattern's clue is its longest run of plain characters, which any name that it matches must
// hold:
//
//   *.layer12.*      .layer12.
//
// The clues are sorted, so those that start at some place in a name are found by narrowing a range,
// one character at a time.
#include "Support/Patterns.h"

#include <stdlib.h>
#include <string.h>

typedef struct Clue {
  const char *text;
  size_t length, pattern;
} Clue;

// What follows a bracket or a backslash may not be plain, and is not looked at.
static Clue clueOf(const char *text, size_t pattern) {
  Clue best = {.text = text, .pattern = pattern};
  while (true) {
    size_t length = strcspn(text, "*?[\\");
    if (length > best.length)
      best = (Clue){.text = text, .length = length, .pattern = pattern};
    if (text[length] != '*' && text[length] != '?')
      return best;
    text += length + 1;
  }
}

static int compareClues(const void *left, const void *right) {
  const Clue *a = left;
  const Clue *b = right;
  int order = memcmp(a->text, b->text, a->length < b->length ? a->length : b->length);
  return order ? order : (a->length > b->length) - (a->length < b->length);
}

bool indexPatterns(PatternIndex *index, const char *const *patterns, size_t count) {
  *index = (PatternIndex){.clues = calloc(count + 1, sizeof(Clue)), .count = count};
  if (!index->clues)
    return false;
  for (size_t i = 0; i < count; ++i)
    index->clues[i] = clueOf(patterns[i], i);
  qsort(index->clues, count, sizeof(Clue), compareClues);
  return true;
}

// The clues in the range agree before `depth`, and are all longer.
static const Clue *firstNotBelow(const Clue *low, const Clue *high, size_t depth, int character) {
  while (low < high) {
    const Clue *middle = low + (high - low) / 2;
    if ((unsigned char)middle->text[depth] < character)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

void visitCandidates(const PatternIndex *index, const char *name,
                     void (*visit)(size_t pattern, const char *name, void *argument),
                     void *argument) {
  const Clue *first = index->clues;
  const Clue *end = first + index->count;
  for (; first < end && first->length == 0; ++first)
    visit(first->pattern, name, argument);
  for (const char *start = name; *start; ++start) {
    const Clue *low = first;
    const Clue *high = end;
    for (size_t depth = 0; low < high && start[depth]; ++depth) {
      int character = (unsigned char)start[depth];
      low = firstNotBelow(low, high, depth, character);
      high = firstNotBelow(low, high, depth, character + 1);
      for (; low < high && low->length == depth + 1; ++low)
        visit(low->pattern, name, argument);
    }
  }
}

void patternIndexRelease(PatternIndex *index) {
  free(index->clues);
  *index = (PatternIndex){0};
}
