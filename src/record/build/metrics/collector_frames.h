/* Finds a runtime's garbage collector, allocator and compiler in the stacks of a profile that is still growing. */
#ifndef LC_RECORD_BUILD_METRICS_COLLECTOR_FRAMES_H
#define LC_RECORD_BUILD_METRICS_COLLECTOR_FRAMES_H

#include "model/profile.h"

/* All of these are about the part of a stack from the root of its thread or task on. */
typedef struct {
    lc_stack_id collector; /* up to its outermost frame in a collection, or in the wait for one; or 0 */
    lc_stack_id allocator; /* up to the frame in the allocator that the program called; or 0 */
    bool allocates_small;  /* that frame allocates a small object */
    bool collects;         /* it is the thread that has stopped the others */
    bool compiles;         /* above the collector */
    bool is_idle;          /* a thread that looks for a task, which a collection keeps from nothing */
    bool is_gc_thread;
    bool known;
} lc_collector_marks;

/* Zeroed to start with. */
typedef struct {
    struct lc_classifier *classifier;
    LC_ARRAY(lc_collector_marks) by_stack;
    LC_ARRAY(lc_stack_id) path; /* scratch */
} lc_collector_frames;

lc_collector_marks lc_collector_marks_of(lc_collector_frames *frames, const lc_profile *profile, lc_stack_id stack);

/* The frames of `stack` from its collector on, under `caller`. */
lc_stack_id lc_collector_under(lc_collector_frames *frames, lc_profile *profile, lc_stack_id stack, lc_stack_id caller);

void lc_collector_frames_free(lc_collector_frames *frames);

#endif
