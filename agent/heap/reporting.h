/* The process's ledgers: who may use one, and when their updates goes to the recorder. These keep errno.

   Each sampled thread has its own, and the other threads share one. A ledger's lock is there for whoever sends the
   updates of all, since a thread that sleeps cannot send its own. */
#ifndef LC_AGENT_HEAP_REPORTING_H
#define LC_AGENT_HEAP_REPORTING_H

#include "agent/features.h"
#include "agent/heap/ledger.h"
#include "agent/heap/stack_cache.h"

/* What each sampled thread has. A ledger may hold unsent changes and credit after its thread has ended. */
typedef struct {
    lc_stack_cache cache;
    lc_ledger ledger;
} lc_heap_thread;

extern lc_thread_data lc_heap_thread_data __attribute__((visibility("hidden")));

static inline lc_heap_thread *lc_heap_thread_of(const struct lc_agent_thread *thread) {
    return lc_thread_data_of(thread, &lc_heap_thread_data);
}

/* An event of this size is worth a look at whether updates is due. */
enum { LC_NOTABLE_BYTES = 1 << 16 };

/* Keeps a signal handler out of what its own thread is using. */
extern _Thread_local volatile bool lc_is_in_heap_code __attribute__((visibility("hidden")));

/* Sets that, for the caller to clear. False if nothing is recorded, or if it was set: the event then counts as lost. */
bool lc_heap_enter(void);

/* The calling thread's, once it has come in. */
lc_ledger *lc_own_ledger(void);
/* False if the lock was abandoned: the event then counts as lost. */
bool lc_ledger_lock(lc_ledger *ledger);
/* Unlocks it after an event of that size, and sends the updates if that is due. */
void lc_ledger_unlock_after(lc_ledger *ledger, uint64_t bytes);

/* Coming in and locking the thread's own, or NULL; and the reverse. */
lc_ledger *lc_ledger_open(void);
void lc_ledger_close(lc_ledger *ledger, uint64_t bytes);

/* From the CPU sampler, so that updates goes out even if no more allocations come. Signal-safe. */
void lc_heap_on_sample(void);
/* Sends all updates now. With `from_now_on`, also after every later event, as the process is about to end. */
void lc_heap_flush(bool from_now_on);
/* Empties the ledgers. A child of fork has not inherited their mappings, and may have inherited their locks. */
void lc_heap_forget(bool after_fork);

#endif
