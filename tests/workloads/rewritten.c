/* rewritten [yes]: spends its time dividing, on one line of assembly. With an argument it first rewrites that function,
   so that the program's file no longer says what runs. */
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#include "burn.h"

extern uint8_t spare_byte[];

NOINLINE static uint64_t divide(uint64_t x, uint64_t by) {
    for (long i = 0; i < 30000000; i++) {
        __asm__ volatile("mov $1, %%edx\n div %1" : "+a"(x) : "r"(by) : "rdx"); // slow
        __asm__ volatile("spare_byte: nop");                                    // next
    }
    return x;
}

int main(int argc, char **argv) {
    enum { CLEAR_DIRECTION_FLAG = 0xfc };
    (void)argv;
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    if (argc > 1) {
        if (mprotect(spare_byte - (uintptr_t)spare_byte % page, page, PROT_READ | PROT_WRITE | PROT_EXEC)) return 1;
        *(volatile uint8_t *)spare_byte = CLEAR_DIRECTION_FLAG;
    }
    return divide(1, 3) == 0;
}
