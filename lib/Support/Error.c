#include "Support/Error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void errorSet(Error *error, const char *format, ...) {
  // Formatted aside, so that the arguments may include the old message.
  char message[sizeof error->message];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  memcpy(error->message, message, strlen(message) + 1);
  error->fatal = false;
}
