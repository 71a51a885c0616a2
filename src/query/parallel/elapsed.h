/* The metric `elapsed`: each moment of a run, divided among the samples that did useful work then. No file needs to
   hold it, since it follows from the times of the CPU samples and the waits. docs/parallel.md has the rules. */
#ifndef LC_QUERY_PARALLEL_ELAPSED_H
#define LC_QUERY_PARALLEL_ELAPSED_H

#include "query/parallel/roles.h"
#include "query/parallel/time_grid.h"

/* The program counts as parallel where its CPU time is so many times the time in which it ran. */
#define LC_PARALLEL_FROM 1.2

/* The fractions of their elapsed time that two kinds of CPU samples keep. The rest was another thread's queueing. */
typedef struct {
    double spinning, in_regions;
} lc_discount;

static inline double lc_part_kept(lc_discount discount, lc_stack_role role) {
    return role.activity == LC_SPINS ? discount.spinning : role.region ? discount.in_regions : 1;
}

typedef struct {
    double *elapsed; /* by row of the samples */
    lc_time_grid grid;
    lc_discount discount; /* is yet to be applied to `elapsed` */
} lc_division;

/* Divides the time between two moments among samples that need not be the profile's own, but use its tables. The roles
   must be up to date. */
lc_division lc_divide_time(const lc_profile *profile, const lc_roles *roles, const lc_samples *samples, int64_t from,
                           int64_t to);
void lc_division_free(lc_division *division);

/* How long its threads queued for a processor, as a part of their CPU time. */
double lc_queueing_per_cpu_time(const lc_profile *profile);
/* Of the time in which nothing ran, the fraction in which a thread was ready to. `running` is the rest of the time. */
double lc_queued_fraction(const lc_profile *profile, double nothing, double running, double cpu_time);
/* Adds the metric, and for the time in which nothing ran, the stand-in rows. False if there is no room for a metric. */
bool lc_add_elapsed_metric(lc_profile *profile, lc_metric_id *metric);
void lc_add_nothing_ran(lc_profile *profile, lc_metric_id metric, int64_t time, double length, double queued_fraction);

/* Whether `elapsed` is worth showing unasked. Totals are enough to tell. */
bool lc_is_parallel(const lc_profile *profile);
/* Gives the profile the metric if it lacks it, and has the times that it takes. */
void lc_derive_elapsed(lc_profile *profile);
/* The same, if `metric` names it or the program is parallel. `metric` may be NULL. */
void lc_offer_elapsed(lc_profile *profile, const char *metric);
bool lc_names_elapsed(const char *metric);

#endif
