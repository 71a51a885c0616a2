/* The pieces that a chunk is made of: varints, tagged records and columns of numbers. */
#ifndef LC_CHUNK_COLUMN_H
#define LC_CHUNK_COLUMN_H

#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"

/* The first varint of a column. */
typedef enum {
    LC_ENCODING_CONSTANT,
    LC_ENCODING_PLAIN,
    LC_ENCODING_DELTA,
    LC_ENCODING_DOUBLE,
    LC_ENCODING_TEXT,
} lc_encoding;

/* Bytes that are still to be read. They are borrowed. */
typedef struct {
    const unsigned char *at, *end;
} lc_unread_bytes;

void lc_put_varint(lc_buffer *out, uint64_t value);
/* A length, then the bytes. */
void lc_put_bytes(lc_buffer *out, const void *bytes, size_t length);
/* Signed values go in as their two's complement. `count` is at least 1. */
void lc_put_integers(lc_buffer *out, const uint64_t *values, size_t count);
/* The values must be finite. `scratch` has room for `count`. */
void lc_put_reals(lc_buffer *out, const double *values, size_t count, uint64_t *scratch);

/* Each is false if the bytes are not what it expects. The last two read a whole column. */
bool lc_take_varint(lc_unread_bytes *in, uint64_t *value);
bool lc_take_bytes(lc_unread_bytes *in, lc_unread_bytes *bytes);
bool lc_take_integers(lc_unread_bytes in, uint64_t *values, size_t count);
bool lc_take_reals(lc_unread_bytes in, double *values, size_t count, uint64_t *scratch);

#endif
