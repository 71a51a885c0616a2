#include "os/process_memory.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "os/file.h"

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

static bool is_ours(pid_t pid, const char *file) {
    char path[64];
    (void)snprintf(path, sizeof path, "/proc/%d/%s", pid, file);
    struct stat status;
    return stat(path, &status) == 0 && status.st_uid == geteuid();
}

static const char *refusing_setting(pid_t pid) {
    if (geteuid() != 0 && !is_ours(pid, ""))
        return "it belongs to another user; run linecost as that user, or with sudo";
    if (geteuid() != 0 && !is_ours(pid, "auxv"))
        return "it is not dumpable, since it is set-user-ID or has called prctl(PR_SET_DUMPABLE, 0); "
               "run linecost with sudo";
    char scope[8];
    lc_read_start(scope, sizeof scope, "/proc/sys/kernel/yama/ptrace_scope");
    switch (scope[0]) {
    case '1':
        return "kernel.yama.ptrace_scope is 1, which allows that only for a program that linecost started; "
               "`sudo sysctl kernel.yama.ptrace_scope=0` allows it for all of yours";
    case '2': return "kernel.yama.ptrace_scope is 2, which allows that only with CAP_SYS_PTRACE";
    case '3': return "kernel.yama.ptrace_scope is 3, which allows that to nobody";
    default:
        return "that needs CAP_SYS_PTRACE here, or a seccomp filter or security module refuses it; "
               "in Docker, use --cap-add SYS_PTRACE";
    }
}

void lc_explain_unreadable_process(pid_t pid, int cause, lc_error *error) {
    if (cause == ESRCH)
        lc_error_set(error, "there is no running program with the process id %d", pid);
    else
        lc_error_set(error, "cannot read process %d: %s", pid,
                     cause == EPERM ? refusing_setting(pid) : strerror(cause));
}
