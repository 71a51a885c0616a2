/* The sampling signal: sharing it with glibc, and keeping it off stacks that are too small for it. */
#ifndef LC_AGENT_SIGNALS_H
#define LC_AGENT_SIGNALS_H

#include <stdbool.h>

#include "agent/hook.h"

/* `timer_value` is what the thread's timer was created with, and NULL for a signal from a perf event. */
typedef void lc_sample_handler(void *timer_value, void *context);

void lc_signals_install(lc_sample_handler *handler);
/* Takes the signal back from glibc, which installs its own handler when the first thread is created. */
void lc_signals_reclaim(void);

/* Holds the calling thread's samples back, or lets them through. Returns whether they were held back before. */
bool lc_signals_hold(bool held);

extern const lc_hook lc_signal_hooks[];

#endif
