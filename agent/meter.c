#include "agent/meter.h"

#include "base/memory.h"

enum { SPACING_PER_COST = 8, COST_SMOOTHING = 8, LARGEST_DEBT_IN_TICKS = 6 };

lc_meter lc_meter_start(int64_t period, int64_t tick, int64_t now) {
    return (lc_meter){.period = period, .tick = tick, .spacing = period, .accounted = now, .perf_silence = INT64_MAX};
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

int64_t lc_meter_on_tick(lc_meter *meter, int64_t now, bool in_kernel, uint64_t random) {
    if (!meter->has_ticked) start_phase(meter, now, random);
    int64_t owed = now - meter->accounted;
    if (meter->perf_silence > meter->period + meter->tick) {
        meter->perf_credit = 0;
        return owed > 0 && owed >= meter->spacing - meter->tick / 2 ? pay(meter, owed) : 0;
    }
    if (!in_kernel) {
        meter->perf_silence += meter->tick;
        return 0;
    }
    int64_t skipped = (owed - meter->perf_credit) / meter->period * meter->period;
    return skipped > meter->spacing - meter->period ? pay(meter, skipped) : 0;
}

int64_t lc_meter_on_perf(lc_meter *meter, int64_t now) {
    meter->perf_silence = 0;
    /* The advance made up for the last, partial tick of the thread's life, which perf will now cover. */
    meter->accounted += meter->advance;
    meter->advance = 0;
    int64_t credit = meter->perf_credit += meter->period;
    if (credit < meter->spacing) return 0;
    meter->perf_credit = 0;
    int64_t owed = now - meter->accounted, debt = owed - credit;
    if (owed < credit / 4) return 0;
    /* A debt is time in the kernel. It is left for a tick that lands there, unless none does for too long. */
    bool leave_debt = debt > meter->period / 2 && debt < LARGEST_DEBT_IN_TICKS * LC_MAX(meter->tick, meter->spacing);
    return pay(meter, leave_debt ? credit : owed);
}

void lc_meter_add_cost(lc_meter *meter, int64_t cost) {
    meter->cost += (cost - meter->cost) / COST_SMOOTHING;
    meter->spacing = LC_MAX(meter->period, SPACING_PER_COST * meter->cost);
}
