#include "record/outside/observer.h"

#include <semaphore.h>
#include <signal.h>
#include <string.h>

#include "os/clock.h"
#include "os/tasks.h"
#include "record/launch/credentials.h"
#include "record/outside/sampler.h"

#define LONGEST_CENSUS_PAUSE (50 * LC_MILLISECOND)

enum { PAUSE_PER_CENSUS_COST = 100, NOTABLE_PERCENT = 5 };

struct lc_observer {
    lc_recording *recording;
    lc_targets targets;
    lc_sampler *sampler; /* NULL until there is something to sample */
    bool use_perf, perf_is_required, command_is_static;
    int64_t scan_pause, next_scan_at;
    lc_sampling_flaws flaws;
    lc_error refusal;                    /* the first, or empty */
    char *agent_states[LC_AGENT_STATES]; /* for each reason, a note on the first program that had it; or NULL */
    sigset_t starter_mask;
    pthread_t thread;
    bool has_thread, lingers;
    sem_t is_done; /* from then on the thread leaves the observer alone */
    _Atomic uint32_t stopping;
};

static void finish_sampler(lc_observer *observer) {
    if (!observer->sampler) return;
    observer->sampler->settle(observer->sampler);
    observer->flaws = observer->sampler->finish(observer->sampler);
    observer->sampler = NULL;
}

static bool make_sampler(lc_observer *observer, lc_error *error) {
    if (!observer->sampler && observer->use_perf) observer->sampler = lc_perf_sampler_new(&observer->targets, error);
    if (observer->sampler || observer->perf_is_required) return observer->sampler != NULL;
    observer->use_perf = false;
    observer->sampler = lc_ptrace_sampler_new(&observer->targets);
    return true;
}

static bool watch(lc_observer *observer, lc_target_process *target, lc_error *error) {
    bool watched = make_sampler(observer, error) && observer->sampler->watch(observer->sampler, target, error);
    target->watched = true;
    return watched;
}

static void note_agent_state(lc_observer *observer, const lc_target_process *target, bool is_sampled) {
    const char *reason = lc_why_absent(target->agent_state), *engine = observer->use_perf ? "perf" : "ptrace";
    char title[32], **note = &observer->agent_states[target->agent_state];
    if (!reason || *note || !lc_read_task_file(target->pid, target->pid, "comm", title, sizeof title)) return;
    title[strcspn(title, "\n")] = '\0';
    char *name = lc_mask_name(title, strlen(title) >= 15);
    char *sampled = is_sampled ? lc_format("sampled from outside, with %s", engine) : lc_format("not sampled");
    const lc_session *session = observer->targets.session;
    bool loses_more = session->allocations.wanted || session->zones.wanted || session->gpu.wanted;
    const char *loss = loses_more ? " Allocations, zones and GPU work are recorded only by the agent." : "";
    /* An agent that stops gives the reason itself. */
    if (target->agent_state >= LC_STOPPED_BY_FILTER)
        *note = lc_format("After its agent stopped, %s was %s.%s", name, sampled, loss);
    else
        *note = lc_format("%s %s, so it ran without the agent and was %s.%s", name, reason, sampled, loss);
    free(sampled);
    free(name);
}

static void watch_paced_threads(lc_observer *observer, lc_target_process *target) {
    lc_find_paced_threads(&target->paced, &observer->targets.session->pace, target->pid);
    lc_error unused; /* without perf, there is always a sampler to be had */
    if (target->paced.tids.count) make_sampler(observer, &unused);
}

/* It is frequent at first, so that little of a short program is missed. */
static void take_scan(lc_observer *observer) {
    int64_t used_before = lc_clock_read(CLOCK_THREAD_CPUTIME_ID);
    lc_targets_scan(&observer->targets);
    int64_t cost = lc_clock_read(CLOCK_THREAD_CPUTIME_ID) - used_before;
    for (size_t i = 0; i < observer->targets.all.count; i++) {
        lc_target_process *each = observer->targets.all.items[i];
        if (!each->wanted && !observer->recording->use_perf) watch_paced_threads(observer, each);
        lc_error error;
        if (!each->wanted || each->watched) continue;
        bool is_sampled = watch(observer, each, &error);
        if (!is_sampled && !observer->refusal.message[0]) observer->refusal = error;
        note_agent_state(observer, each, is_sampled);
    }
    observer->scan_pause *= 2;
    if (observer->scan_pause > LONGEST_CENSUS_PAUSE)
        observer->scan_pause = LC_MAX(LONGEST_CENSUS_PAUSE, PAUSE_PER_CENSUS_COST * cost);
    observer->next_scan_at = lc_now() + observer->scan_pause;
}

static sigset_t only_suspending(void) {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTSTP);
    return signals;
}

static void suspend_if_asked(lc_observer *observer) {
    sigset_t signals;
    if (sigpending(&signals) != 0 || !sigismember(&signals, SIGTSTP)) return;
    if (observer->sampler) observer->sampler->settle(observer->sampler);
    if (sigismember(&observer->starter_mask, SIGTSTP)) return;
    signals = only_suspending();
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
}

static bool has_work(const lc_observer *observer) {
    for (size_t i = 0; observer->sampler && i < observer->targets.all.count; i++)
        if (observer->targets.all.items[i]->wanted || observer->targets.all.items[i]->paced.tids.count) return true;
    return false;
}

