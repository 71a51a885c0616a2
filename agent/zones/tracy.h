/* Holds a process with a Tracy client until the recorder has connected, so that a short run is not missed. Tracy's own
   TRACY_NO_EXIT would hold it for ever where the recorder cannot reach it. */
#ifndef LC_AGENT_ZONES_TRACY_H
#define LC_AGENT_ZONES_TRACY_H

#include "agent/hook/hook.h"

extern const lc_hook lc_tracy_hooks[];

/* For a process that starts when its recording is over. Julia would wait for a capture that never comes. */
void lc_tracy_after_recording(char *const *environment);

#endif
