#include "record/build/parallel/tally.h"

#include "os/clock.h"

/* A sample is counted once those that overlap it have come. The slowest to come are waits, each second. */
#define MARGIN (1200 * LC_MILLISECOND)
/* From this part of its CPU time on, what a sample gets of the clock shows that it ran alone. */
#define ALONE_FROM 0.75
#define SHORT_HANDED_BELOW 0.8

enum { SAMPLES_IN_A_LONG_SPELL = 4 };

static lc_member_tally *member_of(lc_region_tallies *tally, uint32_t region, lc_thread_id thread, int64_t time) {
    uint32_t *row = lc_map_at(&tally->member_rows, lc_pair(region, thread));
    if (!*row) {
        LC_PUSH(tally->members, (lc_member_tally){region, thread, .first = time});
        *row = (uint32_t)tally->members.count;
        tally->sums.items[region].members++;
    }
    lc_member_tally *member = &tally->members.items[*row - 1];
    member->last = LC_MAX(member->last, time);
    return member;
}

static void count_hands(lc_region_tally *region, lc_member_tally *member, double cpu, double elapsed, uint32_t cores) {
    bool is_short_handed = cpu < SHORT_HANDED_BELOW * LC_MIN(region->members, cores) * elapsed;
    member->spell = is_short_handed ? member->spell + 1 : 0;
    if (member->spell >= SAMPLES_IN_A_LONG_SPELL) region->long_short_handed += elapsed;
    if (!is_short_handed) region->full_handed += elapsed;
}

static void count_in_row(lc_parallel_tally *tally, lc_region_tallies *into, uint32_t row, const lc_profile *profile,
                         lc_sample sample, double cpu, double elapsed) {
    lc_stack_role role = tally->roles.of.items[sample.stack];
    LC_EXTEND(into->sums, row + 1);
    lc_region_tally *region = &into->sums.items[row];
    lc_member_tally *member = member_of(into, row, profile->contexts.items[sample.context].thread, sample.time);
    if (role.is_nested) region->nested += cpu;
    if (role.in_body && tally->roles.causes.items[sample.stack].cause == LC_CAUSE_LOCK) region->locked += cpu;
    if (role.activity != LC_WORKS || !role.in_body) {
        member->has_spun |= tally->roles.causes.items[sample.stack].cause == LC_CAUSE_SPIN;
        region->overhead += elapsed;
        region->waste += cpu;
        return;
    }
    region->work += cpu;
    region->elapsed += elapsed;
    member->work += cpu;
    count_hands(region, member, cpu, elapsed, profile->info.cores);
}

static void count_in_region(lc_parallel_tally *tally, const lc_profile *profile, lc_sample sample, double cpu,
                            double elapsed) {
    lc_stack_role role = tally->roles.of.items[sample.stack];
    /* A compiler may end a region with a jump, so that its barrier is under the region's line and not its call. */
    uint32_t ended =
        role.region || role.activity == LC_WORKS ? 0 : lc_fork_join_at(&tally->roles, profile->frames.items[role.line]);
    uint32_t piece =
        ended ? lc_rest_of_region(&tally->pieces, &tally->roles, profile, ended) : tally->pieces.of.items[sample.stack];
    if (!piece) return;
    count_in_row(tally, &tally->by_region, tally->pieces.all.items[piece].region, profile, sample, cpu, elapsed);
    count_in_row(tally, &tally->by_piece, piece, profile, sample, cpu, elapsed);
}

static void count_sample(lc_parallel_tally *tally, const lc_profile *profile, lc_sample sample, double cpu,
                         double elapsed, lc_discount discount) {
    lc_stack_tally *stack = &tally->stacks.items[sample.stack];
    lc_stack_cause cause = tally->roles.causes.items[sample.stack];
    double kept = cpu > 0 ? elapsed * lc_part_kept(discount, tally->roles.of.items[sample.stack]) : elapsed;
    stack->elapsed += kept;
    tally->elapsed += kept;
    tally->discounted += elapsed - kept;
    if (cpu <= 0 || cause.idle) return;
    tally->running += elapsed;
    tally->cpu_time += cpu;
    if (cause.cause == LC_CAUSE_COMPILE || cause.cause == LC_CAUSE_GC) return;
    count_in_region(tally, profile, sample, cpu, elapsed);
    if (tally->roles.of.items[sample.stack].activity != LC_WORKS) return;
    stack->work += cpu;
    if (elapsed >= ALONE_FROM * cpu) stack->alone += cpu;
}

