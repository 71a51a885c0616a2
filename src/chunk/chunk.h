/* The model to and from the uncompressed bytes of its chunks. docs/internals/format.md describes those bytes. */
#ifndef LC_CHUNK_CHUNK_H
#define LC_CHUNK_CHUNK_H

#include "base/error.h"
#include "model/profile.h"

enum {
    LC_CHUNK_MAX_ROWS = 1 << 16,
    LC_CHUNK_MAX_TEXT = 1 << 26, /* bytes of one string or source file */
    LC_CHUNK_MAX_BYTES = 1 << 27,
};

/* Takes one chunk, whose bytes hold until it returns. */
typedef bool lc_chunk_sink(void *context, const void *bytes, size_t length, lc_error *error);

/* Remembers how much of one profile it has encoded. */
typedef struct lc_chunk_encoder lc_chunk_encoder;

lc_chunk_encoder *lc_chunk_encoder_new(lc_chunk_sink *sink, void *context);
/* Gives the sink the rows that are new or changed since the last call, then `batch` (which may be NULL), then the
   info. Of the rows that were encoded before, only processes and threads may have changed. After a failure the
   encoder is good only for freeing. */
bool lc_chunk_encode(lc_chunk_encoder *encoder, const lc_profile *profile, const lc_samples *batch, lc_error *error);
void lc_chunk_encoder_free(lc_chunk_encoder *encoder);

/* Adds a chunk to a profile that holds the chunks before it and nothing else. The bytes may be anything: on failure
   the profile may have gained a part of the chunk, but every id in it is still valid. */
bool lc_chunk_decode(lc_profile *profile, const void *bytes, size_t length, lc_error *error);

#endif
