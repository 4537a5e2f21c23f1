#include "Formats/ByteSpan.h"

#include <ctype.h>

Quoted quoted(ByteSpan name) {
  Quoted result = {.text = "'"};
  char *inside = result.text + 1;
  size_t room = sizeof result.text - sizeof "'...'";
  size_t length = name.size < room ? name.size : room;
  for (size_t i = 0; i < length; ++i)
    inside[i] = (char)(iscntrl((unsigned char)name.data[i]) ? '?' : name.data[i]);
  ByteSpan ending = spanOf(length < name.size ? "...'" : "'");
  memcpy(inside + length, ending.data, ending.size);
  return result;
}
