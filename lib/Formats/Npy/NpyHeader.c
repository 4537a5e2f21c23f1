#include "Formats/Npy/NpyHeader.h"

#include "Support/Checked.h"

#include <ctype.h>
#include <string.h>

typedef struct Scanner {
  const char *file, *next, *end;
  Error *error;
} Scanner;

static bool damaged(const Scanner *s, const char *expected) {
  return FAIL(s->error, "the header is damaged: expected %s at byte %td", expected,
              s->next - s->file);
}

static void skipSpace(Scanner *s) {
  while (s->next < s->end && isspace((unsigned char)*s->next))
    ++s->next;
}

static bool accept(Scanner *s, const char *token) {
  skipSpace(s);
  size_t length = strlen(token);
  if ((size_t)(s->end - s->next) < length || memcmp(s->next, token, length) != 0)
    return false;
  s->next += length;
  return true;
}

static bool parseString(Scanner *s, char *text, size_t capacity) {
  if (!accept(s, "'") && !accept(s, "\""))
    return damaged(s, "a string");
  char quote = s->next[-1];
  for (size_t i = 0; i < capacity && s->next < s->end && isprint((unsigned char)*s->next); ++i) {
    text[i] = *s->next++;
    if (text[i] == quote) {
      text[i] = '\0';
      return true;
    }
  }
  return damaged(s, "the end of a string");
}

static bool parseDimension(Scanner *s, int64_t *dimension) {
  if (s->next == s->end || !isdigit((unsigned char)*s->next))
    return damaged(s, "a dimension");
  for (*dimension = 0; s->next < s->end && isdigit((unsigned char)*s->next); ++s->next)
    if (!checkedMultiply(*dimension, 10, dimension) ||
        !checkedAdd(*dimension, *s->next - '0', dimension))
      return FAIL(s->error, "a dimension overflows 64 bits");
  accept(s, "L"); // Python 2's long integers
  return true;
}

static bool parseShape(Scanner *s, NpyHeader *header) {
  Shape *shape = &header->shape;
  if (!accept(s, "("))
    return damaged(s, "a shape");
  while (!accept(s, ")")) {
    if (shape->rank == MAX_RANK)
      return FAIL(s->error, "the array has more than %d dimensions", MAX_RANK);
    if (!parseDimension(s, &shape->dims[shape->rank++]))
      return false;
    if (!accept(s, ","))
      return accept(s, ")") || damaged(s, "',' or ')'");
  }
  return true;
}

static bool parseDescr(Scanner *s, NpyHeader *header) {
  if (accept(s, "[") || accept(s, "("))
    return FAIL(s->error, "the array has a structured type; save one field of it");
  return parseString(s, header->descr, sizeof header->descr);
}

static bool parseOrder(Scanner *s, NpyHeader *header) {
  header->fortranOrder = accept(s, "True");
  return header->fortranOrder || accept(s, "False") || damaged(s, "True or False");
}

static const struct {
  const char *name;
  bool (*parse)(Scanner *, NpyHeader *);
} KEYS[] = {{"descr", parseDescr}, {"fortran_order", parseOrder}, {"shape", parseShape}};

static bool parseEntry(Scanner *s, bool *seen, NpyHeader *header) {
  char key[32];
  if (!parseString(s, key, sizeof key))
    return false;
  if (!accept(s, ":"))
    return damaged(s, "':'");
  for (size_t i = 0; i < COUNT_OF(KEYS); ++i) {
    if (strcmp(key, KEYS[i].name) == 0 && !seen[i]) {
      seen[i] = true;
      return KEYS[i].parse(s, header);
    }
  }
  return FAIL(s->error, "the header is damaged: the key '%s' is unknown or doubled", key);
}

static bool parseDictionary(Scanner *s, NpyHeader *header) {
  bool seen[COUNT_OF(KEYS)] = {false};
  if (!accept(s, "{"))
    return damaged(s, "'{'");
  for (bool more = true; !accept(s, "}"); more = accept(s, ",")) {
    if (!more)
      return damaged(s, "',' or '}'");
    if (!parseEntry(s, seen, header))
      return false;
  }
  for (size_t i = 0; i < COUNT_OF(KEYS); ++i)
    if (!seen[i])
      return FAIL(s->error, "the header is damaged: it has no '%s'", KEYS[i].name);
  skipSpace(s);
  return s->next == s->end || damaged(s, "its end");
}

static bool refuseOtherFormat(const char *data, size_t size, Error *error) {
  if (!size)
    return FAIL(error, "the file is empty");
  if (size >= 4 && memcmp(data, "PK\3\4", 4) == 0)
    return FAIL(error, "this is a zip archive, such as .npz; save one array with numpy.save");
  if (size >= 2 && data[0] == '\x80' && data[1] >= 2 && data[1] <= 5)
    return FAIL(error, "this is a pickle, which is never loaded; save the array with numpy.save");
  return FAIL(error, "this is not a .npy file");
}

bool npyParseHeader(const char *data, size_t size, NpyHeader *header, Error *error) {
  enum { VERSION_AT = sizeof NPY_MAGIC - 1, LENGTH_AT = VERSION_AT + 2 };
  if (size < VERSION_AT || memcmp(data, NPY_MAGIC, VERSION_AT) != 0)
    return refuseOtherFormat(data, size, error);
  if (size < LENGTH_AT + sizeof(uint32_t))
    return FAIL(error, "the file is truncated in its header");
  int major = (unsigned char)data[VERSION_AT];
  int minor = (unsigned char)data[VERSION_AT + 1];
  if (major < 1 || major > 3 || minor != 0)
    return FAIL(error, "the .npy version is %d.%d; only 1.0, 2.0 and 3.0 are known", major, minor);
  size_t start = LENGTH_AT + (major == 1 ? 2 : 4);
  uint32_t length = 0;
  memcpy(&length, data + LENGTH_AT, start - LENGTH_AT);
  if (length > size - start)
    return FAIL(error, "the file is truncated in its header");
  *header = (NpyHeader){.dataOffset = start + length};
  return parseDictionary(&(Scanner){data, data + start, data + start + length, error}, header);
}
