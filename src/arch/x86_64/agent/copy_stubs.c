#include "../copy_hooks.h"
#include "arch/arch.h"

#define STUB_BYTES 16
#define COPY_BYTES 40
#define NUMBER(macro) LC_QUOTED(macro)

_Static_assert(sizeof(lc_hooked_copy) == COPY_BYTES && offsetof(lc_hooked_copy, original) == 0 &&
                   offsetof(lc_hooked_copy, replacement) == 8,
               "the stubs and the replacements know this layout");

__attribute__((used)) lc_hooked_copy lc_hooked_copies[LC_MOST_HOOKED_COPIES];

/* They are part of the agent's code, so they have unwind tables and need no executable memory from the kernel. */
__attribute__((visibility("hidden"))) extern char lc_copy_stubs[];
/* clang-format off */
__asm__(".pushsection .text\n .balign " NUMBER(STUB_BYTES) "\n .globl lc_copy_stubs\n .hidden lc_copy_stubs\n"
        ".type lc_copy_stubs, @function\n lc_copy_stubs:\n .cfi_startproc\n .set .Lcopy_offset, 0\n"
        ".rept " NUMBER(LC_MOST_HOOKED_COPIES) "\n"
        "endbr64\n lea lc_hooked_copies + .Lcopy_offset(%rip), %r11\n jmp *8(%r11)\n int3\n"
        ".set .Lcopy_offset, .Lcopy_offset + " NUMBER(COPY_BYTES) "\n"
        ".endr\n .cfi_endproc\n .size lc_copy_stubs, . - lc_copy_stubs\n .popsection");
/* clang-format on */

lc_any_function *lc_stub_of(const lc_hooked_copy *copy) {
    return (lc_original){.variable = lc_copy_stubs + (copy - lc_hooked_copies) * STUB_BYTES}.function;
}
