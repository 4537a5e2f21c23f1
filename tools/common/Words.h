// What the command lines of the tools share.
#ifndef PRECAST_COMMON_WORDS_H
#define PRECAST_COMMON_WORDS_H

#include "Support/Error.h"

#include <getopt.h>
#include <limits.h>

// The keys of the options that every such tool has, and of a word that is no option.
enum { NOT_AN_OPTION = 1, OPTION_HELP = 'h', OPTION_OUTPUT_FILE = 'o' };
// Those without a short form lie past the characters.
enum { FIRST_LONG_OPTION = UCHAR_MAX + 1 };

#define WITH_VALUE(name_, key) {.name = (name_), .has_arg = required_argument, .val = (key)}
#define WITHOUT_VALUE(name_, key) {.name = (name_), .has_arg = no_argument, .val = (key)}

typedef bool ApplyOption(void *command, int key, const char *value, Error *error);
// Applies the words in order, until one fails. `options` ends with a zeroed one.
bool readWords(int argc, char **argv, const struct option *options, ApplyOption *apply,
               void *command, Error *error);
// Tells the user what is wrong, and where the help is.
void refuseCommand(const char *tool, const Error *error);

// `name` is the option's, for the error.
bool setOnce(const char **field, const char *name, const char *value, Error *error);
// A number from zero up.
bool parseLimit(const char *name, const char *text, double *limit, Error *error);

#endif
