//   dense<"0x010001"> : tensor<3xi1>    =>    dense<"0x05"    > : tensor<3xi1>
#include "Translate/Masks.h"

#include "Support/Checked.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

typedef struct Cursor {
  const char *at, *end;
} Cursor;

static bool skip(Cursor *cursor, const char *phrase) {
  size_t length = strlen(phrase);
  if ((size_t)(cursor->end - cursor->at) < length || memcmp(cursor->at, phrase, length) != 0)
    return false;
  cursor->at += length;
  return true;
}

// The cursor stands at the quote that ends the digits. Zero unless a tensor of i1 follows.
static int64_t countTruthValues(Cursor cursor) {
  int64_t count = 1;
  if (!skip(&cursor, "\"> : tensor<"))
    return 0;
  while (!skip(&cursor, "i1>")) {
    int64_t size = 0;
    for (; cursor.at < cursor.end && isdigit((unsigned char)*cursor.at) && size < INT_MAX;
         ++cursor.at)
      size = size * 10 + (*cursor.at - '0');
    if (!skip(&cursor, "x") || !checkedMultiply(count, size, &count))
      return 0;
  }
  return count;
}

static bool holdsZerosAndOnes(const char *digits, int64_t count) {
  for (int64_t i = 0; i < count; ++i)
    if (digits[2 * i] != '0' || (digits[2 * i + 1] != '0' && digits[2 * i + 1] != '1'))
      return false;
  return true;
}

static void pack(const char *digits, int64_t count, char *packed) {
  static const char HEX[] = "0123456789ABCDEF";
  memset(packed, ' ', 2 * (size_t)count + 1);
  for (int64_t first = 0; first < count; first += CHAR_BIT) {
    unsigned byte = 0;
    for (int64_t i = first; i < minInt(first + CHAR_BIT, count); ++i)
      byte |= (unsigned)(digits[2 * i + 1] == '1') << (i - first);
    *packed++ = HEX[byte >> 4];
    *packed++ = HEX[byte & 0xF];
  }
  *packed = '"';
}

bool packMasks(MlirStringRef text, Buffer **copy, Error *error) {
  Cursor cursor = {.at = text.data, .end = text.data + text.length};
  *copy = NULL;
  while ((cursor.at = memchr(cursor.at, '"', (size_t)(cursor.end - cursor.at)))) {
    ++cursor.at;
    const char *digits = skip(&cursor, "0x") ? cursor.at : NULL;
    const char *quote = digits ? memchr(digits, '"', (size_t)(cursor.end - digits)) : NULL;
    if (!quote)
      continue;
    cursor.at = quote;
    int64_t count = countTruthValues(cursor);
    if (count < 2 || (quote - digits) / 2 != count || (quote - digits) % 2 != 0 ||
        !holdsZerosAndOnes(digits, count))
      continue;
    if (!*copy) {
      *copy = bufferAllocate(text.length, error);
      if (!*copy)
        return false;
      memcpy((*copy)->data, text.data, text.length);
    }
    pack(digits, count, (char *)(*copy)->data + (digits - text.data));
  }
  return true;
}
