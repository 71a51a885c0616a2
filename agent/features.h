/* The table of features: all that lies above the agent's core. The core names none of them. It tells each row what
   happens in the process, and asks the rows a few questions. */
#ifndef LC_AGENT_FEATURES_H
#define LC_AGENT_FEATURES_H

#include <stddef.h>
#include <stdint.h>

#include "runtimes/runtime.h"
#include "wire/environment.h"

/* Each row is a constant `lc_NAME_feature`. The runtimes come from their own table. */
#define LC_EACH_FEATURE(X) X(heap) X(zones) X(tracy) X(gpu) LC_EACH_RUNTIME_AGENT(X) X(locks)

struct lc_agent_thread;
struct lc_hook;
struct lc_stack_trace;

/* "Locked" means that the caller holds the agent's lock. The others may run code that starts or joins threads. */
typedef enum {
    LC_BEFORE_START,     /* locked: the channel is open, and no thread is sampled yet */
    LC_ON_START,         /* locked: a recording has begun */
    LC_ON_ATTACH,        /* after that, in a process that was not started for recording */
    LC_BEFORE_FLUSH,     /* the program has asked for a flush */
    LC_ON_FLUSH,         /* send what is buffered. It also comes before exec, so maybe in a child of vfork. */
    LC_BEFORE_STOP,      /* the program has asked for the recording to stop */
    LC_ON_STOP,          /* locked: the recording is ending, and threads are still sampled */
    LC_ON_CHANNEL_CLOSE, /* no thread uses the session any more */
    LC_ON_EXIT,          /* from the agent's destructor */
    LC_ON_FORK,          /* in the child, whether or not the recording goes on */
    LC_ON_CHILD_START,   /* after that, if it does */
    LC_ON_LIBRARY_LOAD,  /* before the library's constructors, under the loader's lock; and once before the first start
                          */
    LC_ON_SAMPLE,        /* in the signal handler, after a CPU sample */
    LC_ON_THREAD_END,    /* on that thread. The rows are told in reverse order. */
    LC_FEATURE_EVENTS
} lc_feature_event;

/* Asks for `size` bytes beside each lc_agent_thread. They start zeroed, and are never unmapped. */
typedef struct {
    size_t size;
    bool outlives_thread; /* they are not zeroed again for the next thread that uses the struct */
    size_t distance;      /* below the struct; the core sets it */
} lc_thread_data;

static inline void *lc_thread_data_of(const struct lc_agent_thread *thread, const lc_thread_data *data) {
    return (char *)thread - data->distance;
}

/* A runtime's own allocator, whose objects the runtime enters with agent/heap/events.h. Every field is needed. */
typedef struct {
    const struct lc_hook *hooks; /* installed together with those on malloc */
    void (*start)(void), (*flush)(void), (*stop)(void);
    /* Whether this code takes memory from malloc or mmap for such objects, which must not be counted twice. */
    bool (*owns_code)(const void *address);
    /* Whether a native allocation with this stack, innermost first, is the runtime's own and not the program's. */
    bool (*is_overhead)(const uint64_t *frames, uint32_t count);
} lc_runtime_allocator;

/* Any field may be NULL. */
typedef struct {
    /* Lists that are installed once, together with the core's. It ends with NULL. */
    const struct lc_hook *const *hooks;
    void (*on[LC_FEATURE_EVENTS])(void);
    lc_thread_data *thread_data;
    const lc_runtime_allocator *allocator;

    /* For a program that is starting: the runtime for whose sake the agent must stay out, or LC_RUNTIME_COUNT. It may
       make no system call. */
    lc_runtime_id (*keeps_agent_out)(void);
    /* The program has started after its recording ended. Returns whether its children still need the agent. */
    bool (*on_missing_session)(char *const *environment);
    /* Adds to what a child's environment gets. Signal-safe. */
    void (*prepare_child)(lc_injection *injection);
    /* For a thread that `creator`, which may be NULL, is about to start. Returns whether it will be a pool's worker. */
    bool (*on_thread_create)(struct lc_agent_thread *thread, const struct lc_agent_thread *creator);
    /* Locked: the thread, which need not be the calling one, is about to be sampled. */
    void (*on_thread_start)(struct lc_agent_thread *thread);
    /* In the signal handler, just before the thread sends its CPU sample of this time. */
    void (*before_cpu_sample)(struct lc_agent_thread *thread, int64_t time);
    /* The origin of the work that the calling thread does for a pool, given its stack; or 0. Signal-safe. */
    uint16_t (*origin_of_sample)(const struct lc_agent_thread *thread, const struct lc_stack_trace *trace);
    /* Whether a handler that blocks these signals must run on the alternate stack that the kernel knows. Signal-safe.
     */
    bool (*needs_kernel_signal_stack)(uint64_t mask);
} lc_feature;

#define LC_DECLARE_FEATURE(name) extern const lc_feature lc_##name##_feature __attribute__((visibility("hidden")));
LC_EACH_FEATURE(LC_DECLARE_FEATURE)

#define LC_FEATURE_ADDRESS(name) &lc_##name##_feature,
static const lc_feature *const lc_features[] = {LC_EACH_FEATURE(LC_FEATURE_ADDRESS)};
enum { LC_FEATURE_COUNT = sizeof lc_features / sizeof(const void *) };

/* Once the loop is unrolled, the link-time optimiser leaves only direct calls of the functions that are there. */
#define LC_FOR_EACH_FEATURE(i) _Pragma("GCC unroll 32") for (size_t(i) = 0; (i) < LC_FEATURE_COUNT; (i)++)

static inline __attribute__((always_inline)) void lc_notify_features(lc_feature_event event) {
    LC_FOR_EACH_FEATURE (i) {
        const lc_feature *feature = lc_features[event == LC_ON_THREAD_END ? LC_FEATURE_COUNT - 1 - i : i];
        if (feature->on[event]) feature->on[event]();
    }
}

/* Addresses that stand for a task, and for its innermost exception handler. Either may be 0. */
typedef struct {
    uint64_t id, handler;
} lc_task;

/* A runtime with TASKS defines two signal-safe functions, which give zeros on a thread that it is not running on. They
   are found by their names, and not through pointers, because the first must be inlined into the path of every zone.
     lc_NAME_current_task: the running task
     lc_NAME_task_origin:  the origin (agent/sample/origins.h) of the place that spawned it */
#define LC_DECLARE_TASKS(name)                                                                                         \
    lc_task lc_##name##_current_task(void);                                                                            \
    uint16_t lc_##name##_task_origin(void);
LC_EACH_RUNTIME_TASKS(LC_DECLARE_TASKS)

#define LC_ASK_FOR_TASK(name) found = found.id ? found : lc_##name##_current_task();
static inline lc_task lc_current_task(void) {
    lc_task found = {0};
    LC_EACH_RUNTIME_TASKS(LC_ASK_FOR_TASK)
    return found;
}

#define LC_ASK_FOR_ORIGIN(name) found = found ? found : lc_##name##_task_origin();
static inline uint16_t lc_task_origin(void) {
    uint16_t found = 0;
    LC_EACH_RUNTIME_TASKS(LC_ASK_FOR_ORIGIN)
    return found;
}

/* A runtime with WALK defines this too: the state that its `interleave` needs for the calling thread, which has
   entered; or NULL if it is not running there. Signal-safe. */
#define LC_DECLARE_WALK_STATE(name) void *lc_##name##_walk_state(struct lc_agent_thread *thread);
LC_EACH_RUNTIME_WALK(LC_DECLARE_WALK_STATE)

#endif
