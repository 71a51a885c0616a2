/* Once a period, each thread that is running is stopped, walked and let go. A thread's samples weigh about the same,
   and add up to its CPU time however irregular the rounds. */
#include <sys/syscall.h>

#include "base/hash.h"
#include "os/clock.h"
#include "os/tasks.h"
#include "record/outside/ptrace/tracer.h"
#include "record/outside/sampler.h"

#define IDLE_AFTER (25 * LC_MILLISECOND) /* more than two of the longest ticks */
#define SLEPT_LATELY (100 * LC_MILLISECOND)
#define TIME_BETWEEN_MOVES (10 * LC_MILLISECOND)
#define LONGEST_WORK (10 * LC_MILLISECOND)
#define LONGEST_SETTLING LC_SECOND

enum { SPACING_PER_COST = 16, COST_SMOOTHING = 8, ROUNDS_BETWEEN_LOOKS_AT_IDLE = 8, WEIGHT_SMOOTHING = 8 };

typedef struct {
    pid_t pid, tid;
    uint64_t listed_in; /* a round */
    bool newborn;       /* it began while we watched, and has had no sample */
    bool chosen;
    bool is_waking; /* if it has no processor: since the last look it has slept, and was never preempted */
    lc_schedule seen;
    uint64_t preemptions;
    uint64_t turns_at_stop, sleeps; /* the first is also set when it is seen asleep */
    int64_t accounted;              /* the CPU time up to which samples have paid or owe */
    int64_t owed, usual_weight;
    int64_t active_at, due_at, slept_at;
    int64_t interrupted_at; /* or 0 */
    int64_t round_at;       /* when the round that interrupted it began */
    int64_t cost;           /* of a stop, smoothed */
} thread;

typedef struct {
    lc_sampler interface;
    lc_targets *targets;
    lc_tracer tracer;
    uint64_t round;
    int64_t period, round_at, next_round_at, moved_at;
    int64_t interval; /* between rounds, smoothed */
    lc_sampling_flaws flaws;
    lc_ids listing;
    LC_ARRAY(thread) threads;
    lc_map thread_by_tid; /* an index, plus one */
} ptrace_sampler;

static thread *find_thread(const ptrace_sampler *sampler, pid_t tid) {
    uint32_t entry = lc_map_get(&sampler->thread_by_tid, (uint64_t)tid);
    return entry ? &sampler->threads.items[entry - 1] : NULL;
}

static void keep_threads(ptrace_sampler *sampler, pid_t pid, const lc_ids *tids, bool are_newborn) {
    for (size_t i = 0; i < tids->count; i++) {
        thread added = {.pid = pid, .tid = tids->items[i], .newborn = are_newborn, .active_at = lc_now()};
        if (!find_thread(sampler, added.tid)) {
            if (!are_newborn && lc_read_schedule(pid, added.tid, &added.seen)) added.accounted = added.seen.cpu_time;
            LC_PUSH(sampler->threads, added);
            *lc_map_at(&sampler->thread_by_tid, (uint64_t)added.tid) = (uint32_t)sampler->threads.count;
        }
        find_thread(sampler, added.tid)->listed_in = sampler->round;
    }
}

static void list_threads(ptrace_sampler *sampler, pid_t pid, bool are_newborn) {
    lc_list_threads(pid, &sampler->listing);
    keep_threads(sampler, pid, &sampler->listing, are_newborn);
}

static void forget_unlisted(ptrace_sampler *sampler) {
    for (size_t i = sampler->threads.count; i-- > 0;) {
        thread *each = &sampler->threads.items[i];
        if (each->listed_in == sampler->round) continue;
        const lc_target_process *target = lc_targets_find(sampler->targets, each->pid);
        if (target && target->walker) lc_feed_end_thread(lc_walker_feed(target->walker), each->tid);
        *lc_map_at(&sampler->thread_by_tid, (uint64_t)LC_LAST(sampler->threads).tid) = (uint32_t)i + 1;
        lc_map_remove(&sampler->thread_by_tid, (uint64_t)each->tid);
        *each = sampler->threads.items[--sampler->threads.count];
    }
}

