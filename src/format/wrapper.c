#include "format/wrapper.h"

#include <iconv.h>
#include <limits.h>
#include <string.h>
#include <zstd.h>
#define ZLIB_CONST
#include <zlib.h>

enum { STEP_BYTES = 1 << 16, GZIP_WINDOW = MAX_WBITS + 16, ZSTD_LONGEST_WINDOW = 31 };

/* A wrapper stops once its output is past the limit. It fails if its input is damaged, and keeps the output so far. */
typedef struct {
    lc_text input;
    size_t limit;
    lc_buffer output;
    size_t at; /* how far the input was good */
} layer;

static bool begins_with(lc_text text, const char *mark) {
    return text.length >= strlen(mark) && memcmp(text.text, mark, strlen(mark)) == 0;
}

static size_t make_room(layer *self) {
    LC_RESERVE(self->output, self->output.count + STEP_BYTES);
    return LC_MIN(self->output.capacity, self->limit + 1) - self->output.count;
}

static bool unwrap_gzip(layer *self, lc_error *error) {
    z_stream stream = {0};
    int status = inflateInit2(&stream, GZIP_WINDOW);
    while (status == Z_OK && self->output.count <= self->limit) {
        size_t room = make_room(self);
        stream.next_in = (const Bytef *)self->input.text + self->at;
        stream.avail_in = (uInt)LC_MIN(self->input.length - self->at, UINT_MAX);
        stream.next_out = (Bytef *)self->output.items + self->output.count;
        stream.avail_out = (uInt)LC_MIN(room, UINT_MAX);
        status = inflate(&stream, Z_NO_FLUSH);
        self->at = (size_t)((const char *)stream.next_in - self->input.text);
        self->output.count = (size_t)((char *)stream.next_out - self->output.items);
        /* Files may be joined with cat. Other bytes at the end are padding, to gzip as well. */
        lc_text rest = {self->input.text + self->at, self->input.length - self->at};
        if (status == Z_STREAM_END && begins_with(rest, "\x1f")) status = inflateReset(&stream);
    }
    bool whole = status == Z_STREAM_END || lc_fail(error, "%s", stream.msg ? stream.msg : "it ends too soon");
    inflateEnd(&stream);
    return whole;
}

static bool unwrap_zstd(layer *self, lc_error *error) {
    ZSTD_DCtx *stream = ZSTD_createDCtx();
    if (!stream) return lc_fail(error, "out of memory");
    (void)ZSTD_DCtx_setParameter(stream, ZSTD_d_windowLogMax, ZSTD_LONGEST_WINDOW);
    ZSTD_inBuffer in = {self->input.text, self->input.length, 0};
    size_t status;
    bool more;
    do {
        size_t room = make_room(self);
        ZSTD_outBuffer out = {self->output.items + self->output.count, room, 0};
        status = ZSTD_decompressStream(stream, &out, &in);
        self->output.count += out.pos;
        more = in.pos < in.size || (status && out.pos == out.size);
    } while (more && !ZSTD_isError(status) && self->output.count <= self->limit);
    ZSTD_freeDCtx(stream);
    self->at = in.pos;
    return !status || lc_fail(error, "%s", ZSTD_isError(status) ? ZSTD_getErrorName(status) : "it ends too soon");
}

static bool unwrap_utf16(layer *self, lc_error *error) {
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1) return lc_fail(error, "this system's iconv cannot convert it");
    /* Two bytes become at most three. */
    size_t left = self->input.length, room = left / 2 * 3;
    LC_RESERVE(self->output, room);
    char *in = (char *)self->input.text, *out = self->output.items;
    size_t result = iconv(converter, &in, &left, &out, &room);
    iconv_close(converter);
    self->at = self->input.length - left;
    self->output.count = (size_t)(out - self->output.items);
    return result != (size_t)-1 || lc_fail(error, "a character is cut or invalid");
}

typedef struct {
    const char *name, *mark;
    bool (*unwrap)(layer *self, lc_error *error); /* NULL where the mark is all there is to take off */
} wrapper;

static const wrapper wrappers[] = {
    {"gzip", "\x1f\x8b", unwrap_gzip},         {"zstd", "\x28\xb5\x2f\xfd", unwrap_zstd},
    {"zstd", "\x50\x2a\x4d\x18", unwrap_zstd}, /* pzstd starts with a frame to skip */
    {"UTF-8", "\xef\xbb\xbf", NULL},           {"UTF-16", "\xff\xfe", unwrap_utf16},
    {"UTF-16", "\xfe\xff", unwrap_utf16},
};

static const wrapper *wrapper_of(lc_text contents) {
    for (size_t i = 0; i < LC_COUNT_OF(wrappers); i++)
        if (begins_with(contents, wrappers[i].mark)) return &wrappers[i];
    return NULL;
}

static bool take_off(const wrapper *outer, size_t limit, lc_unwrapped *result, lc_error *error) {
    if (!outer->unwrap) {
        result->contents.text += strlen(outer->mark);
        result->contents.length -= strlen(outer->mark);
        return true;
    }
    layer inner = {.input = result->contents, .limit = limit};
    lc_error cause;
    if (!outer->unwrap(&inner, &cause) && !result->damaged) {
        result->damaged = true;
        lc_error_set(&result->damage, "%s, at byte %zu: %s", outer->name, inner.at, cause.message);
    }
    LC_ARRAY_FREE(result->storage);
    result->storage = inner.output;
    result->contents = (lc_text){inner.output.items, inner.output.count};
    return inner.output.count <= limit ||
           lc_fail(error, "its %s data unpacks to more than the limit of %zu bytes; unpack it first", outer->name,
                   limit);
}

bool lc_unwrap(lc_text input, lc_unwrap_limits limits, lc_unwrapped *result, lc_error *error) {
    *result = (lc_unwrapped){.contents = input};
    size_t limit = LC_MIN(LC_MAX(limits.always, input.length * limits.growth), LC_LARGEST_FILE);
    bool good = true;
    const wrapper *outer;
    for (size_t layers = 0; good && (outer = wrapper_of(result->contents)); layers++)
        good = layers < limits.layers ? take_off(outer, limit, result, error)
                                      : lc_fail(error, "it has more than the limit of %zu wrappers", limits.layers);
    if (!good) LC_ARRAY_FREE(result->storage);
    return good;
}

lc_unwrapped lc_unwrap_start(lc_text start, size_t length) {
    lc_unwrapped result = {.contents = start};
    lc_error past_the_length;
    const wrapper *outer;
    for (size_t layers = 0; layers < LC_UNWRAP_LIMITS.layers && (outer = wrapper_of(result.contents)); layers++)
        (void)take_off(outer, length, &result, &past_the_length);
    result.contents.length = LC_MIN(result.contents.length, length);
    return result;
}
