/* Tells a signal that was sent to us alone from one that was sent to the whole job.

   We pass signals on to the program. But a terminal, `timeout` and a job scheduler signal every process of the job, and
   the program must not get those twice. A signal does not say whom else it went to, so we keep an idle process beside
   us, which nobody has a reason to signal by itself, and ask whether it got the signal too. */
#ifndef LC_RECORD_LAUNCH_SIGNAL_PROBE_H
#define LC_RECORD_LAUNCH_SIGNAL_PROBE_H

#include <stdbool.h>
#include <sys/types.h>

typedef struct {
    pid_t pid; /* or -1, and then it saw nothing */
    int socket;
} lc_signal_probe;

/* Call it before any thread exists, with the signals in question blocked. It ends when we do. */
lc_signal_probe lc_signal_probe_start(void);
/* Waits a moment for the signal, since a scheduler sends it to one process after another. */
bool lc_signal_probe_saw(const lc_signal_probe *probe, int signal);
void lc_signal_probe_stop(lc_signal_probe *probe);

#endif
