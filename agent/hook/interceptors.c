#include "agent/hook/interceptors.h"

#include <link.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/support/probe.h"

static const Elf64_Sym *ignored_symbols;

static const struct link_map *find_interceptors(void) {
    for (const struct link_map *object = _r_debug.r_map; object; object = object->l_next) {
        if (!object->l_ld) continue;
        lc_dynamic dynamic = lc_dynamic_read(object->l_addr, object->l_ld);
        /* An executable exports only the symbols that some library has too. */
        if (lc_dynamic_address_of(&dynamic, object->l_prev ? "__sanitizer_set_report_path" : "pthread_create"))
            return object;
    }
    return NULL;
}

static bool has_part(const char *name, const char *part) {
    for (; *name; name++) {
        size_t length = 0;
        while (part[length] && name[length] == part[length]) length++;
        if (!part[length]) return true;
    }
    return false;
}

/* _Zn and _Zd begin C++'s operators new and delete. */
static bool belongs_to_allocator(const char *name) {
    return has_part(name, "alloc") || has_part(name, "free") || has_part(name, "memalign") || has_part(name, "_Zn") ||
           has_part(name, "_Zd");
}

/* The function that the name would be bound to without that object, or 0. */
static uint64_t definition_after(const struct link_map *object, const char *name) {
    while ((object = object->l_next)) {
        if (!object->l_ld) continue;
        lc_dynamic dynamic = lc_dynamic_read(object->l_addr, object->l_ld);
        uint64_t address = lc_dynamic_address_of(&dynamic, name);
        if (!address) continue;
        const Elf64_Sym *symbol = lc_dynamic_next_definition(&dynamic, name, NULL);
        while (dynamic.bias + symbol->st_value != address) symbol = lc_dynamic_next_definition(&dynamic, name, symbol);
        /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        if (ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC) return ((uint64_t(*)(void))address)();
        return ELF64_ST_TYPE(symbol->st_info) == STT_FUNC ? address : 0;
    }
    return 0;
}

static void rebind(const lc_dynamic *agent, lc_relocations relocations, const struct link_map *interceptors) {
    lc_dynamic theirs = lc_dynamic_read(interceptors->l_addr, interceptors->l_ld);
    for (size_t i = 0; i < relocations.count; i++) {
        const char *name = agent->names + agent->symbols[ELF64_R_SYM(relocations.items[i].r_info)].st_name;
        uint64_t address = agent->bias + relocations.items[i].r_offset, *slot = lc_pointer_to(address);
        if (!*slot || belongs_to_allocator(name) || *slot != lc_dynamic_address_of(&theirs, name)) continue;
        uint64_t definition = definition_after(interceptors, name);
        if (!definition) continue;
        /* No sanitizer intercepts `syscall`. */
        bool is_protected = !lc_is_writable(address);
        if (is_protected && syscall(SYS_mprotect, lc_page_of(address), LC_PAGE, PROT_READ | PROT_WRITE) != 0) continue;
        *slot = definition;
        if (is_protected) syscall(SYS_mprotect, lc_page_of(address), LC_PAGE, PROT_READ);
    }
}

void lc_interceptors_bypass(void) {
    const struct link_map *interceptors = find_interceptors(), *self = _r_debug.r_map;
    while (interceptors && self && self->l_ld != _DYNAMIC) self = self->l_next;
    if (!interceptors || !self) return;
    lc_dynamic agent = lc_dynamic_read(self->l_addr, self->l_ld);
    rebind(&agent, agent.calls, interceptors);
    rebind(&agent, agent.data, interceptors);
    ignored_symbols = lc_dynamic_read(interceptors->l_addr, interceptors->l_ld).symbols;
}

bool lc_is_interceptor(const lc_dynamic *object, const char *name) {
    return ignored_symbols && object->symbols == ignored_symbols && !belongs_to_allocator(name);
}
