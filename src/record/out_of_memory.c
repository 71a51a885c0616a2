#include "record/out_of_memory.h"

#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "os/out_of_memory.h"

static struct {
    lc_session *session;
    lc_child *child;
    lc_ending ending;
    atomic_bool has_ended, has_run_out;
} state;

static void say_so(void) {
    char text[sizeof state.session->failure + sizeof state.session->path];
    int length = snprintf(text, sizeof text,
                          "linecost: out of memory, so the recording stops here, and there is no report. The program "
                          "is not affected. %.*s holds what was saved until now.\n",
                          (int)sizeof state.session->path, state.session->path);
    (void)!write(STDERR_FILENO, text, (size_t)LC_MIN(length, (int)sizeof text - 1));
}

static _Noreturn void end_as_program_did(void) {
    _exit(state.ending.status);
}

static void stop_recording(void) {
    if (!atomic_exchange(&state.has_run_out, true)) say_so();
    if (state.has_ended) end_as_program_did();
    (void)snprintf(state.session->failure, sizeof state.session->failure, "the recorder ran out of memory");
    atomic_store(&state.session->state, LC_SESSION_ENDED);
    if (!state.child) _exit(EXIT_FAILURE);
    /* The main thread is waiting for the program, and passes signals on to it. Ending this thread also lets go of any
       thread of the program that it had stopped. */
    if (syscall(SYS_gettid) != getpid()) syscall(SYS_exit, 0);
    lc_out_of_memory_note_ending(lc_child_wait(state.child));
}

void lc_handle_out_of_memory(const lc_recording *recording, lc_child *child) {
    state.session = recording->segment.session;
    state.child = child;
    lc_set_out_of_memory_handler(stop_recording);
}

void lc_out_of_memory_note_ending(lc_ending ending) {
    state.ending = ending;
    state.has_ended = true;
    if (state.has_run_out) end_as_program_did();
}
