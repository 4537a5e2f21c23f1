#include "Support/Error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void setMessage(Error *error, const char *format, va_list arguments) {
  // Formatted aside, so that the arguments may include the old message.
  char message[sizeof error->message];
  vsnprintf(message, sizeof message, format, arguments);
  memcpy(error->message, message, strlen(message) + 1);
}

void errorSet(Error *error, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  setMessage(error, format, arguments);
  va_end(arguments);
  error->fatal = false;
}

void errorSetFatal(Error *error, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  setMessage(error, format, arguments);
  va_end(arguments);
  error->fatal = true;
}
