#include "symbol/jit/perf_map.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

/* The line's newline stops every scan. The JVM writes its numbers with 0x, which strtoull takes too. */
static bool read_number(const char **at, uint64_t *number) {
    if (!isxdigit((unsigned char)**at)) return false;
    char *end;
    errno = 0;
    *number = strtoull(*at, &end, 16);
    for (*at = end; isblank((unsigned char)**at);) ++*at;
    return !errno && *at != end;
}

size_t lc_perf_map_read(lc_piece_table *table, const char *bytes, size_t length) {
    size_t done = 0;
    for (const char *end; done < length && (end = memchr(bytes + done, '\n', length - done));) {
        const char *at = bytes + done;
        done = (size_t)(end - bytes) + 1;
        uint64_t start, size;
        if (!read_number(&at, &start) || !read_number(&at, &size)) continue;
        while (end > at && isspace((unsigned char)end[-1])) end--;
        lc_pieces_add(table, start, size, (lc_text){at, (size_t)(end - at)}, (lc_piece_lines){0}, NULL);
    }
    return done;
}
