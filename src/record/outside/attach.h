/* Recording a process that is already running. */
#ifndef LC_RECORD_OUTSIDE_ATTACH_H
#define LC_RECORD_OUTSIDE_ATTACH_H

#include <signal.h>

#include "record/recording.h"

/* Blocks, and returns, the signals that end a recording. */
sigset_t lc_block_ending_signals(void);
/* Until one of them comes, the duration has passed, or the target no longer goes on. */
void lc_wait_for_ending(const sigset_t *endings, int64_t duration, bool (*goes_on)(const void *target),
                        const void *target);

/* Takes a recording that has just been created. It fails only before anything is recorded.
   `duration` is in ns, or 0 for no limit. The end of the process, SIGINT, SIGTERM and SIGHUP also end the recording.
   Call it on the main thread, before any other exists. `on_start` is called once sampling is under way. */
bool lc_record_process(lc_recording *recording, pid_t pid, int64_t duration, lc_on_start *on_start, lc_error *error);

#endif
