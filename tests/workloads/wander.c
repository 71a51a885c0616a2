/* Truth: no two samples share a stack; each is 6,000 frames along a random path. It prints "ready", waits for a line,
   works for so many ms of CPU time, and prints "done". Usage: wander [ms] */
#include "burn.h"

NOINLINE void step(int depth, unsigned long path) {
    path = path * 6364136223846793005UL + 1;
    if (depth == 0) {
        BURN(300000);
    } else if (path >> 63) {
        step(depth - 1, path);
        __asm__ volatile("nop");
    } else {
        step(depth - 1, ~path);
        NO_TAIL_CALL();
    }
}

int main(int argc, char **argv) {
    setlinebuf(stdout);
    puts("ready");
    getchar();
    unsigned long path = 0;
    FOR_SECONDS(arg_or(argc, argv, 1, 1000) / 1e3) step(6000, path++);
    puts("done");
}
