/* The registers of an x86-64 thread, as a stack walk needs them. Signal-safe. */
#ifndef LC_UNWIND_X86_64_REGISTERS_H
#define LC_UNWIND_X86_64_REGISTERS_H

#include <stdbool.h>
#include <stdint.h>

/* DWARF's numbers. */
enum { LC_RAX, LC_RDX, LC_RCX, LC_RBX, LC_RSI, LC_RDI, LC_RBP, LC_RSP, LC_R8, LC_R12 = 12, LC_RIP = 16, LC_REGISTERS };

typedef struct {
    uint64_t value[LC_REGISTERS];
    uint32_t known; /* a bit for each register; rip and rsp always are */
    uint32_t flags; /* rflags, which is never 0, of a thread that was interrupted; or 0 */
} lc_registers;

static inline bool lc_register_is_known(const lc_registers *registers, uint64_t number) {
    return number < LC_REGISTERS && registers->known >> number & 1;
}

/* The flags to send with a stack that was walked from these registers: 0 unless it still starts at the interrupted
   instruction, which it does not once the agent's frames are dropped. */
static inline uint32_t lc_leaf_flags(const lc_registers *registers, const uint64_t *frames, uint32_t count) {
    return count && frames[0] == registers->value[LC_RIP] ? registers->flags : 0;
}

/* From the third argument of a signal handler. */
void lc_registers_from_signal(lc_registers *registers, const void *context);

#endif
