#include "ui/serve/parent_channel.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { LONGEST_MESSAGE = 1 << 20 };

void lc_parent_channel_send(const char *word, const char *body) {
    printf("%s %zu\n%s", word, strlen(body), body);
    (void)fflush(stdout);
}

bool lc_parent_channel_receive(lc_buffer *unread, lc_message_handler *handle, void *context) {
    char bytes[4096];
    ssize_t got = read(STDIN_FILENO, bytes, sizeof bytes);
    if (got <= 0) return false;
    lc_buffer_add(unread, bytes, (size_t)got);
    for (char *newline; (newline = strchr(lc_buffer_text(unread), '\n'));) {
        char *space = strchr(unread->items, ' '), *end = NULL;
        size_t length = space && space < newline ? strtoul(space, &end, 10) : 0;
        if (end != newline || length > LONGEST_MESSAGE) return false;
        size_t whole = (size_t)(newline + 1 - unread->items) + length;
        if (whole > unread->count) break;
        char *body = lc_format("%.*s", (int)length, newline + 1);
        *space = '\0';
        handle(context, unread->items, body);
        free(body);
        memmove(unread->items, unread->items + whole, unread->count -= whole);
    }
    return unread->count <= 2 * LONGEST_MESSAGE;
}
