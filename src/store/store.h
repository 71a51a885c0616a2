/* The .lcp file: a header, then append-only chunks, each compressed and checksummed. See docs/internals/format.md. */
#ifndef LC_STORE_STORE_H
#define LC_STORE_STORE_H

#include "base/error.h"
#include "model/profile.h"

typedef struct lc_store_writer lc_store_writer;

/* Writes the header to `fd`, which stays the caller's. `name` is for messages. */
lc_store_writer *lc_store_writer_new(int fd, const char *name, lc_error *error);

/* Appends the rows that the profile's tables have gained since the last call, then `batch`, whose ids are the
   profile's, then the profile's info. `profile->samples` is not written unless it is the batch. The file is complete
   once a call has had `info.complete` set. After a failure the file still opens up to the last whole chunk, and every
   later call fails. */
bool lc_store_append(lc_store_writer *writer, const lc_profile *profile, const lc_samples *batch, lc_error *error);
/* From now on it hardly compresses, for a file that is then compressed whole. */
void lc_store_writer_spare_compression(lc_store_writer *writer);
void lc_store_writer_free(lc_store_writer *writer);

/* Whether a file that starts with these bytes claims to be a .lcp file. */
bool lc_store_recognises(const void *bytes, size_t length);

/* Reads a whole file into a new profile, which the caller may have set to `samples.totals_only`. A cut or damaged
   file is read up to the last good chunk: it then gets a note, and is not `info.complete`. */
bool lc_store_read(lc_profile *profile, const void *bytes, size_t length, lc_error *error);

#endif
