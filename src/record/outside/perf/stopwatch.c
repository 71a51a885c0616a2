#include "record/outside/perf/stopwatch.h"

#include "base/memory.h"

enum { CORRECTED_PART = 8, STRAY_PART = 32, SURE_PERIODS = 8, PERIODS_BETWEEN_DENSE_FAULTS = 8 };

void lc_stopwatch_start(lc_stopwatch *watch, int64_t time) {
    watch->running_since = time;
}

void lc_stopwatch_stop(lc_stopwatch *watch, int64_t time) {
    if (watch->running_since && time > watch->running_since) watch->owed += time - watch->running_since;
    watch->running_since = 0;
}

static void lap(lc_stopwatch *watch, int64_t time) {
    lc_stopwatch_stop(watch, time);
    lc_stopwatch_start(watch, time);
}

int64_t lc_stopwatch_on_period(lc_stopwatch *watch, int64_t time, int64_t period) {
    if (!watch->running_since && watch->owed < period) watch->owed = period;
    lap(watch, time);
    /* No sample follows the end of a thread's life, which is half a period on average. */
    int64_t weight = watch->owed + (watch->newborn ? period / 2 : 0);
    watch->owed = 0;
    watch->newborn = false;
    return weight;
}

int64_t lc_stopwatch_on_user_period(lc_stopwatch *watch, int64_t time, int64_t period) {
    int64_t weight = period + watch->cut_off + (watch->newborn ? period / 2 : 0);
    watch->cut_off = 0;
    watch->in_kernel += lc_stopwatch_on_period(watch, time, period) - weight;
    /* A little of the kernel's time is in interrupts, which no line causes. */
    int64_t stray = LC_MAX(LC_MIN(watch->in_kernel / CORRECTED_PART, period / STRAY_PART), -period / 2);
    watch->in_kernel -= stray;
    return weight + stray;
}

/* A lone fault explains nothing, and the periods before it may have been skipped in a system call. */
int64_t lc_stopwatch_on_fault(lc_stopwatch *watch, int64_t time, int64_t period) {
    lap(watch, time);
    bool are_dense = time - watch->faulted_at < PERIODS_BETWEEN_DENSE_FAULTS * period;
    watch->faulted_at = time;
    if (!are_dense) return 0;
    int64_t skipped = watch->owed / period * period, earlier = LC_MIN(LC_MAX(watch->in_kernel, 0), period);
    watch->owed -= skipped;
    watch->in_kernel -= earlier;
    return skipped + earlier;
}

void lc_stopwatch_on_restart(lc_stopwatch *watch, int64_t period) {
    watch->cut_off = period / 2;
}

int64_t lc_stopwatch_take_kernel_time(lc_stopwatch *watch, int64_t period) {
    int64_t taken = watch->in_kernel < SURE_PERIODS * period ? 0 : watch->in_kernel;
    watch->in_kernel -= taken;
    return taken;
}
