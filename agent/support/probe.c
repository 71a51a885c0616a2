#include "agent/support/probe.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

bool lc_is_readable(uint64_t address, size_t length) {
    if (address < LC_PAGE || address + length < address) return false;
    /* The kernel copies the mask in before it rejects the bad `how`, and no sandbox forbids this call. */
    for (uint64_t page = lc_page_of(address); page < address + length; page += LC_PAGE)
        if (syscall(SYS_rt_sigprocmask, -1, page, NULL, sizeof(uint64_t)) == 0 || errno != EINVAL) return false;
    return true;
}

bool lc_is_writable(uint64_t address) {
    /* Adds 0 to the word, atomically, and wakes nobody. */
    uint32_t nobody = 0;
    return syscall(SYS_futex, &nobody, FUTEX_WAKE_OP_PRIVATE, 0, 0, address & ~(uint64_t)3,
                   FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_LT, 0)) >= 0;
}
