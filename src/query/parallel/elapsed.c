#include "query/parallel/elapsed.h"

#include <string.h>

/* The ns that one row of the time in which nothing ran covers, at least; and one step of the grid. */
#define SHORTEST_ROW 20e6
#define SHORTEST_STEP 50e3
#define LONGEST_TICK 10e6
#define HEAVIEST_FADING 0.98
#define LEAD_IN_HEAVY_SAMPLES 8

enum { STEPS_IN_ANY_CASE = 1 << 20, SAMPLES_FOR_A_MEAN = 1 << 12, MOST_NOTHING_ROWS = 1 << 12 };

typedef struct {
    double first, last;
    bool has_team;
} process_life;

typedef struct {
    const lc_profile *profile;
    const lc_roles *roles;
    const lc_samples *samples;
    const double *cpu, *wall; /* each may be NULL */
    process_life *lives;      /* by process, or NULL if none has a team */
} source;

static const double *times_of(const lc_profile *profile, const lc_samples *samples, const char *metric) {
    lc_metric_id id;
    bool is_time = lc_profile_find_metric(profile, metric, &id) &&
                   strcmp(lc_profile_text(profile, profile->metrics.items[id].unit), "ns") == 0;
    return is_time ? samples->weights[id] : NULL;
}

/* By linecost's name, or by one of those that a perf.data gets. */
static const double *cpu_times_of(const lc_profile *profile, const lc_samples *samples) {
    const double *times = times_of(profile, samples, "cpu");
    for (size_t id = 0; !times && id < profile->metrics.count; id++) {
        const char *name = lc_profile_text(profile, profile->metrics.items[id].name);
        if (lc_starts_with(name, "cpu-clock") || lc_starts_with(name, "task-clock"))
            times = times_of(profile, samples, name);
    }
    return times;
}

static double time_in(const double *column, size_t row) {
    return column && column[row] > 0 ? column[row] : 0;
}

static double cpu_time_of(const lc_profile *profile) {
    const double *cpu = cpu_times_of(profile, &profile->samples);
    double sum = 0;
    for (size_t row = 0; row < profile->samples.count; row++) sum += time_in(cpu, row);
    return sum;
}

double lc_queueing_per_cpu_time(const lc_profile *profile) {
    return profile->info.queued > 0 ? (double)profile->info.queued / LC_MAX(cpu_time_of(profile), 1) : 0;
}

static lc_thread_id thread_of(const source *from, size_t row) {
    return from->profile->contexts.items[from->samples->contexts[row]].thread;
}

static process_life *life_of(const source *from, size_t row) {
    return &from->lives[from->profile->threads.items[thread_of(from, row)].process];
}

static void find_teams(source *from, lc_time_grid *grid) {
    from->lives = lc_alloc(from->profile->processes.count, sizeof *from->lives);
    for (size_t row = 0; row < from->samples->count; row++) {
        process_life *life = life_of(from, row);
        double time = (double)from->samples->times[row];
        if (life->last == 0) life->first = time;
        life->last = LC_MAX(life->last, time);
        life->has_team |= from->roles->of.items[from->samples->stacks[row]].in_team;
    }
    for (const process_life *life = from->lives; life < from->lives + from->profile->processes.count; life++)
        if (life->has_team) lc_time_grid_claim(grid, LC_CLAIM_TEAM_LIVES, life->first, life->last);
}

static inline lc_claim claim_of(const source *from, size_t row) {
    lc_stack_id stack = from->samples->stacks[row];
    if (time_in(from->cpu, row) == 0) {
        if (time_in(from->wall, row) == 0) return LC_CLAIM_NOTHING;
        return from->roles->waits.items[stack].cause == LC_CAUSE_LOCK ? LC_CLAIM_LOCKED : LC_CLAIM_WAITING;
    }
    lc_stack_role role = from->roles->of.items[stack];
    if (role.activity != LC_WORKS) return role.activity == LC_SPINS ? LC_CLAIM_SPINNING : LC_CLAIM_NOTHING;
    if (role.in_team) return LC_CLAIM_TEAM_WORK;
    return from->lives && role.is_main && life_of(from, row)->has_team ? LC_CLAIM_MAIN_WORK : LC_CLAIM_WORK;
}