/* A thread shorter than a round meets one with a chance in proportion to its length, and then stands for the like
   threads that met none.

   The time since the last sample belongs to the lines that ran then, so it only sways the weights to come. But
   `stop_delay`, the time from asking the thread to stop until it did, was all spent in the call or the fault that it
   now leaves. */
static int64_t weigh_sample(ptrace_sampler *sampler, thread *of, int64_t stop_delay) {
    int64_t used = of->seen.cpu_time - of->accounted;
    if (of->newborn) used = LC_MAX(used, sampler->interval);
    of->newborn = false;
    of->accounted = of->seen.cpu_time;
    stop_delay = LC_MIN(LC_MAX(stop_delay - sampler->interval / 2, 0), used);
    used -= stop_delay;
    of->usual_weight += of->usual_weight ? (used - of->usual_weight) / WEIGHT_SMOOTHING : used;
    of->owed += used - of->usual_weight;
    int64_t correction = LC_MAX(of->owed / WEIGHT_SMOOTHING, -of->usual_weight / 2);
    of->owed -= correction;
    return of->usual_weight + correction + stop_delay;
}

/* The stop that ends a transfer was not drawn at random, so it stands only for the rounds that passed the thread by.
 * None comes just after the one that stopped it. But if the thread then queued, that pause was over before it went on.
 */
static int64_t weigh_transfer(const ptrace_sampler *sampler, thread *of, int64_t stop_delay, int64_t queued) {
    int64_t weight = LC_MAX(stop_delay - LC_MAX(sampler->interval / 2 - queued, 0), 0);
    of->accounted += weight;
    return weight;
}

/* Reading its own CPU clock makes the scheduler see that a thread's turn is over, so on a busy machine threads wait for
   a processor there far more often than they run there. */
static bool invites_scheduler(long call) {
    return call == SYS_clock_gettime || call == SYS_getrusage || call == SYS_times;
}

static void sample_and_release(ptrace_sampler *sampler, const lc_stop *stop) {
    int64_t noticed_at = lc_now();
    thread *of = find_thread(sampler, stop->tid);
    lc_target_process *target = of ? lc_targets_find(sampler->targets, of->pid) : NULL;
    lc_schedule before = of ? of->seen : (lc_schedule){0};
    if (!target || !of->interrupted_at || !lc_read_schedule(of->pid, of->tid, &of->seen)) {
        lc_tracer_let_go(&sampler->tracer, stop);
        if (of) of->interrupted_at = 0;
        return;
    }
    /* Waking up is not where a thread's time went. One that we preempted in the middle of a call does count. */
    bool was_running = of->seen.turns == before.turns, in_call = stop->thread.call >= 0;
    bool only_waited = in_call && !was_running && !stop->ends_transfer &&
                       (of->is_waking || lc_was_broken_off(&stop->thread) || invites_scheduler(stop->thread.call));
    /* One that was waiting for a processor before the round began is where the scheduler left it, mostly at a tick.
       For a thread that goes by the clock, that is the same point of its loop each time. In a process that is not
       watched as a whole, every thread that we sample is known to. */
    bool may_go_by_clock = !target->watched || of->round_at - of->slept_at < SLEPT_LATELY;
    bool was_queued =
        !stop->ends_transfer && may_go_by_clock && of->seen.queued - before.queued > noticed_at - of->round_at;
    bool counts = stop->has_registers && target->walker && !only_waited && !was_queued;
    lc_outside_sample sample = {.tid = of->tid, .time = noticed_at, .flags = in_call ? LC_SAMPLE_IN_KERNEL : 0};
    if (counts) sample.stack = lc_walker_walk(target->walker, &stop->thread.registers, NULL);
    sample.stack.registers = &stop->thread.registers;
    bool stops_again = lc_tracer_let_go(&sampler->tracer, stop);

    int64_t cost = LC_MIN(lc_now() - (was_running ? of->interrupted_at : noticed_at), 2 * of->cost + sampler->period);
    of->cost += (cost - of->cost) / COST_SMOOTHING;
    /* The thread's clock was up to a tick behind when it was asked, and it may have waited for us since it stopped. */
    int64_t stop_delay = LC_MIN(noticed_at - of->interrupted_at, of->seen.cpu_time - before.cpu_time);
    of->interrupted_at = stops_again ? lc_now() : 0;
    of->turns_at_stop = of->seen.turns;
    of->sleeps++;
    if (counts)
        sample.weight = stop->ends_transfer ? weigh_transfer(sampler, of, stop_delay, of->seen.queued - before.queued)
                                            : weigh_sample(sampler, of, stop_delay);
    /* On a thread's own processor we run when the scheduler lets us, and that is seldom just after the thread has
     * woken. If it seldom queues, another processor is likely to be free. */
    bool has_room = of->seen.queued < of->seen.cpu_time / 4;
    if (!was_running && may_go_by_clock && has_room && noticed_at - sampler->moved_at > TIME_BETWEEN_MOVES) {
        sampler->moved_at = noticed_at;
        lc_leave_processor();
    }
    if (!target->watched && !has_room) sampler->targets->session->pace.time_in_step += sample.weight;
    if (sample.weight > 0) lc_feed_sample(lc_walker_feed(target->walker), &sample);
}

