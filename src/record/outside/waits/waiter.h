/* Measures where one thread is blocked, by polling /proc. Each poll is called a look, and neither signals nor stops it.

   The kernel counts how long a thread has run and how long it has queued for a processor, so the rest of its life was
   spent blocked. A look that finds it blocked charges all such time since the last charge to the stack that it finds.
   If the looks come at random, as a Poisson process, each place's expected charge is its true time. */
#ifndef LC_RECORD_OUTSIDE_WAITS_WAITER_H
#define LC_RECORD_OUTSIDE_WAITS_WAITER_H

#include "base/array.h"
#include "base/map.h"
#include "os/tasks.h"
#include "record/outside/waits/lock_watch.h"
#include "record/outside/walk/walker.h"

/* What the threads of a process share. */
typedef struct {
    lc_session *session;
    pid_t pid;
    lc_walker *walker; /* opened when a thread is first found blocked */
    uint32_t execs;
    uint32_t children; /* that are watched too */
    bool is_launcher;
    lc_map proven_stacks; /* hashes of those that were read while their thread kept still */
    lc_known_futexes futexes;
} lc_waiting_process;

typedef struct {
    lc_waiting_process *process;
    pid_t tid;
    int schedule_fd, syscall_fd;
    int64_t due; /* no look is needed before this */

    lc_schedule schedule; /* as of `looked_at` */
    int64_t looked_at;
    int64_t unexplained;  /* ns that it neither ran nor queued, and that are not charged yet */
    int64_t could_block;  /* an upper limit for the blocked part of that */
    int64_t unsent_delay; /* ns that it was kept from running */

    /* The wait that it was last found in, if it has not run since. */
    bool waiting, complete;
    uint16_t flags;
    uint32_t execs;
    int64_t waiting_since, unsent;
    LC_ARRAY(uint64_t) frames;
    lc_lock_watch locks;

    uint64_t note; /* the address of the agent's note on it, or 0 */
} lc_waiter;

/* `born_at` is about when a new thread began, or 0 to count from now. On failure the cause is in errno. */
bool lc_waiter_open(lc_waiter *waiter, lc_waiting_process *process, pid_t tid, int64_t born_at);
/* False if there is nothing more to see: errno is ESRCH if the thread has ended. */
bool lc_waiter_look(lc_waiter *waiter);
/* Sends what is still unsent. */
void lc_waiter_close(lc_waiter *waiter);

void lc_waiting_process_free(lc_waiting_process *process);

#endif
