#include "agent/hook.h"

#include <link.h>
#include <sys/mman.h>

#include "agent/dynamic.h"
#include "agent/probe.h"

enum { MOST_HOOKS = 64 };

typedef struct {
    size_t count;
    struct {
        const char *name;
        uint64_t original, replacement;
    } items[MOST_HOOKS];
    uint64_t lowest, highest; /* of the originals */
} redirections;

static const Elf64_Phdr *segment_around(const struct dl_phdr_info *object, uint64_t address) {
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && address - object->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            return segment;
    }
    return NULL;
}

/* False for the agent itself, and for an object with no dynamic section. */
static bool read_other_object(const struct dl_phdr_info *object, lc_dynamic *dynamic) {
    if (segment_around(object, (uintptr_t)lc_hooks_install)) return false;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        if (object->dlpi_phdr[i].p_type != PT_DYNAMIC) continue;
        *dynamic = lc_dynamic_read(object->dlpi_addr, lc_pointer_to(object->dlpi_addr + object->dlpi_phdr[i].p_vaddr));
        return true;
    }
    return false;
}

static void overwrite(const struct dl_phdr_info *object, uint64_t *word, uint64_t value) {
    uint64_t address = (uintptr_t)word;
    const Elf64_Phdr *segment = segment_around(object, address);
    if (!segment) return;
    void *page = lc_pointer_to(lc_page_of(address));
    int protection = PROT_READ | (segment->p_flags & PF_X ? PROT_EXEC : 0);
    bool guarded = !lc_is_writable(address);
    if (guarded && mprotect(page, LC_PAGE, protection | PROT_WRITE) != 0) return;
    __atomic_store_n(word, value, __ATOMIC_RELEASE);
    if (guarded) mprotect(page, LC_PAGE, protection);
}

static int redirect_definitions(struct dl_phdr_info *object, size_t size, void *data) {
    (void)size;
    redirections *all = data;
    lc_dynamic dynamic;
    if (!read_other_object(object, &dynamic)) return 0;
    for (size_t i = 0; i < all->count; i++) {
        if (all->items[i].original) continue;
        uint64_t original = all->items[i].original = lc_dynamic_address_of(&dynamic, all->items[i].name);
        if (!original) continue;
        if (original < all->lowest) all->lowest = original;
        if (original > all->highest) all->highest = original;
        /* An older version with other behaviour has another address, and keeps it. */
        for (Elf64_Sym *symbol = NULL; (symbol = lc_dynamic_next_definition(&dynamic, all->items[i].name, symbol));)
            if (dynamic.bias + symbol->st_value == original)
                overwrite(object, &symbol->st_value, all->items[i].replacement - dynamic.bias);
    }
    return 0;
}

static void redirect_bound(const struct dl_phdr_info *object, lc_relocations relocations, const redirections *all) {
    for (size_t r = 0; r < relocations.count; r++) {
        uint64_t address = object->dlpi_addr + relocations.items[r].r_offset;
        if (!ELF64_R_SYM(relocations.items[r].r_info) || address % sizeof(uint64_t)) continue;
        uint64_t *slot = lc_pointer_to(address), target = *slot;
        if (target < all->lowest || target > all->highest) continue;
        for (size_t i = 0; i < all->count; i++)
            if (target == all->items[i].original) overwrite(object, slot, all->items[i].replacement);
    }
}

static int redirect_references(struct dl_phdr_info *object, size_t size, void *data) {
    (void)size;
    lc_dynamic dynamic;
    if (!read_other_object(object, &dynamic)) return 0;
    redirect_bound(object, dynamic.calls, data);
    redirect_bound(object, dynamic.data, data);
    return 0;
}

void lc_hooks_install(const lc_hook *const *lists) {
    redirections all = {.lowest = UINT64_MAX};
    for (; *lists; lists++) {
        for (const lc_hook *hook = *lists; hook->name && all.count < MOST_HOOKS; hook++) {
            all.items[all.count].name = hook->name;
            all.items[all.count++].replacement = (uintptr_t)hook->replacement;
        }
    }
    dl_iterate_phdr(redirect_definitions, &all);
    dl_iterate_phdr(redirect_references, &all);
}
