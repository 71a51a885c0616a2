#include "arch/inline_calls.h"

#include <linux/prctl.h>
#include <string.h>
#include <sys/syscall.h>
#include <x86intrin.h>

#include "arch/x86_64/unwind/decode.h"

enum { MOV_TO_EAX = 0xb8, MOV_TO_EDI = 0xbf, LONGEST_SETUP = 64, MOST_CALLS = 512 };

/* The next two bytes that read as `syscall`, or NULL. A program pays for this search as it starts. */
static const char *next_candidate(const char *at, const char *end) {
    for (; (size_t)(end - at) > sizeof(__m128i); at += sizeof(__m128i)) {
        __m128i first = _mm_cmpeq_epi8(_mm_loadu_si128((const void *)at), _mm_set1_epi8(0x0f));
        __m128i second = _mm_cmpeq_epi8(_mm_loadu_si128((const void *)(at + 1)), _mm_set1_epi8(0x05));
        int matches = _mm_movemask_epi8(_mm_and_si128(first, second));
        if (matches) return at + __builtin_ctz((unsigned)matches);
    }
    return memmem(at, (size_t)(end - at), "\x0f\x05", 2);
}

/* Most candidates are part of another instruction, and then no straight code leads to them. */
static bool leads_to(const char *from, const char *call) {
    lc_memory_window text = {(uintptr_t)from, (uintptr_t)call, (const uint8_t *)from};
    lc_stack_instruction step;
    while (from < call && lc_decode(&text, (uintptr_t)from, &step) && step.effect < LC_LEAVES) from += step.size;
    return from == call;
}

/* The constant that the instruction gives to a register, or UINT32_MAX. */
static uint32_t constant_at(const char *at, const char *call, unsigned char opcode) {
    uint32_t value = UINT32_MAX;
    if ((unsigned char)*at == opcode && call - at > (ptrdiff_t)sizeof value) memcpy(&value, at + 1, sizeof value);
    return value;
}

/* mov eax, edi and mov rax, [rbp + n]: a function that is given the call's number, with and without optimisation. */
static bool takes_number_from_variable(const char *at) {
    return memcmp(at, "\x89\xf8", 2) == 0 || memcmp(at, "\x8b\x45", 2) == 0;
}

static void add_call(const char *start, const char *call, lc_inline_calls *found) {
    bool is_prctl = false, names_seccomp = false;
    for (const char *at = start; at < call; at++) {
        uint32_t number = constant_at(at, call, MOV_TO_EAX);
        names_seccomp |= constant_at(at, call, MOV_TO_EDI) == PR_SET_SECCOMP;
        if ((number >= MOST_CALLS && !takes_number_from_variable(at)) || !leads_to(at, call)) continue;
        found->any = true;
        found->seccomp |= number == SYS_seccomp;
        found->sigaltstack |= number == SYS_sigaltstack;
        found->clone |= number == SYS_clone;
        is_prctl |= number == SYS_prctl;
    }
    found->prctl |= is_prctl;
    found->seccomp |= is_prctl && names_seccomp;
}

void lc_add_inline_calls(const char *code, size_t size, lc_inline_calls *found) {
    for (const char *call = code; (call = next_candidate(call, code + size)); call++)
        add_call(call - code > LONGEST_SETUP ? call - LONGEST_SETUP : code, call, found);
}