static double length_of(const source *from, size_t row) {
    return time_in(from->cpu, row) > 0 ? time_in(from->cpu, row) : time_in(from->wall, row);
}

static size_t count_steps(const source *from, double span) {
    double time = 0, count = 0;
    for (size_t row = 0; row < from->samples->count; row += 1 + from->samples->count / SAMPLES_FOR_A_MEAN) {
        time += time_in(from->cpu, row);
        count += time_in(from->cpu, row) > 0;
    }
    double most = (double)LC_MAX(from->samples->count / 4, (size_t)STEPS_IN_ANY_CASE);
    double step = count > 0 ? LC_MAX(time / count, SHORTEST_STEP) : SHORTEST_ROW;
    return 1 + (size_t)LC_MIN(span / step, most);
}

typedef struct {
    double end;      /* of its last sample */
    double heaviest; /* of its latest samples */
} thread_cursor;

/* A sample weighs what its kind stands for on average, and not the time since the last. So those of one thread would
   overlap and leave gaps, if each simply ended at its own time. They are laid end to end instead, up to a step later,
   or more among the heavy samples of the kernel. Returns where this one starts. */
static double place_sample(const source *from, size_t row, thread_cursor *thread, lc_time_grid *grid) {
    double time = (double)from->samples->times[row], running = time_in(from->cpu, row), step = 1 / grid->steps_per_ns;
    thread->heaviest = LC_MAX(running, thread->heaviest * HEAVIEST_FADING);
    double latest = time + step + LEAD_IN_HEAVY_SAMPLES * LC_MIN(LC_MAX(thread->heaviest - 2 * step, 0), LONGEST_TICK);
    double queued = LC_MAX(time_in(from->wall, row) - running, 0), end = LC_MAX(thread->end + queued + running, time);
    thread->end = end = LC_MIN(end, latest);
    if (queued > 0 && from->roles->of.items[from->samples->stacks[row]].activity == LC_WORKS)
        lc_time_grid_claim(grid, LC_CLAIM_QUEUEING, end - running - queued, end - running);
    return end - running;
}

/* The fraction of `time` that is left once the budget has taken up to `most` of it. */
static double take_from(double *budget, double time, double most) {
    double taken = LC_MAX(LC_MIN(*budget, most), 0);
    *budget -= taken;
    return taken > 0 ? 1 - taken / time : 1;
}

/* While one thread has no processor, another spins for it, or does its own part of a region alone. Only the total of
   the queueing is known, and the moments in which nothing ran have the first call on it. A region keeps what its work
   takes on all cores, and what its busiest thread does. */
static lc_discount find_discount(const source *from, const double *elapsed, double nothing) {
    double running = 0, spinning = 0, in_regions = 0, work = 0, busiest = 0;
    double *work_of = lc_alloc(from->profile->threads.count, sizeof *work_of);
    for (size_t row = 0; row < from->samples->count; row++) {
        if (time_in(from->cpu, row) == 0) continue;
        lc_stack_role role = from->roles->of.items[from->samples->stacks[row]];
        running += elapsed[row];
        if (role.activity == LC_SPINS) spinning += elapsed[row];
        if (role.activity != LC_WORKS || !role.region) continue;
        in_regions += elapsed[row];
        work += time_in(from->cpu, row);
        double own = work_of[thread_of(from, row)] += time_in(from->cpu, row);
        busiest = LC_MAX(busiest, own);
    }
    free(work_of);
    double budget = lc_queueing_per_cpu_time(from->profile) * running - nothing;
    double least = LC_MAX(work / from->profile->info.cores, busiest);
    lc_discount discount = {.spinning = take_from(&budget, spinning, spinning)};
    discount.in_regions = take_from(&budget, in_regions, in_regions - least);
    return discount;
}

