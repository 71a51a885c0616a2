/* While a flag is set, Julia reports every allocation to one function of its own profiler. The agent takes that
   function's calls. They come where no safepoint is allowed, and nothing here calls Julia in a way that has one. */
#include "runtimes/julia/agent/heap/allocations.h"

#include "agent/heap/sampling.h"
#include "agent/support/channel.h"
#include "agent/support/probe.h"
#include "runtimes/julia/agent/heap/allocator.h"
#include "runtimes/julia/agent/heap/gc_sampling.h"
#include "runtimes/julia/agent/heap/overheads.h"
#include "runtimes/julia/agent/heap/untagged.h"
#include "wire/heap.h"

/* Values of the flag. Julia writes the first two, and only asks whether it is 0. */
enum { FOR_NOBODY, FOR_JULIA_TOO, FOR_US_ALONE, FOR_A_MOMENT };
enum { STACK_NEEDED = 4 * LC_PAGE };

static _Atomic int *reports_enabled; /* NULL unless the hook is in place */
static bool is_unsupported;
static uint64_t buffer_tag;
static lc_original collector, get_buffer_tag, set_gc_callback, is_in_finalizer, array_name, memory_name, stop_profile;
static lc_original report, resize_array, realloc_buffer, realloc_string, counted_malloc, counted_calloc,
    counted_realloc;

static _Thread_local struct {
    lc_countdown countdown;
    bool is_waiting; /* for one of the next two */
    struct {
        lc_untagged *place;
        const void *object;
    } untagged;
    /* A new array's buffer comes just before the array, which has the type and the same caller. */
    struct {
        size_t size; /* 0 if there is none */
        double probability;
        uint32_t recording;
        bool in_finalizer;
    } buffer;
    /* Up to Julia 1.10, an array grows within the runtime. The next buffer is then this one's. */
    struct {
        uint64_t type;
        size_t bytes; /* that a block gains by being resized, which is what Julia counts */
    } growing;
} own;

__attribute__((noinline)) void lc_julia_touch_stack(void) {
    volatile char room[STACK_NEEDED];
    for (size_t end = sizeof room; end; end -= LC_PAGE / 2) room[end - 1] = 0;
    room[0] = 0;
}

static bool runs_finalizer(void) {
    return is_in_finalizer.function && ((int8_t(*)(void))is_in_finalizer.function)();
}

static bool is_real_type(uint64_t type) {
    return type && !(type & LC_JULIA_TAG_FLAGS) && type != buffer_tag;
}

/* A type begins with its name. Small tags are those of a few built-in types, and no array has one. */
static bool is_array_type(uint64_t type) {
    if (!is_real_type(type) || type < LC_PAGE) return false;
    const uint64_t *name = memory_name.variable ? memory_name.variable : array_name.variable;
    return name && *(const uint64_t *)lc_pointer_to(type) == *name;
}

static void settle_buffer(uint64_t type) {
    if (own.buffer.size && own.buffer.recording == lc_heap_sampling.recording)
        lc_note_allocation(
            &(lc_allocation){.size = own.buffer.size, .type = type, .probability = own.buffer.probability});
    own.buffer.size = 0;
}

static __attribute__((noinline)) void settle_waiting(uint64_t next_type) {
    lc_julia_touch_stack();
    if (own.untagged.place) lc_untagged_count(own.untagged.place, own.untagged.object);
    own.untagged.place = NULL;
    /* A large buffer often sets off a collection, whose finalizers then run before the array is made. */
    if (own.buffer.size && (own.buffer.in_finalizer || !runs_finalizer()))
        settle_buffer(is_array_type(next_type) ? next_type : LC_TYPE_BUFFER);
    own.is_waiting = own.buffer.size;
}

/* 0 if it is not sampled after all. */
static double probability_of(size_t size) {
    double probability = lc_julia_task_is_ignored() ? 0 : lc_countdown_ran_out(&own.countdown, size);
    if (probability > 0) lc_julia_touch_stack();
    return probability;
}

