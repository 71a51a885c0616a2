/* The system calls that the agent makes of its own accord, itself or through libc. A seccomp filter that forbids any of
   them stops the agent, so a new one must be added here. */
#ifndef LC_ARCH_X86_64_SYSTEM_CALLS_H
#define LC_ARCH_X86_64_SYSTEM_CALLS_H

#include <linux/audit.h>
#include <sys/syscall.h>

#define LC_AUDIT_ARCH AUDIT_ARCH_X86_64

#define LC_AGENT_SYSTEM_CALLS                                                                                          \
    SYS_access, SYS_clock_getres, SYS_clock_gettime, SYS_clock_nanosleep, SYS_close, SYS_fstat, SYS_futex, SYS_getcwd, \
        SYS_getdents64, SYS_getpid, SYS_gettid, SYS_madvise, SYS_mmap, SYS_mprotect, SYS_mremap, SYS_munlock,          \
        SYS_munmap, SYS_newfstatat, SYS_openat, SYS_prctl, SYS_pread64, SYS_prlimit64, SYS_read, SYS_readlink,         \
        SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_sched_yield, SYS_shmat, SYS_shmctl, SYS_shmdt,     \
        SYS_sigaltstack, SYS_timer_create, SYS_timer_delete, SYS_timer_settime

#endif
