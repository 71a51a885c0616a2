#include "record/outside/stopwatch.h"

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

int64_t lc_stopwatch_on_fault(lc_stopwatch *watch, int64_t time, int64_t period) {
    lap(watch, time);
    int64_t skipped = watch->owed / period * period;
    watch->owed -= skipped;
    return skipped;
}
