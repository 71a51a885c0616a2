#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

void lc_error_set(lc_error *error, const char *format, ...) {
    lc_error next;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(next.message, sizeof next.message, format, arguments);
    va_end(arguments);
    *error = next;
}
