/* A library with one OpenMP region, whose work is all on the second thread. */
#include "../burn.h"

int omp_get_thread_num(void), omp_get_num_threads(void);

void work(long rounds) {
#pragma omp parallel num_threads(2)
    {
        /* Only the copy of OpenMP that opened the region knows of it. */
        REQUIRE(omp_get_num_threads() == 2);
        if (omp_get_thread_num()) BURN(rounds);
    }
}