static __attribute__((noinline)) void sample(const void *block, size_t size, uint64_t type, bool precedes_array) {
    lc_allocation allocation = {.size = size, .type = type, .probability = probability_of(size)};
    if (allocation.probability == 0) return;
    if (precedes_array) {
        settle_buffer(LC_TYPE_BUFFER);
        own.buffer.size = size;
        own.buffer.probability = allocation.probability;
        own.buffer.recording = lc_heap_sampling.recording;
        own.buffer.in_finalizer = runs_finalizer();
        own.is_waiting = true;
    } else if (type == LC_TYPE_UNKNOWN) {
        own.untagged.place = lc_untagged_keep(block, allocation);
        own.untagged.object = block;
        own.is_waiting = true;
    } else {
        lc_note_allocation(&allocation);
    }
}

static inline void count(const void *block, size_t size, uint64_t type, bool precedes_array) {
    if (lc_countdown_spend(&own.countdown, size)) sample(block, size, type, precedes_array);
}

static size_t growth(size_t old_size, size_t size) {
    return size > old_size ? size - old_size : 0;
}

static void count_typeless(const void *block, size_t size, uint64_t type, const void *reporter) {
    bool is_resized =
        lc_julia_part_holds(LC_JL_BUFFER_REALLOC, reporter) || lc_julia_part_holds(LC_JL_REALLOC_STRING, reporter);
    if (!is_resized && type != buffer_tag) {
        count(block, size, LC_TYPE_UNKNOWN, false);
        return;
    }
    uint64_t owner = own.growing.type;
    own.growing.type = 0;
    count(block, is_resized ? own.growing.bytes : size, owner ? owner : LC_TYPE_BUFFER,
          !owner && lc_julia_part_holds(LC_JL_BUFFER_MALLOC, reporter));
}

static void hooked_report(void *block, size_t reported, uint64_t type) {
    const void *reporter = __builtin_return_address(0);
    if (own.is_waiting) settle_waiting(type);
    size_t size = lc_julia_counted_size(block, reported, reporter);
    lc_gc_sampling_on_report(size);
    if (lc_heap_sampling.recording && is_real_type(type))
        count(block, size, type, false);
    else if (lc_heap_sampling.recording)
        count_typeless(block, size, type, reporter);
    if (atomic_load_explicit(reports_enabled, memory_order_relaxed) == FOR_JULIA_TOO)
        ((void (*)(void *, size_t, uint64_t))report.function)(block, reported, type);
}

static int hooked_resize_array(void *array, size_t length) {
    own.growing.type = lc_julia_tag_of(array);
    int is_new = ((int (*)(void *, size_t))resize_array.function)(array, length);
    own.growing.type = 0;
    return is_new;
}

static void *hooked_realloc_buffer(void *old, size_t size, size_t old_size, int is_aligned, void *owner) {
    size_t bytes = own.growing.bytes = growth(old_size, lc_julia_buffer_size(size));
    void *block = ((void *(*)(void *, size_t, size_t, int, void *))realloc_buffer.function)(old, size, old_size,
                                                                                            is_aligned, owner);
    lc_gc_sampling_on_malloc(bytes);
    return block;
}

/* A string begins with its length. */
static void *hooked_realloc_string(size_t *string, size_t length) {
    own.growing.bytes = growth(lc_julia_string_size(*string), lc_julia_string_size(length));
    return ((void *(*)(void *, size_t))realloc_string.function)(string, length);
}

/* Julia counts what it mallocs for libraries, such as the digits of a BigInt, but does not report it. */
static void *count_for_library(void *block, size_t size) {
    if (block && size > LC_JULIA_LARGEST_POOLED) lc_gc_sampling_on_malloc(size);
    if (block && lc_heap_sampling.recording) count(block, size, LC_TYPE_FOR_LIBRARY, false);
    return block;
}

static void *hooked_counted_malloc(size_t size) {
    return count_for_library(((void *(*)(size_t))counted_malloc.function)(size), size);
}

