/* What naming code needs to know of the processor. */
#ifndef LC_ARCH_RELOCATIONS_H
#define LC_ARCH_RELOCATIONS_H

#include <stddef.h>
#include <stdint.h>

#include "arch/arch.h"
#include LC_ARCH_HEADER(constants.h)

/* How many bytes a relocation fills with a symbol's address, or 0 if it is of another kind. */
size_t lc_absolute_relocation_width(uint64_t type);

/* The address of the slot through which the stub at `address` jumps, or 0. */
uint64_t lc_stub_slot(const uint8_t *code, size_t length, uint64_t address);

#endif
