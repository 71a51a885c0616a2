/* Decides how much of a sample counts towards the metric `wall`, and charges the waits of tasks that are still
 * suspended. */
#ifndef LC_RECORD_BUILD_METRICS_WALL_H
#define LC_RECORD_BUILD_METRICS_WALL_H

#include "record/build/image.h"
#include "record/build/metrics/idle.h"
#include "wire/session.h"

/* Zeroed, apart from the first two. */
typedef struct {
    lc_profile *profile;
    lc_metric_id metric;  /* 0 if it is not counted */
    uint32_t settlements; /* raise it before each pass over the open waits */
    lc_map wait_verdicts; /* by stack */
    lc_idle_traits idle;
    LC_ARRAY(int64_t) delays; /* by thread row: ns spent ready to run, which go to its next CPU sample */
} lc_wall;

/* The ns that a sample with these flags and this weight stands for, which may be none. */
int64_t lc_wall_time_of(lc_wall *wall, const lc_image *in, lc_thread_id row, lc_stack_id stack, uint16_t flags,
                        int64_t weight);

/* Takes from a wait the ns since `since`, which was read from it, and fills in the sample's stack and context; or
   returns 0. Without `all`, it leaves a short wait to the agent. */
int64_t lc_wall_settle(lc_wall *wall, lc_image *in, lc_open_wait *wait, int64_t since, int64_t now, bool all,
                       lc_sample *sample);

void lc_wall_free(lc_wall *wall);

#endif
