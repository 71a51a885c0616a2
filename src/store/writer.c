#include <endian.h>
#include <string.h>
#include <zstd.h>

#include "chunk/chunk.h"
#include "os/file.h"
#include "store/layout.h"
#include "store/store.h"

/* The last digits of spans' times are noise, in which a longer search finds nothing. */
enum { COMPRESSION_LEVEL = 3, LEVEL_FOR_SPANS = 1 };

struct lc_store_writer {
    int fd, level;
    bool is_mostly_spans;
    char *name;
    lc_chunk_encoder *encoder;
    ZSTD_CCtx *compressor;
    lc_buffer chunk;
    bool failed;
    lc_error failure;
};

/* One write for each chunk, so that a reader of a growing file seldom meets half of one. */
static bool write_chunk(void *context, const void *bytes, size_t length, lc_error *error) {
    lc_store_writer *writer = context;
    size_t room = ZSTD_compressBound(length);
    LC_RESERVE(writer->chunk, sizeof(lc_chunk_header) + room);
    char *chunk = writer->chunk.items;
    int level = writer->is_mostly_spans ? LC_MIN(writer->level, LEVEL_FOR_SPANS) : writer->level;
    size_t stored = ZSTD_compressCCtx(writer->compressor, chunk + sizeof(lc_chunk_header), room, bytes, length, level);
    if (ZSTD_isError(stored)) return lc_fail(error, "cannot compress %s: %s", writer->name, ZSTD_getErrorName(stored));
    lc_chunk_header header = {.type = htole32(LC_CHUNK_TYPE_ROWS), .length = htole32((uint32_t)stored)};
    memcpy(chunk, &header, sizeof header);
    header.checksum = htole32(lc_chunk_checksum(chunk, stored));
    memcpy(chunk, &header, sizeof header);
    return lc_write_all(writer->fd, writer->name, chunk, sizeof header + stored, error);
}

lc_store_writer *lc_store_writer_new(int fd, const char *name, lc_error *error) {
    lc_file_header header = {.version = htole32(LC_STORE_VERSION)};
    memcpy(header.magic, LC_STORE_MAGIC, sizeof header.magic);
    if (!lc_write_all(fd, name, &header, sizeof header, error)) return NULL;
    ZSTD_CCtx *compressor = ZSTD_createCCtx();
    if (!compressor) {
        lc_error_set(error, "cannot write %s: out of memory", name);
        return NULL;
    }
    lc_store_writer *writer = lc_alloc(1, sizeof *writer);
    writer->fd = fd;
    writer->level = COMPRESSION_LEVEL;
    writer->name = lc_format("%s", name);
    writer->encoder = lc_chunk_encoder_new(write_chunk, writer);
    writer->compressor = compressor;
    return writer;
}

bool lc_store_append(lc_store_writer *writer, const lc_profile *profile, const lc_samples *batch, lc_error *error) {
    writer->is_mostly_spans = batch && batch->spans.count > batch->count;
    if (!writer->failed) writer->failed = !lc_chunk_encode(writer->encoder, profile, batch, &writer->failure);
    if (writer->failed) *error = writer->failure;
    return !writer->failed;
}

void lc_store_writer_spare_compression(lc_store_writer *writer) {
    writer->level = ZSTD_minCLevel();
}

void lc_store_writer_free(lc_store_writer *writer) {
    if (!writer) return;
    lc_chunk_encoder_free(writer->encoder);
    ZSTD_freeCCtx(writer->compressor);
    LC_ARRAY_FREE(writer->chunk);
    free(writer->name);
    free(writer);
}
