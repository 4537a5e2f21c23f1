// What the command lines of the tools share.
#ifndef PRECAST_COMMON_WORDS_H
#define PRECAST_COMMON_WORDS_H

#include "Support/Error.h"

// Tells the user what is wrong, and where the help is.
void refuseCommand(const char *tool, const Error *error);

// `name` is the option's, for the error.
bool setOnce(const char **field, const char *name, const char *value, Error *error);
// A number from zero up.
bool parseLimit(const char *name, const char *text, double *limit, Error *error);

#endif
