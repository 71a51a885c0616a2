/* What depends on the processor. The headers of this folder declare it, and a folder for each processor defines it.
   CMake chooses that folder, and gives its name as LC_ARCH. On a processor that has none, linecost only reads profiles.

   Header                 Is defined in the processor's folder by
   registers.h            constants.h and unwind/
   unwind/unwind.h        unwind/: rules, and the step from a frame to its caller
   machine/instruction.h  machine/
   relocations.h          symbol/
   blocked.h, stopped.h, rerun.h  record/
   signals.h, patching.h  agent/

   What must be inlined is included with LC_ARCH_HEADER. Every processor's folder has those same headers. */
#ifndef LC_ARCH_ARCH_H
#define LC_ARCH_ARCH_H

#include <stdint.h>

#define LC_QUOTED(text) #text
/* clang-format off */
#define LC_HEADER_IN(folder, name) LC_QUOTED(arch/folder/name) /* NOLINT(bugprone-macro-parentheses) */
/* clang-format on */
#define LC_ARCH_HEADER(name) LC_HEADER_IN(LC_ARCH, name)

/* The unit in which memory is mapped and protected. */
enum { LC_PAGE = 4096 };
/* The unit in which caches hold it. */
enum { LC_CACHE_LINE = 64 };

static inline uint64_t lc_page_of(uint64_t address) {
    return address & ~(uint64_t)(LC_PAGE - 1);
}

#endif
