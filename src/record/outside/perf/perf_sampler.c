/* The kernel copies each sample's registers and the top of its stack into a ring, and no thread is ever stopped. */
#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "arch/stopped.h"
#include "base/hash.h"
#include "os/clock.h"
#include "os/tasks.h"
#include "record/outside/perf/perf_rings.h"
#include "record/outside/perf/stopwatch.h"
#include "record/outside/ptrace/call_tracer.h"
#include "record/outside/sampler.h"

enum {
    LARGEST_COPY = 63 << 10, /* a record's size has 16 bits */
    FEWEST_COPIES_IN_A_RING = 16,
    FAULTS_IN_A_MILLISECOND = 256,
    PAUSE_IN_MILLISECONDS = 5, /* a process that ends before its first records are read cannot be named */
    MOST_LISTINGS = 4,
    SAMPLES_AT_ONE_INTERVAL = 96,
};

typedef struct {
    struct perf_event_header header;
    lc_perf_stamp stamp;
    uint64_t fault_address; /* 0 at the end of a period */
    uint64_t abi;           /* the rest follows only if this is not 0 */
    uint64_t registers[LC_PERF_REGISTERS];
    uint64_t room;
    uint8_t stack[]; /* `room` bytes, and then how many of them were filled */
} sample_record;

typedef struct {
    struct perf_event_header header;
    uint32_t pid, parent_pid, tid, parent_tid;
} task_record;

typedef struct {
    struct perf_event_header header;
    uint64_t id, count;
} lost_record;

/* The events that were opened for one thread, which the threads and processes that it starts inherit. The kernel
   changes the interval only of the originals, and may swap them with the copies. So once there are copies, the interval
   stays as it was last drawn. */
typedef struct {
    lc_descriptors clocks, faults;
    int64_t interval, previous_interval, drawn_at;
    uint32_t samples; /* at this interval */
    bool has_copies;
} event_set;

typedef struct {
    pid_t tid;
    uint32_t events; /* an index, plus one; or 0 if its start was lost */
    lc_stopwatch watch;
} thread;

typedef struct {
    lc_sampler interface;
    lc_targets *targets;
    lc_perf_rings *rings;
    LC_ARRAY(event_set) event_sets;
    lc_call_tracer *call_tracer;
    uint64_t random;
    int64_t period, swept_at;
    bool user_only, has_had_events;
    lc_sampling_flaws flaws;
    LC_ARRAY(thread) threads;
    lc_map thread_by_tid; /* an index, plus one */
    lc_map remapped;      /* the pids that have mapped code since their last sample */
} perf_sampler;

static thread *thread_of(perf_sampler *sampler, uint32_t tid) {
    uint32_t *entry = lc_map_at(&sampler->thread_by_tid, tid);
    if (!*entry) {
        LC_PUSH(sampler->threads, (thread){.tid = (pid_t)tid});
        *entry = (uint32_t)sampler->threads.count;
    }
    return &sampler->threads.items[*entry - 1];
}

static lc_stopwatch *stopwatch_of(perf_sampler *sampler, uint32_t tid) {
    return &thread_of(sampler, tid)->watch;
}

static int64_t random_interval(perf_sampler *sampler) {
    sampler->random = lc_hash_word(sampler->random + 1);
    return lc_random_interval(sampler->period, sampler->random);
}

static void set_interval(event_set *events, int64_t interval) {
    for (size_t i = 0; i < events->clocks.count; i++) ioctl(events->clocks.items[i], PERF_EVENT_IOC_PERIOD, &interval);
    events->previous_interval = events->interval;
    events->interval = interval;
    events->drawn_at = lc_now();
    events->samples = 0;
}

/* Draws a new random interval, so that no program can keep step with the samples. */
static void draw_intervals(perf_sampler *sampler) {
    for (size_t i = 0; i < sampler->threads.count; i++) {
        thread *each = &sampler->threads.items[i];
        event_set *events = each->events ? &sampler->event_sets.items[each->events - 1] : NULL;
        if (!events || events->has_copies || events->samples < SAMPLES_AT_ONE_INTERVAL) continue;
        lc_stopwatch_on_restart(&each->watch, events->interval);
        set_interval(events, random_interval(sampler));
    }
}

