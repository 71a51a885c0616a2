/* Sums up, while a recording grows, what holds up its clock: by stack, and by parallel region. It keeps only the
   samples of the last few seconds. */
#ifndef LC_RECORD_BUILD_PARALLEL_TALLY_H
#define LC_RECORD_BUILD_PARALLEL_TALLY_H

#include "query/parallel/elapsed.h"
#include "record/build/parallel/pieces.h"

/* All times are ns. Those of compilation and of garbage collection count only in `elapsed` of a stack. */
typedef struct {
    double elapsed;
    double work;  /* useful CPU time */
    double alone; /* the part of that in which nothing else was useful */
} lc_stack_tally;

typedef struct {
    uint32_t region;
    lc_thread_id thread;
    double work;
    int64_t first, last; /* of its samples in the region */
    uint32_t spell;      /* its latest samples in a row that found the region short-handed */
    bool has_spun;
} lc_member_tally;

typedef struct {
    double work, elapsed; /* of its body */
    double overhead;      /* elapsed outside its body */
    double waste;         /* CPU time outside its body */
    double locked;        /* CPU time in locks */
    double nested;        /* CPU time of the threads of fork-join calls inside it */
    uint32_t members;     /* the threads that have been seen in it */
    /* Of `elapsed`, the part in which nearly all of its threads worked, and the part that lay in long spells of fewer.
     */
    double full_handed, long_short_handed;
} lc_region_tally;

typedef struct {
    LC_ARRAY(lc_region_tally) sums;
    LC_ARRAY(lc_member_tally) members;
    lc_map member_rows; /* by region and thread: a row, plus one */
} lc_region_tallies;

/* Zeroed to start with. */
typedef struct {
    lc_roles roles;
    lc_region_pieces pieces;
    LC_ARRAY(lc_stack_tally) stacks;
    lc_region_tallies by_region, by_piece; /* as in `roles` and `pieces` */
    double elapsed, running;               /* what stacks have got: all, and those that ran */
    double cpu_time;                       /* but that of idle threads */
    double queued;                         /* elapsed; known only where waits are recorded */
    double discounted;                     /* see lc_discount */
    bool has_several_threads;

    lc_samples recent;
    int64_t counted_until;
    lc_thread_id first_thread;
} lc_parallel_tally;

/* Takes samples of the profile that it has not had yet. `now` is in ns since the recording began. */
void lc_tally_add(lc_parallel_tally *tally, const lc_profile *profile, const lc_samples *samples, int64_t now);
/* Counts all that it holds. The profile has its duration. */
void lc_tally_finish(lc_parallel_tally *tally, const lc_profile *profile);
/* After that, gives a profile of totals the metric `elapsed`, on no thread. */
void lc_tally_add_elapsed(const lc_parallel_tally *tally, lc_profile *profile);
void lc_tally_free(lc_parallel_tally *tally);

#endif
