#include "common/Words.h"

#include "common/Journal.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

bool readWords(int argc, char **argv, const struct option *options, ApplyOption *apply,
               void *command, Error *error) {
  while (true) {
    const char *word = argv[optind];
    // "-" asks for NOT_AN_OPTION, and ":" for a colon in place of getopt's own messages.
    int key = getopt_long(argc, argv, "-:ho:", options, NULL);
    if (key == -1)
      break;
    if (key == ':')
      return FAIL(error, "%s needs a value", word);
    if (key == '?')
      return FAIL(error, "unknown option '%s'", word);
    if (!apply(command, key, optarg, error))
      return false;
  }
  // What follows "--".
  for (int i = optind; i < argc; ++i)
    if (!apply(command, NOT_AN_OPTION, argv[i], error))
      return false;
  return true;
}

void refuseCommand(const char *tool, const Error *error) {
  tell(NULL, "error", error->message);
  if (!keepsJournal())
    fprintf(stderr, "See %s --help.\n", tool);
}

bool setOnce(const char **field, const char *name, const char *value, Error *error) {
  if (*field)
    return FAIL(error, "%s is given twice: '%s' and '%s'", name, *field, value);
  *field = value;
  return true;
}

bool parseLimit(const char *name, const char *text, double *limit, Error *error) {
  char *end;
  *limit = strtod(text, &end);
  if (end == text || *end || isnan(*limit) || *limit < 0)
    return FAIL(error, "%s takes a number from 0 up, such as 1e-3, not '%s'", name, text);
  return true;
}
