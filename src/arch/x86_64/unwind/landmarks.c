#include "landmarks.h"

#include "decode.h"
#include "unwind/memory.h"

#define IS_AT(text, address, literal) is_at(text, address, literal, sizeof(literal) - 1)
#define ENDBR64 "\xf3\x0f\x1e\xfa"

enum { PROGRAM_ENTRY_BYTES = 43, LOADER_ENTRY_BYTES = 80, CONTEXT_START_BYTES = 26, LONGEST_CALL = 7 };

static inline bool is_at(const lc_memory_window *text, uint64_t address, const char *bytes, size_t size) {
    return lc_window_holds(text, address, size) && memcmp(lc_window_at(text, address), bytes, size) == 0;
}

static bool is_plt_entry(const lc_memory_window *text, uint64_t address) {
    if (IS_AT(text, address, ENDBR64)) address += 4;
    return IS_AT(text, address, "\xff\x25") || IS_AT(text, address, "\xf2\xff\x25");
}

bool lc_call_before(const lc_memory_window *text, uint64_t pc, uint64_t *callee) {
    if (lc_window_holds(text, pc - 5, 5) && IS_AT(text, pc - 5, "\xe8")) {
        lc_byte_cursor operand = lc_byte_cursor_at(text, pc - 4);
        uint64_t target = pc + (uint64_t)lc_byte_cursor_signed(&operand, 4);
        if (callee) *callee = is_plt_entry(text, target) ? 0 : target;
        return true;
    }
    if (callee) *callee = 0;
    for (unsigned size = 2; size <= LONGEST_CALL; size++) {
        lc_stack_instruction call;
        if (IS_AT(text, pc - size, "\xff") && lc_decode(text, pc - size, &call) && call.effect == LC_CALLS &&
            call.size == size)
            return true;
    }
    return false;
}

bool lc_is_signal_return(const lc_memory_window *text, uint64_t pc) {
    /* mov $SYS_rt_sigreturn, %rax; syscall */
    static const char stub[] = "\x48\xc7\xc0\x0f\x00\x00\x00\x0f\x05";
    return IS_AT(text, pc, stub) || IS_AT(text, pc - 7, stub);
}

bool lc_is_in_entry_point(const lc_memory_window *text, uint64_t pc) {
    /* A program: xor %ebp, %ebp; mov %rdx, %r9; pop %rsi; mov %rsp, %rdx */
    for (unsigned back = 0; back < PROGRAM_ENTRY_BYTES; back++)
        if (IS_AT(text, pc - back, "\x31\xed\x49\x89\xd1\x5e\x48\x89\xe2")) return true;
    /* The loader: mov %rsp, %rdi; call _dl_start; mov %rax, %r12 */
    for (unsigned back = 0; back < LOADER_ENTRY_BYTES; back++)
        if (IS_AT(text, pc - back, "\x48\x89\xe7\xe8") && IS_AT(text, pc - back + 8, "\x49\x89\xc4")) return true;
    return false;
}

bool lc_is_in_context_start(const lc_memory_window *text, uint64_t pc) {
    if (IS_AT(text, pc, ENDBR64)) pc += 4;
    /* mov %rbx, %rsp; mov (%rsp), %rdi; test %rdi, %rdi */
    for (unsigned back = 0; back < CONTEXT_START_BYTES; back++)
        if (IS_AT(text, pc - back, "\x48\x89\xdc\x48\x8b\x3c\x24\x48\x85\xff")) return true;
    return false;
}
