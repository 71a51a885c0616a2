/* All general registers of a stopped thread, as ptrace gives them. */
#ifndef LC_ARCH_X86_64_THREAD_REGISTERS_H
#define LC_ARCH_X86_64_THREAD_REGISTERS_H

#include <sys/user.h>

typedef struct user_regs_struct lc_thread_registers;

#endif
