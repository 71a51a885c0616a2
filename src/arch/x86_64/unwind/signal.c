#include "signal.h"

#include <ucontext.h>

#include "unwind/memory.h"

/* The kernel's places for the registers, in DWARF's order. */
static const uint8_t places[LC_REGISTERS] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                             REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                             REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};

void lc_registers_from_signal(lc_registers *registers, const void *context) {
    const greg_t *saved = ((const ucontext_t *)context)->uc_mcontext.gregs;
    for (unsigned i = 0; i < LC_REGISTERS; i++) registers->value[i] = (uint64_t)saved[places[i]];
    registers->known = (1U << LC_REGISTERS) - 1;
    registers->flags = (uint32_t)saved[REG_EFL];
}

bool lc_signal_frame_leave(lc_unwind_target *target, lc_registers *registers) {
    uint64_t saved = registers->value[LC_RSP] + offsetof(ucontext_t, uc_mcontext.gregs);
    for (unsigned i = 0; i < LC_REGISTERS; i++)
        if (!lc_stack_read(target, saved + places[i] * sizeof(greg_t), &registers->value[i])) return false;
    registers->known = (1U << LC_REGISTERS) - 1;
    return true;
}
