/* The dynamic section of a loaded object, read without the loader and its lock. Signal-safe. */
#ifndef LC_AGENT_HOOK_DYNAMIC_H
#define LC_AGENT_HOOK_DYNAMIC_H

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const Elf64_Rela *items;
    size_t count;
} lc_relocations;

typedef struct {
    uint64_t bias;
    Elf64_Sym *symbols;
    const char *names;
    const uint32_t *gnu_hash, *older_hash; /* an object has one or both */
    const Elf64_Half *versions;
    lc_relocations calls, data; /* those that name a symbol */
} lc_dynamic;

lc_dynamic lc_dynamic_read(uint64_t bias, const Elf64_Dyn *section);

/* The next definition of the name after `previous`, which is NULL to start with. A name has one for each version. */
Elf64_Sym *lc_dynamic_next_definition(const lc_dynamic *dynamic, const char *name, const Elf64_Sym *previous);
/* The address of the definition that a new program would link to, or 0. */
uint64_t lc_dynamic_address_of(const lc_dynamic *dynamic, const char *name);

#endif
