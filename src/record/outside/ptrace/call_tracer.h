/* Places the time in system calls that no sample can: perf gives an ordinary user no samples from inside the kernel,
   and a thread that keeps step with the kernel's tick may never meet one there.

   The caller knows how much such time a thread has had. Now and then the tracer times a few of that thread's calls
   (call_window.h), and sends samples that share the time among them. It works on a thread of its own, which it starts
   when it is first needed. One thread calls these functions, and the session outlives the tracer. */
#ifndef LC_RECORD_OUTSIDE_PTRACE_CALL_TRACER_H
#define LC_RECORD_OUTSIDE_PTRACE_CALL_TRACER_H

#include <sys/types.h>

#include "wire/session.h"

typedef struct lc_call_tracer lc_call_tracer;

lc_call_tracer *lc_call_tracer_new(lc_session *session);
/* Sends what is left, and adds to the session's `pace` what could not be placed well. */
void lc_call_tracer_free(lc_call_tracer *tracer);

/* False for a while after the thread could not be traced, or its calls did not explain its time in the kernel. */
bool lc_call_tracer_accepts(lc_call_tracer *tracer, pid_t tid);
/* `time` is in ns. */
void lc_call_tracer_add(lc_call_tracer *tracer, pid_t pid, pid_t tid, int64_t time);
/* Returns once no thread is traced. None will be until more time is added. */
void lc_call_tracer_pause(lc_call_tracer *tracer);

#endif
