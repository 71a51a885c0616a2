/* The processes that are sampled from outside: one process and its descendants, or those among them that no agent
   samples. The table owns its targets and their walkers, and serves one thread. */
#ifndef LC_RECORD_OUTSIDE_TARGETS_H
#define LC_RECORD_OUTSIDE_TARGETS_H

#include "base/array.h"
#include "base/map.h"
#include "record/outside/agent_search.h"
#include "record/outside/paced_threads.h"
#include "record/outside/walk/walker.h"

typedef struct {
    pid_t pid;
    uint64_t image;    /* changes at exec */
    bool wanted;       /* no agent samples this image */
    bool watched;      /* the sampler has taken it on */
    bool unreadable;   /* its walker could not be opened */
    bool was_there;    /* at the first scan, so its earlier CPU time is not ours */
    lc_walker *walker; /* NULL until it is needed */
    int64_t first_cpu_time, last_cpu_time;
    lc_agent_search agent_search;
    lc_agent_state agent_state; /* why a dynamically linked program is wanted */
    lc_paced_threads paced;     /* those that are sampled from outside though it is not wanted */
} lc_target_process;

/* Zeroed, apart from the first three fields, to start with. */
typedef struct {
    lc_session *session;
    pid_t root;
    bool only_static;
    bool has_scan;
    int64_t cpu_time_of_ended;
    int64_t static_cpu_time; /* with `only_static`: what statically linked programs have used */
    LC_ARRAY(lc_target_process *) all;
    lc_map by_pid; /* an index, plus one */
} lc_targets;

/* Finds new descendants, notices exec, and forgets processes that have ended. */
void lc_targets_scan(lc_targets *targets);
/* Adds it if it is new. A target lasts until a scan finds that it has ended. */
lc_target_process *lc_targets_get(lc_targets *targets, pid_t pid);
/* NULL if it is not known. */
lc_target_process *lc_targets_find(const lc_targets *targets, pid_t pid);
/* Brings `wanted` up to date, and returns it. */
bool lc_target_notice_exec(const lc_targets *targets, lc_target_process *target);
/* NULL if the process has ended, or may not be read. */
lc_walker *lc_target_walker(const lc_targets *targets, lc_target_process *target);

/* What they have all used between the first scan and the last, in ns. */
int64_t lc_targets_cpu_time(const lc_targets *targets);
void lc_targets_free(lc_targets *targets);

#endif
