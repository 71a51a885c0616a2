#include "os/heap.h"

#include <limits.h>
#include <malloc.h>

void lc_prepare_heap_for_queries(void) {
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, INT_MAX);
}
