// The values of a command line's options.
#ifndef PRECAST_COMMON_WORDS_H
#define PRECAST_COMMON_WORDS_H

#include "Support/Error.h"

// `name` is the option's, for the error.
bool setOnce(const char **field, const char *name, const char *value, Error *error);
// A number from zero up.
bool parseLimit(const char *name, const char *text, double *limit, Error *error);

#endif
