/* Which signals become samples, and how much CPU time each stands for. Pure arithmetic, one meter for each thread.

   Every thread has a timer on its CPU clock. It fires on each kernel tick that finds the thread running, in user code
   or in the kernel. Where perf is allowed, a thread also gets a signal every period, but only for periods that end in
   user code. Those then take over, and ticks serve only to place the periods that ended in the kernel: a tick's
   signal arrives as the thread leaves the kernel, at the very call or fault that took it there.

   Weights come from the thread's CPU clock, so they add up to the time used, however irregular the signals. */
#ifndef LC_AGENT_METER_H
#define LC_AGENT_METER_H

#include <stdbool.h>
#include <stdint.h>

/* All times are ns of the thread's CPU time. */
typedef struct {
    int64_t period, tick;
    int64_t spacing;     /* between samples: the period, or more while samples are expensive */
    int64_t cost;        /* of a sample, smoothed */
    int64_t accounted;   /* the clock reading up to which samples have paid */
    int64_t advance;     /* what the first sample weighed beyond the time used until then */
    int64_t perf_credit; /* periods that perf has signalled since its last sample */
    int64_t perf_silence;
    bool has_ticked;
} lc_meter;

lc_meter lc_meter_start(int64_t period, int64_t tick, int64_t now);

/* Each returns the weight of the sample to take, or 0 for none. */
int64_t lc_meter_on_tick(lc_meter *meter, int64_t now, bool in_kernel, uint64_t random);
int64_t lc_meter_on_perf(lc_meter *meter, int64_t now);

/* Spaces samples out so that taking them uses about an eighth of the thread's time at most. */
void lc_meter_add_cost(lc_meter *meter, int64_t cost);

#endif