static void *observe(void *argument) {
    lc_observer *observer = argument;
    while (!observer->stopping) {
        if (lc_now() >= observer->next_scan_at) take_scan(observer);
        if (has_work(observer)) {
            observer->sampler->work(observer->sampler);
        } else {
            if (observer->sampler) observer->sampler->settle(observer->sampler);
            lc_wait_for_change(&observer->stopping, 0, LC_MAX(observer->next_scan_at - lc_now(), 1));
        }
        suspend_if_asked(observer);
    }
    /* `run` must end with its command, so only `attach` can stay. */
    lc_sampler *sampler = observer->sampler;
    bool lingers = sampler && sampler->linger && !observer->targets.only_static && sampler->settle_briefly(sampler);
    if (lingers) observer->sampler = NULL;
    observer->lingers = lingers;
    finish_sampler(observer);
    lc_targets_scan(&observer->targets);
    sem_post(&observer->is_done);
    if (lingers) sampler->linger(sampler);
    return NULL;
}

static lc_observer *new_observer(lc_recording *recording, pid_t root, bool only_static) {
    lc_observer *observer = lc_alloc(1, sizeof *observer);
    observer->recording = recording;
    observer->targets = (lc_targets){.session = recording->segment.session, .root = root, .only_static = only_static};
    observer->use_perf = recording->use_perf;
    observer->perf_is_required = recording->perf_is_required;
    observer->scan_pause = LONGEST_CENSUS_PAUSE;
    return observer;
}

static void name_engine(const lc_observer *observer) {
    lc_profile *profile = observer->recording->profile;
    profile->info.engine = lc_profile_intern(profile, observer->use_perf ? "perf" : "ptrace");
}

lc_observer *lc_observer_attach(lc_recording *recording, pid_t pid, lc_error *error) {
    lc_observer *observer = new_observer(recording, pid, false);
    lc_target_process *root = lc_targets_get(&observer->targets, pid);
    root->walker = lc_walker_open(recording->segment.session, pid, error);
    bool watched = root->walker && watch(observer, root, error);
    if (!watched && root->walker && observer->use_perf && !observer->perf_is_required) {
        finish_sampler(observer);
        observer->use_perf = false;
        watched = watch(observer, root, error);
    }
    if (!watched) {
        lc_observer_end(observer);
        return NULL;
    }
    name_engine(observer);
    return observer;
}

lc_observer *lc_observer_of_command(lc_recording *recording, pid_t child, bool child_is_static) {
    lc_observer *observer = new_observer(recording, child, true);
    observer->command_is_static = child_is_static;
    observer->scan_pause = child_is_static ? LC_MILLISECOND / 4 : 10 * LC_MILLISECOND;
    if (!child_is_static) {
        observer->next_scan_at = lc_now() + observer->scan_pause;
        return observer;
    }
    /* The first perf event on an idle machine takes up to 60 ms, which must not be the program's first 60. */
    lc_error error;
    make_sampler(observer, &error);
    name_engine(observer);
    return observer;
}

void lc_observer_start(lc_observer *observer) {
    sigset_t suspending = only_suspending();
    pthread_sigmask(SIG_BLOCK, observer->sampler ? &suspending : NULL, &observer->starter_mask);
    sem_init(&observer->is_done, 0, 0);
    observer->has_thread = pthread_create(&observer->thread, NULL, observe, observer) == 0;
    if (!observer->has_thread) lc_error_set(&observer->refusal, "no thread can be started; `ulimit -u` may be too low");
}

/* A static launcher, such as juliaup's `julia`, only starts the program that does the work. */
static bool static_program_did_work(const lc_observer *observer) {
    int64_t used = observer->targets.static_cpu_time;
    return (observer->command_is_static && !observer->targets.session->has_had_agent) ||
           (used > LONGEST_CENSUS_PAUSE && 100 * used > NOTABLE_PERCENT * lc_targets_cpu_time(&observer->targets));
}

static void leave_notes(const lc_observer *observer) {
    if (observer->targets.session->allocations.wanted && static_program_did_work(observer))
        lc_recording_add_note(observer->recording,
                              lc_format("A program that ran is statically linked, so its allocations are not "
                                        "recorded: that needs the agent. Link it dynamically."));
    const lc_sampling_flaws *flaws = &observer->flaws;
    for (size_t i = 0; i < LC_AGENT_STATES; i++)
        if (observer->agent_states[i]) lc_recording_add_note(observer->recording, observer->agent_states[i]);
    if (observer->refusal.message[0])
        lc_recording_add_note(observer->recording,
                              lc_format("A process could not be sampled from outside: %s.", observer->refusal.message));
    if (flaws->misplaced > LONGEST_CENSUS_PAUSE && 100 * flaws->misplaced > NOTABLE_PERCENT * flaws->weight)
        lc_recording_add_note(
            observer->recording,
            lc_format("The shares are not sure: %d%% of the time was in the kernel, where kernel.perf_event_paranoid "
                      "allows no samples, and is charged to what ran next. `--engine timer` places it.",
                      (int)(100 * flaws->misplaced / flaws->weight)));
    if (flaws->short_writes)
        lc_recording_add_note(observer->recording,
                              lc_format("%llu reads or writes that a sample had stopped were still blocked 10 s after "
                                        "sampling ended, and returned with part of their bytes.",
                                        (unsigned long long)flaws->short_writes));
}

int64_t lc_observer_end(lc_observer *observer) {
    observer->stopping = true;
    lc_announce_change(&observer->stopping);
    if (observer->has_thread) {
        while (sem_wait(&observer->is_done) != 0) {
        }
        observer->recording->has_lingering_thread = observer->lingers;
        observer->recording->lingering_thread = observer->thread;
        if (!observer->lingers) pthread_join(observer->thread, NULL);
        pthread_sigmask(SIG_SETMASK, &observer->starter_mask, NULL);
    }
    finish_sampler(observer);
    leave_notes(observer);
    int64_t cpu_time = lc_targets_cpu_time(&observer->targets);
    lc_targets_free(&observer->targets);
    free(observer);
    return cpu_time;
}
