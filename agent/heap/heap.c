#include "agent/heap/heap.h"

#include <stdlib.h>
#include <unistd.h>

#include "agent/heap/reporting.h"
#include "agent/heap/sampling.h"
#include "runtimes/julia/agent/allocations.h"

static lc_original collector;
static lc_extent collector_code;

static void note_collector(void) {
    collector_code = lc_extent_around(collector.variable);
}

static void hooked__exit(int status) {
    lc_heap_flush(false);
    _exit(status);
}

#define hooked__Exit hooked__exit

static void hooked_quick_exit(int status) {
    lc_heap_flush(true);
    quick_exit(status);
}

static const lc_hook other_hooks[] = {
    LC_HOOK(_exit),
    LC_HOOK(_Exit),
    LC_HOOK(quick_exit),
    {.name = "ijl_gc_collect", .original = &collector, .on_found = note_collector},
    {0},
};

bool lc_is_runtime_allocator_code(const void *address) {
    return lc_extent_holds(collector_code, address);
}

static void after_destructors(int status, void *unused) {
    (void)status, (void)unused;
    lc_heap_flush(true);
}

/* Other libraries' destructors may yet free millions of blocks, and a handler that is added now runs after them. */
void lc_heap_prepare_for_exit(void) {
    if (lc_heap_sampling.recording) lc_heap_flush(on_exit(after_destructors, NULL) != 0);
}

void lc_heap_end(void) {
    lc_heap_flush(false);
    lc_heap_sampling_end();
    lc_julia_allocations_end();
    lc_heap_forget(false);
}

void lc_heap_begin(const lc_allocation_settings *settings) {
    lc_heap_sampling_begin(settings);
    if (!settings->wanted) return;
    lc_hooks_install((const lc_hook *[]){other_hooks, lc_malloc_hooks, lc_mapping_hooks, NULL});
    lc_julia_allocations_begin();
}
