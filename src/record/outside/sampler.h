/* What the two engines that sample from outside have in common. A sampler is made, used and freed by one thread, and
   the targets outlive it. */
#ifndef LC_RECORD_OUTSIDE_SAMPLER_H
#define LC_RECORD_OUTSIDE_SAMPLER_H

#include "record/outside/targets.h"

/* What the user should be told of the samples' quality. */
typedef struct {
    int64_t weight;        /* of all samples */
    int64_t misplaced;     /* system time that went to the next sample in user code */
    uint64_t short_writes; /* transfers that were still blocked when we had to let go */
} lc_sampling_flaws;

typedef struct lc_sampler lc_sampler;
struct lc_sampler {
    /* Takes on a target and the threads that it has or will have. */
    bool (*watch)(lc_sampler *sampler, lc_target_process *target, lc_error *error);
    /* Samples for a few milliseconds at most. */
    void (*work)(lc_sampler *sampler);
    /* Sends what is under way, and lets go of every thread. */
    void (*settle)(lc_sampler *sampler);
    /* Frees it. */
    lc_sampling_flaws (*finish)(lc_sampler *sampler);

    /* In place of the last two, for a caller that can wait; NULL where no thread is ever held. The first sends what is
       under way, and says whether a thread is still held in a blocked call. If so, the second sees that call through,
       however long it takes, and frees the sampler. It needs no targets. */
    bool (*settle_briefly)(lc_sampler *sampler);
    void (*linger)(lc_sampler *sampler);
};

/* NULL on failure. */
lc_sampler *lc_perf_sampler_new(lc_targets *targets, lc_error *error);
lc_sampler *lc_ptrace_sampler_new(lc_targets *targets);

#endif
