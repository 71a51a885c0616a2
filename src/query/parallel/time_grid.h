/* Divides each moment of a stretch of time among those who claim it. Pure arithmetic, linear in claims and in steps.

   Time is cut into equal steps, about as long as a sample. First add every claim, then settle, and then ask what each
   claim has got. A moment goes to the first of these kinds that claims it, in equal parts. */
#ifndef LC_QUERY_PARALLEL_TIME_GRID_H
#define LC_QUERY_PARALLEL_TIME_GRID_H

#include <stddef.h>

#include "base/memory.h"

typedef enum {
    /* These three rank alike. But a team and its main thread never work at once, whatever their samples seem to say:
       with regions far shorter than a step, each thread's sample finds another moment. */
    LC_CLAIM_WORK,
    LC_CLAIM_MAIN_WORK, /* outside any region, in a process that has a team */
    LC_CLAIM_TEAM_WORK,
    LC_CLAIM_QUEUEING, /* to do work */
    LC_CLAIM_SPINNING,
    LC_CLAIM_WAITING,
    LC_CLAIM_LOCKED,     /* such a wait is for another thread, which is the one to blame */
    LC_CLAIM_NOTHING,    /* has what is left. It is never added. */
    LC_CLAIM_TEAM_LIVES, /* gets nothing. Add it once for each process that has a team, over its life. */
    LC_CLAIM_KINDS
} lc_claim;

/* Times are ns. The columns are by step, and NULL for a kind that has no claim. */
typedef struct {
    double from, steps_per_ns;
    size_t steps;
    double *columns[LC_CLAIM_KINDS];
} lc_time_grid;

lc_time_grid lc_time_grid_new(double from, double to, size_t steps);
void lc_time_grid_settle(lc_time_grid *grid);
void lc_time_grid_free(lc_time_grid *grid);

static inline double lc_steps_until(const lc_time_grid *grid, double time) {
    double steps = (time - grid->from) * grid->steps_per_ns;
    return steps > 0 ? LC_MIN(steps, (double)grid->steps) : 0;
}

/* Until it is settled, a column holds by how much each step's number of claims exceeds that of the step before. */
static inline void lc_time_grid_change(lc_time_grid *grid, lc_claim kind, double time, double change) {
    double at = lc_steps_until(grid, time);
    size_t step = (size_t)at;
    grid->columns[kind][step] += change * (1 - (at - (double)step));
    grid->columns[kind][step + 1] += change * (at - (double)step);
}

static inline void lc_time_grid_claim(lc_time_grid *grid, lc_claim kind, double start, double end) {
    if (!grid->columns[kind]) grid->columns[kind] = lc_alloc(grid->steps + 2, sizeof(double));
    lc_time_grid_change(grid, kind, start, 1);
    lc_time_grid_change(grid, kind, end, -1);
}

/* From then on, it holds what one claim would have got from the start until each step. */
static inline double lc_time_grid_got_until(const lc_time_grid *grid, lc_claim kind, double time) {
    double at = lc_steps_until(grid, time);
    const double *got = grid->columns[kind] + (size_t)at;
    return got[0] + (got[1] - got[0]) * (at - (double)(size_t)at);
}

static inline double lc_time_grid_share(const lc_time_grid *grid, lc_claim kind, double start, double end) {
    return lc_time_grid_got_until(grid, kind, end) - lc_time_grid_got_until(grid, kind, start);
}

#endif
