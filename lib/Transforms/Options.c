// Each option is a row that holds its name, its default, its parser and its place in Options. MLIR
// has already cut the text into values, so a parser sees one word, or one list of them.
#include "Transforms/Options.h"

#include "Support/Checked.h"
#include "Transforms/Compress/Encodings.h"

#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <strings.h>

static const char *wordOf(OptionValue value) {
  assert(value.count == 1);
  return value.items[0];
}

static bool isWord(OptionValue value, const char *word) {
  return strcasecmp(wordOf(value), word) == 0;
}

static bool refuseWord(const char *word, const char *choices, Error *error) {
  return FAIL(error, "'%s' is not one of: %s", word, choices);
}

static bool parseFlag(OptionValue value, void *field, Error *error) {
  (void)error;
  *(bool *)field = isWord(value, "true");
  return true;
}

// It takes all that MLIR takes for a flag.
static bool parseExplaining(OptionValue value, void *field, Error *error) {
  Explaining *explaining = field;
  if (isWord(value, "true") || isWord(value, "1"))
    *explaining = EXPLAIN_EACH;
  else if (isWord(value, "false") || isWord(value, "0"))
    *explaining = EXPLAIN_NOTHING;
  else if (isWord(value, "summary"))
    *explaining = EXPLAIN_SUMMARY;
  else
    return refuseWord(wordOf(value), "true, false, summary", error);
  return true;
}

static bool parseList(OptionValue value, void *field, Error *error) {
  (void)error;
  *(OptionValue *)field = value;
  return true;
}

static bool parseText(OptionValue value, void *field, Error *error) {
  (void)error;
  *(const char **)field = wordOf(value);
  return true;
}

static bool parseStorage(OptionValue value, void *field, Error *error) {
  StorageChoice *choice = field;
  if (isWord(value, "keep"))
    *choice = CHOOSE_AS_SOURCES;
  else if (isWord(value, "inline"))
    *choice = CHOOSE_INLINE;
  else if (isWord(value, "resource"))
    *choice = CHOOSE_RESOURCE;
  else
    return refuseWord(wordOf(value), "keep, inline, resource", error);
  return true;
}

static bool parseOverflow(OptionValue value, void *field, Error *error) {
  Overflow *overflow = field;
  if (isWord(value, "saturate"))
    *overflow = OVERFLOW_SATURATE;
  else if (isWord(value, "error"))
    *overflow = OVERFLOW_ERROR;
  else if (isWord(value, "keep"))
    *overflow = OVERFLOW_KEEP;
  else
    return refuseWord(wordOf(value), "saturate, error, keep", error);
  return true;
}

static bool parseEvidence(OptionValue value, void *field, Error *error) {
  for (Evidence evidence = 0; evidence < EVIDENCE_COUNT; ++evidence) {
    if (isWord(value, evidenceName(evidence))) {
      *(Evidence *)field = evidence;
      return true;
    }
  }
  return refuseWord(wordOf(value), "proved, observed, assumed", error);
}

static DType dtypeNamed(const char *word) { return dtypeParse(word, strlen(word)); }

static bool parseAccumulate(OptionValue value, void *field, Error *error) {
  bool *isNarrow = field;
  *isNarrow = isWord(value, "narrow");
  if (!*isNarrow && dtypeNamed(wordOf(value)) != DTYPE_F32)
    return refuseWord(wordOf(value), "f32, narrow", error);
  return true;
}

bool parseType(const char *word, DTypeSet allowed, DType *dtype, Error *error) {
  *dtype = dtypeNamed(word);
  if (dtypeIn(*dtype, allowed))
    return true;
  Text choices = {0};
  for (DType each = FIRST_DTYPE; each < DTYPE_COUNT; ++each)
    if (dtypeIn(each, allowed))
      textAppendItem(&choices, dtypeName(each));
  refuseWord(word, textString(&choices), error);
  textFree(&choices);
  return false;
}

static bool parseHalfType(OptionValue value, void *field, Error *error) {
  return parseType(wordOf(value), HALF_DTYPES, field, error);
}

