#include "runtimes/julia/agent/heap/gc_sampling.h"

#include <errno.h>

#include "agent/sample/sampler.h"
#include "agent/support/channel.h"
#include "agent/support/compiler.h"
#include "agent/zones/lane.h"
#include "base/hash.h"
#include "base/memory.h"
#include "os/clock.h"
#include "runtimes/julia/agent/heap/allocations.h"
#include "runtimes/julia/agent/heap/allocator.h"
#include "runtimes/julia/agent/heap/overheads.h"
#include "runtimes/julia/agent/tasks.h"
#include "wire/collections.h"
#include "wire/heap.h"

/* A pool takes a fresh page at the same step of a loop time after time, so the choice is among a page's worth. */
enum { POOL_PAGE = 16 << 10 };
/* A thread that wants no reports switches them off after so many. One that still does switches them on again. */
enum { MOST_UNWANTED_REPORTS = 256 };
/* In the long run the process takes one of these samples for every two CPU samples. A burst runs up a debt,
   and the bytes between samples double with every so many that are owed. */
enum { SHORTEST_INTERVAL = 128 << 10, CPU_SAMPLES_FOR_EACH = 2, DEBT_PER_DOUBLING = 1024, MOST_DOUBLINGS = 16 };
/* The thread's state comes two words after a task's pgcstack, and holds the count within its first words. */
enum { STATE_AFTER_PGCSTACK = 2, WORDS_SEARCHED = 512 };

static lc_original set_before_gc, set_after_gc, set_on_big_object, thread_state, add_page, malloc_buffer;

static _Atomic size_t count_index;      /* in a thread's state; 0 until it is found */
static _Atomic int64_t debt, repaid_at; /* in CPU samples, and when it last fell */
static _Atomic uint32_t cycle = 2;      /* odd during a collection */
static _Atomic int64_t first_count;     /* what the last collection reset every thread's count to */

typedef struct {
    int64_t bytes;  /* since the last sample */
    int64_t due_at; /* 0 before the first is drawn */
} tally;

typedef struct {
    tally small, large;
    int64_t count;          /* Julia's, when it was last read */
    int64_t large_in_count; /* bytes that the next reading has, and that are not small objects */
    int64_t until_choice;   /* bytes of reports to pass over; 0 unless a choice is under way */
    int64_t interval;
    uint64_t random;
    uint32_t image, cycle, unwanted_reports;
} thread_tallies;

static _Thread_local thread_tallies own;

static int64_t random_up_to(int64_t most) {
    if (!own.random) own.random = (uint64_t)lc_now();
    own.random += UINT64_C(0x9e3779b97f4a7c15);
    return 1 + (int64_t)(lc_hash_word(own.random) % (uint64_t)most);
}

static int64_t interval(void) {
    return own.interval ? own.interval : SHORTEST_INTERVAL;
}

static void restart(tally *of) {
    *of = (tally){.due_at = interval() / 2 + random_up_to(interval())};
}

static void run_up_debt(void) {
    int64_t owed = (debt += CPU_SAMPLES_FOR_EACH) / CPU_SAMPLES_FOR_EACH;
    owed = LC_MIN(LC_MAX(owed, 0), (int64_t)DEBT_PER_DOUBLING * MOST_DOUBLINGS);
    int64_t doubled = (int64_t)SHORTEST_INTERVAL << owed / DEBT_PER_DOUBLING;
    own.interval = doubled + doubled * (owed % DEBT_PER_DOUBLING) / DEBT_PER_DOUBLING;
}

/* Many threads repay little faster than one, because each sample switches the reports on for them all. */
static void repay_debt(void) {
    if (debt <= 0) return;
    int64_t now = lc_now();
    if (now - repaid_at < lc_channel_session()->period / 2) return;
    repaid_at = now;
    debt--;
}

