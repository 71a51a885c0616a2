/* Making a stopped thread run a system call of our choosing. All need a thread that the caller has stopped. */
#ifndef LC_ARCH_RERUN_H
#define LC_ARCH_RERUN_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "arch/arch.h"
#include LC_ARCH_HEADER(thread_registers.h)

/* A call that a thread is returning from, with all that it takes to put the thread back. */
typedef struct {
    long number, result;
    uint64_t arguments[6];
    uint64_t stack_pointer;
    lc_thread_registers registers;
} lc_saved_call;

enum { LC_SCRATCH_BYTES = 128 };

/* False if the thread is not returning from a 64-bit system call. */
bool lc_save_call(pid_t tid, lc_saved_call *call);
/* Whether the thread is still at that call. Its id may have passed to another, by exec. */
bool lc_is_at_call(pid_t tid, const lc_saved_call *call);
/* Memory that the thread is not using while it is at that call: below its stack, where a signal's frame would go. */
uint64_t lc_scratch_of(const lc_saved_call *call);
/* When it is resumed, the thread makes the same call again with these arguments. */
void lc_repeat_call(pid_t tid, const lc_saved_call *call, const uint64_t arguments[6]);
/* When it is resumed, the thread returns from the saved call with this result. */
void lc_return_from_call(pid_t tid, const lc_saved_call *call, long result);

/* For a thread that is about to run a new program's first instruction: it calls execve instead. */
void lc_exec_instead(pid_t tid, uint64_t path, uint64_t arguments, uint64_t environment);

#endif
