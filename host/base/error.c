#include "host/base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void hp_error_set(hp_error *error, hp_error_kind kind, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    error->kind = kind;
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

void hp_error_prefix(hp_error *error, const char *format, ...) {
    char prefix[sizeof error->message];
    char cause[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(prefix, sizeof prefix, format, arguments);
    va_end(arguments);
    memcpy(cause, error->message, sizeof cause);
    hp_error_set(error, error->kind, "%s: %s", prefix, cause);
}
