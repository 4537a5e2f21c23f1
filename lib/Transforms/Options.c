#include "Transforms/Options.h"

#include "Support/Checked.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <strings.h>

const OptionSpec EXPLAIN_OPTION = {
    "explain", OPTION_FLAG, "false",
    "Remark on each op that is changed or declined, with the reason"};
const OptionSpec STORAGE_OPTION = {
    "storage", OPTION_TEXT, "keep",
    "The form of new constants: keep (as their sources), inline or resource"};
const OptionSpec MAX_GROWTH_OPTION = {
    "max-growth", OPTION_TEXT, "1MiB",
    "The most bytes that one fold may add, such as 4096 or 16MiB"};
const OptionSpec CONVERT_IO_OPTION = {"convert-io", OPTION_FLAG, "false",
                                      "Change the signatures of public functions too"};
const OptionSpec ACCUMULATE_OPTION = {"accumulate", OPTION_TEXT, "f32",
                                      "The type in which 16-bit floats are summed: f32 or narrow"};
const OptionSpec OVERFLOW_OPTION = {"overflow", OPTION_TEXT, "saturate",
                                    "For a constant that does not fit: saturate or error"};
const OptionSpec KEEP_OPTION = {"keep", OPTION_LIST, "",
                                "Op names, or patterns on location names, that stay in f32"};
const OptionSpec STRICT_OPTION = {
    "strict", OPTION_FLAG, "true",
    "Refuse types that MLIR accepts but the TOSA specification lacks"};
const OptionSpec FROM_TYPES_OPTION = {"from", OPTION_LIST, "", "The types to replace"};
const OptionSpec TO_TYPES_OPTION = {"to", OPTION_LIST, "", "The type that replaces each"};
const OptionSpec TO_HALF_OPTION = {"to", OPTION_TEXT, "f16", "The narrow type: f16 or bf16"};
const OptionSpec TO_STORED_OPTION = {"to", OPTION_TEXT, "f16",
                                     "The stored type: f16, bf16, f8E4M3FN or f8E5M2"};
const OptionSpec PRECISION_OPTION = {"precision", OPTION_TEXT, "f32", "f32, f16 or bf16"};

// Options are separated by spaces, except within quotes or braces.
static const char *skipOption(const char *at, const char *end) {
  int quote = 0;
  for (int depth = 0; at < end && (quote || depth > 0 || !isspace((unsigned char)*at)); ++at) {
    if (quote)
      quote = *at == quote ? 0 : quote;
    else if (*at == '"' || *at == '\'')
      quote = (unsigned char)*at;
    else
      depth += (*at == '{') - (*at == '}');
  }
  return at;
}

static bool hasOption(const PassSpec *spec, const char *name, size_t length) {
  for (const OptionSpec *const *option = spec->options; *option; ++option)
    if (strlen((*option)->name) == length && memcmp((*option)->name, name, length) == 0)
      return true;
  return false;
}

bool checkOptionNames(const PassSpec *spec, MlirStringRef text, Error *error) {
  const char *end = text.length ? text.data + text.length : text.data;
  for (const char *at = text.data; at < end; at += at < end) {
    const char *name = at;
    at = skipOption(at, end);
    const char *equals = memchr(name, '=', (size_t)(at - name));
    size_t length = (size_t)((equals ? equals : at) - name);
    if (!length || hasOption(spec, name, length))
      continue;
    Text valid = {0};
    for (const OptionSpec *const *option = spec->options; *option; ++option)
      textAppendItem(&valid, (*option)->name);
    errorSet(error, "%s: unknown option '%.*s'; the options are: %s", spec->name, (int)length, name,
             valid.length ? valid.data : "none");
    textFree(&valid);
    return false;
  }
  return true;
}

// `choices` is a list as the error shows it: "a, b, c".
static bool parseChoice(const char *text, const char *choices, int *index, Error *error) {
  const char *choice = choices;
  for (*index = 0; *choice; ++*index) {
    size_t length = strcspn(choice, ",");
    if (strlen(text) == length && strncasecmp(text, choice, length) == 0)
      return true;
    choice += length + strspn(choice + length, ", ");
  }
  return FAIL(error, "'%s' is not one of: %s", text, choices);
}

static bool parseType(const char *text, DTypeSet allowed, DType *dtype, Error *error) {
  *dtype = dtypeParse(text, strlen(text));
  if (dtypeIn(*dtype, allowed))
    return true;
  Text valid = {0};
  for (DType each = DTYPE_I1; each < DTYPE_COUNT; ++each)
    if (dtypeIn(each, allowed))
      textAppendItem(&valid, dtypeName(each));
  errorSet(error, "'%s' is not one of: %s", text, textString(&valid));
  textFree(&valid);
  return false;
}

