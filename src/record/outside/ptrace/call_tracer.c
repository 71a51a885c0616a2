#include "record/outside/ptrace/call_tracer.h"

#include <signal.h>

#include "base/map.h"
#include "os/clock.h"
#include "os/tasks.h"
#include "record/outside/ptrace/call_window.h"

#define BUSY_PAUSE (5 * LC_MILLISECOND)
#define IDLE_PAUSE (100 * LC_MILLISECOND)
#define LONGEST_REFUSAL (2 * LC_SECOND)
#define LOWEST_PRICE (8 * LC_MILLISECOND)
#define HIGHEST_CREDIT (200 * LC_MILLISECOND)
#define LARGEST_COST_OF_STOPS (15 * LC_MICROSECOND)
#define SHORTEST_CALL (LC_MICROSECOND / 2)

enum { PRICE_PER_COST = 40, MOST_WINDOWS_IN_A_LOG = 8, LARGEST_SCALING = 8, MOST_FAILURES = 4 };

typedef struct {
    pid_t pid, tid;
    int64_t time;
} addition;

typedef struct {
    pid_t tid;
    int64_t owed;
    int64_t credit;   /* grows with what is owed, and buys windows */
    int64_t cpu_time; /* the thread's, when it was last looked at */
    int64_t paid_at;  /* its CPU time then */
    uint32_t windows_wanted;
    uint32_t failures; /* in a row; one may only mean that the thread was in a signal handler */
    lc_call_log log, previous_log;
} account;

typedef struct {
    pid_t pid;
    lc_walker *walker; /* or NULL */
    LC_ARRAY(account) accounts;
} process;

struct lc_call_tracer {
    lc_session *session;
    pthread_t thread;
    bool has_thread;
    _Atomic uint32_t stopping;
    atomic_bool paused;
    pthread_mutex_t tracing;
    LC_ARRAY(process) processes;

    pthread_mutex_t lock; /* for the rest */
    LC_ARRAY(addition) additions;
    lc_map refused; /* by tid */
    int64_t refusals_since;
};

static void refuse(lc_call_tracer *tracer, pid_t tid) {
    pthread_mutex_lock(&tracer->lock);
    if (!tracer->refused.count) tracer->refusals_since = lc_now();
    *lc_map_at(&tracer->refused, (uint64_t)tid) = 1;
    pthread_mutex_unlock(&tracer->lock);
}

static void clear_log(lc_call_log *log) {
    LC_ARRAY_FREE(log->calls);
    LC_ARRAY_FREE(log->frames);
    *log = (lc_call_log){0};
}

/* The stops add to each call about half as much again as the shortest took. Calls that are too short to stand out from
   that count alike. */
static double net_time(const lc_call_log *log, const lc_timed_calls *calls) {
    int64_t cost_of_stops = LC_MIN(log->shortest_call * 3 / 2, LARGEST_COST_OF_STOPS);
    return (double)LC_MAX(calls->cpu_time - calls->count * cost_of_stops, calls->count * SHORTEST_CALL);
}

/* Time in the kernel can also be in page faults, which must not be charged to whichever calls there are. */
static int64_t most_that_calls_explain(const account *of, const lc_call_log *log) {
    double in_calls = 0;
    for (size_t i = 0; i < log->calls.count; i++) in_calls += (double)log->calls.items[i].cpu_time;
    double used = (double)LC_MAX(of->cpu_time - of->paid_at, of->owed);
    return (int64_t)(LARGEST_SCALING * used * in_calls / (double)LC_MAX(log->covered, 1));
}

static void pay(lc_call_tracer *tracer, const process *in, account *of, const lc_call_log *log, int64_t amount) {
    double whole = 0;
    for (size_t i = 0; i < log->calls.count; i++) whole += net_time(log, &log->calls.items[i]);
    for (size_t i = 0; i < log->calls.count; i++) {
        const lc_timed_calls *calls = &log->calls.items[i];
        lc_outside_sample sample = {of->tid,
                                    calls->time,
                                    (int64_t)((double)amount * net_time(log, calls) / whole),
                                    LC_SAMPLE_IN_KERNEL,
                                    {log->frames.items + calls->first_frame, calls->frame_count, calls->complete,
                                     .leaf_flags = calls->leaf_flags}};
        if (sample.weight > 0) lc_feed_sample(lc_walker_feed(in->walker), &sample);
    }
    if (log->windows) tracer->session->pace.time_in_dense_calls += amount * log->cut_windows / log->windows;
    of->owed -= amount;
    of->paid_at = of->cpu_time;
}

