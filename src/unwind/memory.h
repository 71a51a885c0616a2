/* Checked reads of the target's memory: the only way that the unwinder touches it. Signal-safe. */
#ifndef LC_UNWIND_MEMORY_H
#define LC_UNWIND_MEMORY_H

#include <string.h>

#include "unwind/unwind.h"

/* Keeps a function's locals off its caller's frame, which is how the walk stays within LC_UNWIND_STACK_BYTES. */
#define LC_OWN_FRAME __attribute__((noinline))

static inline bool lc_window_holds(const lc_memory_window *window, uint64_t address, uint64_t size) {
    return address >= window->start && address <= window->end && size <= window->end - address;
}

static inline const uint8_t *lc_window_at(const lc_memory_window *window, uint64_t address) {
    return window->bytes + (address - window->start);
}

static inline uint64_t lc_window_word(const lc_memory_window *window, uint64_t address) {
    uint64_t word;
    memcpy(&word, lc_window_at(window, address), sizeof word);
    return word;
}

static inline bool lc_stack_read(lc_unwind_target *target, uint64_t address, uint64_t *word) {
    if (!lc_window_holds(&target->stack, address, sizeof *word) &&
        !(target->reach(target, address) && lc_window_holds(&target->stack, address, sizeof *word)))
        return false;
    *word = lc_window_word(&target->stack, address);
    return true;
}

/* Reads a window in order. A read past the end gives 0 and sets `failed`, so a parser may check once, at its end. */
typedef struct {
    const uint8_t *bytes; /* at `address` */
    uint64_t address;
    uint32_t left;
    bool failed;
} lc_byte_cursor;

static inline lc_byte_cursor lc_byte_cursor_at(const lc_memory_window *window, uint64_t address) {
    if (!lc_window_holds(window, address, 1)) return (lc_byte_cursor){.failed = true};
    uint64_t left = window->end - address;
    return (lc_byte_cursor){lc_window_at(window, address), address, left < INT32_MAX ? (uint32_t)left : INT32_MAX,
                            false};
}

static inline bool lc_byte_cursor_fail(lc_byte_cursor *cursor) {
    cursor->left = 0;
    cursor->failed = true;
    return false;
}

static inline bool lc_byte_cursor_skip(lc_byte_cursor *cursor, uint64_t size) {
    if (cursor->failed || size > cursor->left) return lc_byte_cursor_fail(cursor);
    cursor->bytes += size;
    cursor->address += size;
    cursor->left -= (uint32_t)size;
    return true;
}

/* Splits off the next `size` bytes. */
static inline lc_byte_cursor lc_byte_cursor_take(lc_byte_cursor *cursor, uint64_t size) {
    lc_byte_cursor part = *cursor;
    part.left = (uint32_t)size;
    return lc_byte_cursor_skip(cursor, size) ? part : *cursor;
}

static inline uint64_t lc_byte_cursor_unsigned(lc_byte_cursor *cursor, unsigned size) {
    const uint8_t *bytes = cursor->bytes;
    if (!lc_byte_cursor_skip(cursor, size)) return 0;
    uint64_t value = 0;
    for (unsigned i = 0; i < size; i++) value |= (uint64_t)bytes[i] << 8 * i;
    return value;
}

static inline uint8_t lc_byte_cursor_byte(lc_byte_cursor *cursor) {
    return (uint8_t)lc_byte_cursor_unsigned(cursor, 1);
}

static inline int64_t lc_byte_cursor_signed(lc_byte_cursor *cursor, unsigned size) {
    unsigned spare = size ? 64 - 8 * size : 0;
    return (int64_t)(lc_byte_cursor_unsigned(cursor, size) << spare) >> spare;
}

/* A LEB128 number. A signed one comes in two's complement. */
static inline uint64_t lc_byte_cursor_leb(lc_byte_cursor *cursor, bool is_signed) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint8_t byte = lc_byte_cursor_byte(cursor);
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte & 0x80) continue;
        return is_signed && byte & 0x40 && shift < 57 ? value | UINT64_MAX << (shift + 7) : value;
    }
    return lc_byte_cursor_fail(cursor);
}

#endif