static void collect_stops(ptrace_sampler *sampler) {
    for (lc_stop stop; lc_tracer_next_stop(&sampler->tracer, false, &stop);) sample_and_release(sampler, &stop);
}

static void await_stops(ptrace_sampler *sampler, int64_t until) {
    lc_stop stop;
    while (sampler->tracer.may_hold && lc_now() < until)
        if (lc_tracer_next_stop(&sampler->tracer, true, &stop)) sample_and_release(sampler, &stop);
}

static bool has_run_lately(const ptrace_sampler *sampler, thread *each) {
    bool idle = sampler->round_at - each->active_at > IDLE_AFTER;
    if (each->interrupted_at || sampler->round_at < each->due_at ||
        (idle && (sampler->round + (uint64_t)each->tid) % ROUNDS_BETWEEN_LOOKS_AT_IDLE))
        return false;
    /* Whether it runs or not, or the first round after each sleep would have the best chance of a sample. */
    uint64_t random = lc_hash_word((uint64_t)(sampler->round_at + each->tid));
    each->due_at = sampler->round_at + (int64_t)(random % (uint64_t)(2 * each->cost * SPACING_PER_COST + 1));
    lc_schedule now;
    if (!lc_read_schedule(each->pid, each->tid, &now)) return false;
    if (now.cpu_time != each->seen.cpu_time || now.turns != each->seen.turns) each->active_at = sampler->round_at;
    /* A thread that calls exec takes over the id of the process's first. */
    if (now.cpu_time < each->accounted) each->accounted = now.cpu_time;
    each->seen = now;
    return sampler->round_at - each->active_at <= IDLE_AFTER && now.turns != each->turns_at_stop;
}

static void interrupt_if_running(ptrace_sampler *sampler, thread *each) {
    lc_target_process *target = lc_targets_find(sampler->targets, each->pid);
    lc_task_status status;
    if (!target || !lc_target_walker(sampler->targets, target) || !lc_read_task_status(each->pid, each->tid, &status))
        return;
    bool has_slept = status.sleeps != each->sleeps;
    if (has_slept && each->sleeps) each->slept_at = sampler->round_at;
    each->is_waking = has_slept && status.preemptions == each->preemptions;
    each->preemptions = status.preemptions;
    each->sleeps = status.sleeps;
    /* It has not run again until it has had another turn, even if it is ready to. */
    if (status.state != 'R') each->turns_at_stop = each->seen.turns;
    each->round_at = sampler->round_at;
    if (status.state == 'R' && !status.tracer && lc_tracer_interrupt(&sampler->tracer, each->tid))
        each->interrupted_at = lc_now();
}

static void do_round(ptrace_sampler *sampler) {
    for (size_t i = 0; i < sampler->targets->all.count; i++) {
        lc_target_process *target = sampler->targets->all.items[i];
        if (target->watched && sampler->targets->only_static) lc_target_notice_exec(sampler->targets, target);
        if (target->watched)
            list_threads(sampler, target->pid, true);
        else
            keep_threads(sampler, target->pid, &target->paced.tids, false);
        collect_stops(sampler);
    }
    forget_unlisted(sampler);
    for (size_t i = 0; i < sampler->threads.count; i++) {
        if (has_run_lately(sampler, &sampler->threads.items[i]))
            interrupt_if_running(sampler, &sampler->threads.items[i]);
        collect_stops(sampler);
    }
}

