#include "common/Words.h"

#include "common/Journal.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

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
