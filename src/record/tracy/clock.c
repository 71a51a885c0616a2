#include "record/tracy/clock.h"

#include "arch/arch.h"
#include "os/clock.h"

#include LC_ARCH_HEADER(cycles.h)

enum { CYCLES, RAW, REAL, TRIES = 5 };

static uint64_t read_timer(int timer) {
    return timer == CYCLES ? lc_cycles() : (uint64_t)lc_clock_read(timer == RAW ? CLOCK_MONOTONIC_RAW : CLOCK_REALTIME);
}

/* The closest of a few pairs, since any one may be preempted. */
static lc_tracy_scale read_pair(int timer, int64_t origin) {
    lc_tracy_scale best = {0};
    uint64_t closest = UINT64_MAX;
    for (int i = 0; i < TRIES; i++) {
        uint64_t before = read_timer(timer);
        int64_t time = lc_now() - origin;
        uint64_t taken = read_timer(timer) - before;
        if (taken < closest) best = (lc_tracy_scale){before + (closest = taken) / 2, time, 1, time};
    }
    return best;
}

lc_tracy_clock lc_tracy_clock_start(int64_t origin) {
    lc_tracy_clock clock = {.origin = origin, .timer = -1};
    for (int timer = 0; timer < LC_TRACY_TIMERS; timer++) clock.first[timer] = read_pair(timer, origin);
    return clock;
}

void lc_tracy_clock_meet(lc_tracy_clock *clock, const lc_tracy_welcome *welcome, bool is_ours) {
    clock->timer = -1;
    clock->stated = (lc_tracy_scale){welcome->on_demand ? welcome->connected : welcome->started, 0,
                                     welcome->tick_length, LC_LATEST_SPAN / 2};
    if (!is_ours) return;
    if (!welcome->on_demand) clock->stated.tick = welcome->ready;
    clock->stated.time = lc_now() - clock->origin;
    for (int timer = 0; timer < LC_TRACY_TIMERS; timer++)
        if ((timer == CYCLES) != (welcome->tick_length == 1) && welcome->ready >= clock->first[timer].tick &&
            welcome->ready <= read_timer(timer))
            clock->timer = timer;
}

lc_tracy_scale lc_tracy_clock_read(const lc_tracy_clock *clock) {
    if (clock->timer < 0) return clock->stated;
    lc_tracy_scale now = read_pair(clock->timer, clock->origin), first = clock->first[clock->timer];
    if (clock->timer == CYCLES) now.tick_length = (double)(now.time - first.time) / (double)(now.tick - first.tick);
    return now;
}
