#include "arch/patching.h"

#include <string.h>
#include <sys/mman.h>

#include "agent/support/probe.h"

enum { NEAR_JUMP = 0xe9, NEAR_JUMP_BYTES = 5, FAR_JUMP_BYTES = 14, SEARCH_STEP = 16 << 20, SEARCH_STEPS = 120 };

/* The length of an instruction that prologues have, and that means the same at any address; or 0. */
static size_t movable_length(const uint8_t *code) {
    if (code[0] >= 0x50 && code[0] <= 0x57) return 1;                             /* push */
    if (code[0] == 0x41 && code[1] >= 0x50 && code[1] <= 0x57) return 2;          /* push r8 to r15 */
    if ((code[0] & 0xf0) == 0x40 && code[1] == 0x89 && code[2] >= 0xc0) return 3; /* mov between registers */
    if ((code[0] & 0xf0) == 0x40 && code[1] == 0x31 && code[2] >= 0xc0) return 3; /* xor, likewise */
    if (memcmp(code, "\x66\x0f\xef", 3) == 0 && code[3] >= 0xc0) return 4;        /* pxor, likewise */
    if (memcmp(code, "\xf3\x0f\x1e\xfa", 4) == 0 || memcmp(code, "\x48\x83\xec", 3) == 0) return 4; /* endbr64; sub */
    return memcmp(code, "\x48\x81\xec", 3) == 0 ? 7 : 0; /* a longer sub from rsp */
}

static uint8_t *map_near(uint64_t address) {
    for (int64_t step = 1; step <= 2 * SEARCH_STEPS; step++) {
        uint64_t hint = lc_page_of(address) + (uint64_t)((step % 2 ? -1 : 1) * ((step + 1) / 2) * SEARCH_STEP);
        uint8_t *page = mmap(lc_pointer_to(hint), LC_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (page == MAP_FAILED) return NULL;
        if ((uintptr_t)page - address + INT32_MAX / 2 < INT32_MAX) return page;
        munmap(page, LC_PAGE);
    }
    return NULL;
}

static void write_far_jump(uint8_t *code, uint64_t target) {
    static const uint8_t through_next_word[] = {0xff, 0x25, 0, 0, 0, 0};
    memcpy(code, through_next_word, sizeof through_next_word);
    memcpy(code + sizeof through_next_word, &target, sizeof target);
}

void *lc_detour_prepare(uint64_t entry, uint64_t replacement, uint64_t *first_word) {
    const uint8_t *code = lc_pointer_to(entry);
    size_t moved = 0;
    for (size_t length = 1; length && moved < NEAR_JUMP_BYTES; moved += length) length = movable_length(code + moved);
    uint8_t *page = moved >= NEAR_JUMP_BYTES && entry % sizeof *first_word == 0 ? map_near(entry) : NULL;
    if (!page) return NULL;
    uint8_t *rest = page + FAR_JUMP_BYTES;
    write_far_jump(page, replacement);
    memcpy(rest, code, moved);
    write_far_jump(page + FAR_JUMP_BYTES + moved, entry + moved);
    if (mprotect(page, LC_PAGE, PROT_READ | PROT_EXEC) != 0) {
        munmap(page, LC_PAGE);
        return NULL;
    }
    uint32_t distance = (uint32_t)((uintptr_t)page - entry - NEAR_JUMP_BYTES);
    memcpy(first_word, code, sizeof *first_word);
    *first_word = (*first_word & UINT64_MAX << 8 * NEAR_JUMP_BYTES) | (uint64_t)distance << 8 | NEAR_JUMP;
    return rest;
}

bool lc_detour_is_at(uint64_t entry) {
    return *(const uint8_t *)lc_pointer_to(entry) == NEAR_JUMP;
}
