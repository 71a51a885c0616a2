#include "agent/sample/tick_audit.h"

#include "base/hash.h"
#include "base/memory.h"

#define NOTABLE_SHARE 0.05F

enum { MEMORY_IN_TICKS = 512, MEMORY_IN_PLACES = 512, PLACES_BETWEEN_TESTS = 32, CALLERS_IN_A_PLACE = 8 };
/* In standard deviations: a difference is sure from the first on, and none is suspected up to the second. */
enum { DEVIATIONS = 4, AGREEING = 2 };
enum {
    FEWEST_PLACES_TO_AGREE = 192,
    ROUNDS_IN_STEP = 40,
    SUSPICIOUS_ROUNDS = 20,
    SUSPICIOUS_STREAK = 16,
    SMALL_FRAMES = 256 /* bytes */
};

void lc_audit_add_time(lc_tick_audit *audit, float used, float of_which_in_kernel) {
    audit->used += used;
    audit->used_in_kernel += of_which_in_kernel;
    if (audit->used < MEMORY_IN_TICKS) return;
    audit->used /= 2;
    audit->used_in_kernel /= 2;
    for (int kind = 0; kind < LC_TICK_KINDS; kind++) audit->ticks[kind] /= 2;
}

void lc_audit_add_tick(lc_tick_audit *audit, int64_t number, float used) {
    int64_t gap = number - audit->rounds.last_tick;
    audit->rounds.last_tick = number;
    /* A thread that shares a processor has a rhythm too, but the scheduler gives it whole ticks. */
    if (gap < 2 || (used > 0.9F && used < 1.1F)) return;
    bool fits = audit->rounds.length && (number - audit->rounds.anchor) % audit->rounds.length == 0;
    /* On a busy machine it wakes late, and only its own clock shows that it is found at the same point. */
    fits |= used > 0.96F * audit->rounds.last_used && used < 1.04F * audit->rounds.last_used;
    audit->rounds.last_used = used;
    audit->rounds.score = LC_MIN(audit->rounds.score + (fits ? 1 : -2), 2 * ROUNDS_IN_STEP);
    if (audit->rounds.score <= 0) {
        audit->rounds.score = 0;
        audit->rounds.anchor = number;
        audit->rounds.length = number - audit->rounds.last_start;
    }
    audit->rounds.last_start = number;
}

/* Pearson's test of whether two histograms have one shape: the square of how many standard deviations it is off by. The
   allowance makes up for its long tail with few bins. */
static float difference_of_shapes(const lc_tick_audit *audit, int scale) {
    enum { ALLOWANCE = 4 };
    float ticks = 0, perfs = 0, statistic = 0, freedom = -1;
    for (int bin = 0; bin < LC_AUDIT_BINS; bin++) {
        ticks += audit->places[scale][bin].by_tick;
        perfs += audit->places[scale][bin].by_perf;
    }
    if (ticks < 1 || perfs < 1) return 0;
    for (int bin = 0; bin < LC_AUDIT_BINS; bin++) {
        float by_tick = audit->places[scale][bin].by_tick, by_perf = audit->places[scale][bin].by_perf;
        if (by_tick + by_perf < 1) continue;
        float gap = by_tick * perfs - by_perf * ticks;
        statistic += gap * gap / (ticks * perfs * (by_tick + by_perf));
        freedom++;
    }
    float excess = statistic - freedom - ALLOWANCE;
    return excess > 0 && freedom > 0 ? excess * excess / (2 * freedom) : 0;
}

static void test_places(lc_tick_audit *audit) {
    float difference = 0;
    for (int scale = 0; scale < LC_AUDIT_SCALES; scale++) {
        float at_scale = difference_of_shapes(audit, scale);
        difference = LC_MAX(difference, at_scale);
        for (int bin = 0; audit->places_seen % MEMORY_IN_PLACES == 0 && bin < LC_AUDIT_BINS; bin++) {
            audit->places[scale][bin].by_tick /= 2;
            audit->places[scale][bin].by_perf /= 2;
        }
    }
    audit->places_agree = audit->places_seen >= FEWEST_PLACES_TO_AGREE && difference < AGREEING * AGREEING;
    audit->places_differ = difference > DEVIATIONS * DEVIATIONS;
}

void lc_audit_add_place(lc_tick_audit *audit, const uint64_t *frames, uint32_t count, bool by_tick) {
    static const uint64_t bytes_in_a_place[LC_AUDIT_SCALES] = {256, 8};
    if (!count) return;
    uint64_t callers = 0;
    for (uint32_t i = 1; i < count && i <= CALLERS_IN_A_PLACE; i++) callers = lc_hash_word(callers ^ frames[i]);
    for (int scale = 0; scale < LC_AUDIT_SCALES; scale++) {
        uint64_t bin = lc_hash_word(callers ^ frames[0] / bytes_in_a_place[scale]) % LC_AUDIT_BINS;
        *(by_tick ? &audit->places[scale][bin].by_tick : &audit->places[scale][bin].by_perf) += 1;
    }
    if (++audit->places_seen % PLACES_BETWEEN_TESTS == 0) test_places(audit);
}

/* A fair count varies at most as a Poisson count does. */
static bool is_off(float seen, float due) {
    return (seen - due) * (seen - due) > DEVIATIONS * DEVIATIONS * LC_MAX(seen, due);
}

static float ticks_in_kernel(const lc_tick_audit *audit) {
    return audit->ticks[LC_TICK_IN_CALL] + audit->ticks[LC_TICK_IN_FAULT];
}

bool lc_audit_finds_step(const lc_tick_audit *audit) {
    return audit->rounds.score >= ROUNDS_IN_STEP ||
           is_off(audit->ticks[LC_TICK_IN_USER_CODE] + ticks_in_kernel(audit), audit->used);
}

void lc_audit_add_tick_place(lc_tick_audit *audit, uint64_t stack_pointer, bool reads_clock) {
    bool has_moved = stack_pointer - audit->streak.stack_pointer + SMALL_FRAMES > 2 * SMALL_FRAMES;
    if (has_moved || audit->streak.ticks == SUSPICIOUS_STREAK) audit->streak.ticks = audit->streak.clock_readings = 0;
    audit->streak.stack_pointer = stack_pointer;
    audit->streak.ticks++;
    audit->streak.clock_readings += reads_clock;
}

/* A thread that never sleeps can keep step only by watching the clock, and the ticks then find it in one wait. */
bool lc_audit_suspects_step(const lc_tick_audit *audit) {
    bool watches_clock =
        audit->streak.ticks == SUSPICIOUS_STREAK && audit->streak.clock_readings >= SUSPICIOUS_STREAK / 4;
    return watches_clock || audit->rounds.score >= SUSPICIOUS_ROUNDS || lc_audit_finds_step(audit);
}

bool lc_audit_misses_calls(const lc_tick_audit *audit) {
    if (audit->used_in_kernel < NOTABLE_SHARE * audit->used) return false;
    /* Where page faults have most of the ticks, they have most of the time too, as far as anyone can tell. */
    if (audit->ticks[LC_TICK_IN_FAULT] > LC_MAX(audit->ticks[LC_TICK_IN_CALL], audit->used_in_kernel / 4)) return false;
    return audit->places_differ || is_off(ticks_in_kernel(audit), audit->used_in_kernel) ||
           is_off(audit->ticks[LC_TICK_IN_USER_CODE], audit->used - audit->used_in_kernel);
}
