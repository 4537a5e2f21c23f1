#include "Formats/Tosa/Span.h"

#include <ctype.h>

Quoted quoted(Span name) {
  Quoted result = {"'"};
  size_t room = sizeof result.text - sizeof "'...'";
  size_t length = name.size < room ? name.size : room;
  memset(result.text + 1, '?', length);
  for (size_t i = 0; i < length; ++i)
    if (!iscntrl((unsigned char)name.data[i]))
      result.text[1 + i] = name.data[i];
  Span end = spanOf(length < name.size ? "...'" : "'");
  memcpy(result.text + 1 + length, end.data, end.size);
  return result;
}
