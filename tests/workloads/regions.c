/* Truth, with two OpenMP threads: the workers spend 75% of their time for large() and 25% for small(), in work().
   The region in work() is nested, and so is run by one thread. */
#include "burn.h"

int omp_get_thread_num(void);

static NOINLINE void work(long amount) {
#pragma omp parallel
    BURN(amount);
}

NOINLINE void large(void) {
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num()) work(3 * 7000000);
    NO_TAIL_CALL();
}

NOINLINE void small(void) {
#pragma omp parallel for num_threads(2) schedule(static, 1)
    for (int i = 0; i < 2; i++)
        if (i) work(7000000);
    NO_TAIL_CALL();
}

int main(void) {
    for (int i = 0; i < 25; i++) large(), small();
}
