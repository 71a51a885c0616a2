/* Why a sample cost what it did: the causes, their words, and sums by cause. docs/causes.md has the rules. */
#ifndef LC_QUERY_CAUSES_CAUSE_H
#define LC_QUERY_CAUSES_CAUSE_H

typedef enum {
    LC_CAUSE_NONE, /* the code's own work */
    LC_CAUSE_DISPATCH,
    LC_CAUSE_ALLOC,
    LC_CAUSE_GC,
    LC_CAUSE_COMPILE,
    LC_CAUSE_LOCK,
    LC_CAUSE_SPIN,
    LC_CAUSE_SYSTEM,
    LC_CAUSE_EXCEPTION,
    LC_CAUSE_NATIVE,
    /* What a line's own work waited for, in the order of lc_stall_kind. */
    LC_CAUSE_MEMORY,
    LC_CAUSE_BRANCH,
    LC_CAUSE_DIVIDE,
    LC_CAUSE_ATOMIC,
    LC_CAUSE_CHAIN,
    LC_CAUSE_COUNT,
} lc_cause;

typedef struct {
    const char *name;   /* in patterns, JSON and narrow columns */
    const char *label;  /* starts a sentence */
    const char *advice; /* one sentence */
} lc_cause_words;

/* Those of LC_CAUSE_NONE are NULL. */
const lc_cause_words *lc_words_for(lc_cause cause);
/* In wall time, what lies in the kernel is nearly all waiting. */
const lc_cause_words *lc_words_on_waits(lc_cause cause);

/* A cost, split by cause. */
typedef struct {
    double of[LC_CAUSE_COUNT];
} lc_causes;

static inline void lc_causes_add(lc_causes *sum, const lc_causes *more) {
    for (int cause = 0; cause < LC_CAUSE_COUNT; cause++) sum->of[cause] += more->of[cause];
}

double lc_causes_sum(const lc_causes *causes);

/* Writes the causes that have at least `share` of the whole, the largest first, and returns their number. */
int lc_rank_causes(const lc_causes *causes, double share, lc_cause ranked[LC_CAUSE_COUNT]);

#endif
