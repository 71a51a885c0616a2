/* The kernel gives a setuid program no privileges if its thread is traced during exec, as it may be for a sample. */
#ifndef LC_RECORD_OUTSIDE_PTRACE_PRIVILEGED_EXEC_H
#define LC_RECORD_OUTSIDE_PTRACE_PRIVILEGED_EXEC_H

#include <sys/types.h>

/* For a stopped thread that is returning from exec, and is about to be released. If its program asks for privileges,
   the thread repeats the exec before it runs any of it. */
void lc_repeat_privileged_exec(pid_t tid);

#endif