static void *hooked_counted_calloc(size_t items, size_t size) {
    return count_for_library(((void *(*)(size_t, size_t))counted_calloc.function)(items, size), items * size);
}

static void *hooked_counted_realloc(void *old, size_t old_size, size_t size) {
    return count_for_library(((void *(*)(void *, size_t, size_t))counted_realloc.function)(old, old_size, size),
                             growth(old_size, size));
}

static void change_flag(int from, int to) {
    if (reports_enabled) atomic_compare_exchange_strong(reports_enabled, &from, to);
}

bool lc_julia_reports_allocations(void) {
    return reports_enabled;
}

/* Every allocation reads the flag, so it is written only when it changes. */
void lc_julia_want_reports(bool wanted) {
    int from = wanted ? FOR_NOBODY : FOR_A_MOMENT;
    if (reports_enabled && *reports_enabled == from) change_flag(from, wanted ? FOR_A_MOMENT : FOR_NOBODY);
}

static void ask_for_reports(void) {
    if (!lc_heap_sampling.recording) return;
    for (int seen; reports_enabled && ((seen = *reports_enabled) == FOR_NOBODY || seen == FOR_A_MOMENT);)
        change_flag(seen, FOR_US_ALONE);
    if (!is_unsupported || !lc_channel_pin()) return;
    lc_channel_session()->misses_runtime_objects = true;
    lc_channel_unpin();
}

static void hooked_stop_profile(void) {
    stop_profile.function();
    ask_for_reports();
}

/* Code that had stopped Julia's profiler before the agent came does so again without the hook. And if the recorder
   has gone, nothing else turns the reports off. */
static void before_collection(int full) {
    (void)full;
    lc_untagged_count_all();
    if (!lc_heap_sampling.recording) change_flag(FOR_US_ALONE, FOR_NOBODY);
    ask_for_reports();
}

static void hook_allocator(void) {
    is_unsupported =
        !set_gc_callback.function || !get_buffer_tag.function || !lc_julia_find_allocator(collector.variable);
    if (!is_unsupported) {
        buffer_tag = ((uint64_t(*)(void))get_buffer_tag.function)();
        is_unsupported = !LC_HOOK_PART(REPORT, report);
    }
    if (!is_unsupported) {
        reports_enabled = lc_pointer_to(lc_julia_parts[LC_JL_REPORTS_ENABLED].start);
        ((void (*)(void (*)(int), int))set_gc_callback.function)(before_collection, 1);
        LC_HOOK_PART(RESIZE_ARRAY, resize_array);
        LC_HOOK_PART(BUFFER_REALLOC, realloc_buffer);
        LC_HOOK_PART(REALLOC_STRING, realloc_string);
        LC_HOOK_PART(COUNTED_MALLOC, counted_malloc);
        LC_HOOK_PART(COUNTED_CALLOC, counted_calloc);
        LC_HOOK_PART(COUNTED_REALLOC, counted_realloc);
    }
    ask_for_reports();
}

const lc_hook lc_julia_allocator_hooks[] = {
    {.name = "ijl_gc_set_cb_pre_gc", .original = &set_gc_callback},
    {.name = "ijl_gc_is_in_finalizer", .original = &is_in_finalizer},
    {.name = "jl_array_typename", .original = &array_name},
    {.name = "jl_genericmemory_typename", .original = &memory_name},
    {.name = "jl_stop_alloc_profile", .replacement = hooked_stop_profile, .original = &stop_profile},
    {.name = "jl_get_buff_tag", .original = &get_buffer_tag},
    {.name = "ijl_gc_collect", .original = &collector, .on_found = hook_allocator},
    {0},
};

void lc_julia_allocations_begin(void) {
    lc_hooks_install((const lc_hook *[]){lc_julia_overhead_hooks, NULL});
    ask_for_reports();
}

void lc_julia_allocations_end(void) {
    change_flag(FOR_US_ALONE, FOR_NOBODY);
}