static void on_thread_end(perf_sampler *sampler, const task_record *record) {
    const lc_target_process *target = lc_targets_find(sampler->targets, (pid_t)record->pid);
    if (target && target->walker) lc_feed_end_thread(lc_walker_feed(target->walker), (pid_t)record->tid);
    if (record->pid == record->tid) lc_map_remove(&sampler->remapped, record->pid);
    uint32_t entry = lc_map_remove(&sampler->thread_by_tid, record->tid);
    if (!entry) return;
    thread moved = sampler->threads.items[entry - 1] = sampler->threads.items[--sampler->threads.count];
    if (entry <= sampler->threads.count) *lc_map_at(&sampler->thread_by_tid, (uint64_t)moved.tid) = entry;
}

static void on_new_thread(perf_sampler *sampler, const task_record *record, int64_t time) {
    uint32_t inherited = thread_of(sampler, record->parent_tid)->events;
    *thread_of(sampler, record->tid) = (thread){(pid_t)record->tid, inherited, {.newborn = true}};
    if (inherited) {
        event_set *events = &sampler->event_sets.items[inherited - 1];
        if (!events->has_copies && time < events->drawn_at) set_interval(events, events->previous_interval);
        events->has_copies = true;
    }
    if (record->pid == record->parent_pid) return;
    /* A child inherits the events. But those of a static program end at exec, which the child may have called. */
    lc_target_process *child = lc_targets_get(sampler->targets, (pid_t)record->pid);
    const lc_target_process *parent = lc_targets_find(sampler->targets, (pid_t)record->parent_pid);
    if (!sampler->targets->only_static || (parent && parent->image == child->image)) child->watched = true;
}

/* Where the tracer cannot place a thread's time in the kernel, the sample in user code takes it, with a note. */
static int64_t hand_over_kernel_time(perf_sampler *sampler, lc_perf_stamp stamp, int64_t time) {
    if (!time) return 0;
    if (lc_call_tracer_accepts(sampler->call_tracer, (pid_t)stamp.tid)) {
        lc_call_tracer_add(sampler->call_tracer, (pid_t)stamp.pid, (pid_t)stamp.tid, time);
        sampler->flaws.weight += time;
        return 0;
    }
    sampler->flaws.misplaced += time;
    return time;
}

static int64_t weigh(perf_sampler *sampler, const sample_record *record) {
    thread *of = thread_of(sampler, record->stamp.tid);
    event_set *events = of->events ? &sampler->event_sets.items[of->events - 1] : NULL;
    int64_t time = record->stamp.time, interval = events ? events->interval : sampler->period, weight;
    if (events && !record->fault_address) events->samples++;
    if (record->fault_address) {
        weight = lc_stopwatch_on_fault(&of->watch, time, interval);
    } else if (sampler->user_only) {
        weight = lc_stopwatch_on_user_period(&of->watch, time, interval);
        weight += hand_over_kernel_time(sampler, record->stamp, lc_stopwatch_take_kernel_time(&of->watch, interval));
    } else {
        weight = lc_stopwatch_on_period(&of->watch, time, interval);
    }
    sampler->flaws.weight += weight;
    return weight;
}