/* Rounds are unevenly spaced, so that they keep step with no loop of the program's, and take half of our time at most.
 */
static void start_round(ptrace_sampler *sampler, int64_t now) {
    if (!sampler->round) lc_ask_for_prompt_wakeups();
    int64_t since_last = LC_MIN(now - sampler->round_at, 2 * sampler->interval);
    sampler->interval += (since_last - sampler->interval) / COST_SMOOTHING;
    sampler->round++;
    sampler->round_at = now;
    int64_t pause = sampler->period * 3 / 4 + (int64_t)(lc_hash_word(sampler->round) % (uint64_t)(sampler->period / 2));
    int64_t used_before = lc_clock_read(CLOCK_THREAD_CPUTIME_ID);
    lc_tracer_set_alarm(&sampler->tracer, LC_MIN(pause, LONGEST_WORK));
    do_round(sampler);
    sampler->next_round_at = LC_MAX(LC_MAX(sampler->next_round_at, now - pause / 2) + pause,
                                    now + 2 * (lc_clock_read(CLOCK_THREAD_CPUTIME_ID) - used_before));
}

static void work(lc_sampler *interface) {
    ptrace_sampler *sampler = (ptrace_sampler *)interface;
    int64_t now = lc_now();
    if (now >= sampler->next_round_at) start_round(sampler, now);
    int64_t until = LC_MIN(sampler->next_round_at, now + LONGEST_WORK);
    await_stops(sampler, until);
    if (sampler->tracer.may_hold) return;
    lc_tracer_set_alarm(&sampler->tracer, 0);
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &(struct timespec){until / LC_SECOND, until % LC_SECOND}, NULL);
}

static bool watch(lc_sampler *interface, lc_target_process *target, lc_error *error) {
    ptrace_sampler *sampler = (ptrace_sampler *)interface;
    /* We may hold a thread that has just called exec. */
    if (!find_thread(sampler, target->pid) && !lc_can_trace(target->pid, error)) return false;
    list_threads(sampler, target->pid, false);
    return true;
}

static bool settle_briefly(lc_sampler *interface) {
    ptrace_sampler *sampler = (ptrace_sampler *)interface;
    await_stops(sampler, lc_now() + LONGEST_SETTLING);
    return sampler->tracer.may_hold;
}

static void settle(lc_sampler *interface) {
    ptrace_sampler *sampler = (ptrace_sampler *)interface;
    settle_briefly(interface);
    if (sampler->tracer.transfers.count) await_stops(sampler, lc_now() + LC_LONGEST_TRANSFER);
    if (!sampler->tracer.transfers.count) return;
    lc_tracer_abandon_transfers(&sampler->tracer);
    await_stops(sampler, lc_now() + LC_LONGEST_TRANSFER);
}

static lc_sampling_flaws finish(lc_sampler *interface) {
    ptrace_sampler *sampler = (ptrace_sampler *)interface;
    lc_sampling_flaws flaws = sampler->flaws;
    flaws.short_writes = sampler->tracer.abandoned_transfers;
    lc_tracer_free(&sampler->tracer);
    LC_ARRAY_FREE(sampler->listing);
    LC_ARRAY_FREE(sampler->threads);
    lc_map_free(&sampler->thread_by_tid);
    free(sampler);
    return flaws;
}

static void linger(lc_sampler *interface) {
    lc_tracer *tracer = &((ptrace_sampler *)interface)->tracer;
    lc_tracer_set_alarm(tracer, 0);
    for (lc_stop stop; tracer->may_hold;)
        if (lc_tracer_next_stop(tracer, true, &stop)) lc_tracer_let_go(tracer, &stop);
    finish(interface);
}

lc_sampler *lc_ptrace_sampler_new(lc_targets *targets) {
    ptrace_sampler *sampler = lc_alloc(1, sizeof *sampler);
    sampler->interface = (lc_sampler){watch, work, settle, finish, settle_briefly, linger};
    sampler->targets = targets;
    sampler->period = sampler->interval = targets->session->period;
    sampler->tracer.own_child = targets->only_static ? targets->root : 0;
    return &sampler->interface;
}
