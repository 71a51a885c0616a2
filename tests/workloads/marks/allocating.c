/* Truth: one stack allocates 2,000 blocks each of 1,000 bytes in `b` inside `a`, of 2,000 in `a` inside `b`, and of
   4,000 in no range. Those of 2,000 leak. */
#include <nvtx3/nvToolsExt.h>
#include <stdlib.h>

static void *volatile block;

int main(void) {
    for (volatile int i = 0; i < 6000; i++) {
        int turn = i % 3;
        if (turn < 2) nvtxRangePushA(turn ? "b" : "a");
        if (turn < 2) nvtxRangePushA(turn ? "a" : "b");
        block = malloc((size_t)1000 << turn);
        if (turn < 2) nvtxRangePop();
        if (turn < 2) nvtxRangePop();
        if (turn != 1) free(block);
    }
}