static void write_off(lc_call_tracer *tracer, account *of) {
    tracer->session->pace.unplaced_time += of->owed;
    of->owed = 0;
    of->paid_at = of->cpu_time;
}

/* The first logs are short, so that a short-lived thread gets its samples, and one that cannot be traced is soon
   returned to the caller. */
static void pay_if_due(lc_call_tracer *tracer, const process *in, account *of) {
    if (of->log.windows < of->windows_wanted) return;
    bool is_explained = most_that_calls_explain(of, &of->log) >= of->owed;
    bool is_last_chance = of->windows_wanted >= MOST_WINDOWS_IN_A_LOG;
    of->windows_wanted = LC_MIN(2 * of->windows_wanted, (uint32_t)MOST_WINDOWS_IN_A_LOG);
    if (is_explained) {
        pay(tracer, in, of, &of->log, of->owed);
        clear_log(&of->previous_log);
        of->previous_log = of->log;
        of->log = (lc_call_log){0};
    } else if (is_last_chance) {
        write_off(tracer, of);
        clear_log(&of->log);
        refuse(tracer, of->tid);
    }
}

static void close_account(lc_call_tracer *tracer, const process *in, account *of) {
    const lc_call_log *log = most_that_calls_explain(of, &of->log) >= of->owed ? &of->log : &of->previous_log;
    if (of->owed && most_that_calls_explain(of, log) >= of->owed) pay(tracer, in, of, log, of->owed);
    write_off(tracer, of);
    if (in->walker) lc_feed_end_thread(lc_walker_feed(in->walker), of->tid);
    clear_log(&of->log);
    clear_log(&of->previous_log);
}

static account *account_of(lc_call_tracer *tracer, addition added) {
    size_t at = 0;
    while (at < tracer->processes.count && tracer->processes.items[at].pid != added.pid) at++;
    if (at == tracer->processes.count) {
        lc_error ignored; /* its threads are then refused */
        LC_PUSH(tracer->processes,
                (process){.pid = added.pid, .walker = lc_walker_open(tracer->session, added.pid, &ignored)});
    }
    process *in = &tracer->processes.items[at];
    for (size_t i = 0; i < in->accounts.count; i++)
        if (in->accounts.items[i].tid == added.tid) return &in->accounts.items[i];
    lc_schedule now = {0};
    lc_read_schedule(added.pid, added.tid, &now);
    LC_PUSH(in->accounts, (account){.tid = added.tid, .paid_at = now.cpu_time - added.time, .windows_wanted = 2});
    return &LC_LAST(in->accounts);
}

static void take_additions(lc_call_tracer *tracer) {
    pthread_mutex_lock(&tracer->lock);
    addition *additions = tracer->additions.items;
    size_t count = tracer->additions.count;
    tracer->additions.items = NULL;
    tracer->additions.count = tracer->additions.capacity = 0;
    pthread_mutex_unlock(&tracer->lock);
    for (size_t i = 0; i < count; i++) {
        account *of = account_of(tracer, additions[i]);
        of->owed += additions[i].time;
        of->credit = LC_MIN(of->credit + additions[i].time, HIGHEST_CREDIT);
    }
    free(additions);
}

/* The stacks in the logs are those of the program before. */
static void follow_exec(const process *in) {
    if (!lc_walker_follow_exec(in->walker)) return;
    for (size_t i = 0; i < in->accounts.count; i++) {
        clear_log(&in->accounts.items[i].log);
        clear_log(&in->accounts.items[i].previous_log);
    }
}

