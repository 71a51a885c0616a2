#include "os/process_memory.h"

#include <errno.h>
#include <sys/uio.h>

size_t lc_read_some_memory(pid_t pid, uint64_t address, void *bytes, size_t length) {
    struct iovec here = {bytes, length};
    struct iovec there = {(void *)(uintptr_t)address, length}; /* NOLINT(performance-no-int-to-ptr) */
    ssize_t count = process_vm_readv(pid, &here, 1, &there, 1, 0);
    if (count < 0) return 0;
    if ((size_t)count < length) errno = EFAULT;
    return (size_t)count;
}

bool lc_read_memory(pid_t pid, uint64_t address, void *bytes, size_t length) {
    return lc_read_some_memory(pid, address, bytes, length) == length;
}
