/* Truth: all the time is in working(). It prints "ready" after the first stretch of CPU time, then waits for a line,
   and prints "done" after the second. Usage: steady MS MS */
#include "burn.h"

NOINLINE void working(long milliseconds) {
    BURN_SECONDS(milliseconds / 1e3);
}

int main(int argc, char **argv) {
    setlinebuf(stdout);
    working(arg_or(argc, argv, 1, 300));
    puts("ready");
    getchar();
    working(arg_or(argc, argv, 2, 0));
    puts("done");
}
