/* Decompresses a file of any format, and converts its text to UTF-8 without a byte order mark. */
#ifndef LC_FORMAT_WRAPPER_H
#define LC_FORMAT_WRAPPER_H

#include "base/buffer.h"
#include "base/error.h"
#include "base/strings.h"

#define LC_LARGEST_FILE ((size_t)8 << 30)

/* Contents may grow to `growth` times the file's size or to `always` bytes, whichever is more, but never past
   LC_LARGEST_FILE. So a small file cannot keep us busy for long. */
typedef struct {
    size_t layers, always, growth;
} lc_unwrap_limits;

#define LC_UNWRAP_LIMITS ((lc_unwrap_limits){4, (size_t)512 << 20, 2000})

typedef struct {
    lc_text contents;  /* inside the input, or inside `storage` */
    lc_buffer storage; /* which the caller frees */
    bool damaged;      /* the contents are only what came before a fault */
    lc_error damage;
} lc_unwrapped;

/* Takes off every wrapper. Fails past a limit, and then leaves nothing to free. */
bool lc_unwrap(lc_text input, lc_unwrap_limits limits, lc_unwrapped *result, lc_error *error);

/* The first `length` bytes inside the wrappers, or as many as `start` holds. It may be only the start of a file, so
   `damaged` says nothing. */
lc_unwrapped lc_unwrap_start(lc_text start, size_t length);

#endif
