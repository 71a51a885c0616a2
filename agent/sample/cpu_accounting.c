#include "agent/sample/cpu_accounting.h"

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

lc_cpu_accounting lc_accounting_start(int64_t period, int64_t tick, int64_t now) {
    return (lc_cpu_accounting){.period = period,
                               .interval = lc_perf_interval(period, tick),
                               .tick = tick,
                               .spacing = period,
                               .accounted = now,
                               .signalled_at = now,
                               .perf_silence = INT64_MAX};
}

bool lc_accounting_has_perf(const lc_cpu_accounting *accounting) {
    return accounting->perf_silence <= SILENT_INTERVALS * (accounting->interval + accounting->tick);
}

/* A sample that is slow by the wall clock may only have been preempted, which the thread's clock must settle. */
static bool may_guess(const lc_cpu_accounting *accounting, int64_t wall) {
    return lc_accounting_has_perf(accounting) && accounting->cost < accounting->period / COSTLY_PART &&
           wall - accounting->last_perf.wall < accounting->last_perf.interval + accounting->last_perf.interval / 4;
}

int64_t lc_accounting_clock_at_tick(const lc_cpu_accounting *accounting, int64_t wall, lc_tick_kind kind) {
    return kind == LC_TICK_IN_USER_CODE && may_guess(accounting, wall)
               ? accounting->accounted + (wall - accounting->last_perf.wall)
               : 0;
}

/* Perf's signals are a whole number of intervals apart on the thread's clock, which is no faster than the wall's. */
int64_t lc_accounting_clock_at_perf(lc_cpu_accounting *accounting, int64_t wall, int64_t interval) {
    if (interval == accounting->last_perf.interval && may_guess(accounting, wall) &&
        ++accounting->last_perf.guesses < MOST_GUESSES)
        return accounting->accounted + interval;
    accounting->last_perf.guesses = 0;
    return 0;
}

static int64_t take(int64_t *amount) {
    int64_t taken = *amount;
    *amount = 0;
    return taken;
}

static int64_t thin(lc_cpu_accounting *accounting, lc_thinning *thinning, int64_t weight) {
    thinning->credit += weight;
    if (!thinning->threshold) {
        accounting->random = lc_hash_word(accounting->random + 1);
        thinning->threshold = 1 + (int64_t)(accounting->random % (uint64_t)accounting->spacing);
    }
    if (thinning->credit < thinning->threshold) return 0;
    thinning->threshold = 0;
    weight = weight >= accounting->spacing ? thinning->credit : LC_MAX(thinning->credit, accounting->spacing);
    thinning->credit -= weight;
    return weight;
}

static void account(lc_cpu_accounting *accounting, int64_t time, int64_t of_which_in_kernel) {
    accounting->accounted += time;
    accounting->for_ticks += of_which_in_kernel;
    lc_audit_add_time(&accounting->audit, (float)time / (float)accounting->tick,
                      (float)of_which_in_kernel / (float)accounting->tick);
}

static int64_t pay_by_tick(lc_cpu_accounting *accounting, int64_t ticked) {
    int64_t weight = LC_MAX(ticked + (accounting->for_ticks - ticked) / CORRECTED_PART, ticked / LIGHTEST_PART);
    accounting->for_ticks -= weight;
    return thin(accounting, &accounting->ticks, weight);
}

/* A thread shorter than a tick meets one with a chance in proportion to its length. Its sample must then weigh a
   whole tick, to stand for the like threads that met none. */
static void start_ticking(lc_cpu_accounting *accounting, int64_t now, int64_t wall) {
    accounting->has_ticked = true;
    accounting->random = (uint64_t)wall;
    int64_t used = now - accounting->accounted;
    if (used > 2 * accounting->tick || lc_accounting_has_perf(accounting)) return;
    accounting->for_ticks += accounting->tick - used;
    if (accounting->period < accounting->tick) accounting->advance = accounting->tick - used;
}

static bool shares_with_ticks(const lc_cpu_accounting *accounting) {
    return accounting->interval > accounting->period && accounting->spacing == accounting->period;
}

int64_t lc_accounting_on_tick(lc_cpu_accounting *accounting, int64_t now, int64_t wall, lc_tick_kind kind,
                              int64_t ticked) {
    if (!accounting->has_ticked) start_ticking(accounting, now, wall);
    int64_t most_ticks = LC_MAX((now - accounting->signalled_at + accounting->tick * 3 / 4) / accounting->tick, 1);
    ticked = LC_MIN(ticked, most_ticks * accounting->tick);
    accounting->signalled_at = now;
    accounting->audit.ticks[kind] += (float)ticked / (float)accounting->tick;
    if (wall - accounting->last_perf.wall > LC_LONGEST_PERF_SILENCE + INTERVALS_OF_GRACE * accounting->interval)
        accounting->perf_silence = INT64_MAX;
    if (!lc_accounting_has_perf(accounting)) {
        int64_t used = now - accounting->accounted;
        accounting->for_ticks += used + take(&accounting->set_aside) + take(&accounting->for_perf);
        /* Until perf tells better, the ticks are taken at their word on how much of the time is the kernel's. */
        float in_kernel = kind == LC_TICK_IN_USER_CODE ? 0 : (float)LC_MIN(ticked, used);
        lc_audit_add_time(&accounting->audit, (float)used / (float)accounting->tick,
                          in_kernel / (float)accounting->tick);
        /* Ticks fall on multiples of their length. The signal for one in a call comes late, but never early. */
        lc_audit_add_tick(&accounting->audit, (wall + accounting->tick / 8) / accounting->tick,
                          (float)used / (float)accounting->tick);
        accounting->accounted = now;
        return pay_by_tick(accounting, ticked);
    }
    if (kind == LC_TICK_IN_USER_CODE) {
        accounting->perf_silence += accounting->tick;
        if (!accounting->audit.places_agree) return shares_with_ticks(accounting) ? FOR_AUDIT_ONLY : 0;
        return accounting->set_aside >= accounting->spacing / 2 ? take(&accounting->set_aside) : 0;
    }
    int64_t skipped =
        LC_MAX(now - accounting->accounted, 0) / accounting->last_perf.interval * accounting->last_perf.interval;
    account(accounting, skipped, skipped);
    return kind == LC_TICK_IN_CALL && accounting->calls_are_traced ? 0 : pay_by_tick(accounting, ticked);
}

