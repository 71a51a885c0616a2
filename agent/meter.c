#include "agent/meter.h"

#include "base/hash.h"
#include "base/memory.h"
#include "wire/pace.h"

enum { SPACING_PER_COST = 8, COST_SMOOTHING = 8, COSTLY_PART = 2 * SPACING_PER_COST, MOST_GUESSES = 32 };
/* A sample takes this part of what is owed, and so never weighs less than the last. */
enum { CORRECTED_PART = 8, LIGHTEST_PART = 16 };
enum { USUAL_DEBT_IN_TICKS = 4, STRAY_PART = 32, MOST_PERIODS_SET_ASIDE = 6 };
/* Perf is given up after this long a silence. In a loop about as long as one interval, dozens in a row can end in the
   kernel. */
enum { SILENT_INTERVALS = 256, INTERVALS_OF_GRACE = 8 };

/* In place of a tick's weight: its stack is wanted, but is no sample. */
enum { FOR_AUDIT_ONLY = 1 };

lc_meter lc_meter_start(int64_t period, int64_t tick, int64_t now) {
    return (lc_meter){.period = period,
                      .interval = lc_perf_interval(period, tick),
                      .tick = tick,
                      .spacing = period,
                      .booked = now,
                      .signalled_at = now,
                      .perf_silence = INT64_MAX};
}

bool lc_meter_hears_perf(const lc_meter *meter) {
    return meter->perf_silence <= SILENT_INTERVALS * (meter->interval + meter->tick);
}

/* A sample that is slow by the wall clock may only have been preempted, which the thread's clock must settle. */
static bool may_guess(const lc_meter *meter, int64_t wall) {
    return lc_meter_hears_perf(meter) && meter->cost < meter->period / COSTLY_PART &&
           wall - meter->last_perf.wall < meter->last_perf.interval + meter->last_perf.interval / 4;
}

int64_t lc_meter_clock_at_tick(const lc_meter *meter, int64_t wall, lc_tick_kind kind) {
    return kind == LC_TICK_IN_USER_CODE && may_guess(meter, wall) ? meter->booked + (wall - meter->last_perf.wall) : 0;
}

/* Perf's signals are a whole number of intervals apart on the thread's clock, which is no faster than the wall's. */
int64_t lc_meter_clock_at_perf(lc_meter *meter, int64_t wall, int64_t interval) {
    if (interval == meter->last_perf.interval && may_guess(meter, wall) && ++meter->last_perf.guesses < MOST_GUESSES)
        return meter->booked + interval;
    meter->last_perf.guesses = 0;
    return 0;
}

static int64_t take(int64_t *amount) {
    int64_t taken = *amount;
    *amount = 0;
    return taken;
}

static int64_t thin(lc_meter *meter, lc_thinning *thinning, int64_t weight) {
    thinning->credit += weight;
    if (!thinning->threshold) {
        meter->random = lc_hash_word(meter->random + 1);
        thinning->threshold = 1 + (int64_t)(meter->random % (uint64_t)meter->spacing);
    }
    if (thinning->credit < thinning->threshold) return 0;
    thinning->threshold = 0;
    weight = weight >= meter->spacing ? thinning->credit : LC_MAX(thinning->credit, meter->spacing);
    thinning->credit -= weight;
    return weight;
}

static void book(lc_meter *meter, int64_t time, int64_t of_which_in_kernel) {
    meter->booked += time;
    meter->for_ticks += of_which_in_kernel;
    lc_audit_add_time(&meter->audit, (float)time / (float)meter->tick, (float)of_which_in_kernel / (float)meter->tick);
}

static int64_t pay_by_tick(lc_meter *meter, int64_t ticked) {
    int64_t weight = LC_MAX(ticked + (meter->for_ticks - ticked) / CORRECTED_PART, ticked / LIGHTEST_PART);
    meter->for_ticks -= weight;
    return thin(meter, &meter->ticks, weight);
}

/* A thread shorter than a tick meets one with a chance in proportion to its length. Its sample must then weigh a
   whole tick, to stand for the like threads that met none. */
static void start_ticking(lc_meter *meter, int64_t now, int64_t wall) {
    meter->has_ticked = true;
    meter->random = (uint64_t)wall;
    int64_t used = now - meter->booked;
    if (used > 2 * meter->tick || lc_meter_hears_perf(meter)) return;
    meter->for_ticks += meter->tick - used;
    if (meter->period < meter->tick) meter->advance = meter->tick - used;
}

static bool shares_with_ticks(const lc_meter *meter) {
    return meter->interval > meter->period && meter->spacing == meter->period;
}

int64_t lc_meter_on_tick(lc_meter *meter, int64_t now, int64_t wall, lc_tick_kind kind, int64_t ticked) {
    if (!meter->has_ticked) start_ticking(meter, now, wall);
    int64_t most_ticks = LC_MAX((now - meter->signalled_at + meter->tick * 3 / 4) / meter->tick, 1);
    ticked = LC_MIN(ticked, most_ticks * meter->tick);
    meter->signalled_at = now;
    meter->audit.ticks[kind] += (float)ticked / (float)meter->tick;
    if (wall - meter->last_perf.wall > LC_LONGEST_PERF_SILENCE + INTERVALS_OF_GRACE * meter->interval)
        meter->perf_silence = INT64_MAX;
    if (!lc_meter_hears_perf(meter)) {
        int64_t used = now - meter->booked;
        meter->for_ticks += used + take(&meter->set_aside) + take(&meter->for_perf);
        /* Until perf tells better, the ticks are taken at their word on how much of the time is the kernel's. */
        float in_kernel = kind == LC_TICK_IN_USER_CODE ? 0 : (float)LC_MIN(ticked, used);
        lc_audit_add_time(&meter->audit, (float)used / (float)meter->tick, in_kernel / (float)meter->tick);
        /* Ticks fall on multiples of their length. The signal for one in a call comes late, but never early. */
        lc_audit_add_tick(&meter->audit, (wall + meter->tick / 8) / meter->tick, (float)used / (float)meter->tick);
        meter->booked = now;
        return pay_by_tick(meter, ticked);
    }
    if (kind == LC_TICK_IN_USER_CODE) {
        meter->perf_silence += meter->tick;
        if (!meter->audit.places_agree) return shares_with_ticks(meter) ? FOR_AUDIT_ONLY : 0;
        return meter->set_aside >= meter->spacing / 2 ? take(&meter->set_aside) : 0;
    }
    int64_t skipped = LC_MAX(now - meter->booked, 0) / meter->last_perf.interval * meter->last_perf.interval;
    book(meter, skipped, skipped);
    return kind == LC_TICK_IN_CALL && meter->calls_are_traced ? 0 : pay_by_tick(meter, ticked);
}

