#include "arch/patching.h"

#include <string.h>

/* It looks for `mov eax, call` shortly before a `syscall`, as a compiler makes of inline assembly. */
bool lc_has_inline_call(const char *code, size_t size, uint32_t call) {
    enum { MOV_TO_EAX = 0xb8, LONGEST_GAP = 64 };
    unsigned char load[1 + sizeof call] = {MOV_TO_EAX};
    memcpy(load + 1, &call, sizeof call);
    for (const char *at = code, *end = code + size; (at = memmem(at, (size_t)(end - at), load, sizeof load)); at++)
        if (memmem(at, end - at < LONGEST_GAP ? (size_t)(end - at) : LONGEST_GAP, "\x0f\x05", 2)) return true;
    return false;
}
