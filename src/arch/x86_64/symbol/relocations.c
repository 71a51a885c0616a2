#include "arch/relocations.h"

#include <elf.h>
#include <string.h>

size_t lc_absolute_relocation_width(uint64_t type) {
    if (type == R_X86_64_64) return 8;
    return type == R_X86_64_32 ? 4 : 0;
}

uint64_t lc_stub_slot(const uint8_t *code, size_t length, uint64_t address) {
    static const uint8_t jump_through_rip[] = {0xff, 0x25};
    int32_t distance;
    if (length <= sizeof distance) return 0;
    /* It may follow endbr64 and a bnd prefix. */
    const uint8_t *jump = memmem(code, length - sizeof distance, jump_through_rip, sizeof jump_through_rip);
    if (!jump) return 0;
    const uint8_t *operand = jump + sizeof jump_through_rip;
    memcpy(&distance, operand, sizeof distance);
    return address + (uint64_t)(operand + sizeof distance - code + distance);
}
