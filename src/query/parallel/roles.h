/* What each stack means for the clock: whether its thread does useful work there, and for which parallel region.

   A region is a fork-join call, such as an OpenMP region or Threads.@threads, or else the line that started a thread or
   a task. A team is the threads of a fork-join call that a process's main thread or task made. */
#ifndef LC_QUERY_PARALLEL_ROLES_H
#define LC_QUERY_PARALLEL_ROLES_H

#include "query/causes/stack_causes.h"
#include "runtimes/rules.h"

typedef enum {
    LC_WORKS,
    LC_SPINS, /* for another thread or rank */
    LC_IDLES, /* for want of work */
} lc_activity_kind;

typedef struct {
    lc_frame_id line;      /* the innermost frame of mine, or 0 */
    uint32_t region : 24;  /* a row of `regions`, or 0 outside any */
    uint32_t activity : 2; /* an lc_activity_kind */
    uint32_t is_main : 1;  /* in a main thread or task, and in no region */
    uint32_t in_team : 1;
    uint32_t in_worker : 1;   /* in a thread or task that another gave its work */
    uint32_t in_body : 1;     /* of its region: in the work, and not in handing that out */
    uint32_t is_nested : 1;   /* in a second fork-join call */
    uint32_t in_exchange : 1; /* in a call between ranks, where waiting and moving data look alike */
} lc_stack_role;

typedef struct {
    const lc_fork_join_rule *fork_join; /* or NULL */
    bool is_exchange;
} lc_parallel_call;

typedef struct {
    lc_frame_id line;               /* the frame of mine that opens it, or 0 */
    const lc_fork_join_rule *rule;  /* or NULL */
    const lc_fork_join_rule *inner; /* of a fork-join call inside it, or NULL */
} lc_region;

/* Zeroed to start with. It follows one profile, which may grow. */
typedef struct {
    LC_ARRAY(lc_stack_role) of;             /* by stack */
    LC_ARRAY(lc_stack_cause) causes, waits; /* by stack: of running; and of being blocked, if waits were recorded */
    LC_ARRAY(lc_region) regions;
    bool has_teams;

    LC_ARRAY(lc_frame_mark) marks;    /* by frame */
    LC_ARRAY(lc_parallel_call) calls; /* likewise */
    lc_map regions_by_line;
} lc_roles;

/* Takes in the stacks that are new. What is mine goes by the profile alone, and by no query. */
void lc_roles_update(lc_roles *roles, const lc_profile *profile);
/* The region of the fork-join call on a frame's line, or 0. */
uint32_t lc_fork_join_at(const lc_roles *roles, lc_frame line);
void lc_roles_free(lc_roles *roles);

#endif