static bool parseStoredType(OptionValue value, void *field, Error *error) {
  return parseType(wordOf(value), STORED_DTYPES, field, error);
}

static bool parsePrecision(OptionValue value, void *field, Error *error) {
  return parseType(wordOf(value), HALF_DTYPES | ONLY(F32), field, error);
}

// Zero if it is no unit.
static int64_t bytesInUnit(const char *unit) {
  enum { SPELLINGS = 3, BITS_PER_STEP = 10 };
  static const char *const UNITS[][SPELLINGS] = {
      {"", "B", "bytes"}, {"K", "KB", "KiB"}, {"M", "MB", "MiB"}, {"G", "GB", "GiB"}};
  for (size_t step = 0; step < COUNT_OF(UNITS); ++step)
    for (int spelling = 0; spelling < SPELLINGS; ++spelling)
      if (strcasecmp(unit, UNITS[step][spelling]) == 0)
        return (int64_t)1 << (BITS_PER_STEP * step);
  return 0;
}

bool parseBytes(OptionValue value, void *field, Error *error) {
  const char *word = wordOf(value);
  char *unit;
  errno = 0;
  long long number = strtoll(word, &unit, 10);
  bool isSize = errno == 0 && isdigit((unsigned char)*word) && bytesInUnit(unit) > 0;
  if (!isSize || !checkedMultiply(number, bytesInUnit(unit), field))
    return FAIL(error, "'%s' is not a size, such as 4096, 64KiB or 16MiB", word);
  return true;
}

bool parseGroup(OptionValue value, void *field, Error *error) {
  enum { SMALLEST = 4 };
  const char *word = wordOf(value);
  char *end;
  errno = 0;
  long long size = strtoll(word, &end, 10);
  bool isSize = errno == 0 && !*end && size >= SMALLEST && size % 2 == 0;
  *(int64_t *)field = isSize ? size : WHOLE_CHANNEL;
  return isSize || isWord(value, "channel") ||
         FAIL(error, "'%s' is neither channel nor an even number from %d up", word, SMALLEST);
}

static bool isSupportedPair(DType from, DType to) {
  DTypeSet integers = (SIGNED_DTYPES | UNSIGNED_DTYPES) & ~(ONLY(I4) | ONLY(U4) | ONLY(I48));
  if (from == DTYPE_I1)
    return dtypeIn(to, ONLY(I1) | ONLY(U8) | ONLY(I8) | ONLY(I32));
  if (dtypeIn(from, REAL_DTYPES))
    return dtypeIn(to, REAL_DTYPES);
  return dtypeIn(from, integers | ONLY(I4) | ONLY(U4)) && dtypeIn(to, integers);
}

static bool addPair(TypePairs *pairs, const char *fromWord, const char *toWord, Error *error) {
  DType from;
  DType to;
  if (!parseType(fromWord, ANY_DTYPE, &from, error))
    return false;
  if (!parseType(toWord, ANY_DTYPE, &to, error))
    return false;
  if (!isSupportedPair(from, to))
    return FAIL(error,
                "%s to %s is not supported; the pairs are: among f64, f32, f16 and bf16; among "
                "i8, i16, i32, i64, ui8, ui16, ui32 and ui64; i4 or ui4 to one of those; i1 to "
                "ui8, i8 or i32",
                dtypeName(from), dtypeName(to));
  if (pairs->targetOf[from] && pairs->targetOf[from] != to)
    return FAIL(error, "%s is given two targets", dtypeName(from));
  pairs->targetOf[from] = to;
  return true;
}

// A pass lists `from` before `to`, so that has been read.
static bool parseTargets(OptionValue to, void *field, Error *error) {
  TypePairs *pairs = field;
  if (pairs->from.count != to.count)
    return FAIL(error, "'from' lists %zu type(s) and 'to' %zu; they must pair up",
                pairs->from.count, to.count);
  for (size_t i = 0; i < to.count; ++i)
    if (!addPair(pairs, pairs->from.items[i], to.items[i], error))
      return false;
  return true;
}

