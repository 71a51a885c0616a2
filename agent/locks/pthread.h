/* Hooks on glibc's mutexes and reader-writer locks, which keep the notes of agent/locks/notes.h. */
#ifndef LC_AGENT_LOCKS_PTHREAD_H
#define LC_AGENT_LOCKS_PTHREAD_H

#include "agent/hook/hook.h"

extern const lc_hook lc_pthread_lock_hooks[];

#endif
