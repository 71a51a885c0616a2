/* The process's one ledger: who may use it, and when its news goes to the recorder. These keep errno. */
#ifndef LC_AGENT_HEAP_KEEPER_H
#define LC_AGENT_HEAP_KEEPER_H

#include "agent/heap/ledger.h"

/* An event of this size is worth a look at whether news is due. */
enum { LC_NOTABLE_BYTES = 1 << 16 };

/* It needs the lock. */
extern lc_ledger lc_heap_ledger __attribute__((visibility("hidden")));
/* Keeps a signal handler out of what its own thread is using. */
extern _Thread_local volatile bool lc_is_in_heap_code __attribute__((visibility("hidden")));

/* Sets that, for the caller to clear. False if nothing is recorded, or if it was set: the event then counts as lost. */
bool lc_heap_come_in(void);

bool lc_ledger_try_lock(void);
/* False if the lock was abandoned, which ends the recording of allocations. */
bool lc_ledger_lock(void);
void lc_ledger_unlock(void);
/* The same after an event of that size, with the news if that is due. */
void lc_ledger_unlock_after(uint64_t bytes);

/* Coming in and locking, and the reverse. */
bool lc_ledger_open(void);
void lc_ledger_close(uint64_t bytes);

/* From the CPU sampler, so that news goes out even if no more allocations come. Signal-safe. */
void lc_heap_tick(void);
/* Sends all news now. With `from_now_on`, also after every later event, as the process is about to end. */
void lc_heap_settle(bool from_now_on);
/* Empties the ledger. A child of fork has not inherited its memory, and may have inherited its lock. */
void lc_heap_forget(bool after_fork);

#endif
