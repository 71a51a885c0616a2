#include "query/causes/cause.h"

const lc_cause_words *lc_words_for(lc_cause cause) {
    static const lc_cause_words words[LC_CAUSE_COUNT] = {
        [LC_CAUSE_DISPATCH] = {"dispatch", "Dynamic dispatch",
                               .advice = "Give fields, containers and globals concrete types."},
        [LC_CAUSE_ALLOC] = {"alloc", "Allocation", .advice = "Allocate once, outside the loop, and reuse the memory."},
        [LC_CAUSE_GC] =
            {"gc", "Garbage collection",
             .advice = "Make less garbage: reuse arrays, update them in place, and take views in place of slices."},
        [LC_CAUSE_COMPILE] = {"compile", "Compilation",
                              .advice =
                                  "It is paid once for each method and process; --hide cause:compile leaves it out."},
        [LC_CAUSE_LOCK] = {"lock", "Synchronisation",
                           .advice =
                               "Share less between threads, hold locks for less time, and spread the work evenly."},
        [LC_CAUSE_SPIN] = {"spin", "Busy waiting",
                           .advice =
                               "Give each thread or rank an equal and larger piece of work, or use fewer of them."},
        [LC_CAUSE_SYSTEM] = {"system", "Time in the kernel",
                             .advice = "Make fewer system calls, and reuse memory, threads and open files."},
        [LC_CAUSE_EXCEPTION] = {"exception", "Exception handling",
                                .advice = "Return a value for outcomes that are common, and throw only for rare ones."},
        [LC_CAUSE_NATIVE] = {"native", "Native library code",
                             .advice = "Tuning the code around it will not help: call it less often, or on less data."},
        [LC_CAUSE_MEMORY] =
            {"memory", "Waiting for memory",
             .advice = "Go through the data in the order in which it lies, in fewer passes, or make it smaller."},
        [LC_CAUSE_BRANCH] =
            {"branch", "Branch misprediction",
             .advice = "Compute both outcomes and choose one without a jump, or sort the data by the condition."},
        [LC_CAUSE_DIVIDE] =
            {"divide", "Waiting for divisions and roots",
             .advice = "Divide once and multiply by the inverse, make the divisor a constant, or compare squares."},
        [LC_CAUSE_ATOMIC] =
            {"atomic", "Waiting for atomic operations",
             .advice = "Let each thread count in a local variable, and add that to the shared one at the end."},
        [LC_CAUSE_CHAIN] = {"chain", "Waiting for the previous round's result",
                            .advice = "Work on several independent sums or sequences in one loop."},
    };
    return &words[cause];
}

const lc_cause_words *lc_words_on_waits(lc_cause cause) {
    static const lc_cause_words waiting = {"waiting", "Waiting in system calls",
                                           "Sleep less, and overlap input and output with other work."};
    return cause == LC_CAUSE_SYSTEM ? &waiting : lc_words_for(cause);
}

double lc_causes_sum(const lc_causes *causes) {
    double sum = 0;
    for (int cause = 0; cause < LC_CAUSE_COUNT; cause++) sum += causes->of[cause];
    return sum;
}

int lc_rank_causes(const lc_causes *causes, double share, lc_cause ranked[LC_CAUSE_COUNT]) {
    double whole = lc_causes_sum(causes);
    int count = 0;
    for (int cause = LC_CAUSE_NONE + 1; cause < LC_CAUSE_COUNT; cause++) {
        if (causes->of[cause] <= 0 || causes->of[cause] < share * whole) continue;
        int at = count++;
        for (; at > 0 && causes->of[ranked[at - 1]] < causes->of[cause]; at--) ranked[at] = ranked[at - 1];
        ranked[at] = (lc_cause)cause;
    }
    return count;
}
