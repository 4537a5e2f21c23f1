#include "Formats/Span.h"

#include <ctype.h>

Quoted quoted(Span name) {
  Quoted result = {.text = "'"};
  char *inside = result.text + 1;
  size_t room = sizeof result.text - sizeof "'...'";
  size_t length = name.size < room ? name.size : room;
  for (size_t i = 0; i < length; ++i)
    inside[i] = (char)(iscntrl((unsigned char)name.data[i]) ? '?' : name.data[i]);
  Span ending = spanOf(length < name.size ? "...'" : "'");
  memcpy(inside + length, ending.data, ending.size);
  return result;
}
