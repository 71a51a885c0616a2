/* The numbers of x86-64 that the headers of src/arch need. */
#ifndef LC_ARCH_X86_64_CONSTANTS_H
#define LC_ARCH_X86_64_CONSTANTS_H

/* DWARF's numbers for the registers. */
enum { LC_RAX, LC_RDX, LC_RCX, LC_RBX, LC_RSI, LC_RDI, LC_RBP, LC_RSP, LC_R8, LC_R12 = 12, LC_RIP = 16, LC_REGISTERS };
enum { LC_PC = LC_RIP, LC_SP = LC_RSP, LC_GENERAL_REGISTERS = LC_RIP };
/* Those that a sample may carry, after the general ones. */
enum { LC_SAMPLED_VECTORS = 16 };

/* Code may use this much below its stack pointer. */
enum { LC_RED_ZONE_BYTES = 128 };

/* For perf's sample_regs_user: rax to rip, the flags, and r8 to r15. A sample then holds LC_PERF_REGISTERS values. */
enum { LC_PERF_REGISTER_MASK = 0xff03ff, LC_PERF_REGISTERS = LC_REGISTERS + 1 };

/* The size of a stub in a procedure linkage table whose header gives none. */
enum { LC_STUB_SIZE = 16 };

#endif
