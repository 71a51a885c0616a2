/* The registers of a thread, as a stack walk needs them. Signal-safe. */
#ifndef LC_ARCH_REGISTERS_H
#define LC_ARCH_REGISTERS_H

#include <stdbool.h>
#include <stdint.h>

#include "arch/arch.h"
#include LC_ARCH_HEADER(constants.h)

typedef struct {
    uint64_t value[LC_REGISTERS]; /* by DWARF's numbers */
    uint32_t known;               /* a bit for each register; LC_PC and LC_SP always are */
    uint32_t flags;               /* the processor's flags, which are never 0, of a thread that was interrupted; or 0 */
    /* Bit i tells that vector register i holds a subnormal float, and bit 16 + i a subnormal double. Only the agent's
       CPU samples have this. */
    uint32_t subnormals;
} lc_registers;

static inline bool lc_register_is_known(const lc_registers *registers, uint64_t number) {
    return number < LC_REGISTERS && registers->known >> number & 1;
}

/* The flags to send with a stack that was walked from these registers: 0 unless it still starts at the interrupted
   instruction, which it does not once the agent's frames are dropped. */
static inline uint32_t lc_leaf_flags(const lc_registers *registers, const uint64_t *frames, uint32_t count) {
    return count && frames[0] == registers->value[LC_PC] ? registers->flags : 0;
}

/* From the third argument of a signal handler. */
void lc_registers_from_signal(lc_registers *registers, const void *context);
uint32_t lc_subnormals_at_signal(const void *context);
/* The first eight bytes of each vector register. False, and nothing is written, unless wide vectors are in use. */
bool lc_vectors_at_signal(uint64_t vectors[LC_SAMPLED_VECTORS], const void *context);

#endif
