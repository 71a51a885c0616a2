/* Which signals become samples, and how much CPU time each stands for. Pure arithmetic, one meter for each thread.

   Every thread has a timer on its CPU clock. It fires on each kernel tick that finds the thread running, in user code
   or in the kernel. Where perf is allowed, a thread also gets a signal every interval, but only for intervals that end
   in user code. Those then take over. A tick in the kernel places the intervals that ended there: its signal arrives
   as the thread leaves the kernel, at the very call or fault that took it there. A tick in user code is a sample like
   perf's, and weighs what perf's samples have set aside for it (wire/pace.h).

   Weights come from the thread's CPU clock, so they add up to the time used, however irregular the signals. */
#ifndef LC_AGENT_METER_H
#define LC_AGENT_METER_H

#include <stdbool.h>
#include <stdint.h>

/* Times are ns of the thread's CPU time, but for `wall`. */
typedef struct {
    int64_t period, interval, tick;
    int64_t spacing;     /* between samples: the period, or more while samples are expensive */
    int64_t cost;        /* of a sample, smoothed */
    int64_t accounted;   /* the clock reading up to which time has been paid or set aside */
    int64_t advance;     /* what the first sample weighed beyond the time used until then */
    int64_t set_aside;   /* for the next tick in user code */
    int64_t perf_credit; /* intervals that perf has signalled since its last sample */
    int64_t perf_silence;
    struct {
        int64_t clock, wall;
        uint32_t guesses; /* since the clock was read */
    } last_perf;
    bool has_ticked;
} lc_meter;

lc_meter lc_meter_start(int64_t period, int64_t tick, int64_t now);

/* Reading the thread's clock is a system call, and a third of a sample's cost. At a signal that comes at `wall`, these
   give a value that serves as well, or 0 if the clock must be read. */
int64_t lc_meter_clock_at_tick(const lc_meter *meter, int64_t wall, bool in_kernel);
int64_t lc_meter_clock_at_perf(lc_meter *meter, int64_t wall);

/* Each returns the weight of the sample to take, or 0 for none. */
int64_t lc_meter_on_tick(lc_meter *meter, int64_t now, bool in_kernel, uint64_t random);
int64_t lc_meter_on_perf(lc_meter *meter, int64_t now, int64_t wall);

/* Spaces samples out so that taking them uses about an eighth of the thread's time at most. */
void lc_meter_add_cost(lc_meter *meter, int64_t cost);

#endif
