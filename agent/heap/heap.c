#include "agent/heap/heap.h"

#include <stdlib.h>
#include <unistd.h>

#include "agent/features.h"
#include "agent/heap/events.h"
#include "agent/heap/reporting.h"
#include "agent/heap/sampling.h"
#include "agent/support/channel.h"

bool lc_is_runtime_allocator_code(const void *address) {
    LC_FOR_EACH_FEATURE (i) {
        if (lc_features[i]->allocator && lc_features[i]->allocator->owns_code(address)) return true;
    }
    return false;
}

bool lc_is_runtime_overhead(const uint64_t *frames, uint32_t count) {
    LC_FOR_EACH_FEATURE (i) {
        if (lc_features[i]->allocator && lc_features[i]->allocator->is_overhead(frames, count)) return true;
    }
    return false;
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

static const lc_hook exit_hooks[] = {LC_HOOK(_exit), LC_HOOK(_Exit), LC_HOOK(quick_exit), {0}};

static void after_destructors(int status, void *unused) {
    (void)status, (void)unused;
    lc_heap_flush(true);
}

/* Other libraries' destructors may yet free millions of blocks, and a handler that is added now runs after them. */
static void prepare_for_exit(void) {
    if (lc_heap_sampling.recording) lc_heap_flush(on_exit(after_destructors, NULL) != 0);
}

static void flush(void) {
    lc_heap_flush(false);
}

static void stop(void) {
    lc_heap_flush(false);
    lc_heap_sampling_end();
    LC_FOR_EACH_FEATURE (i) {
        if (lc_features[i]->allocator) lc_features[i]->allocator->stop();
    }
    lc_heap_forget(false);
}

static void start(void) {
    const lc_allocation_settings *settings = &lc_channel_session()->allocations;
    lc_heap_sampling_begin(settings);
    if (!settings->wanted) return;
    const lc_hook *lists[LC_FEATURE_COUNT + 4] = {exit_hooks}, **next = lists + 1;
    LC_FOR_EACH_FEATURE (i) {
        if (lc_features[i]->allocator) *next++ = lc_features[i]->allocator->hooks;
    }
    *next++ = lc_malloc_hooks;
    *next = lc_mapping_hooks;
    lc_hooks_install(lists);
    LC_FOR_EACH_FEATURE (i) {
        if (lc_features[i]->allocator) lc_features[i]->allocator->start();
    }
}

static void forget_parents_heap(void) {
    lc_heap_forget(true);
}

const lc_feature lc_heap_feature = {
    .on[LC_ON_START] = start,
    .on[LC_ON_FLUSH] = flush,
    .on[LC_ON_STOP] = stop,
    .on[LC_ON_EXIT] = prepare_for_exit,
    .on[LC_ON_FORK] = forget_parents_heap,
    .on[LC_ON_SAMPLE] = lc_heap_on_sample,
    .on[LC_ON_THREAD_END] = lc_heap_end_thread,
    .thread_data = &lc_heap_thread_data,
};