static __attribute__((noinline)) void send(lc_wire_value_type type, int64_t number) {
    int saved = errno;
    lc_agent_thread *thread = lc_thread_enter(NULL);
    if (thread && lc_session_is_recording(lc_channel_session())) {
        lc_lane_flush();
        lc_send_sample(thread, NULL, lc_now(), (lc_wire_value){type, number}, 0);
        run_up_debt();
    }
    if (thread) lc_thread_leave(thread);
    errno = saved;
}

static void send_allocation(int64_t bytes, int64_t size) {
    if (lc_julia_task_is_ignored()) return;
    lc_julia_touch_stack();
    send(LC_VALUE_ALLOCATED_BYTES, lc_pack_allocation(bytes, size));
}

static const volatile int64_t *own_state(void) {
    const int64_t *const *pgcstack = lc_pointer_to(lc_julia_pgcstack());
    return pgcstack ? pgcstack[STATE_AFTER_PGCSTACK] : NULL;
}

/* The count's place differs between versions. It is the first word to follow a few bytes that are added and taken back
   through Julia's own function. */
static __attribute__((noinline)) void find_count(void) {
    enum { PROBE = 8 };
    static atomic_flag has_tried = ATOMIC_FLAG_INIT;
    static int64_t before[WORDS_SEARCHED], during[WORDS_SEARCHED];
    const volatile int64_t *state = own_state();
    lc_original add = {.variable = lc_pointer_to(lc_julia_parts[LC_JL_COUNT_BYTES].start)};
    if (!state || !add.function || !thread_state.function || atomic_flag_test_and_set(&has_tried)) return;
    int saved = errno;
    bool is_state =
        state == ((const int64_t *(*)(void))thread_state.function)() && lc_is_readable((uintptr_t)state, sizeof before);
    errno = saved;
    if (!is_state) return;
    for (size_t i = 0; i < WORDS_SEARCHED; i++) before[i] = state[i];
    ((void (*)(int64_t))add.function)(PROBE);
    for (size_t i = 0; i < WORDS_SEARCHED; i++) during[i] = state[i];
    ((void (*)(int64_t))add.function)(-PROBE);
    for (size_t i = 1; i < WORDS_SEARCHED && !count_index; i++)
        if ((uint64_t)during[i] - (uint64_t)before[i] == PROBE && state[i] == before[i]) count_index = i;
}

typedef struct {
    int64_t count, new_small_bytes;
    uint32_t cycle; /* 0 while there is no count to go by */
} reading;

static reading read_count(void) {
    const volatile int64_t *state = own_state();
    uint32_t now = cycle;
    if (!state || !count_index || now % 2) return (reading){0};
    int64_t count = state[count_index], last = own.cycle == now ? own.count : own.cycle ? first_count : count;
    return (reading){count, LC_MAX(count - last - own.large_in_count, 0), now};
}

static void catch_up(void) {
    if (LC_UNLIKELY(!count_index)) find_count();
    /* What was allocated before this recording is not its business. */
    if (LC_UNLIKELY(own.image != lc_channel_image())) own = (thread_tallies){.image = lc_channel_image()};
    reading now = read_count();
    if (now.cycle) {
        own.small.bytes += now.new_small_bytes;
        own.count = now.count;
        own.cycle = now.cycle;
    }
    own.large_in_count = 0;
    if (LC_UNLIKELY(!own.small.due_at)) restart(&own.small);
}

static bool small_sample_is_due(void) {
    catch_up();
    return own.small.bytes >= own.small.due_at;
}

void lc_gc_sampling_on_tick(void) {
    repay_debt();
    reading now = read_count();
    if (now.cycle && (own.image != lc_channel_image() || own.small.bytes + now.new_small_bytes >= own.small.due_at))
        lc_julia_want_reports(true);
}