#define SPEC(name_, kind_, initial_, help_)                                                        \
  .spec = {.name = (name_), .kind = OPTION_##kind_, .initial = (initial_), .help = (help_)}
#define FIELD(field, parser) .parse = (parser), .offset = offsetof(Options, field)

const Option EXPLAIN_OPTION = {
    SPEC("explain", MODE, "false",
         "true: remark on each op that is changed or declined, with the reason; summary: once for "
         "each reason"),
    FIELD(explain, parseExplaining),
};
const Option STORAGE_OPTION = {
    SPEC("storage", TEXT, "keep",
         "The form of new constants: keep (as their sources), inline or resource"),
    FIELD(storage, parseStorage),
};
const Option MAX_GROWTH_OPTION = {
    SPEC("max-growth", TEXT, "1MiB", "The most bytes that one fold may add, such as 4096 or 16MiB"),
    FIELD(maxGrowth, parseBytes),
};
const Option CONVERT_IO_OPTION = {
    SPEC("convert-io", FLAG, "false", "Change the signatures of public functions too"),
    FIELD(convertIo, parseFlag),
};
const Option ACCUMULATE_OPTION = {
    SPEC("accumulate", TEXT, "f32", "The type in which 16-bit floats are summed: f32 or narrow"),
    FIELD(accumulateNarrow, parseAccumulate),
};
const Option OVERFLOW_OPTION = {
    SPEC("overflow", TEXT, "saturate",
         "saturate or error, for a constant that does not fit; or keep each op that is not proved "
         "to fit"),
    FIELD(overflow, parseOverflow),
};
const Option KEEP_OPTION = {
    SPEC("keep", LIST, "", "Op names, or patterns on location names, that stay in f32"),
    FIELD(keep, parseList),
};
const Option EVIDENCE_OPTION = {
    SPEC("evidence", TEXT, "assumed",
         "The least evidence on which an op goes narrow: proved, observed or assumed"),
    FIELD(evidence, parseEvidence),
};
const Option STRICT_OPTION = {
    SPEC("strict", FLAG, "true", "Refuse types that MLIR accepts but the TOSA specification lacks"),
    FIELD(strict, parseFlag),
};
const Option FROM_TYPES_OPTION = {
    SPEC("from", LIST, "", "The types to replace"),
    FIELD(pairs.from, parseList),
};
const Option TO_TYPES_OPTION = {
    SPEC("to", LIST, "", "The type that replaces each"),
    FIELD(pairs, parseTargets),
};
const Option TO_HALF_OPTION = {
    SPEC("to", TEXT, "f16", "The narrow type: f16 or bf16"),
    FIELD(target, parseHalfType),
    .pipelineName = "precision",
};
const Option TO_STORED_OPTION = {
    SPEC("to", TEXT, "f16", "The stored type: f16, bf16, f8E4M3FN, f8E5M2, i8 or i4"),
    FIELD(target, parseStoredType),
};
const Option GROUP_OPTION = {
    SPEC("group", TEXT, "32", "For i8 and i4, the values that share a scale: a number, or channel"),
    FIELD(group, parseGroup),
};
const Option PLAN_OPTION = {
    SPEC("plan", TEXT, "", "A JSON file that gives each layer's type and its weight's encoding"),
    FIELD(planPath, parseText),
};
const Option PRECISION_OPTION = {
    SPEC("precision", TEXT, "f32", "f32, f16 or bf16"),
    FIELD(target, parsePrecision),
};

bool parseOptions(const PassSpec *spec, const OptionValue *values, Options *options, Error *error) {
  *options = (Options){0};
  for (size_t i = 0; spec->options[i]; ++i) {
    const Option *option = optionOf(spec->options[i]);
    if (option->parse(values[i], (char *)options + option->offset, error))
      continue;
    // A list's error is about a pair of options, so it is not put down to one.
    if (option->spec.kind == OPTION_LIST)
      return FAIL(error, "%s: %s", spec->name, error->message);
    return FAIL(error, "%s: option '%s': %s", spec->name, option->spec.name, error->message);
  }
  return true;
}
