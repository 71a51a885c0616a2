/* Truth: all the time is in branch(), which calls itself twice on one line, 30 levels deep. */
#include "burn.h"

NOINLINE long branch(int depth) {
    BURN(30);
    long leaves = depth < 2 ? 1 : branch(depth - 1) + branch(depth - 2);
    NO_TAIL_CALL();
    return leaves;
}

int main(void) {
    FOR_SECONDS(0.4) REQUIRE(branch(30) == 1346269);
}
