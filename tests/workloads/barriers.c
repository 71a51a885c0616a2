/* barriers [tasks], with -fopenmp. At each construct that is marked, one thread waits while the other burns. With
   `tasks`, one thread only makes empty tasks, which is the runtime's own work. */
#include <omp.h>

#include "burn.h"

enum { UNIT = 8000000 };
static volatile long sink;

/* The barrier is this function's last call, and so a jump. */
NOINLINE static void orphaned(void) {
#pragma omp for // waits: orphaned
    for (int i = 0; i < 2; i++)
        if (i) BURN(UNIT);
}

NOINLINE static void constructs(void) {
#pragma omp parallel num_threads(2) // waits: the worker, at the end
    {
#pragma omp for schedule(static) // waits: static
        for (int i = 0; i < 2; i++) {
            if (i) BURN(UNIT);
            sink = i;
        }
#pragma omp single // waits: single
        BURN(UNIT);
#pragma omp for schedule(static) nowait
        for (int i = 0; i < 2; i++) sink = i;
#pragma omp for schedule(dynamic) // waits: dynamic
        for (int i = 0; i < 2; i++)
            if (i) BURN(UNIT);
#pragma omp sections // waits: sections
        {
#pragma omp section
            BURN(UNIT);
#pragma omp section
            sink = 1;
        }
        orphaned();
        if (omp_get_thread_num()) BURN(UNIT);
#pragma omp barrier // waits: explicit
        if (!omp_get_thread_num()) BURN(UNIT);
    }
}

NOINLINE static void make_tasks(void) {
#pragma omp parallel num_threads(1)
    for (long i = 0; i < 3000000; i++) {
#pragma omp task
        sink = i;
    }
}

int main(int argc, char **argv) {
    (void)argv;
    for (int round = 0; round < 6 && argc == 1; round++) {
        constructs();
        BURN(2 * UNIT);
#pragma omp parallel for num_threads(2) // waits: the master, at the end
        for (int i = 0; i < 2; i++)
            if (i) BURN(UNIT);
    }
    if (argc > 1) make_tasks();
    return 0;
}
