// A growable string. It starts zeroed. Appending never fails aloud: test `failed` once, at the end.
#ifndef PRECAST_SUPPORT_TEXT_H
#define PRECAST_SUPPORT_TEXT_H

#include "Support/Error.h"

#include <stddef.h>

typedef struct Text {
  char *data; // null while the text is empty, and otherwise ends with a zero
  size_t length, capacity;
  bool failed; // memory ran out, and something is missing
} Text;

void textAppend(Text *text, const char *data, size_t length);
PRINTF_LIKE(2) void textFormat(Text *text, const char *format, ...);
// Appends a word to a comma-separated list.
void textAppendItem(Text *text, const char *item);
void textFree(Text *text);

static inline const char *textString(const Text *text) { return text->data ? text->data : ""; }

#endif
