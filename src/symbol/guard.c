#include "symbol/guard.h"

#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

/* A signal handler can be given no context, so this cannot live in the symbolizer. */
static _Thread_local struct {
    struct sigaction previous;
    uintptr_t page_size;
    volatile sig_atomic_t active, faulted;
} guard;

static void on_bus_error(int number, siginfo_t *info, void *context) {
    (void)context;
    if (guard.active && info->si_code == BUS_ADRERR) {
        char *page = (char *)info->si_addr - (uintptr_t)info->si_addr % guard.page_size;
        guard.faulted = true;
        if (mmap(page, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == page) return;
    }
    sigaction(number, &guard.previous, NULL);
    (void)raise(number);
}

void lc_guard_begin(void) {
    guard.page_size = (uintptr_t)sysconf(_SC_PAGESIZE);
    guard.faulted = false;
    guard.active = true;
    sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO}, &guard.previous);
}

bool lc_guard_end(void) {
    sigaction(SIGBUS, &guard.previous, NULL);
    guard.active = false;
    return !guard.faulted;
}
