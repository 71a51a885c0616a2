#include "arch/blocked.h"

#include <stdlib.h>
#include <sys/syscall.h>

#include "base/memory.h"

enum { ARGUMENTS = 6 };

bool lc_blocked_parse(const char *text, lc_blocked *blocked) {
    char *at;
    *blocked = (lc_blocked){.call = strtol(text, &at, 10), .registers.known = 1U << LC_RSP | 1U << LC_RIP};
    if (at == text) return false;
    for (size_t i = 0; blocked->call >= 0 && i < ARGUMENTS; i++) {
        uint64_t argument = strtoull(at, &at, 16);
        if (i < LC_COUNT_OF(blocked->arguments)) blocked->arguments[i] = argument;
    }
    blocked->sp = blocked->registers.value[LC_RSP] = strtoull(at, &at, 16);
    blocked->pc = blocked->registers.value[LC_RIP] = strtoull(at, &at, 16);
    return true;
}

bool lc_blocked_awaits_child(const lc_blocked *blocked) {
    return blocked->call == SYS_wait4 || blocked->call == SYS_waitid || blocked->call == SYS_rt_sigsuspend;
}
