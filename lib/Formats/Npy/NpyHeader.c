// Parses the header's text by recursive descent. It takes just this much of Python, with any
// spacing, either kind of quotes, and a comma before a closing bracket:
//
//   dictionary = "{" entry "," entry "," entry "}"      each key once, in any order
//   entry      = "'descr'" ":" string
//              | "'fortran_order'" ":" ("True" | "False")
//              | "'shape'" ":" "(" [dimension {"," dimension}] ")"
#include "Formats/Npy/NpyHeader.h"

#include "Support/Checked.h"

#include <ctype.h>
#include <string.h>

typedef struct Scanner {
  const char *file; // messages count bytes from here
  const char *next, *end;
  Error *error;
} Scanner;

static bool failExpecting(const Scanner *s, const char *expected) {
  return FAIL(s->error, "the header is damaged: expected %s at byte %td", expected,
              s->next - s->file);
}

static bool atDigit(const Scanner *s) {
  return s->next < s->end && isdigit((unsigned char)*s->next);
}

static void skipSpace(Scanner *s) {
  while (s->next < s->end && isspace((unsigned char)*s->next))
    ++s->next;
}

// Skips spaces, and then the token if it comes next.
static bool accept(Scanner *s, const char *token) {
  skipSpace(s);
  size_t length = strlen(token);
  if ((size_t)(s->end - s->next) < length || memcmp(s->next, token, length) != 0)
    return false;
  s->next += length;
  return true;
}

// Skips spaces, and then one character if it is among `characters`. Returns it, or else zero.
static char acceptOneOf(Scanner *s, const char *characters) {
  skipSpace(s);
  if (s->next == s->end || *s->next == '\0' || !strchr(characters, *s->next))
    return '\0';
  char found = *s->next;
  ++s->next;
  return found;
}

static bool parseString(Scanner *s, char *text, size_t capacity) {
  char quote = acceptOneOf(s, "'\"");
  if (!quote)
    return failExpecting(s, "a string");
  for (size_t i = 0; i < capacity && s->next < s->end && isprint((unsigned char)*s->next); ++i) {
    text[i] = *s->next;
    ++s->next;
    if (text[i] == quote) {
      text[i] = '\0';
      return true;
    }
  }
  return failExpecting(s, "the end of a string");
}

// False on overflow.
static bool appendDigit(int64_t *number, char digit) {
  if (!checkedMultiply(*number, 10, number))
    return false;
  return checkedAdd(*number, digit - '0', number);
}

static bool parseDimension(Scanner *s, int64_t *dimension) {
  if (!atDigit(s))
    return failExpecting(s, "a dimension");
  *dimension = 0;
  for (; atDigit(s); ++s->next)
    if (!appendDigit(dimension, *s->next))
      return FAIL(s->error, "a dimension overflows 64 bits");
  accept(s, "L"); // Python 2's long integers
  return true;
}

static bool parseShape(Scanner *s, NpyHeader *header) {
  Shape *shape = &header->shape;
  if (!accept(s, "("))
    return failExpecting(s, "a shape");
  bool mayContinue = true;
  while (!accept(s, ")")) {
    if (!mayContinue)
      return failExpecting(s, "',' or ')'");
    if (shape->rank == MAX_RANK)
      return FAIL(s->error, "the array has more than %d dimensions", MAX_RANK);
    if (!parseDimension(s, &shape->dims[shape->rank]))
      return false;
    ++shape->rank;
    mayContinue = accept(s, ",");
  }
  return true;
}

static bool parseDescr(Scanner *s, NpyHeader *header) {
  if (acceptOneOf(s, "[("))
    return FAIL(s->error, "the array has a structured type; save one field of it");
  return parseString(s, header->descr, sizeof header->descr);
}

static bool parseOrder(Scanner *s, NpyHeader *header) {
  if (accept(s, "True"))
    header->fortranOrder = true;
  else if (accept(s, "False"))
    header->fortranOrder = false;
  else
    return failExpecting(s, "True or False");
  return true;
}

