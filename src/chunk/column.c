#include "chunk/column.h"

#include <math.h>
#include <string.h>

enum { LONGEST_VARINT = 10, STRETCHES = 16, STRETCH = 32 };

static uint64_t magnitude(uint64_t value) {
    return value >> 63 ? 0 - value : value;
}

static uint64_t zigzag(uint64_t value) {
    return value << 1 ^ (0 - (value >> 63));
}

static uint64_t unzigzag(uint64_t value) {
    return value >> 1 ^ (0 - (value & 1));
}

static size_t varint_length(uint64_t value) {
    return (size_t)(70 - __builtin_clzll(value | 1)) / 7;
}

/* Returns its end. */
static inline unsigned char *write_varint(unsigned char *at, uint64_t value) {
    for (; value >= 0x80; value >>= 7) *at++ = (unsigned char)(value | 0x80);
    *at++ = (unsigned char)value;
    return at;
}

void lc_put_varint(lc_buffer *out, uint64_t value) {
    LC_RESERVE(*out, out->count + LONGEST_VARINT);
    unsigned char *start = (unsigned char *)out->items;
    out->count = (size_t)(write_varint(start + out->count, value) - start);
}

void lc_put_bytes(lc_buffer *out, const void *bytes, size_t length) {
    lc_put_varint(out, length);
    lc_buffer_add(out, bytes, length);
}

/* The greatest common divisor. It spares the zeros of nanoseconds that were measured in microseconds. */
static uint64_t common_scale(const uint64_t *values, size_t count) {
    uint64_t scale = 0;
    for (size_t i = 0; i < count && scale != 1; i++) {
        for (uint64_t rest = magnitude(values[i]); scale;) {
            uint64_t remainder = rest % scale;
            if (!remainder) break;
            rest = scale;
            scale = remainder;
        }
        if (!scale) scale = magnitude(values[i]);
    }
    return scale ? scale : 1;
}

static uint64_t scaled_down(uint64_t value, uint64_t scale) {
    if (scale == 1) return value;
    uint64_t quotient = magnitude(value) / scale;
    return value >> 63 ? 0 - quotient : quotient;
}

/* Differences hide repeated values from the compressor, so they must save a quarter to be worth it. A long column is
   judged by stretches from all over it. */
static bool differences_pay(const uint64_t *values, size_t count, uint64_t scale) {
    size_t plain = 0, delta = 0, stride = LC_MAX(count / STRETCHES, (size_t)STRETCH);
    for (size_t start = 0; start < count; start += stride) {
        uint64_t previous = start ? scaled_down(values[start - 1], scale) : 0;
        for (size_t i = start; i < LC_MIN(start + STRETCH, count); i++) {
            uint64_t value = scaled_down(values[i], scale);
            plain += varint_length(zigzag(value));
            delta += varint_length(zigzag(value - previous));
            previous = value;
        }
    }
    return 4 * delta < 3 * plain;
}

void lc_put_integers(lc_buffer *out, const uint64_t *values, size_t count) {
    if (memcmp(values, values + 1, (count - 1) * sizeof *values) == 0) {
        lc_put_varint(out, LC_ENCODING_CONSTANT);
        lc_put_varint(out, zigzag(values[0]));
        return;
    }
    uint64_t scale = common_scale(values, count), previous = 0;
    bool delta = differences_pay(values, count, scale);
    lc_put_varint(out, delta ? LC_ENCODING_DELTA : LC_ENCODING_PLAIN);
    lc_put_varint(out, scale);
    LC_RESERVE(*out, out->count + count * LONGEST_VARINT);
    unsigned char *start = (unsigned char *)out->items, *at = start + out->count;
    for (size_t i = 0; i < count; i++) {
        uint64_t value = scaled_down(values[i], scale);
        at = write_varint(at, zigzag(value - previous));
        if (delta) previous = value;
    }
    out->count = (size_t)(at - start);
}