lc_division lc_divide_time(const lc_profile *profile, const lc_roles *roles, const lc_samples *samples, int64_t from,
                           int64_t to) {
    source given = {profile, roles, samples, cpu_times_of(profile, samples), times_of(profile, samples, "wall"), NULL};
    /* A recording ends when sampling stops, which may be long before its program does. */
    to = LC_MAX(to, from + 1);
    lc_time_grid grid = lc_time_grid_new((double)from, (double)to, count_steps(&given, (double)(to - from)));
    if (roles->has_teams) find_teams(&given, &grid);
    /* Each holds its sample's start until the grid is settled. */
    double *elapsed = lc_alloc(samples->capacity + 1, sizeof *elapsed);
    uint8_t *claims = lc_alloc(samples->count + 1, sizeof *claims);
    thread_cursor *threads = lc_alloc(profile->threads.count, sizeof *threads);
    for (size_t row = 0; row < samples->count; row++) {
        double length = length_of(&given, row);
        elapsed[row] = time_in(given.cpu, row) > 0 ? place_sample(&given, row, &threads[thread_of(&given, row)], &grid)
                                                   : (double)samples->times[row] - length;
        claims[row] = (uint8_t)claim_of(&given, row);
        if (claims[row] != LC_CLAIM_NOTHING)
            lc_time_grid_claim(&grid, claims[row], elapsed[row], elapsed[row] + length);
    }
    lc_time_grid_settle(&grid);
    for (size_t row = 0; row < samples->count; row++) {
        double start = elapsed[row];
        elapsed[row] = claims[row] == LC_CLAIM_NOTHING
                           ? 0
                           : lc_time_grid_share(&grid, claims[row], start, start + length_of(&given, row));
        /* Whole nanoseconds, as other metrics have. */
        elapsed[row] = elapsed[row] >= 1 ? (double)(int64_t)elapsed[row] : 0;
    }
    lc_discount discount = {1, 1};
    if (profile->info.queued > 0 && profile->info.cores) {
        double nothing = lc_time_grid_share(&grid, LC_CLAIM_NOTHING, (double)from, (double)to);
        if (grid.columns[LC_CLAIM_QUEUEING])
            nothing = lc_time_grid_share(&grid, LC_CLAIM_QUEUEING, (double)from, (double)to);
        discount = find_discount(&given, elapsed, nothing);
    }
    free(threads);
    free(claims);
    free(given.lives);
    return (lc_division){elapsed, grid, discount};
}

void lc_division_free(lc_division *division) {
    free(division->elapsed);
    lc_time_grid_free(&division->grid);
}

/* Only the threads' total is known. Where several ran at once, they are taken to have queued at once too. */
double lc_queued_fraction(const lc_profile *profile, double nothing, double running, double cpu_time) {
    double queued = (double)profile->info.queued * (cpu_time > running ? running / cpu_time : 1);
    return nothing > 0 && queued > 0 ? LC_MIN(queued / nothing, 1) : 0;
}

bool lc_add_elapsed_metric(lc_profile *profile, lc_metric_id *metric) {
    return lc_profile_add_metric(profile, lc_measure_words_for(LC_MEASURE_ELAPSED)->name, "ns", metric);
}

static void add_stand_in(lc_profile *profile, const char *name, int64_t time, lc_weight weight) {
    if (weight.value < 1) return;
    lc_function function = {.name = lc_profile_intern(profile, name), .flags = LC_FUNCTION_NOTHING_RAN};
    lc_frame_id frame =
        lc_profile_add_frame(profile, (lc_frame){.function = lc_profile_add_function(profile, function)});
    weight.value = (double)(int64_t)weight.value;
    /* It is as sure as the samples that would have covered it. */
    uint32_t count = (uint32_t)LC_MIN(1 + weight.value / 1e6, (double)INT32_MAX);
    lc_samples_add(&profile->samples, (lc_sample){time, lc_profile_add_stack(profile, 0, frame), .count = count},
                   &weight, 1);
}

