/* The thread that samples processes from outside: it keeps the list of them current, and runs a sampler on them.

   Where it samples from the start, linecost is suspended by SIGTSTP only while it holds no thread of theirs. For that,
   start it on the main thread, before any other exists. */
#ifndef LC_RECORD_OUTSIDE_OBSERVER_H
#define LC_RECORD_OUTSIDE_OBSERVER_H

#include "record/recording.h"

typedef struct lc_observer lc_observer;

/* Both come before lc_recording_begin, and name the engine in the profile where it is theirs.
   The first is for a running process and its descendants, and gives NULL if that is refused. The second is for the
   static programs among our child and its descendants, and comes before the child's exec. */
lc_observer *lc_observer_attach(lc_recording *recording, pid_t pid, lc_error *error);
lc_observer *lc_observer_of_command(lc_recording *recording, pid_t child, bool child_is_static);

void lc_observer_start(lc_observer *observer);
/* Stops it if it was started, leaves its notes with the recording, and frees it. Returns the CPU time that the
   processes used meanwhile, in ns. */
int64_t lc_observer_end(lc_observer *observer);

#endif