/* What the ticks have left unpaid was spent anywhere. The advance made up for the last, partial tick of the thread's
   life, and with perf less goes unpaid at the end. */
static void start_perf(lc_meter *meter, int64_t now, int64_t interval) {
    meter->for_perf += take(&meter->for_ticks) + now - interval - meter->booked;
    meter->for_perf -= meter->advance - meter->advance * LC_MIN(meter->interval, meter->tick) / meter->tick;
    meter->advance = 0;
    meter->booked = now - interval;
    meter->last_perf.interval = interval;
    meter->audit = (lc_tick_audit){0};
}

/* Returns the part of the time since the last signal that this one stands for. */
static int64_t book_interval(lc_meter *meter, int64_t now, int64_t interval) {
    int64_t used = now - meter->booked;
    /* A new interval starts afresh, some way into the old one. */
    int64_t cut_off = interval == meter->last_perf.interval ? 0 : meter->last_perf.interval / 2;
    /* A signal that comes far too soon has waited in the queue, and takes back what the first of them called skipped.
     */
    bool is_next = used > interval / 2 && used < interval + interval / 2 + cut_off;
    int64_t in_user_code = is_next ? used : interval + cut_off;
    book(meter, used, used - in_user_code);
    return in_user_code;
}

/* Time of no known place is added to the user code and to the kernel in the proportion in which perf finds the two.
   Returns the part of the former. */
static int64_t spread_unplaced_time(lc_meter *meter, int64_t in_user_code, int64_t in_kernel) {
    int64_t to_user_code = LC_MAX(meter->for_perf, -in_user_code / 2), to_kernel = 0;
    if (meter->for_perf > 0) {
        to_user_code = LC_MIN(meter->for_perf / CORRECTED_PART, in_user_code / 2);
        double kernel_per_user = (double)LC_MAX(in_kernel, 0) / (double)in_user_code;
        to_kernel = LC_MIN((int64_t)((double)to_user_code * kernel_per_user), meter->for_perf - to_user_code);
    }
    meter->for_ticks += to_kernel;
    meter->for_perf -= to_user_code + to_kernel;
    return to_user_code;
}

int64_t lc_meter_on_perf(lc_meter *meter, int64_t now, int64_t wall, int64_t interval) {
    if (!lc_meter_hears_perf(meter)) start_perf(meter, now, interval);
    int64_t used = now - meter->booked, weight = book_interval(meter, now, interval);
    meter->perf_silence = 0;
    meter->signalled_at = now;
    meter->last_perf.wall = wall;
    meter->last_perf.interval = interval;

    /* A little of the kernel's time is in interrupts and in our own signals, which no line causes. */
    int64_t usual_debt = USUAL_DEBT_IN_TICKS * meter->tick;
    int64_t stray = meter->for_ticks > usual_debt ? weight / STRAY_PART : 0;
    if (meter->for_ticks < -CORRECTED_PART * usual_debt) stray = -weight / 2;
    meter->for_ticks -= stray;
    meter->for_perf += stray;
    weight += spread_unplaced_time(meter, weight, used - weight);
    if (meter->spacing > meter->interval) return thin(meter, &meter->perfs, weight);

    if (!shares_with_ticks(meter) || !meter->audit.places_agree) return weight + take(&meter->set_aside);
    /* A thread that only runs between ticks meets none. */
    if (meter->set_aside >= MOST_PERIODS_SET_ASIDE * meter->period) return weight;
    int64_t aside = weight - (int64_t)((double)weight * (double)meter->period / (double)meter->interval);
    meter->set_aside += aside;
    return weight - aside;
}

int64_t lc_meter_on_stack(lc_meter *meter, const uint64_t *frames, uint32_t count, bool by_tick, int64_t weight) {
    if (!lc_meter_hears_perf(meter)) return weight;
    lc_audit_add_place(&meter->audit, frames, count, by_tick);
    return weight == FOR_AUDIT_ONLY ? 0 : weight;
}

int64_t lc_meter_take_call_time(lc_meter *meter, bool can_trace) {
    meter->calls_are_traced = can_trace && lc_audit_misses_calls(&meter->audit);
    return meter->calls_are_traced && meter->for_ticks > 0 ? take(&meter->for_ticks) : 0;
}

bool lc_meter_is_unsure(const lc_meter *meter) {
    if (!lc_meter_hears_perf(meter)) return lc_audit_finds_step(&meter->audit);
    return !meter->calls_are_traced && lc_audit_misses_calls(&meter->audit);
}

void lc_meter_add_cost(lc_meter *meter, int64_t cost) {
    meter->cost += (cost - meter->cost) / COST_SMOOTHING;
    meter->spacing = LC_MAX(meter->period, SPACING_PER_COST * meter->cost);
}
