/* Truth: three_parts() 75%, one_part() 25%. Like a Go or musl program, it has frame pointers and no unwind tables, and
   no loader or glibc starts it. It exits with 7. */
#include "burn.h"

NOINLINE void three_parts(long part) {
    BURN(3 * part);
}

NOINLINE void one_part(long part) {
    BURN(part);
}

NOINLINE int rounds(void) {
    for (int i = 0; i < 250; i++) {
        three_parts(VARIED(1000000, i));
        one_part(VARIED(1000000, i));
    }
    return 7;
}

__asm__(".text; .globl _start; .type _start, @function; _start: xor %ebp, %ebp; call rounds;"
        "mov %eax, %edi; mov $231, %eax; syscall; .size _start, . - _start");