static bool parseBytes(const char *text, int64_t *bytes, Error *error) {
  static const char *const UNITS[][3] = {
      {"", "B", "bytes"}, {"K", "KB", "KiB"}, {"M", "MB", "MiB"}, {"G", "GB", "GiB"}};
  char *unit;
  errno = 0;
  long long number = strtoll(text, &unit, 10);
  for (size_t i = 0; isdigit((unsigned char)*text) && !errno && i < COUNT_OF(UNITS) * 3; ++i)
    if (strcasecmp(unit, UNITS[i / 3][i % 3]) == 0 &&
        checkedMultiply(number, (int64_t)1 << (10 * (i / 3)), bytes))
      return true;
  return FAIL(error, "'%s' is not a size, such as 4096, 64KiB or 16MiB", text);
}

static bool isSupportedPair(DType from, DType to) {
  DTypeSet integers = (SIGNED_DTYPES | UNSIGNED_DTYPES) & ~(ONLY(I4) | ONLY(U4) | ONLY(I48));
  if (from == DTYPE_I1)
    return dtypeIn(to, ONLY(I1) | ONLY(U8) | ONLY(I8) | ONLY(I32));
  if (dtypeIn(from, REAL_DTYPES))
    return dtypeIn(to, REAL_DTYPES);
  return dtypeIn(from, integers | ONLY(I4) | ONLY(U4)) && dtypeIn(to, integers);
}

static bool parsePairs(OptionValue from, OptionValue to, Options *options, Error *error) {
  if (from.count != to.count)
    return FAIL(error, "'from' lists %zu type(s) and 'to' %zu; they must pair up", from.count,
                to.count);
  for (size_t i = 0; i < from.count; ++i) {
    DType source;
    DType target;
    if (!parseType(from.items[i], ANY_DTYPE, &source, error) ||
        !parseType(to.items[i], ANY_DTYPE, &target, error))
      return false;
    if (!isSupportedPair(source, target))
      return FAIL(error,
                  "%s to %s is not supported; the pairs are: among f64, f32, f16 and bf16; among "
                  "i8, i16, i32, i64, ui8, ui16, ui32 and ui64; i4 or ui4 to one of those; i1 to "
                  "ui8, i8 or i32",
                  dtypeName(source), dtypeName(target));
    if (options->converted[source] && options->converted[source] != target)
      return FAIL(error, "%s is given two targets", dtypeName(source));
    options->converted[source] = target;
  }
  return true;
}

static bool parseText(const OptionSpec *option, const char *text, Options *options, Error *error) {
  int choice = 0;
  bool valid;
  if (option == &STORAGE_OPTION) {
    valid = parseChoice(text, "keep, inline, resource", &choice, error);
    options->storage = valid ? (StorageChoice)choice : CHOOSE_AS_SOURCES;
  } else if (option == &OVERFLOW_OPTION) {
    valid = parseChoice(text, "saturate, error", &choice, error);
    options->refuseOverflow = choice;
  } else if (option == &ACCUMULATE_OPTION) {
    valid = dtypeParse(text, strlen(text)) == DTYPE_F32 ||
            parseChoice(text, "f32, narrow", &choice, error);
    options->accumulateNarrow = choice;
  } else if (option == &MAX_GROWTH_OPTION) {
    valid = parseBytes(text, &options->maxGrowth, error);
  } else {
    DTypeSet more = option == &TO_STORED_OPTION ? FP8_DTYPES : 0;
    valid = parseType(text, HALF_DTYPES | (option == &PRECISION_OPTION ? ONLY(F32) : more),
                      &options->target, error);
  }
  return valid || FAIL(error, "option '%s': %s", option->name, error->message);
}

bool parseOptions(const PassSpec *spec, const OptionValue *values, Options *options, Error *error) {
  *options = (Options){0};
  OptionValue from = {0};
  for (size_t i = 0; spec->options[i]; ++i) {
    const OptionSpec *option = spec->options[i];
    bool isOn = option->kind == OPTION_FLAG && strcmp(values[i].items[0], "true") == 0;
    options->explain |= isOn && option == &EXPLAIN_OPTION;
    options->convertIo |= isOn && option == &CONVERT_IO_OPTION;
    options->strict |= isOn && option == &STRICT_OPTION;
    if (option == &KEEP_OPTION)
      options->keep = values[i];
    if (option == &FROM_TYPES_OPTION)
      from = values[i];
    if ((option == &TO_TYPES_OPTION && !parsePairs(from, values[i], options, error)) ||
        (option->kind == OPTION_TEXT && !parseText(option, values[i].items[0], options, error)))
      return FAIL(error, "%s: %s", spec->name, error->message);
  }
  return true;
}
