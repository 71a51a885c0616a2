#include "record/outside/paced_threads.h"

#include "record/outside/ptrace/tracer.h"

/* Times are in ticks. A fair count of ticks varies as a Poisson count does, at most. */
enum { SQUARED_DEVIATIONS = 12, LONGEST_COMPARISON = 512, NOTABLE_TICKS = 4 };

static void take_over(lc_paced_threads *paced, lc_pace *pace, pid_t pid, pid_t tid) {
    lc_error ignored; /* the agent then goes on, and the report says that the shares are not sure */
    _Atomic uint64_t *taken = &lc_handover_slot_of(pace, (uint32_t)tid)->taken;
    if (*taken || !lc_can_trace(tid, &ignored)) return;
    *taken = lc_thread_key((uint32_t)pid, (uint32_t)tid);
    LC_PUSH(paced->tids, tid);
}

static void give_back(lc_pace *pace, pid_t tid) {
    lc_handover_slot *slot = lc_handover_slot_of(pace, (uint32_t)tid);
    slot->asked = 0;
    slot->taken = 0;
}

/* The kernel keeps one CPU clock exactly, and one by counting the ticks that find the process running. */
static bool misses_ticks(lc_paced_threads *paced, pid_t pid) {
    int64_t exact = lc_clock_read(lc_process_clock((uint32_t)pid, LC_CPU_EXACT));
    int64_t ticked = lc_clock_read(lc_process_clock((uint32_t)pid, LC_CPU_USER_AND_SYSTEM));
    int64_t due = (exact - paced->exact_time) / lc_kernel_tick(),
            seen = (ticked - paced->ticked_time) / lc_kernel_tick();
    bool misses = ticked >= paced->ticked_time && seen < due && (due - seen) * (due - seen) > SQUARED_DEVIATIONS * due;
    if (misses || due > LONGEST_COMPARISON) {
        paced->exact_time = exact;
        paced->ticked_time = ticked;
    }
    return misses;
}

static bool works_in_short_bursts(pid_t pid, pid_t tid) {
    lc_schedule schedule;
    lc_task_status status;
    if (!lc_read_schedule(pid, tid, &schedule) || !lc_read_task_status(pid, tid, &status)) return false;
    int64_t ticks = schedule.cpu_time / lc_kernel_tick();
    return ticks >= NOTABLE_TICKS && (uint64_t)ticks < 2 * status.sleeps;
}

void lc_find_paced_threads(lc_paced_threads *paced, lc_pace *pace, pid_t pid) {
    for (size_t i = paced->tids.count; i-- > 0;) {
        if (lc_read_schedule(pid, paced->tids.items[i], &(lc_schedule){0})) continue;
        give_back(pace, paced->tids.items[i]);
        paced->tids.items[i] = paced->tids.items[--paced->tids.count];
    }
    for (size_t i = 0; i < LC_HANDOVER_SLOTS; i++) {
        uint64_t asked = pace->handovers[i].asked;
        pid_t tid = (pid_t)(uint32_t)asked;
        if (asked != lc_thread_key((uint32_t)pid, (uint32_t)tid)) continue;
        pace->handovers[i].asked = 0;
        if (lc_read_schedule(pid, tid, &(lc_schedule){0})) take_over(paced, pace, pid, tid);
    }
    if (!misses_ticks(paced, pid)) return;
    lc_ids threads = {0};
    lc_list_threads(pid, &threads);
    for (size_t i = 0; i < threads.count; i++)
        if (works_in_short_bursts(pid, threads.items[i])) take_over(paced, pace, pid, threads.items[i]);
    LC_ARRAY_FREE(threads);
}

void lc_release_paced_threads(lc_paced_threads *paced, lc_pace *pace) {
    for (size_t i = 0; i < paced->tids.count; i++) give_back(pace, paced->tids.items[i]);
    LC_ARRAY_FREE(paced->tids);
}
