/* search MILLISECONDS [STATUS]: recursion 200 deep along ever new paths, as in a tree search, so that nearly every
   stack is distinct. At the bottom, the marked lines share the time three to one. With a STATUS it says when it is
   ready, waits for a line of input before it starts, and exits with that status. */
#include "burn.h"

static unsigned long state = 88172645463325252;

NOINLINE static void spin(long rounds) {
    BURN(rounds);
}

NOINLINE static void descend(int depth) { /* NOLINT(misc-no-recursion) */
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    if (!depth) {
        spin(30000); // three parts
        BURN(10000); // one part
    } else if (state & 1) {
        descend(depth - 1); // left
        __asm__ volatile("nop");
    } else {
        descend(depth - 1); // right
        __asm__ volatile("nop; nop");
    }
}

int main(int argc, char **argv) {
    if (argc > 2 && (puts("ready") < 0 || fflush(stdout) || getchar() < 0)) return 1;
    while (clock() < arg_or(argc, argv, 1, 1000) * (CLOCKS_PER_SEC / 1000))
        for (int i = 0; i < 20; i++) descend(200); // the search
    puts("finished");
    return (int)arg_or(argc, argv, 2, 0);
}
