/* The pseudo-terminal that a run from the page's box writes to, and a buffer with the last of that output. */
#ifndef LC_UI_SERVE_CONSOLE_H
#define LC_UI_SERVE_CONSOLE_H

#include "base/buffer.h"
#include "base/error.h"
#include "base/strings.h"

/* A zeroed console is closed. */
typedef struct {
    char *device; /* the path of `writing` */
    int reading, writing;
    lc_buffer tail;
    size_t dropped; /* bytes that came before the tail */
} lc_console;

/* Opens it if need be, and forgets what was written. */
bool lc_console_reset(lc_console *console, lc_error *error);
/* Takes in what has been written. It never waits. */
void lc_console_read(lc_console *console);
/* What is kept from byte `*from` on, valid until the next read. Moves `*from` to where that starts. */
lc_text lc_console_since(const lc_console *console, size_t *from);
void lc_console_close(lc_console *console);

static inline size_t lc_console_length(const lc_console *console) {
    return console->dropped + console->tail.count;
}

#endif
