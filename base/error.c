#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

void ps_error_set(ps_error *error, ps_status status, const char *format, ...) {
    /* The arguments may point into the old message. */
    ps_error fresh = {.status = status};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fresh.message, sizeof fresh.message, format, arguments);
    va_end(arguments);
    *error = fresh;
}

void ps_error_locate(ps_error *error, const char *format, ...) {
    char place[PS_MESSAGE_BYTES / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(place, sizeof place, format, arguments);
    va_end(arguments);
    const int cause = error->cause;
    ps_error_set(error, error->status, "%s: %s", place, error->message);
    error->cause = cause;
}

void ps_error_append(ps_error *error, const char *format, ...) {
    const size_t size = strlen(error->message);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message + size, sizeof error->message - size, format, arguments);
    va_end(arguments);
}

void ps_error_system(ps_error *error, const char *action, const char *path) {
    ps_error_set(error, PS_FAILED, "cannot %s %s: %s", action, path, strerror(errno));
}

void ps_die(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("playshare: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    _exit(PS_FAILED);
}