void lc_gc_sampling_on_report(size_t size) {
    if (size > LC_JULIA_LARGEST_POOLED) return;
    if (!own.until_choice) {
        /* A recording of allocations has reports all the time, and most of them need no look at the count. */
        uint32_t unwanted = own.unwanted_reports++ % MOST_UNWANTED_REPORTS;
        if (unwanted == MOST_UNWANTED_REPORTS - 1) lc_julia_want_reports(false);
        if (unwanted || !small_sample_is_due()) return;
        own.until_choice = random_up_to(POOL_PAGE);
    }
    own.until_choice -= (int64_t)size;
    if (own.until_choice > 0) return;
    own.until_choice = 0;
    own.unwanted_reports = 0;
    lc_julia_want_reports(false);
    catch_up();
    int64_t bytes = own.small.bytes;
    restart(&own.small);
    send_allocation(bytes, (int64_t)size);
}

static void *hooked_add_page(void *pool) {
    if (lc_thread_self() && small_sample_is_due()) {
        if (!own.until_choice) own.until_choice = random_up_to(POOL_PAGE);
        lc_julia_want_reports(true);
    }
    return ((void *(*)(void *))add_page.function)(pool);
}

/* A block that is longer than the interval stands for itself, and leaves the tally to the shorter ones. */
static void count_large(int64_t size) {
    if (size >= interval()) {
        send_allocation(size, size);
        return;
    }
    if (!own.large.due_at) restart(&own.large);
    own.large.bytes += size;
    if (own.large.bytes < own.large.due_at) return;
    /* What this block overshoots by counts towards the next sample, so a byte's probability is the same in any block.
     */
    tally spent = own.large;
    restart(&own.large);
    own.large.bytes = spent.bytes - spent.due_at;
    send_allocation(spent.due_at, size);
}

void lc_gc_sampling_on_malloc(size_t size) {
    if (!lc_thread_self()) return;
    own.large_in_count += (int64_t)size;
    catch_up();
    count_large((int64_t)size);
}

static void *hooked_malloc_buffer(size_t size) {
    void *block = ((void *(*)(size_t))malloc_buffer.function)(size);
    lc_gc_sampling_on_malloc(lc_julia_buffer_size(size));
    return block;
}

/* Julia calls this before it adds the object to the count. */
static void on_big_object(void *object, size_t size) {
    (void)object;
    if (!lc_thread_self()) return;
    catch_up();
    own.large_in_count = (int64_t)size;
    count_large((int64_t)size);
}

static void before_collection(int kind) {
    catch_up();
    cycle |= 1;
    send(LC_VALUE_COLLECTION, kind ? LC_COLLECTION_EXPLICIT : LC_COLLECTION_AUTOMATIC);
}

/* It comes after the finalizers, so another collection may have begun and ended since its own began. */
static void after_collection(int kind) {
    (void)kind;
    const volatile int64_t *state = own_state();
    if (state && count_index) first_count = state[count_index];
    cycle = (cycle | 1) + 1;
    send(LC_VALUE_COLLECTION, LC_COLLECTION_ENDS);
}

static void watch_collector(void) {
    if (!set_before_gc.function || !set_on_big_object.function) return;
    ((void (*)(void (*)(int), int))set_after_gc.function)(after_collection, 1);
    ((void (*)(void (*)(int), int))set_before_gc.function)(before_collection, 1);
    /* A sample of the large blocks alone would blame them for the garbage of the small ones. */
    if (!lc_julia_reports_allocations() || !lc_julia_parts[LC_JL_COUNT_BYTES].size) return;
    ((void (*)(void (*)(void *, size_t), int))set_on_big_object.function)(on_big_object, 1);
    LC_HOOK_PART(ADD_PAGE, add_page);
    LC_HOOK_PART(BUFFER_MALLOC, malloc_buffer);
}

const lc_hook lc_julia_gc_hooks[] = {
    {.name = "ijl_get_ptls_states", .original = &thread_state},
    {.name = "ijl_gc_set_cb_pre_gc", .original = &set_before_gc},
    {.name = "ijl_gc_set_cb_notify_external_alloc", .original = &set_on_big_object},
    {.name = "ijl_gc_set_cb_post_gc", .original = &set_after_gc, .on_found = watch_collector},
    {0},
};
