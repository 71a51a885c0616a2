/* The program as our child: starting it as the shell would have, passing signals on to it, and waiting for its end.
   Call these on the main thread, and prepare the program before any other thread exists. */
#ifndef LC_RECORD_LAUNCH_CHILD_H
#define LC_RECORD_LAUNCH_CHILD_H

#include <signal.h>
#include <stdint.h>

#include "base/error.h"
#include "record/launch/signal_probe.h"

typedef struct {
    pid_t pid;
    int gate; /* the child waits on it for leave to go on, and then reports a failed exec through it */
    sigset_t awaited, original_mask;
    lc_signal_probe probe;
} lc_child;

/* Forks a child that has not yet called exec. From now on the signals that are passed on are blocked here. */
bool lc_child_prepare(lc_child *child, char *const *command, char *const *environment, lc_error *error);
/* Lets it call exec. Returns 0, or the errno of that; the child is then gone. The descriptors that we
   inherited are now the child's alone, apart from standard error, so a pipe ends when the program closes it. */
int lc_child_start(lc_child *child);
/* Ends a child that was never started. */
void lc_child_abandon(lc_child *child);

typedef struct {
    int status;            /* its exit status, or 128 plus the signal that killed it */
    int64_t cpu_time;      /* ns, with that of the descendants that it waited for */
    int64_t peak_resident; /* bytes, of the largest among those */
    bool was_killed;
} lc_ending;

lc_ending lc_child_wait(lc_child *child);

bool lc_was_interrupted(lc_ending ending);
/* Ends this process with SIGINT. A shell stops its script or loop at Ctrl-C only if the
   command died of it; after an exit status of 130 it goes on. */
void lc_die_of_interrupt(void);

#endif
