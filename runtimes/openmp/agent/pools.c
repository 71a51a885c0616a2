/* Where work is handed to the threads of OpenMP and OpenBLAS. A process may hold many copies of each library, under any
   file name. Each copy has a pool of its own, whose workers are the threads that start in its code. */
#include <errno.h>
#include <pthread.h>

#include "agent/code/private_symbols.h"
#include "agent/features.h"
#include "agent/locks/notes.h"
#include "agent/sample/origins.h"
#include "agent/support/own_memory.h"
#include "arch/arch.h"
#include "base/memory.h"
#include "runtimes/openmp/agent/locks.h"

#include LC_ARCH_HEADER(copy_hooks.h)

/* Every way in which gcc and gfortran open a parallel region. */
#define REGION_OPENERS(X)                                                                                              \
    X(GOMP_parallel)                                                                                                   \
    X(GOMP_parallel_start)                                                                                             \
    X(GOMP_parallel_sections)                                                                                          \
    X(GOMP_parallel_reductions)                                                                                        \
    X(GOMP_parallel_loop_static)                                                                                       \
    X(GOMP_parallel_loop_dynamic)                                                                                      \
    X(GOMP_parallel_loop_guided)                                                                                       \
    X(GOMP_parallel_loop_runtime)                                                                                      \
    X(GOMP_parallel_loop_nonmonotonic_dynamic)                                                                         \
    X(GOMP_parallel_loop_nonmonotonic_guided)                                                                          \
    X(GOMP_parallel_loop_nonmonotonic_runtime)                                                                         \
    X(GOMP_parallel_loop_maybe_nonmonotonic_runtime)

/* A build of OpenBLAS may give its symbols a prefix and a suffix. */
#define BLAS_DISPATCHERS(X)                                                                                            \
    X(exec_blas_async) X(exec_blas_async64_) X(exec_blas_async_64) X(scipy_exec_blas_async) X(scipy_exec_blas_async64_)

/* glibc's two frames, and then the thread's routine. */
enum { ROOT_FRAMES = 3, MOST_BLAS_WORKERS = 512 };

/* Copies of the libraries that are loaded at once. */
enum { MOST_POOLS = 64 };

/* For each thread: the origin of the last region that it opened, in each pool. */
static lc_thread_data regions = {.size = MOST_POOLS * sizeof(_Atomic uint16_t)};

static _Atomic uint16_t *regions_of(const lc_agent_thread *thread) {
    return lc_thread_data_of(thread, &regions);
}

/* The last region that this thread opened is gcc's, and lies inside another. */
static _Thread_local bool opens_inner_region;

/* One copy of a library. */
typedef struct {
    _Atomic uintptr_t code_start, code_size;
    lc_original nesting_level; /* of OpenMP */
    _Atomic(const lc_agent_thread *) first_caller;
    _Atomic uint16_t latest; /* the origin of the last hand-over */

    /* Once two threads have called one OpenBLAS, its workers may be busy for different lines at once. */
    atomic_bool has_several_callers;
    _Atomic uint32_t job_limit;
    struct {
        _Atomic uint32_t caller; /* a tid */
        _Atomic uint16_t origin; /* or 0 for `latest` */
    } jobs[MOST_BLAS_WORKERS];
    lc_extent worker_ids; /* OpenBLAS's own array of them, if its file names it */
    atomic_bool needs_worker_ids;
    atomic_flag has_sought_worker_ids;
} thread_pool;

/* Mapped for the first of them. */
static thread_pool *pools;
static _Atomic size_t pool_count;

static thread_pool *pool_around(uintptr_t address) {
    for (size_t i = 0, count = pool_count; i < count; i++)
        if (address - pools[i].code_start < pools[i].code_size) return &pools[i];
    return NULL;
}

static thread_pool *vacant_pool(void) {
    for (size_t i = 0; i < pool_count; i++)
        if (!pools[i].code_size) return &pools[i];
    if (!pools) pools = lc_map_zeroed(MOST_POOLS * sizeof *pools);
    return pools && pool_count < MOST_POOLS ? &pools[pool_count++] : NULL;
}