static void on_sample(perf_sampler *sampler, const sample_record *record) {
    if (record->abi != PERF_SAMPLE_REGS_ABI_64 || !record->room) return;
    int64_t weight = weigh(sampler, record);
    lc_target_process *target = lc_targets_get(sampler->targets, (pid_t)record->stamp.pid);
    lc_walker *walker = weight && target->wanted ? lc_target_walker(sampler->targets, target) : NULL;
    if (!walker) return;
    if (lc_map_remove(&sampler->remapped, record->stamp.pid)) lc_walker_read_mappings(walker);
    lc_registers registers = lc_registers_from_perf(record->registers);
    uint64_t filled;
    memcpy(&filled, record->stack + record->room, sizeof filled);
    lc_memory_window copy = {registers.value[LC_SP], registers.value[LC_SP] + filled, record->stack};
    bool in_kernel =
        (record->header.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL || record->fault_address != 0;
    lc_stack_trace stack = lc_walker_walk(walker, &registers, &copy);
    stack.registers = &registers;
    lc_feed_sample(lc_walker_feed(walker), &(lc_outside_sample){.tid = (pid_t)record->stamp.tid,
                                                                .time = record->stamp.time,
                                                                .weight = weight,
                                                                .flags = in_kernel ? LC_SAMPLE_IN_KERNEL : 0,
                                                                .stack = stack});
}

/* A thread may have left its processor unseen, and must not be charged for its sleep. */
static void on_loss(perf_sampler *sampler, const lost_record *record) {
    atomic_fetch_add(&sampler->targets->session->lost, record->count);
    for (size_t i = 0; i < sampler->threads.count; i++) sampler->threads.items[i].watch.running_since = 0;
}

static void on_switch(perf_sampler *sampler, const struct perf_event_header *record, lc_perf_stamp stamp) {
    if (!(record->misc & PERF_RECORD_MISC_SWITCH_OUT))
        lc_stopwatch_start(stopwatch_of(sampler, stamp.tid), stamp.time);
    else
        lc_stopwatch_stop(stopwatch_of(sampler, stamp.tid), stamp.time);
}

static void read_rings(perf_sampler *sampler) {
    int64_t now = lc_now();
    lc_perf_stamp stamp;
    for (const struct perf_event_header *record; (record = lc_perf_rings_next(sampler->rings, now, &stamp));) {
        const void *body = record;
        switch (record->type) {
        case PERF_RECORD_SAMPLE: on_sample(sampler, body); break;
        case PERF_RECORD_SWITCH: on_switch(sampler, record, stamp); break;
        case PERF_RECORD_FORK: on_new_thread(sampler, body, stamp.time); break;
        case PERF_RECORD_EXIT: on_thread_end(sampler, body); break;
        case PERF_RECORD_LOST: on_loss(sampler, body); break;
        case PERF_RECORD_MMAP: *lc_map_at(&sampler->remapped, stamp.pid) = 1; break;
        default: break;
        }
    }
}

static bool add_events(perf_sampler *sampler, pid_t tid) {
    size_t copy = LC_MIN(lc_perf_rings_bytes(sampler->rings) / FEWEST_COPIES_IN_A_RING, (size_t)LARGEST_COPY);
    struct perf_event_attr faults = {
        .config = PERF_COUNT_SW_PAGE_FAULTS,
        .sample_period = (uint64_t)LC_MAX(FAULTS_IN_A_MILLISECOND * sampler->period / LC_MILLISECOND, 1),
        .sample_type =
            PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
        .sample_regs_user = LC_PERF_REGISTER_MASK,
        .sample_stack_user = (uint32_t)copy,
        .sample_id_all = 1,
        .inherit = 1,
        .exclude_kernel = sampler->user_only,
        .remove_on_exec = sampler->targets->only_static};
    struct perf_event_attr clock = faults;
    clock.config = PERF_COUNT_SW_TASK_CLOCK;
    clock.task = clock.mmap = clock.context_switch = 1;
    LC_PUSH(sampler->event_sets, (event_set){.interval = random_interval(sampler)});
    event_set *events = &LC_LAST(sampler->event_sets);
    thread_of(sampler, (uint32_t)tid)->events = (uint32_t)sampler->event_sets.count;
    clock.sample_period = (uint64_t)events->interval;
    return lc_perf_rings_add_event(sampler->rings, clock, tid, &events->clocks) &&
           (!sampler->user_only || lc_perf_rings_add_event(sampler->rings, faults, tid, &events->faults));
}

static bool watch_thread(perf_sampler *sampler, pid_t tid, lc_error *error) {
    bool added = add_events(sampler, tid);
    if (!added && errno == EACCES && !sampler->user_only && !sampler->has_had_events) {
        sampler->user_only = true;
        added = add_events(sampler, tid);
    }
    sampler->has_had_events |= added;
    if (added || errno == ESRCH) return true;
    return lc_fail(error, "cannot open perf events on thread %d: %s%s", tid, strerror(errno),
                   errno == EMFILE ? "; each thread needs some for each processor, and `ulimit -Hn` limits them" : "");
}

/* A thread that starts meanwhile inherits events only if its creator has them already, and then a record says so. */
static bool watch(lc_sampler *interface, lc_target_process *target, lc_error *error) {
    perf_sampler *sampler = (perf_sampler *)interface;
    lc_ids tids = {0};
    bool fine = true, found = true;
    for (int listing = 0; fine && found && listing < MOST_LISTINGS; listing++) {
        lc_list_threads(target->pid, &tids);
        read_rings(sampler);
        if (target->watched) break;
        found = false;
        for (size_t i = 0; fine && i < tids.count; i++) {
            if (listing && lc_map_get(&sampler->thread_by_tid, (uint64_t)tids.items[i])) continue;
            fine = watch_thread(sampler, tids.items[i], error);
            found = true;
        }
    }
    LC_ARRAY_FREE(tids);
    return fine;
}

/* An event hangs up once its thread and all that inherited it have ended. */
static void close_events(lc_descriptors *events, bool only_ended) {
    for (size_t i = events->count; i-- > 0;) {
        struct pollfd event = {.fd = events->items[i]};
        if (only_ended && poll(&event, 1, 0) != 1) continue;
        close(event.fd);
        events->items[i] = events->items[--events->count];
    }
    if (!events->count) LC_ARRAY_FREE(*events);
}

static void close_event_sets(perf_sampler *sampler, bool only_ended) {
    for (size_t i = 0; i < sampler->event_sets.count; i++) {
        close_events(&sampler->event_sets.items[i].clocks, only_ended);
        close_events(&sampler->event_sets.items[i].faults, only_ended);
    }
}

static void work(lc_sampler *interface) {
    perf_sampler *sampler = (perf_sampler *)interface;
    lc_perf_rings_wait(sampler->rings, PAUSE_IN_MILLISECONDS);
    read_rings(sampler);
    draw_intervals(sampler);
    if (lc_now() - sampler->swept_at < LC_SECOND) return;
    sampler->swept_at = lc_now();
    close_event_sets(sampler, true);
}

static void settle(lc_sampler *interface) {
    perf_sampler *sampler = (perf_sampler *)interface;
    read_rings(sampler);
    lc_call_tracer_pause(sampler->call_tracer);
}

static lc_sampling_flaws finish(lc_sampler *interface) {
    perf_sampler *sampler = (perf_sampler *)interface;
    close_event_sets(sampler, false);
    lc_call_tracer_free(sampler->call_tracer);
    lc_perf_rings_close(sampler->rings);
    lc_sampling_flaws flaws = sampler->flaws;
    LC_ARRAY_FREE(sampler->event_sets);
    LC_ARRAY_FREE(sampler->threads);
    lc_map_free(&sampler->thread_by_tid);
    lc_map_free(&sampler->remapped);
    free(sampler);
    return flaws;
}

lc_sampler *lc_perf_sampler_new(lc_targets *targets, lc_error *error) {
    lc_perf_rings *rings = lc_perf_rings_open(error);
    if (!rings) return NULL;
    perf_sampler *sampler = lc_alloc(1, sizeof *sampler);
    *sampler =
        (perf_sampler){{watch, work, settle, finish, NULL, NULL}, targets, rings, .period = targets->session->period};
    sampler->call_tracer = lc_call_tracer_new(targets->session);
    sampler->random = (uint64_t)lc_now();
    return &sampler->interface;
}
