/* Hooks on OpenMP's critical sections and locks, which keep the notes of agent/locks/notes.h. */
#ifndef LC_RUNTIMES_OPENMP_AGENT_LOCKS_H
#define LC_RUNTIMES_OPENMP_AGENT_LOCKS_H

/* Installs them, if waits are being recorded. */
void lc_openmp_hook_locks(void);

#endif
