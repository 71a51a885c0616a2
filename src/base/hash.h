/* Hashes for tables in memory. They are never stored, so they may change. */
#ifndef LC_BASE_HASH_H
#define LC_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

static inline uint64_t lc_hash_word(uint64_t word) {
    word = (word ^ word >> 32) * 0x9e3779b97f4a7c15U;
    word = (word ^ word >> 29) * 0xbf58476d1ce4e5b9U;
    return word ^ word >> 32;
}

static inline uint64_t lc_hash_bytes(const void *bytes, size_t length) {
    const unsigned char *at = bytes;
    uint64_t hash = length * 0x94d049bb133111ebU, word = 0;
    if (length < sizeof word) {
        for (size_t i = 0; i < length; i++) word = word << 8 | at[i];
        return lc_hash_word(hash ^ word);
    }
    for (; length > sizeof word; at += sizeof word, length -= sizeof word) {
        memcpy(&word, at, sizeof word);
        hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
        hash ^= hash >> 29;
    }
    /* The last word overlaps the one before it, which spares a loop over the tail. */
    memcpy(&word, at + length - sizeof word, sizeof word);
    return lc_hash_word(hash ^ word);
}

#endif
