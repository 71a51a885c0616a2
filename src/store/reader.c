#include <endian.h>
#include <string.h>
#include <zstd.h>

#include "base/buffer.h"
#include "chunk/chunk.h"
#include "store/layout.h"
#include "store/store.h"

typedef struct {
    lc_profile *profile;
    const char *bytes;
    size_t length, at;
    ZSTD_DCtx *decompressor;
    lc_buffer rows;
} file_reader;

bool lc_store_recognises(const void *bytes, size_t length) {
    size_t magic_length = sizeof LC_STORE_MAGIC - 1;
    return length >= magic_length && memcmp(bytes, LC_STORE_MAGIC, magic_length) == 0;
}

static bool check_header(const void *bytes, size_t length, lc_error *error) {
    lc_file_header header;
    if (!lc_store_recognises(bytes, length)) return lc_fail(error, "not a linecost profile");
    if (length < sizeof header) return lc_fail(error, "the profile is cut short inside its header; record it again");
    memcpy(&header, bytes, sizeof header);
    uint32_t version = le32toh(header.version);
    if (!version) return lc_fail(error, "the profile's header is damaged; record it again");
    if (version > LC_STORE_VERSION)
        return lc_fail(error,
                       "the profile has format version %u, and this linecost reads up to %d; use a newer linecost",
                       version, LC_STORE_VERSION);
    return true;
}

static bool read_rows(file_reader *reader, const char *stored, size_t length, lc_error *cause) {
    /* zstd's codes for an unknown size and for an error are both above the limit. */
    unsigned long long size = ZSTD_getFrameContentSize(stored, length);
    if (size > LC_CHUNK_MAX_BYTES) return lc_fail(cause, "a chunk's size is missing or too large");
    LC_RESERVE(reader->rows, size);
    size_t result = ZSTD_decompressDCtx(reader->decompressor, reader->rows.items, size, stored, length);
    if (ZSTD_isError(result)) return lc_fail(cause, "zstd: %s", ZSTD_getErrorName(result));
    return lc_chunk_decode(reader->profile, reader->rows.items, result, cause);
}

static bool read_chunk(file_reader *reader, lc_error *cause) {
    const char *chunk = reader->bytes + reader->at;
    size_t left = reader->length - reader->at;
    lc_chunk_header header = {0};
    memcpy(&header, chunk, LC_MIN(left, sizeof header));
    size_t length = le32toh(header.length);
    if (left < sizeof header || length > left - sizeof header) return lc_fail(cause, "it ends inside a chunk");
    if (le32toh(header.checksum) != lc_chunk_checksum(chunk, length)) return lc_fail(cause, "a checksum is wrong");
    if (le32toh(header.type) == LC_CHUNK_TYPE_ROWS && !read_rows(reader, chunk + sizeof header, length, cause))
        return false;
    reader->at += sizeof header + length;
    return true;
}

bool lc_store_read(lc_profile *profile, const void *bytes, size_t length, lc_error *error) {
    if (!check_header(bytes, length, error)) return false;
    file_reader reader = {profile, bytes, length, sizeof(lc_file_header), .decompressor = ZSTD_createDCtx()};
    if (!reader.decompressor) return lc_fail(error, "out of memory");
    lc_error cause;
    bool good = true;
    while (good && reader.at < length) good = read_chunk(&reader, &cause);
    if (!good) {
        profile->info.complete = false;
        lc_profile_add_note(profile, "The file is cut or damaged (%s). Only the first %zu of its %zu bytes were read.",
                            cause.message, reader.at, length);
    } else if (!profile->info.complete) {
        lc_profile_add_note(profile, "The recording is incomplete: it is still running, was killed, or was cut short.");
    }
    ZSTD_freeDCtx(reader.decompressor);
    LC_ARRAY_FREE(reader.rows);
    return true;
}
