/* What /proc says about processes and threads, and about this program itself. */
#ifndef LC_OS_PROCESS_H
#define LC_OS_PROCESS_H

#include <stdbool.h>
#include <sys/types.h>

/* The kernel's letter for a thread's state, such as R or S; or 0 if there is no such thread. */
char lc_thread_state(pid_t tid);
/* False once all of its threads have ended, even if nobody has waited for it. */
bool lc_process_lives(pid_t pid);
/* 0 if there is no such process. */
pid_t lc_parent_process(pid_t pid);

/* The file that execvp would run, which the caller frees; or NULL. */
char *lc_find_executable(const char *name);

/* Puts /dev/null, closed on exec, in the place of any closed standard stream, so that no file of ours lands there. */
void lc_reserve_standard_streams(void);
void lc_close_descriptors_from(int first);
/* Closes those that this process was started with, apart from standard error. Ours are known by being closed on exec.
   Standard input and output become /dev/null. Call it before any thread exists. */
void lc_close_inherited_descriptors(void);
/* As far as is allowed. Children that are started afterwards inherit it. */
void lc_raise_descriptor_limit(void);

#endif
