/* What the writer and the reader of .lcp files agree on. Every number is little-endian. */
#ifndef LC_STORE_LAYOUT_H
#define LC_STORE_LAYOUT_H

#include <stddef.h>
#include <stdint.h>
#include <xxhash.h>

#define LC_STORE_MAGIC "\x89LCP\r\n\x1a\n"

enum { LC_STORE_VERSION = 1, LC_CHUNK_TYPE_ROWS = 1 };

typedef struct {
    char magic[sizeof LC_STORE_MAGIC - 1];
    uint32_t version;
} lc_file_header;

typedef struct {
    uint32_t checksum, type, length;
} lc_chunk_header;

/* Of a chunk in memory whose header is followed by `length` bytes. It covers all but itself. */
static inline uint32_t lc_chunk_checksum(const char *chunk, size_t length) {
    size_t skipped = offsetof(lc_chunk_header, type);
    return XXH32(chunk + skipped, sizeof(lc_chunk_header) - skipped + length, 0);
}

#endif
