/* The least that sampling by signal can cost: preloaded, it takes FLOOR_HZ signals a second and does nothing.
   With FLOOR_SILENT, the timer interrupts it as often and sends no signal. */
#include <fcntl.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static void nothing(int signal) {
    (void)signal;
}

__attribute__((constructor)) static void start(void) {
    const char *asked = getenv("FLOOR_HZ");
    long rate = asked ? strtol(asked, NULL, 10) : 1000;
    struct perf_event_attr clock = {.type = PERF_TYPE_SOFTWARE,
                                    .size = sizeof clock,
                                    .config = PERF_COUNT_SW_TASK_CLOCK,
                                    .sample_period = 1000000000 / rate,
                                    .exclude_kernel = 1};
    sigaction(SIGPROF, &(struct sigaction){.sa_handler = nothing, .sa_flags = SA_RESTART}, 0);
    int fd = syscall(SYS_perf_event_open, &clock, 0, -1, -1, 0);
    if (fd < 0) {
        perror("perf_event_open");
        exit(1);
    }
    if (getenv("FLOOR_SILENT")) return;
    fcntl(fd, F_SETOWN_EX, &(struct f_owner_ex){F_OWNER_TID, gettid()});
    fcntl(fd, F_SETSIG, SIGPROF);
    fcntl(fd, F_SETFL, O_ASYNC);
}
