// Options are separated by spaces, except within quotes or braces. Each is a name, then perhaps an
// equals sign and a value.
#include "Transforms/OptionText.h"

#include <ctype.h>
#include <string.h>

// The length of the option at the start of the text.
static size_t optionLength(MlirStringRef text) {
  char quote = '\0';
  int depth = 0;
  for (size_t i = 0; i < text.length; ++i) {
    char next = text.data[i];
    if (quote) {
      if (next == quote)
        quote = '\0';
    } else if (next == '"' || next == '\'') {
      quote = next;
    } else if (next == '{') {
      ++depth;
    } else if (next == '}') {
      --depth;
    } else if (depth <= 0 && isspace((unsigned char)next)) {
      return i;
    }
  }
  return text.length;
}

static MlirStringRef nameOf(MlirStringRef option) {
  const char *equals = memchr(option.data, '=', option.length);
  return equals ? mlirStringRefCreate(option.data, (size_t)(equals - option.data)) : option;
}

static bool checkName(const PassSpec *spec, MlirStringRef name, Error *error) {
  for (size_t i = 0; spec->options[i]; ++i)
    if (mlirStringRefEqual(name, mlirStringRefCreateFromCString(spec->options[i]->name)))
      return true;
  Text valid = {0};
  for (size_t i = 0; spec->options[i]; ++i)
    textAppendItem(&valid, spec->options[i]->name);
  errorSet(error, "%s: unknown option '%.*s'; the options are: %s", spec->name, (int)name.length,
           name.data, valid.length ? valid.data : "none");
  textFree(&valid);
  return false;
}

bool checkOptionNames(const PassSpec *spec, MlirStringRef text, Error *error) {
  size_t start = 0;
  while (start < text.length) {
    MlirStringRef rest = mlirStringRefCreate(text.data + start, text.length - start);
    MlirStringRef option = mlirStringRefCreate(rest.data, optionLength(rest));
    MlirStringRef name = nameOf(option);
    if (name.length && !checkName(spec, name, error))
      return false;
    start += option.length + 1;
  }
  return true;
}

static void appendQuoted(Text *text, const char *word) {
  const char *quote = strchr(word, '"') ? "'" : "\"";
  textFormat(text, "%s%s%s", quote, word, quote);
}

// The outer braces keep MLIR from taking the quotes of the first and last item for a pair.
static void appendList(Text *text, OptionValue list) {
  textFormat(text, "{");
  for (size_t i = 0; i < list.count; ++i) {
    textFormat(text, "%s", i ? "," : "");
    appendQuoted(text, list.items[i]);
  }
  textFormat(text, "}");
}

void appendOption(Text *text, const OptionSpec *option, OptionValue value) {
  if (value.count == 0)
    return;
  const char *word = value.items[0];
  bool isBare = option->kind == OPTION_TEXT && !*word;
  textFormat(text, " %s%s", option->name, isBare ? "" : "=");
  if (option->kind == OPTION_LIST)
    appendList(text, value);
  else if (strpbrk(word, " ,(){}\"'"))
    appendQuoted(text, word);
  else
    textFormat(text, "%s", word);
}
