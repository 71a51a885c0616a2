/* The sampling signal, and sharing it with glibc. */
#ifndef LC_AGENT_SAMPLE_SIGNALS_H
#define LC_AGENT_SAMPLE_SIGNALS_H

#include <stdbool.h>

#include "agent/hook/hook.h"
#include "wire/records.h"

#define LC_SAMPLE_BIT (UINT64_C(1) << (LC_SAMPLE_SIGNAL - 1))

/* `timer_value` is what the thread's timer was created with. It is NULL for a signal from a perf event, and
   `perf_slot` is then the event's (wire/pace.h). */
typedef void lc_sample_handler(void *timer_value, int perf_slot, void *context);

void lc_signals_install(lc_sample_handler *handler);
/* Takes the signal back from glibc, which installs its own handler when the first thread is created. */
void lc_signals_reclaim(void);

/* Holds the calling thread's samples back, or lets them through. Returns whether they were held back before. */
bool lc_signals_hold(bool held);

extern const lc_hook lc_signal_hooks[];

#endif