void lc_put_reals(lc_buffer *out, const double *values, size_t count, uint64_t *scratch) {
    size_t whole = 0;
    for (; whole < count && fabs(values[whole]) <= 0x1p53; whole++) {
        int64_t integer = (int64_t)values[whole];
        if ((double)integer != values[whole]) break;
        scratch[whole] = (uint64_t)integer;
    }
    if (whole == count) {
        lc_put_integers(out, scratch, count);
        return;
    }
    /* Like bytes lie together, where signs and exponents compress well. */
    memcpy(scratch, values, count * sizeof *values);
    lc_put_varint(out, LC_ENCODING_DOUBLE);
    for (unsigned shift = 0; shift < 64; shift += 8)
        for (size_t i = 0; i < count; i++) LC_PUSH(*out, (char)(scratch[i] >> shift));
}

static inline bool take_varint(lc_unread_bytes *in, uint64_t *value) {
    uint64_t sum = 0;
    for (unsigned shift = 0; shift < 64 && in->at < in->end; shift += 7) {
        unsigned byte = *in->at++;
        sum |= (uint64_t)(byte & 0x7f) << shift;
        if (byte & 0x80) continue;
        *value = sum;
        return true;
    }
    return false;
}

/* One of up to four bytes, with no branch on its length, which in a column of ids cannot be predicted. */
static inline bool take_short_varint(lc_unread_bytes *in, uint64_t *value) {
    if (in->end - in->at < 4) return false;
    uint32_t word = in->at[0] | (uint32_t)in->at[1] << 8 | (uint32_t)in->at[2] << 16 | (uint32_t)in->at[3] << 24;
    uint32_t last_bytes = ~word & 0x80808080;
    if (!last_bytes) return false;
    word &= last_bytes ^ (last_bytes - 1);
    *value = (word & 0x7f) | (word >> 1 & 0x3f80) | (word >> 2 & 0x1fc000) | (word >> 3 & 0xfe00000);
    in->at += __builtin_ctz(last_bytes) / 8 + 1;
    return true;
}

bool lc_take_varint(lc_unread_bytes *in, uint64_t *value) {
    return take_varint(in, value);
}

bool lc_take_bytes(lc_unread_bytes *in, lc_unread_bytes *bytes) {
    uint64_t length;
    if (!take_varint(in, &length) || length > (uint64_t)(in->end - in->at)) return false;
    *bytes = (lc_unread_bytes){in->at, in->at + length};
    in->at = bytes->end;
    return true;
}

bool lc_take_integers(lc_unread_bytes in, uint64_t *values, size_t count) {
    uint64_t encoding, parameter;
    if (!take_varint(&in, &encoding) || encoding > LC_ENCODING_DELTA || !take_varint(&in, &parameter)) return false;
    if (encoding == LC_ENCODING_CONSTANT) {
        for (size_t i = 0; i < count; i++) values[i] = unzigzag(parameter);
        return in.at == in.end;
    }
    uint64_t carried = encoding == LC_ENCODING_DELTA ? UINT64_MAX : 0, value = 0;
    bool are_bytes = (size_t)(in.end - in.at) == count; /* then no length need be waited for */
    for (size_t i = 0; i < count; i++) {
        uint64_t step;
        if (are_bytes) {
            step = *in.at++;
            if (step & 0x80) return false;
        } else if (!take_short_varint(&in, &step) && !take_varint(&in, &step)) {
            return false;
        }
        value = (value & carried) + unzigzag(step);
        values[i] = value * parameter;
    }
    return in.at == in.end;
}

bool lc_take_reals(lc_unread_bytes in, double *values, size_t count, uint64_t *scratch) {
    lc_unread_bytes planes = in;
    uint64_t encoding;
    if (!take_varint(&planes, &encoding)) return false;
    if (encoding != LC_ENCODING_DOUBLE) {
        if (!lc_take_integers(in, scratch, count)) return false;
        for (size_t i = 0; i < count; i++) values[i] = (double)(int64_t)scratch[i];
        return true;
    }
    if ((size_t)(planes.end - planes.at) != count * sizeof *values) return false;
    memset(scratch, 0, count * sizeof *scratch);
    for (unsigned shift = 0; shift < 64; shift += 8)
        for (size_t i = 0; i < count; i++) scratch[i] |= (uint64_t)*planes.at++ << shift;
    memcpy(values, scratch, count * sizeof *values);
    for (size_t i = 0; i < count; i++)
        if (!isfinite(values[i])) return false;
    return true;
}
