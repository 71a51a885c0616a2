#include "query/groups/ranks.h"

uint32_t lc_count_ranks(const lc_profile *profile) {
    lc_map seen = {0};
    uint32_t count = 0;
    for (size_t id = 1; id < profile->processes.count; id++) {
        int32_t rank = profile->processes.items[id].rank;
        if (rank >= 0 && !(*lc_map_at(&seen, (uint64_t)rank))++) count++;
    }
    lc_map_free(&seen);
    return count;
}

void lc_rank_tally_add(lc_rank_tally *tally, lc_rank_cost cost) {
    if (cost.rank < 0) return;
    uint32_t *row = lc_map_at(&tally->rows, lc_pair(cost.group, (uint32_t)cost.rank));
    if (*row) {
        tally->costs.items[*row - 1].value += cost.value;
        return;
    }
    LC_PUSH(tally->costs, cost);
    *row = (uint32_t)tally->costs.count;
}

static void widen(lc_rank_stats *rank_stats, const lc_rank_cost *cost, bool is_first) {
    if (is_first || cost->value < rank_stats->min) rank_stats->min = cost->value;
    if (is_first || cost->value > rank_stats->max ||
        (cost->value == rank_stats->max && cost->rank < rank_stats->slowest)) {
        rank_stats->max = cost->value;
        rank_stats->slowest = cost->rank;
    }
    rank_stats->mean += cost->value;
}

lc_rank_stats *lc_rank_tally_finish(lc_rank_tally *tally, size_t group_count, uint32_t rank_count) {
    lc_rank_stats *all_rank_stats = lc_alloc(group_count, sizeof *all_rank_stats);
    uint32_t *present = lc_alloc(group_count, sizeof *present);
    for (size_t i = 0; i < tally->costs.count; i++) {
        const lc_rank_cost *cost = &tally->costs.items[i];
        if (cost->value != 0) widen(&all_rank_stats[cost->group], cost, present[cost->group]++ == 0);
    }
    for (size_t group = 0; group < group_count; group++) {
        lc_rank_stats *rank_stats = &all_rank_stats[group];
        rank_stats->mean /= rank_count;
        if (present[group] == rank_count) continue;
        rank_stats->min = LC_MIN(rank_stats->min, 0);
        if (rank_stats->max <= 0) *rank_stats = (lc_rank_stats){rank_stats->min, rank_stats->mean, 0, -1};
    }
    free(present);
    LC_ARRAY_FREE(tally->costs);
    lc_map_free(&tally->rows);
    return all_rank_stats;
}
