// Finds, among many shell patterns, the few that can match a name.
#ifndef PRECAST_SUPPORT_PATTERNS_H
#define PRECAST_SUPPORT_PATTERNS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct PatternIndex {
  struct Clue *clues;
  size_t count;
} PatternIndex;

// The patterns must outlive the index. False if memory ran out.
bool indexPatterns(PatternIndex *index, const char *const *patterns, size_t count);
// Visits at least the number of each pattern that matches the name or a part of it, perhaps twice.
void visitCandidates(const PatternIndex *index, const char *name,
                     void (*visit)(size_t pattern, const char *name, void *argument),
                     void *argument);
void patternIndexRelease(PatternIndex *index);

#endif
