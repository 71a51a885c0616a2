/* Truth: three_parts() 75%, one_part() 25%. Like a Go or musl program, it has frame pointers and no unwind tables, and
   no loader or glibc starts it. It exits with 7. */
#include "burn.h"

NOINLINE void three_parts(void) {
    BURN(3000000);
}

NOINLINE void one_part(void) {
    BURN(1000000);
}

NOINLINE int rounds(void) {
    for (int i = 0; i < 250; i++) {
        three_parts();
        one_part();
    }
    return 7;
}

__asm__(".text; .globl _start; .type _start, @function; _start: xor %ebp, %ebp; call rounds;"
        "mov %eax, %edi; mov $231, %eax; syscall; .size _start, . - _start");
