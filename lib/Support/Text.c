#include "Support/Text.h"

#include "Support/Vector.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

// Makes room for `more` characters and the terminating zero.
static bool reserve(Text *text, size_t more) {
  if (vectorReserve(&text->data, &text->capacity, text->length + more + 1, sizeof(char)))
    return true;
  text->failed = true;
  return false;
}

void textAppend(Text *text, const char *data, size_t length) {
  if (!length)
    return;
  if (!reserve(text, length))
    return;
  memcpy(text->data + text->length, data, length);
  text->length += length;
  text->data[text->length] = '\0';
}

// Formats twice: first to measure, then to write.
void textFormat(Text *text, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  int length = vsnprintf(NULL, 0, format, arguments);
  va_end(arguments);
  if (length <= 0)
    return;
  if (!reserve(text, (size_t)length))
    return;
  va_start(arguments, format);
  vsnprintf(text->data + text->length, (size_t)length + 1, format, arguments);
  va_end(arguments);
  text->length += (size_t)length;
}

void textAppendItem(Text *text, const char *item) {
  textFormat(text, "%s%s", text->length ? ", " : "", item);
}

void textFree(Text *text) {
  free(text->data);
  *text = (Text){0};
}
