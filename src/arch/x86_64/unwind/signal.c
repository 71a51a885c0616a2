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
    registers->subnormals = 0;
}

/* The processor keeps a flag once it has met a subnormal operand, which spares most programs the search. */
uint32_t lc_subnormals_at_signal(const void *context) {
    enum {
        MET_SUBNORMAL = 2,
        VECTORS = 16,
        FLOAT_EXPONENT = 0x7f800000,
        DOUBLE_EXPONENT = 0x7ff00000,
        SIGN_OFF = 0x7fffffff
    };
    fpregset_t state = ((const ucontext_t *)context)->uc_mcontext.fpregs;
    uint32_t found = 0;
    for (unsigned i = 0; state && state->mxcsr & MET_SUBNORMAL && i < VECTORS; i++) {
        uint32_t low = state->_xmm[i].element[0], high = state->_xmm[i].element[1];
        if (!(low & FLOAT_EXPONENT) && low & SIGN_OFF) found |= 1U << i;
        if (!(high & DOUBLE_EXPONENT) && (low || high & SIGN_OFF)) found |= 1U << (VECTORS + i);
    }
    return found;
}

/* The kernel marks a state that was saved by `xsave`, and the header after it lists the parts that are in use. */
bool lc_vectors_at_signal(uint64_t vectors[LC_SAMPLED_VECTORS], const void *context) {
    enum { MARK_AT = 464, XSAVE_MARK = 0x46505853, HEADER_AT = 512, UPPER_HALVES = 4 };
    fpregset_t state = ((const ucontext_t *)context)->uc_mcontext.fpregs;
    const uint32_t *words = (const uint32_t *)state;
    if (!state || words[MARK_AT / sizeof *words] != XSAVE_MARK || !(words[HEADER_AT / sizeof *words] & UPPER_HALVES))
        return false;
    for (unsigned i = 0; i < LC_SAMPLED_VECTORS; i++)
        vectors[i] = state->_xmm[i].element[0] | (uint64_t)state->_xmm[i].element[1] << 32;
    return true;
}

bool lc_signal_frame_leave(lc_unwind_target *target, lc_registers *registers) {
    uint64_t saved = registers->value[LC_RSP] + offsetof(ucontext_t, uc_mcontext.gregs);
    for (unsigned i = 0; i < LC_REGISTERS; i++)
        if (!lc_stack_read(target, saved + places[i] * sizeof(greg_t), &registers->value[i])) return false;
    registers->known = (1U << LC_REGISTERS) - 1;
    return true;
}