static const struct {
  const char *name;
  bool (*parseValue)(Scanner *, NpyHeader *);
} KEYS[] = {
    {.name = "descr", .parseValue = parseDescr},
    {.name = "fortran_order", .parseValue = parseOrder},
    {.name = "shape", .parseValue = parseShape},
};

// `seen` has a flag for each of KEYS.
static bool parseEntry(Scanner *s, bool *seen, NpyHeader *header) {
  char key[32];
  if (!parseString(s, key, sizeof key))
    return false;
  if (!accept(s, ":"))
    return failExpecting(s, "':'");
  for (size_t i = 0; i < COUNT_OF(KEYS); ++i) {
    if (strcmp(key, KEYS[i].name) == 0 && !seen[i]) {
      seen[i] = true;
      return KEYS[i].parseValue(s, header);
    }
  }
  return FAIL(s->error, "the header is damaged: the key '%s' is unknown or doubled", key);
}

static bool parseDictionary(Scanner *s, NpyHeader *header) {
  if (!accept(s, "{"))
    return failExpecting(s, "'{'");
  bool seen[COUNT_OF(KEYS)] = {false};
  bool mayContinue = true;
  while (!accept(s, "}")) {
    if (!mayContinue)
      return failExpecting(s, "',' or '}'");
    if (!parseEntry(s, seen, header))
      return false;
    mayContinue = accept(s, ",");
  }
  for (size_t i = 0; i < COUNT_OF(KEYS); ++i)
    if (!seen[i])
      return FAIL(s->error, "the header is damaged: it has no '%s'", KEYS[i].name);
  skipSpace(s);
  if (s->next != s->end)
    return failExpecting(s, "its end");
  return true;
}

static bool startsWith(const char *data, size_t size, const char *prefix) {
  return size >= strlen(prefix) && memcmp(data, prefix, strlen(prefix)) == 0;
}

// From protocol 2, a pickle starts with the byte 0x80 and the protocol's number.
static bool isPickle(const char *data, size_t size) {
  enum { FIRST_PROTOCOL = 2, LAST_PROTOCOL = 5 };
  return size >= 2 && data[0] == '\x80' && data[1] >= FIRST_PROTOCOL && data[1] <= LAST_PROTOCOL;
}

static bool refuseOtherFormat(const char *data, size_t size, Error *error) {
  if (!size)
    return FAIL(error, "the file is empty");
  if (startsWith(data, size, "PK\3\4"))
    return FAIL(error, "this is a zip archive, such as .npz; save one array with numpy.save");
  if (isPickle(data, size))
    return FAIL(error, "this is a pickle, which is never loaded; save the array with numpy.save");
  return FAIL(error, "this is not a .npy file");
}

bool npyParseHeader(const char *data, size_t size, NpyHeader *header, Error *error) {
  if (!startsWith(data, size, NPY_MAGIC))
    return refuseOtherFormat(data, size, error);
  if (size < NPY_LENGTH_AT + sizeof(uint32_t))
    return FAIL(error, "the file is truncated in its header");

  int major = (unsigned char)data[NPY_MAJOR_AT];
  int minor = (unsigned char)data[NPY_MINOR_AT];
  if (major < 1 || major > 3 || minor != 0)
    return FAIL(error, "the .npy version is %d.%d; only 1.0, 2.0 and 3.0 are known", major, minor);

  size_t lengthSize = major == 1 ? sizeof(uint16_t) : sizeof(uint32_t);
  size_t textAt = NPY_LENGTH_AT + lengthSize;
  uint32_t textLength = 0;
  memcpy(&textLength, data + NPY_LENGTH_AT, lengthSize);
  if (textLength > size - textAt)
    return FAIL(error, "the file is truncated in its header");

  *header = (NpyHeader){.dataOffset = textAt + textLength};
  Scanner scanner = {
      .file = data, .next = data + textAt, .end = data + header->dataOffset, .error = error};
  return parseDictionary(&scanner, header);
}
