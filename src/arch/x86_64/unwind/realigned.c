#include "realigned.h"

#include "decode.h"
#include "unwind/memory.h"

#define SET_FRAME_POINTER "\x55\x48\x89\xe5" /* push %rbp; mov %rsp, %rbp */
#define ALIGN_STACK "\x48\x83\xe4"           /* and $-N, %rsp, with a byte for -N to follow */

enum { LONGEST_SEARCH = 8 << 10 };

static bool is_at(const lc_memory_window *text, uint64_t address, const char *bytes, size_t size) {
    return lc_window_holds(text, address, size) && memcmp(lc_window_at(text, address), bytes, size) == 0;
}

bool lc_read_realigned_frame(const lc_memory_window *text, uint64_t pc, lc_realigned_frame *frame) {
    uint64_t at = pc;
    while (!is_at(text, at, SET_FRAME_POINTER, sizeof SET_FRAME_POINTER - 1))
        if (pc - --at > LONGEST_SEARCH) return false;
    lc_stack_instruction next;
    uint32_t pushed = 0;
    for (at += sizeof SET_FRAME_POINTER - 1; lc_decode(text, at, &next) && next.effect == LC_PUSHES; at += next.size)
        pushed += 8;
    uint64_t mask = at + sizeof ALIGN_STACK - 1;
    if (!pushed || !is_at(text, at, ALIGN_STACK, sizeof ALIGN_STACK - 1) || !lc_decode(text, mask + 1, &next))
        return false;
    if (next.effect != LC_COPIES || next.to != LC_RSP || next.from != LC_RSP || next.number >= 0) return false;
    *frame = (lc_realigned_frame){pushed - (uint32_t)next.number, (uint8_t) ~*lc_window_at(text, mask)};
    return true;
}