/* Runs under the loader's lock. */
static void *pool_of_library(const lc_dynamic *library, lc_extent code) {
    for (size_t i = 0; i < pool_count; i++)
        if (!lc_hook_context_is_in_use(&pools[i])) pools[i].code_size = 0;
    thread_pool *pool = vacant_pool();
    if (!pool) return NULL;
    pool->nesting_level.variable = lc_pointer_to(lc_dynamic_address_of(library, "omp_get_level"));
    pool->latest = 0;
    pool->first_caller = NULL;
    pool->has_several_callers = false;
    pool->job_limit = 0;
    pool->worker_ids = (lc_extent){0};
    pool->needs_worker_ids = false;
    atomic_flag_clear(&pool->has_sought_worker_ids);
    pool->code_start = code.start;
    pool->code_size = code.size;
    return pool;
}

/* Every worker reads these, so they are written only when they change. */
static void publish(_Atomic uint16_t *place, uint16_t origin) {
    if (*place != origin) *place = origin;
}

/* A region inside another is nearly always run by one thread, and must not take the outer one's workers. */
__attribute__((used)) static void before_region(const lc_hooked_copy *opener, uint64_t region) {
    thread_pool *pool = opener->context;
    bool is_inner = pool->nesting_level.function && ((int (*)(void))pool->nesting_level.function)() != 0;
    opens_inner_region = is_inner && region;
    if (is_inner) return;
    lc_agent_thread *thread = lc_thread_enter(NULL);
    if (!thread) return;
    uint16_t origin = lc_origin_of_dispatch(thread, (lc_dispatch_call){.callee = opener->definition, .region = region});
    publish(&pool->latest, origin);
    publish(&regions_of(thread)[pool - pools], origin);
    lc_note_of(thread)->last_region = origin;
    lc_thread_leave(thread);
}

/* As clang and Intel's compilers open one. */
__attribute__((used)) static void before_fork_call(const lc_hooked_copy *opener) {
    before_region(opener, 0);
}

/* The start of blas_queue_t, in OpenBLAS's common_thread.h. The dispatcher numbers the jobs of a list in `position`,
   and gives each to the worker whose index it leaves in `assigned`. */
typedef struct blas_job {
    void *routine;
    long position, assigned;
    void *arguments, *rows, *columns, *buffers[2];
    const struct blas_job *next;
} blas_job;

static void note_caller(thread_pool *pool, const lc_agent_thread *thread) {
    const lc_agent_thread *first = pool->first_caller;
    if (!first && atomic_compare_exchange_strong(&pool->first_caller, &first, thread)) return;
    if (first != thread && !pool->has_several_callers) pool->has_several_callers = true;
    if (!pool->needs_worker_ids || atomic_flag_test_and_set(&pool->has_sought_worker_ids)) return;
    lc_find_private_symbols(lc_pointer_to(pool->code_start), (const char *[]){"blas_threads"}, &pool->worker_ids, 1);
}

static void release_workers(thread_pool *pool, uint32_t caller) {
    for (uint32_t i = 0; i < pool->job_limit; i++)
        if (pool->jobs[i].caller == caller) publish(&pool->jobs[i].origin, 0);
}

/* Each job is checked before it is believed, since the layout is no promise of OpenBLAS's. */
static void claim_workers(thread_pool *pool, const blas_job *job, long position, uint32_t caller, uint16_t origin) {
    for (; job && job->position == position && (unsigned long)job->assigned < MOST_BLAS_WORKERS; position++) {
        uint32_t worker = (uint32_t)job->assigned, limit = pool->job_limit;
        pool->jobs[worker].caller = caller;
        pool->jobs[worker].origin = origin;
        while (limit <= worker && !atomic_compare_exchange_weak(&pool->job_limit, &limit, worker + 1)) continue;
        const blas_job *next = job->next;
        bool same_page = lc_page_of((uintptr_t)next) == lc_page_of((uintptr_t)job) &&
                         lc_page_of((uintptr_t)next + sizeof *next) == lc_page_of((uintptr_t)job);
        job = same_page || lc_is_readable((uintptr_t)next, sizeof *next) ? next : NULL;
    }
}