void lc_add_nothing_ran(lc_profile *profile, lc_metric_id metric, int64_t time, double length, double queued_fraction) {
    add_stand_in(profile, "(nothing ran)", time, (lc_weight){metric, length * (1 - queued_fraction)});
    add_stand_in(profile, "(queued for a processor)", time, (lc_weight){metric, length * queued_fraction});
}

/* In many rows, so that a range of time gets its part. */
static void add_unclaimed_time(lc_profile *profile, lc_metric_id metric, const lc_time_grid *grid, double discounted) {
    double duration = (double)profile->info.duration, all = lc_time_grid_share(grid, LC_CLAIM_NOTHING, 0, duration);
    bool knows_queueing = grid->columns[LC_CLAIM_QUEUEING];
    double fraction = knows_queueing ? 0 : lc_queued_fraction(profile, all, duration - all, cpu_time_of(profile));
    size_t rows = 1 + (size_t)LC_MIN(duration / SHORTEST_ROW, MOST_NOTHING_ROWS);
    for (size_t i = 0; i < rows; i++) {
        double start = duration * (double)i / (double)rows, end = duration * (double)(i + 1) / (double)rows;
        int64_t middle = (int64_t)((start + end) / 2);
        lc_add_nothing_ran(profile, metric, middle, lc_time_grid_share(grid, LC_CLAIM_NOTHING, start, end), fraction);
        double queued = knows_queueing ? lc_time_grid_share(grid, LC_CLAIM_QUEUEING, start, end) : 0;
        lc_add_nothing_ran(profile, metric, middle, queued + discounted / (double)rows, 1);
    }
}

bool lc_is_parallel(const lc_profile *profile) {
    if (profile->info.cores) return profile->info.is_parallel;
    return profile->info.duration > 0 && cpu_time_of(profile) >= LC_PARALLEL_FROM * (double)profile->info.duration;
}

/* Formats without times give every sample the time 0. */
static bool has_times(const lc_profile *profile) {
    const lc_samples *samples = &profile->samples;
    if (samples->totals_only || profile->info.duration <= 0 || profile->info.duration > LC_LATEST_SPAN) return false;
    if (!profile->info.origin) return true;
    if (!cpu_times_of(profile, samples)) return false;
    for (size_t row = 0; row < samples->count; row++)
        if (samples->times[row]) return true;
    return false;
}

/* Returns the time that the samples lose. */
static double apply_discount(const lc_profile *profile, const lc_roles *roles, lc_division *division) {
    const double *cpu = cpu_times_of(profile, &profile->samples);
    double lost = 0;
    if (division->discount.spinning == 1 && division->discount.in_regions == 1) return 0;
    for (size_t row = 0; row < profile->samples.count; row++) {
        if (time_in(cpu, row) == 0) continue;
        double kept =
            division->elapsed[row] * lc_part_kept(division->discount, roles->of.items[profile->samples.stacks[row]]);
        lost += division->elapsed[row] - kept;
        division->elapsed[row] = (double)(int64_t)kept;
    }
    return lost;
}

void lc_derive_elapsed(lc_profile *profile) {
    lc_metric_id metric;
    if (lc_profile_measures(profile, LC_MEASURE_ELAPSED) || !has_times(profile) ||
        !lc_add_elapsed_metric(profile, &metric))
        return;
    lc_roles roles = {0};
    lc_roles_update(&roles, profile);
    lc_division division = lc_divide_time(profile, &roles, &profile->samples, 0, profile->info.duration);
    double discounted = apply_discount(profile, &roles, &division);
    lc_roles_free(&roles);
    profile->samples.weights[metric] = division.elapsed;
    profile->samples.metric_limit = metric + 1;
    add_unclaimed_time(profile, metric, &division.grid, discounted);
    lc_time_grid_free(&division.grid);
}

bool lc_names_elapsed(const char *metric) {
    return metric && lc_measure_named(metric) == LC_MEASURE_ELAPSED;
}

void lc_offer_elapsed(lc_profile *profile, const char *metric) {
    if (profile && (lc_names_elapsed(metric) || lc_is_parallel(profile))) lc_derive_elapsed(profile);
}