static void count_until(lc_parallel_tally *tally, const lc_profile *profile, int64_t until, int64_t now) {
    const lc_samples *samples = &tally->recent;
    lc_roles_update(&tally->roles, profile);
    LC_EXTEND(tally->stacks, profile->stacks.count);
    lc_region_pieces_update(&tally->pieces, &tally->roles, profile);
    LC_EXTEND(tally->by_region.sums, tally->roles.regions.count);
    int64_t from = LC_MAX(tally->counted_until - MARGIN, 0);
    lc_division division = lc_divide_time(profile, &tally->roles, samples, from, now);
    lc_metric_id cpu;
    const double *cpu_times = lc_profile_find_metric(profile, "cpu", &cpu) ? samples->weights[cpu] : NULL;
    for (size_t row = 0; row < samples->count; row++)
        if (samples->times[row] >= tally->counted_until && samples->times[row] < until)
            count_sample(tally, profile, lc_samples_get(samples, row), cpu_times ? cpu_times[row] : 0,
                         division.elapsed[row], division.discount);
    if (division.grid.columns[LC_CLAIM_QUEUEING])
        tally->queued +=
            lc_time_grid_share(&division.grid, LC_CLAIM_QUEUEING, (double)tally->counted_until, (double)until);
    lc_division_free(&division);
    tally->counted_until = until;
}

/* Only those with a time to divide. */
static void keep_samples(lc_parallel_tally *tally, const lc_profile *profile, const lc_samples *samples, int64_t from) {
    lc_metric_id metrics[2];
    size_t count = lc_profile_find_metric(profile, "cpu", metrics);
    count += lc_profile_find_metric(profile, "wall", metrics + count);
    for (size_t row = 0; row < samples->count; row++) {
        lc_weight weights[2] = {0};
        for (size_t i = 0; i < count; i++)
            weights[i] = (lc_weight){metrics[i], samples->weights[metrics[i]] ? samples->weights[metrics[i]][row] : 0};
        if (samples->times[row] < from || (weights[0].value == 0 && weights[1].value == 0)) continue;
        lc_samples_add(&tally->recent, lc_samples_get(samples, row), weights, count);
        lc_thread_id thread = profile->contexts.items[samples->contexts[row]].thread;
        if (!tally->first_thread) tally->first_thread = thread;
        tally->has_several_threads |= thread != tally->first_thread;
    }
}

void lc_tally_add(lc_parallel_tally *tally, const lc_profile *profile, const lc_samples *samples, int64_t now) {
    keep_samples(tally, profile, samples, 0);
    if (now - tally->counted_until < 3 * MARGIN) return;
    count_until(tally, profile, now - MARGIN, now);
    lc_samples held = tally->recent;
    tally->recent = (lc_samples){0};
    keep_samples(tally, profile, &held, tally->counted_until - MARGIN);
    lc_samples_free(&held);
}

void lc_tally_finish(lc_parallel_tally *tally, const lc_profile *profile) {
    if (tally->has_several_threads) count_until(tally, profile, INT64_MAX, profile->info.duration);
}

void lc_tally_add_elapsed(const lc_parallel_tally *tally, lc_profile *profile) {
    lc_metric_id metric;
    if (!lc_add_elapsed_metric(profile, &metric)) return;
    double period = (double)LC_SECOND / profile->info.asked_rate;
    for (lc_stack_id id = 0; id < tally->stacks.count; id++) {
        const lc_stack_tally *stack = &tally->stacks.items[id];
        lc_sample sample = {.stack = id, .count = 1 + (uint32_t)(LC_MAX(stack->work, stack->elapsed) / period)};
        if (stack->elapsed > 0) lc_samples_add(&profile->samples, sample, &(lc_weight){metric, stack->elapsed}, 1);
    }
    double queued = tally->queued + tally->discounted;
    double nothing = LC_MAX((double)profile->info.duration - tally->elapsed - queued, 0);
    lc_add_nothing_ran(profile, metric, 0, nothing,
                       tally->queued > 0 ? 0 : lc_queued_fraction(profile, nothing, tally->running, tally->cpu_time));
    lc_add_nothing_ran(profile, metric, 0, queued, 1);
}

static void free_tallies(lc_region_tallies *tallies) {
    LC_ARRAY_FREE(tallies->sums);
    LC_ARRAY_FREE(tallies->members);
    lc_map_free(&tallies->member_rows);
}

void lc_tally_free(lc_parallel_tally *tally) {
    lc_roles_free(&tally->roles);
    LC_ARRAY_FREE(tally->stacks);
    lc_region_pieces_free(&tally->pieces);
    free_tallies(&tally->by_region);
    free_tallies(&tally->by_piece);
    lc_samples_free(&tally->recent);
}
