#include "os/heap.h"

#include <limits.h>
#include <malloc.h>
#include <sys/resource.h>

void lc_prepare_heap_for_queries(void) {
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, INT_MAX);
}

void lc_prepare_heap_for_threads(void) {
    struct rlimit space;
    if (getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur != RLIM_INFINITY) mallopt(M_ARENA_MAX, 1);
}