static void trace(lc_call_tracer *tracer, const process *in, account *of) {
    int64_t cost = in->walker ? 0 : -1;
    pthread_mutex_lock(&tracer->tracing);
    if (in->walker && !tracer->paused) {
        follow_exec(in);
        cost = lc_trace_window(in->walker, in->pid, of->tid, &of->log, &tracer->paused);
    }
    pthread_mutex_unlock(&tracer->tracing);
    of->credit -= LC_MAX(PRICE_PER_COST * cost, LOWEST_PRICE);
    of->failures = cost < 0 ? of->failures + 1 : 0;
    if (cost >= 0) pay_if_due(tracer, in, of);
    if (of->failures < MOST_FAILURES) return;
    of->credit = 0;
    refuse(tracer, of->tid);
}

/* Returns whether any thread had a window. */
static bool tend_process(lc_call_tracer *tracer, process *in) {
    bool traced = false;
    for (size_t i = in->accounts.count; i-- > 0;) {
        account *each = &in->accounts.items[i];
        lc_schedule now;
        if (tracer->stopping || !lc_read_schedule(in->pid, each->tid, &now)) {
            close_account(tracer, in, each);
            *each = in->accounts.items[--in->accounts.count];
            continue;
        }
        bool has_run = now.cpu_time != each->cpu_time;
        each->cpu_time = now.cpu_time;
        if (each->credit <= 0) continue;
        if (has_run) trace(tracer, in, each);
        traced |= has_run;
    }
    return traced;
}

static bool tend(lc_call_tracer *tracer) {
    bool traced = false;
    take_additions(tracer);
    for (size_t i = tracer->processes.count; i-- > 0;) {
        process *each = &tracer->processes.items[i];
        traced |= tend_process(tracer, each);
        if (each->accounts.count || (!tracer->stopping && kill(each->pid, 0) == 0)) continue;
        if (each->walker) lc_walker_close(each->walker);
        LC_ARRAY_FREE(each->accounts);
        *each = tracer->processes.items[--tracer->processes.count];
    }
    return traced;
}

static void *run(void *argument) {
    lc_call_tracer *tracer = argument;
    for (int64_t pause = BUSY_PAUSE; !tracer->stopping;) {
        pause = tend(tracer) ? BUSY_PAUSE : LC_MIN(2 * pause, IDLE_PAUSE);
        lc_wait_for_change(&tracer->stopping, 0, pause);
    }
    return NULL;
}

lc_call_tracer *lc_call_tracer_new(lc_session *session) {
    lc_call_tracer *tracer = lc_alloc(1, sizeof *tracer);
    tracer->session = session;
    pthread_mutex_init(&tracer->lock, NULL);
    pthread_mutex_init(&tracer->tracing, NULL);
    return tracer;
}

void lc_call_tracer_free(lc_call_tracer *tracer) {
    tracer->stopping = true;
    tracer->paused = true;
    lc_announce_change(&tracer->stopping);
    if (tracer->has_thread) pthread_join(tracer->thread, NULL);
    tend(tracer);
    LC_ARRAY_FREE(tracer->processes);
    lc_map_free(&tracer->refused);
    free(tracer);
}

bool lc_call_tracer_accepts(lc_call_tracer *tracer, pid_t tid) {
    pthread_mutex_lock(&tracer->lock);
    if (tracer->refused.count && lc_now() - tracer->refusals_since > LONGEST_REFUSAL) lc_map_clear(&tracer->refused);
    bool accepts = !lc_map_get(&tracer->refused, (uint64_t)tid);
    pthread_mutex_unlock(&tracer->lock);
    return accepts;
}

void lc_call_tracer_add(lc_call_tracer *tracer, pid_t pid, pid_t tid, int64_t time) {
    pthread_mutex_lock(&tracer->lock);
    LC_PUSH(tracer->additions, (addition){pid, tid, time});
    pthread_mutex_unlock(&tracer->lock);
    tracer->paused = false;
    if (!tracer->has_thread) tracer->has_thread = pthread_create(&tracer->thread, NULL, run, tracer) == 0;
    if (!tracer->has_thread) refuse(tracer, tid);
}

void lc_call_tracer_pause(lc_call_tracer *tracer) {
    tracer->paused = true;
    pthread_mutex_lock(&tracer->tracing);
    pthread_mutex_unlock(&tracer->tracing);
}
