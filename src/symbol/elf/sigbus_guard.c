#include "symbol/elf/sigbus_guard.h"

#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

/* A signal handler can be given no context, so these cannot live in the symbolizer. */
static struct sigaction previous;
static uintptr_t page_size;
static _Thread_local struct { volatile sig_atomic_t active, faulted; } guard;

static void on_bus_error(int number, siginfo_t *info, void *context) {
    (void)context;
    if (guard.active && info->si_code == BUS_ADRERR) {
        char *page = (char *)info->si_addr - (uintptr_t)info->si_addr % page_size;
        guard.faulted = true;
        if (mmap(page, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == page) return;
    }
    sigaction(number, &previous, NULL);
    (void)raise(number);
}

void lc_sigbus_guard_install(void) {
    page_size = (uintptr_t)sysconf(_SC_PAGESIZE);
    struct sigaction found;
    sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO}, &found);
    if (found.sa_sigaction != on_bus_error) previous = found;
}

void lc_sigbus_guard_begin(void) {
    guard.faulted = false;
    guard.active = true;
}

bool lc_sigbus_guard_end(void) {
    guard.active = false;
    return !guard.faulted;
}
