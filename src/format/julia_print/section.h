/* Turns the rows of one tree or table of Profile.print into samples. The text does not say which samples were taken
   while a thread had nothing to do, so that is worked out here, and they get a frame that queries know as idle. */
#ifndef LC_FORMAT_JULIA_PRINT_SECTION_H
#define LC_FORMAT_JULIA_PRINT_SECTION_H

#include "format/julia_print/rows.h"

typedef enum {
    LC_JULIA_THREADS,     /* Profile.@profile */
    LC_JULIA_TASKS,       /* Profile.@profile_walltime, for which waiting is a cost */
    LC_JULIA_ALLOCATIONS, /* Profile.Allocs.@profile, whose counts are bytes */
} lc_julia_profiler;

typedef struct {
    lc_frame_id frame;
    uint64_t depth;
    double count, own;
} lc_julia_section_row;

typedef struct {
    lc_julia_profiler profiler;
    bool flat;
    lc_context_id context;
    LC_ARRAY(lc_julia_section_row) rows;
    double total;       /* as printed, or else 0 */
    double utilization; /* the share of the samples in which the thread was awake */
} lc_julia_section;

/* Each sample weighs the same in all of the profile's metrics. Returns how many of them counted as idle because they
   have no frame at all. */
double lc_add_julia_section(lc_profile *profile, const lc_julia_section *section);

#endif
