#include "base/lines.h"

#include <string.h>

lc_lines lc_split_lines(const char *text, size_t length) {
    static const char byte_order_mark[3] = {'\xef', '\xbb', '\xbf'};
    const char *end = text + length;
    if (length >= sizeof byte_order_mark && memcmp(text, byte_order_mark, sizeof byte_order_mark) == 0)
        text += sizeof byte_order_mark;
    lc_lines lines = {0};
    while (text < end) {
        const char *newline = memchr(text, '\n', (size_t)(end - text)), *stop = newline ? newline : end;
        while (stop > text && (stop[-1] == '\r' || stop[-1] == ' ' || stop[-1] == '\t')) stop--;
        LC_PUSH(lines, (lc_text){text, (size_t)(stop - text)});
        text = newline ? newline + 1 : end;
    }
    return lines;
}
