/* The minimum, mean and maximum of a cost over the ranks of a parallel job. */
#ifndef LC_QUERY_GROUPS_RANKS_H
#define LC_QUERY_GROUPS_RANKS_H

#include "base/map.h"
#include "model/profile.h"

/* Over all ranks of the profile: one that lacks the cost counts as 0, and a process with no rank does not count. */
typedef struct {
    double min, mean, max;
    int32_t slowest; /* the lowest rank that has `max`, or -1 if no rank has any of the cost */
} lc_rank_stats;

typedef struct {
    uint32_t group;
    int32_t rank;
    double value;
} lc_rank_cost;

/* Costs by group and rank. A zeroed tally is empty. */
typedef struct {
    LC_ARRAY(lc_rank_cost) costs;
    lc_map rows; /* by group and rank: an index, plus one */
} lc_rank_tally;

/* The number of distinct ranks. */
uint32_t lc_count_ranks(const lc_profile *profile);

static inline int32_t lc_context_rank(const lc_profile *profile, lc_context_id id) {
    return profile->processes.items[profile->threads.items[profile->contexts.items[id].thread].process].rank;
}

void lc_rank_tally_add(lc_rank_tally *tally, lc_rank_cost cost);
/* Frees the tally, and returns the statistics of each group. The caller frees those. */
lc_rank_stats *lc_rank_tally_finish(lc_rank_tally *tally, size_t group_count, uint32_t rank_count);

#endif
