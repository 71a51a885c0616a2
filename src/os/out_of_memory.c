#include "os/out_of_memory.h"

#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"

static void (*_Atomic chosen_handler)(void);
static _Thread_local jmp_buf *innermost_attempt;
static _Thread_local bool ran_out;

static void give_up(void) {
    if (innermost_attempt) longjmp(*innermost_attempt, 1);
    void (*handler)(void) = chosen_handler;
    if (handler) handler();
    (void)fputs("linecost: out of memory. Raise the limit (`ulimit -v`, or the job's), or use a larger machine\n",
                stderr);
    _Exit(EXIT_FAILURE);
}

void lc_set_out_of_memory_handler(void (*handler)(void)) {
    chosen_handler = handler;
    lc_on_out_of_memory(give_up);
}

bool lc_attempt(bool (*work)(void *context, lc_error *error), void *context, const char *what, lc_error *error) {
    lc_on_out_of_memory(give_up);
    jmp_buf attempt, *outer = innermost_attempt;
    ran_out = false;
    if (setjmp(attempt)) {
        innermost_attempt = outer;
        ran_out = true;
        return lc_fail(error,
                       "there is too little memory for %s. Raise the limit (`ulimit -v`, or the job's), or use "
                       "a larger machine",
                       what);
    }
    innermost_attempt = &attempt;
    bool done = work(context, error);
    innermost_attempt = outer;
    return done;
}

bool lc_attempt_ran_out_of_memory(void) {
    return ran_out;
}
