#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

void error_write(Error *err, const char *format, ...) {
  va_list args;
  va_start(args, format);
  vsnprintf(err->text, sizeof err->text, format, args);
  va_end(args);
}

void error_prepend(Error *err, const char *format, ...) {
  Error prefix, cause = *err;
  va_list args;
  va_start(args, format);
  vsnprintf(prefix.text, sizeof prefix.text, format, args);
  va_end(args);
  error_write(err, "%s: %s", prefix.text, cause.text);
}
