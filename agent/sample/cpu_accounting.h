/* Which signals become samples, and how much CPU time each stands for. Pure arithmetic, one accounting for each thread.

   Every thread has a timer on its CPU clock. It fires on each kernel tick that finds the thread running, in user code
   or in the kernel. Where perf is allowed, a thread also gets a signal every interval, but only for intervals that end
   in user code. Those then take over. A tick in the kernel places the intervals that ended there: its signal arrives
   as the thread leaves the kernel, at the very call or fault that took it there. Once the audit trusts them, ticks in
   user code are samples like perf's, and weigh what perf's samples have set aside for them (wire/pace.h).

   A sample never weighs the time since the one before, which would charge a line for what ran ahead of it. It weighs
   what its kind of signal stands for on average, corrected slowly so that the weights add up to the thread's clock. */
#ifndef LC_AGENT_SAMPLE_CPU_ACCOUNTING_H
#define LC_AGENT_SAMPLE_CPU_ACCOUNTING_H

#include "agent/sample/tick_audit.h"

/* Spreads samples out: of each `spacing` of time that is offered, one random moment is taken. */
typedef struct {
    int64_t credit, threshold;
} lc_thinning;

/* Times are ns of the thread's CPU time, but for `wall`. */
typedef struct {
    int64_t period, tick;
    int64_t interval;     /* between perf's signals, on average */
    int64_t spacing;      /* between samples: the period, or more while samples are expensive */
    int64_t cost;         /* of a sample, smoothed */
    int64_t accounted;    /* the clock reading up to which time has been paid, or put in one of the next three */
    int64_t for_ticks;    /* for ticks to place: with perf the time in the kernel, and otherwise all */
    int64_t for_perf;     /* of no known place, and so spread over perf's samples */
    int64_t set_aside;    /* for the next tick in user code */
    int64_t advance;      /* what the first sample weighed beyond the time used until then */
    int64_t signalled_at; /* the clock at the last signal */
    int64_t perf_silence; /* ticks in user code since perf's last signal, as a time */
    struct {
        int64_t wall, interval;
        uint32_t guesses; /* since the clock was read */
    } last_perf;
    lc_thinning ticks, perfs;
    uint64_t random;
    bool has_ticked;
    bool calls_are_traced; /* the recorder places the time of system calls, and ticks do not */
    lc_tick_audit audit;
} lc_cpu_accounting;

lc_cpu_accounting lc_accounting_start(int64_t period, int64_t tick, int64_t now);

bool lc_accounting_has_perf(const lc_cpu_accounting *accounting);

/* Reading the thread's clock is a system call, and a third of a sample's cost. At a signal that comes at `wall`, these
   give a value that serves as well, or 0 if the clock must be read. `interval` is the one that perf has now. */
int64_t lc_accounting_clock_at_tick(const lc_cpu_accounting *accounting, int64_t wall, lc_tick_kind kind);
int64_t lc_accounting_clock_at_perf(lc_cpu_accounting *accounting, int64_t wall, int64_t interval);

/* Each returns the weight of the sample to take, or 0 for none. One signal comes for all the ticks of a long system
   call, or of a time in which it was blocked: `ticked` is how long they are together. */
int64_t lc_accounting_on_tick(lc_cpu_accounting *accounting, int64_t now, int64_t wall, lc_tick_kind kind,
                              int64_t ticked);
int64_t lc_accounting_on_perf(lc_cpu_accounting *accounting, int64_t now, int64_t wall, int64_t interval);

/* For the stack of each sample in user code. Returns its weight, or 0 for a tick that is not trusted. */
int64_t lc_accounting_on_stack(lc_cpu_accounting *accounting, const uint64_t *frames, uint32_t count, bool by_tick,
                               int64_t weight);
/* After perf's signal: the time in system calls that the recorder must place by tracing them, if it can. */
int64_t lc_accounting_take_call_time(lc_cpu_accounting *accounting, bool can_trace);
/* Whether the thread keeps step with the ticks, and nothing makes up for that. */
bool lc_accounting_is_unsure(const lc_cpu_accounting *accounting);

/* Spaces samples out so that taking them uses about an eighth of the thread's time at most. */
void lc_accounting_add_cost(lc_cpu_accounting *accounting, int64_t cost);

#endif
