#include "agent/meter.h"

#include "base/memory.h"
#include "wire/pace.h"

enum { SPACING_PER_COST = 8, COST_SMOOTHING = 8, LARGEST_DEBT_IN_TICKS = 6 };
enum { COSTLY_PART = 2 * SPACING_PER_COST, MOST_GUESSES = 32 };

lc_meter lc_meter_start(int64_t period, int64_t tick, int64_t now) {
    return (lc_meter){.period = period,
                      .interval = lc_perf_interval(period, tick),
                      .tick = tick,
                      .spacing = period,
                      .accounted = now,
                      .perf_silence = INT64_MAX};
}

static int64_t pay(lc_meter *meter, int64_t weight) {
    meter->accounted += weight;
    return weight;
}

/* A thread shorter than a tick meets one with a chance in proportion to its length. Its sample must then weigh a
   whole tick, to stand for the like threads that met none. Longer periods start at a random phase for the same reason.
 */
static void start_phase(lc_meter *meter, int64_t now, uint64_t random) {
    meter->has_ticked = true;
    int64_t used = now - meter->accounted;
    if (used > 2 * meter->tick) return;
    uint64_t ticks_in_period = (uint64_t)LC_MAX((meter->period + meter->tick / 2) / meter->tick, 1);
    int64_t lead = meter->tick * (int64_t)(1 + random % ticks_in_period);
    meter->accounted = now - lead;
    if (meter->period < meter->tick) meter->advance = lead - used;
}

static bool hears_perf(const lc_meter *meter) {
    return meter->perf_silence <= meter->interval + meter->tick;
}

/* A sample that is slow by the wall clock may only have been preempted, which the thread's clock must settle. */
static bool may_guess(const lc_meter *meter, int64_t wall) {
    return hears_perf(meter) && meter->cost < meter->period / COSTLY_PART &&
           wall - meter->last_perf.wall < meter->interval + meter->interval / 4;
}

int64_t lc_meter_clock_at_tick(const lc_meter *meter, int64_t wall, bool in_kernel) {
    return !in_kernel && may_guess(meter, wall) ? meter->last_perf.clock + (wall - meter->last_perf.wall) : 0;
}

/* Perf's signals are a whole number of intervals apart on the thread's clock, which is no faster than the wall's. */
int64_t lc_meter_clock_at_perf(lc_meter *meter, int64_t wall) {
    if (may_guess(meter, wall) && ++meter->last_perf.guesses < MOST_GUESSES)
        return meter->last_perf.clock + meter->interval;
    meter->last_perf.guesses = 0;
    return 0;
}

static int64_t take_set_aside(lc_meter *meter) {
    int64_t taken = meter->set_aside;
    meter->set_aside = 0;
    return taken;
}

int64_t lc_meter_on_tick(lc_meter *meter, int64_t now, bool in_kernel, uint64_t random) {
    if (!meter->has_ticked) start_phase(meter, now, random);
    int64_t owed = now - meter->accounted;
    if (!hears_perf(meter)) {
        meter->perf_credit = 0;
        return owed > 0 && owed >= meter->spacing - meter->tick / 2 ? pay(meter, owed) + take_set_aside(meter) : 0;
    }
    if (!in_kernel) {
        meter->perf_silence += meter->tick;
        return meter->set_aside >= meter->spacing / 2 ? take_set_aside(meter) : 0;
    }
    int64_t skipped = (owed - meter->perf_credit) / meter->interval * meter->interval;
    return skipped > LC_MAX(meter->spacing - meter->interval, 0) ? pay(meter, skipped) : 0;
}

/* The advance made up for the last, partial tick of the thread's life. With perf, less goes unpaid at the end. */
static void return_advance(lc_meter *meter) {
    int64_t unpaid = meter->interval > meter->period ? meter->interval + meter->period : meter->period;
    meter->accounted += meter->advance - meter->advance * LC_MIN(unpaid, meter->tick) / meter->tick;
    meter->advance = 0;
}

int64_t lc_meter_on_perf(lc_meter *meter, int64_t now, int64_t wall) {
    meter->perf_silence = 0;
    meter->last_perf.clock = now;
    meter->last_perf.wall = wall;
    if (meter->advance) return_advance(meter);
    int64_t credit = meter->perf_credit += meter->interval;
    if (credit < meter->spacing) return 0;
    meter->perf_credit = 0;
    int64_t owed = now - meter->accounted, debt = owed - credit;
    if (owed < credit / 4) return 0;
    /* A debt is time in the kernel. It is left for a tick that lands there, unless none does for too long. */
    bool leave_debt = debt > meter->interval / 2 && debt < LARGEST_DEBT_IN_TICKS * LC_MAX(meter->tick, meter->spacing);
    int64_t weight = pay(meter, leave_debt ? credit : owed), aside = meter->interval - meter->period;
    /* A thread that only runs between ticks meets none. */
    bool expects_tick = meter->spacing == meter->period && meter->set_aside < LARGEST_DEBT_IN_TICKS * meter->period;
    if (!expects_tick || weight <= aside) return weight;
    meter->set_aside += aside;
    return weight - aside;
}

void lc_meter_add_cost(lc_meter *meter, int64_t cost) {
    meter->cost += (cost - meter->cost) / COST_SMOOTHING;
    meter->spacing = LC_MAX(meter->period, SPACING_PER_COST * meter->cost);
}
