#include "query/parallel/time_grid.h"

#include <stdbool.h>
#include <stdlib.h>

/* Fewer claims than this are rounding errors. */
#define NONE 1e-6

/* A sample's time is known only to about a step, so threads that take turns seem to overlap here and to leave a gap
   there. The latest overlap, up to so many steps' worth, therefore fills the gaps that are no longer than so many
   steps. */
enum { MOST_OVERLAP_KEPT = 16, LONGEST_FILLED_GAP = 3 };

lc_time_grid lc_time_grid_new(double from, double to, size_t steps) {
    return (lc_time_grid){.from = from, .steps_per_ns = (double)steps / (to - from), .steps = steps};
}

static double claims_at(const lc_time_grid *grid, lc_claim kind, size_t step) {
    return grid->columns[kind] && grid->columns[kind][step] > NONE ? grid->columns[kind][step] : 0;
}

static double work_at(const lc_time_grid *grid, size_t step) {
    return claims_at(grid, LC_CLAIM_WORK, step) + claims_at(grid, LC_CLAIM_MAIN_WORK, step) +
           claims_at(grid, LC_CLAIM_TEAM_WORK, step);
}

/* What one claim of each kind gets of a step, as a fraction. */
typedef struct {
    double of[LC_CLAIM_KINDS];
} step_shares;

/* Returns the fraction of the step that work takes. */
static double share_among_work(const lc_time_grid *grid, size_t step, step_shares *shares) {
    double others = claims_at(grid, LC_CLAIM_WORK, step), main = claims_at(grid, LC_CLAIM_MAIN_WORK, step),
           team = claims_at(grid, LC_CLAIM_TEAM_WORK, step);
    if (team == 0 || main == 0) {
        double each = 1 / LC_MAX(others + main + team, 1);
        shares->of[LC_CLAIM_WORK] = shares->of[LC_CLAIM_MAIN_WORK] = shares->of[LC_CLAIM_TEAM_WORK] = each;
        return each * (others + main + team);
    }
    double serial = LC_MIN(main / LC_MAX(claims_at(grid, LC_CLAIM_TEAM_LIVES, step), 1), 1);
    double in_rest = team + others * (1 - serial), rest = LC_MIN(1 - serial, in_rest);
    shares->of[LC_CLAIM_MAIN_WORK] = serial / (main + others * serial);
    shares->of[LC_CLAIM_TEAM_WORK] = rest / in_rest;
    shares->of[LC_CLAIM_WORK] = serial * shares->of[LC_CLAIM_MAIN_WORK] + (1 - serial) * shares->of[LC_CLAIM_TEAM_WORK];
    return serial + rest;
}

/* The steps without any work that follow this one, or 0 if they are too many to fill. */
static size_t short_gap_after(const lc_time_grid *grid, size_t step) {
    for (size_t gap = 0; gap <= LONGEST_FILLED_GAP && step + 1 + gap < grid->steps; gap++)
        if (work_at(grid, step + 1 + gap) > 0) return gap;
    return 0;
}

typedef struct {
    double overlap;  /* in steps, that has filled no gap yet */
    double advance;  /* of the empty steps that come next, what the work before them has been given */
    size_t gap_left; /* of those steps */
} gap_filler;

static double room_at(const lc_time_grid *grid, size_t step, double taken) {
    return LC_MAX(1 - taken - claims_at(grid, LC_CLAIM_SPINNING, step) - claims_at(grid, LC_CLAIM_QUEUEING, step), 0);
}

/* Returns the fraction of the step that is taken afterwards. */
static double fill_gaps(const lc_time_grid *grid, size_t step, double taken, gap_filler *filler, step_shares *shares) {
    double work = work_at(grid, step);
    if (work == 0) {
        if (!filler->gap_left) filler->overlap = 0;
        filler->gap_left -= filler->gap_left > 0;
        taken = LC_MIN(filler->advance, room_at(grid, step, 0));
        filler->advance -= taken;
        return taken;
    }
    filler->overlap = LC_MIN(filler->overlap + work - taken, MOST_OVERLAP_KEPT);
    double here = LC_MIN(room_at(grid, step, taken), filler->overlap), ahead = 0;
    filler->gap_left = short_gap_after(grid, step);
    for (size_t i = 1; i <= filler->gap_left; i++) ahead += room_at(grid, step + i, 0);
    filler->advance = LC_MIN(ahead, filler->overlap - here);
    filler->overlap -= here + filler->advance;
    for (lc_claim kind = LC_CLAIM_WORK; kind <= LC_CLAIM_TEAM_WORK; kind++)
        shares->of[kind] *= 1 + (here + filler->advance) / taken;
    return taken + here;
}

static step_shares share_step(const lc_time_grid *grid, size_t step, gap_filler *filler) {
    step_shares shares = {0};
    double taken = fill_gaps(grid, step, share_among_work(grid, step, &shares), filler, &shares);
    double left = LC_MAX(1 - taken, 0);
    for (lc_claim kind = LC_CLAIM_QUEUEING; kind < LC_CLAIM_NOTHING; kind++) {
        double claims = claims_at(grid, kind, step), part = LC_MIN(claims, left);
        shares.of[kind] = claims > 0 ? part / claims : 0;
        left -= part;
    }
    shares.of[LC_CLAIM_NOTHING] = left;
    return shares;
}

void lc_time_grid_settle(lc_time_grid *grid) {
    for (lc_claim kind = 0; kind < LC_CLAIM_KINDS; kind++)
        for (size_t step = 1; grid->columns[kind] && step < grid->steps; step++)
            grid->columns[kind][step] += grid->columns[kind][step - 1];
    grid->columns[LC_CLAIM_NOTHING] = lc_alloc(grid->steps + 2, sizeof(double));
    gap_filler filler = {0};
    step_shares so_far = {0};
    for (size_t step = 0; step < grid->steps + 2; step++) {
        step_shares shares = step < grid->steps ? share_step(grid, step, &filler) : (step_shares){0};
        for (lc_claim kind = 0; kind <= LC_CLAIM_NOTHING; kind++) {
            if (grid->columns[kind]) grid->columns[kind][step] = so_far.of[kind];
            so_far.of[kind] += shares.of[kind] / grid->steps_per_ns;
        }
    }
}

void lc_time_grid_free(lc_time_grid *grid) {
    for (lc_claim kind = 0; kind < LC_CLAIM_KINDS; kind++) free(grid->columns[kind]);
}