__attribute__((used)) static int dispatch_blas(long position, const blas_job *jobs, const lc_hooked_copy *dispatcher) {
    thread_pool *pool = dispatcher->context;
    int saved = errno;
    uint32_t caller = 0;
    uint16_t origin = 0;
    lc_agent_thread *thread = lc_thread_enter(NULL);
    if (thread) {
        caller = thread->tid;
        origin = lc_origin_of_dispatch(thread, (lc_dispatch_call){.callee = dispatcher->definition});
        lc_thread_leave(thread);
        note_caller(pool, thread);
        release_workers(pool, caller);
        publish(&pool->latest, origin);
    }
    int result = ((int (*)(long, const blas_job *))dispatcher->original.function)(position, jobs);
    if (caller) claim_workers(pool, jobs, position, caller, origin);
    errno = saved;
    return result;
}

/* OpenBLAS passes each worker its index. One that is older than the agent is looked up by its id. */
static uintptr_t blas_worker_index(thread_pool *pool, const lc_agent_thread *thread) {
    if (thread->routine) return (uintptr_t)thread->argument;
    pool->needs_worker_ids = true;
    const pthread_t *ids = lc_pointer_to(pool->worker_ids.start);
    for (size_t i = 0; ids && i < LC_MIN(pool->worker_ids.size / sizeof *ids, (size_t)pool->job_limit); i++)
        if (pthread_equal(ids[i], pthread_self())) return i;
    return UINTPTR_MAX;
}

static bool on_thread_create(lc_agent_thread *thread, const lc_agent_thread *creator) {
    const thread_pool *pool = pool_around((uintptr_t)thread->routine);
    /* Each thread that opens OpenMP regions creates a team of its own. */
    if (pool && creator) thread->worker_origin = &regions_of(creator)[pool - pools];
    /* gcc starts new threads for each inner region. They open no outer one, so their own place for that is free. */
    lc_agent_thread *entered = pool && opens_inner_region ? lc_thread_enter(NULL) : NULL;
    if (entered) {
        regions_of(thread)[pool - pools] = lc_origin_here(entered, LC_STACK_DEPTH());
        thread->worker_origin = &regions_of(thread)[pool - pools];
        lc_thread_leave(entered);
    }
    return pool;
}

static uint16_t origin_of_sample(const lc_agent_thread *thread, const lc_stack_trace *trace) {
    uint16_t origin = *lc_worker_origin(thread);
    if (origin || !trace->complete || trace->count < ROOT_FRAMES) return origin;
    thread_pool *pool = pool_around(trace->frames[trace->count - ROOT_FRAMES]);
    /* The main thread of a program that has the library linked in starts in that code too. */
    if (!pool || pool_around(trace->frames[trace->count - 1])) return 0;
    uintptr_t worker = pool->has_several_callers ? blas_worker_index(pool, thread) : UINTPTR_MAX;
    if (worker < pool->job_limit) origin = pool->jobs[worker].origin;
    return origin ? origin : pool->latest;
}

LC_DEFINE_COPY_HOOK_BEFORE(hooked_region, before_region)
LC_DEFINE_COPY_HOOK_BEFORE(hooked_fork_call, before_fork_call)
LC_DEFINE_COPY_HOOK_OF_TWO(hooked_blas, dispatch_blas)

#define ROW(symbol, hooked) {.name = #symbol, .replacement = (hooked), .context_of_copy = pool_of_library},
#define REGION_ROW(symbol) ROW(symbol, hooked_region)
#define BLAS_ROW(symbol)                                                                                               \
    {.name = #symbol, .replacement = hooked_blas, .context_of_copy = pool_of_library, .has_inner_calls = true},

static const lc_hook hooks[] = {
    REGION_OPENERS(REGION_ROW) ROW(__kmpc_fork_call, hooked_fork_call) BLAS_DISPATCHERS(BLAS_ROW){0},
};

const lc_feature lc_openmp_feature = {
    .hooks = (const lc_hook *const[]){hooks, NULL},
    .on[LC_BEFORE_START] = lc_openmp_hook_locks,
    .thread_data = &regions,
    .on_thread_create = on_thread_create,
    .origin_of_sample = origin_of_sample,
};