/* What the ticks have left unpaid was spent anywhere. The advance made up for the last, partial tick of the thread's
   life, and with perf less goes unpaid at the end. */
static void start_perf(lc_cpu_accounting *accounting, int64_t now, int64_t interval) {
    accounting->for_perf += take(&accounting->for_ticks) + now - interval - accounting->accounted;
    accounting->for_perf -=
        accounting->advance - accounting->advance * LC_MIN(accounting->interval, accounting->tick) / accounting->tick;
    accounting->advance = 0;
    accounting->accounted = now - interval;
    accounting->last_perf.interval = interval;
    accounting->audit = (lc_tick_audit){0};
}

/* Returns the part of the time since the last signal that this one stands for. */
static int64_t account_interval(lc_cpu_accounting *accounting, int64_t now, int64_t interval) {
    int64_t used = now - accounting->accounted;
    /* A new interval starts afresh, some way into the old one. */
    int64_t cut_off = interval == accounting->last_perf.interval ? 0 : accounting->last_perf.interval / 2;
    /* A signal that comes far too soon has waited in the queue, and takes back what the first of them called skipped.
     */
    bool is_next = used > interval / 2 && used < interval + interval / 2 + cut_off;
    int64_t in_user_code = is_next ? used : interval + cut_off;
    account(accounting, used, used - in_user_code);
    return in_user_code;
}

/* Time of no known place is added to the user code and to the kernel in the proportion in which perf finds the two.
   Returns the part of the former. */
static int64_t spread_unplaced_time(lc_cpu_accounting *accounting, int64_t in_user_code, int64_t in_kernel) {
    int64_t to_user_code = LC_MAX(accounting->for_perf, -in_user_code / 2), to_kernel = 0;
    if (accounting->for_perf > 0) {
        to_user_code = LC_MIN(accounting->for_perf / CORRECTED_PART, in_user_code / 2);
        double kernel_per_user = (double)LC_MAX(in_kernel, 0) / (double)in_user_code;
        to_kernel = LC_MIN((int64_t)((double)to_user_code * kernel_per_user), accounting->for_perf - to_user_code);
    }
    accounting->for_ticks += to_kernel;
    accounting->for_perf -= to_user_code + to_kernel;
    return to_user_code;
}

int64_t lc_accounting_on_perf(lc_cpu_accounting *accounting, int64_t now, int64_t wall, int64_t interval) {
    if (!lc_accounting_has_perf(accounting)) start_perf(accounting, now, interval);
    int64_t used = now - accounting->accounted, weight = account_interval(accounting, now, interval);
    accounting->perf_silence = 0;
    accounting->signalled_at = now;
    accounting->last_perf.wall = wall;
    accounting->last_perf.interval = interval;

    /* A little of the kernel's time is in interrupts and in our own signals, which no line causes. */
    int64_t usual_debt = USUAL_DEBT_IN_TICKS * accounting->tick;
    int64_t stray = accounting->for_ticks > usual_debt ? weight / STRAY_PART : 0;
    if (accounting->for_ticks < -CORRECTED_PART * usual_debt) stray = -weight / 2;
    accounting->for_ticks -= stray;
    accounting->for_perf += stray;
    weight += spread_unplaced_time(accounting, weight, used - weight);
    if (accounting->spacing > accounting->interval) return thin(accounting, &accounting->perfs, weight);

    if (!shares_with_ticks(accounting) || !accounting->audit.places_agree) return weight + take(&accounting->set_aside);
    /* A thread that only runs between ticks meets none. */
    if (accounting->set_aside >= MOST_PERIODS_SET_ASIDE * accounting->period) return weight;
    int64_t aside = weight - (int64_t)((double)weight * (double)accounting->period / (double)accounting->interval);
    accounting->set_aside += aside;
    return weight - aside;
}

int64_t lc_accounting_on_stack(lc_cpu_accounting *accounting, const uint64_t *frames, uint32_t count, bool by_tick,
                               int64_t weight) {
    if (!lc_accounting_has_perf(accounting)) return weight;
    lc_audit_add_place(&accounting->audit, frames, count, by_tick);
    return weight == FOR_AUDIT_ONLY ? 0 : weight;
}

int64_t lc_accounting_take_call_time(lc_cpu_accounting *accounting, bool can_trace) {
    accounting->calls_are_traced = can_trace && lc_audit_misses_calls(&accounting->audit);
    return accounting->calls_are_traced && accounting->for_ticks > 0 ? take(&accounting->for_ticks) : 0;
}

bool lc_accounting_is_unsure(const lc_cpu_accounting *accounting) {
    if (!lc_accounting_has_perf(accounting)) return lc_audit_finds_step(&accounting->audit);
    return !accounting->calls_are_traced && lc_audit_misses_calls(&accounting->audit);
}

void lc_accounting_add_cost(lc_cpu_accounting *accounting, int64_t cost) {
    accounting->cost += (cost - accounting->cost) / COST_SMOOTHING;
    accounting->spacing = LC_MAX(accounting->period, SPACING_PER_COST * accounting->cost);
}
