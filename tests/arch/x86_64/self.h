/* The test's own process as a target for the unwinder. */
#ifndef LC_ARCH_X86_64_SELF_H
#define LC_ARCH_X86_64_SELF_H

#include "unwind/unwind.h"

#define UNUSED __attribute__((unused))

/* Notes the readable mappings and the loaded code. Call it again when they change. */
void self_survey(void);

/* A target that uses one shared cache, with an empty stack window. Signal-safe. */
lc_unwind_target self_target(void);

bool self_find_code(lc_unwind_target *target, uint64_t address, lc_unwind_code *code);

lc_memory_window window_on(const void *bytes, size_t size);

/* Memory between two guard pages. `size` is a whole number of pages. It lasts as long as the process. */
uint8_t *guarded_memory(size_t size);

#endif
