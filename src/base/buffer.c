#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void lc_buffer_add(lc_buffer *buffer, const void *bytes, size_t length) {
    if (!length) return;
    LC_RESERVE(*buffer, buffer->count + length);
    memcpy(buffer->items + buffer->count, bytes, length);
    buffer->count += length;
}

void lc_buffer_add_text(lc_buffer *buffer, const char *text) {
    lc_buffer_add(buffer, text, strlen(text));
}

void lc_buffer_format(lc_buffer *buffer, const char *format, ...) {
    for (size_t needed = 1;;) {
        LC_RESERVE(*buffer, buffer->count + needed);
        size_t room = buffer->capacity - buffer->count;
        va_list arguments;
        va_start(arguments, format);
        int length = vsnprintf(buffer->items + buffer->count, room, format, arguments);
        va_end(arguments);
        if (length < 0) return;
        needed = (size_t)length + 1;
        if (needed > room) continue;
        buffer->count += (size_t)length;
        return;
    }
}

char *lc_buffer_text(lc_buffer *buffer) {
    LC_RESERVE(*buffer, buffer->count + 1);
    buffer->items[buffer->count] = '\0';
    return buffer->items;
}
