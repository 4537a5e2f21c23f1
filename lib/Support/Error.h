// The cause of a failure, handed up to whoever knows the place to report it.
#ifndef PRECAST_SUPPORT_ERROR_H
#define PRECAST_SUPPORT_ERROR_H

#include <stdbool.h>

#define PRINTF_LIKE(formatIndex) __attribute__((format(printf, formatIndex, (formatIndex) + 1)))

typedef struct Error {
  char message[1024];
  // A fault to report even where the failing step was optional, such as a failed allocation.
  bool fatal;
} Error;

// Both replace the message, which may be among the arguments, and `fatal`.
PRINTF_LIKE(2) void errorSet(Error *error, const char *format, ...);
PRINTF_LIKE(2) void errorSetFatal(Error *error, const char *format, ...);

// Both are false, so that `return FAIL(...)` ends a function that returns success. They are
// macros so that the compiler and the static analyser see that value.
#define FAIL(error, ...) (errorSet(error, __VA_ARGS__), false)
#define FAIL_FATALLY(error, ...) (errorSetFatal(error, __VA_ARGS__), false)

static inline bool outOfMemory(Error *error) { return FAIL_FATALLY(error, "out of memory"); }

#endif
