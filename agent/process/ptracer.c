#include "agent/process/ptracer.h"

#include <sys/prctl.h>
#include <unistd.h>

#include "agent/sample/threads.h"
#include "agent/support/channel.h"

static atomic_bool is_programs;

void lc_ptracer_is_programs(void) {
    is_programs = true;
}

void lc_let_recorder_read(void) {
    lc_session *session = lc_channel_session();
    lc_wire_read_test *test =
        is_programs ? NULL : lc_channel_reserve_patiently(LC_WIRE_READ_TEST, sizeof *test, lc_own_tid());
    if (!test) return;
    uint32_t pid = test->pid = (uint32_t)getpid();
    test->address = (uintptr_t)&is_programs;
    lc_channel_send(test);
    lc_channel_wait_until_read();
    if (session->readable_pids[pid % LC_READ_TESTS] != pid && lc_pid_namespace() == session->pid_namespace)
        prctl(PR_SET_PTRACER, (unsigned long)session->recorder_pid);
}
