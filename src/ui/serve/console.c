#include "ui/serve/console.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pty.h>
#include <string.h>
#include <unistd.h>

enum { KEPT_BYTES = 128 * 1024, ROWS = 24, COLUMNS = 120 };

static bool open_terminal(lc_console *console, lc_error *error) {
    char device[PATH_MAX];
    struct termios raw = {0};
    cfmakeraw(&raw);
    cfsetspeed(&raw, B38400);
    if (openpty(&console->reading, &console->writing, device, &raw, &(struct winsize){ROWS, COLUMNS, 0, 0}) != 0)
        return lc_fail(error, "cannot open a terminal for the output: %s", strerror(errno));
    fcntl(console->reading, F_SETFL, O_NONBLOCK);
    console->device = lc_format("%s", device);
    return true;
}

bool lc_console_reset(lc_console *console, lc_error *error) {
    if (!console->device && !open_terminal(console, error)) return false;
    lc_console_read(console);
    console->tail.count = console->dropped = 0;
    return true;
}

/* More than a terminal holds is read, and no more, so that a flood cannot keep Stop from being heard. */
void lc_console_read(lc_console *console) {
    lc_buffer *tail = &console->tail;
    size_t enough = tail->count + KEPT_BYTES;
    LC_RESERVE(*tail, enough);
    for (ssize_t got; (got = read(console->reading, tail->items + tail->count, enough - tail->count)) > 0;)
        tail->count += (size_t)got;
    if (tail->count < 2 * KEPT_BYTES) return;
    size_t surplus = tail->count - KEPT_BYTES;
    memmove(tail->items, tail->items + surplus, KEPT_BYTES);
    tail->count = KEPT_BYTES;
    console->dropped += surplus;
}

lc_text lc_console_since(const lc_console *console, size_t *from) {
    size_t length = lc_console_length(console);
    *from = LC_MIN(LC_MAX(*from, console->dropped), length);
    return *from < length ? (lc_text){console->tail.items + (*from - console->dropped), length - *from}
                          : (lc_text){"", 0};
}

void lc_console_close(lc_console *console) {
    if (!console->device) return;
    close(console->reading);
    close(console->writing);
    free(console->device);
    LC_ARRAY_FREE(console->tail);
    *console = (lc_console){0};
}
