#include "agent/hook/hook.h"

#include <errno.h>
#include <link.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

#include "agent/hook/dynamic.h"
#include "agent/hook/interceptors.h"
#include "agent/support/probe.h"
#include "agent/support/state.h"
#include "arch/arch.h"
#include "arch/patching.h"
#include "base/memory.h"

#include LC_ARCH_HEADER(copy_hooks.h)

enum { MOST_HOOKS = 512, MOST_PRIVATE_HOOKS = 32, MOST_LOAD_LISTENERS = 4 };

/* The loader's lock guards these. */
static struct {
    const lc_hook *hook;
    uint64_t definition; /* the address that it has, or had before it was hooked */
    bool found, fresh;   /* in the search under way: some object defines it; that was not hooked before */
} hooks[MOST_HOOKS];
static size_t hook_count;
/* Those that lc_hook_entry has tried. */
static const lc_hook *_Atomic private_hooks[MOST_PRIVATE_HOOKS];
/* In the search under way, for each of lc_hooked_copies. */
static enum { COPY_GONE, COPY_IN_PLACE, COPY_FRESH } copy_states[LC_MOST_HOOKED_COPIES];
static size_t copy_limit;
static uint64_t lowest_fresh, highest_fresh;
static unsigned long long objects_loaded;

static const Elf64_Phdr *segment_around(const struct dl_phdr_info *object, uint64_t address) {
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && address - object->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            return segment;
    }
    return NULL;
}

static int widen_to_segment(struct dl_phdr_info *object, size_t size, void *data) {
    (void)size;
    lc_extent *extent = data;
    const Elf64_Phdr *segment = segment_around(object, extent->start);
    if (segment) *extent = (lc_extent){object->dlpi_addr + segment->p_vaddr, segment->p_memsz};
    return segment != NULL;
}

lc_extent lc_extent_around(const void *address) {
    lc_extent extent = {(uintptr_t)address, 0};
    dl_iterate_phdr(widen_to_segment, &extent);
    return extent;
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

/* Read-only memory that is writable for now. Every process start pays for these calls, so the changes share them. */
static struct {
    uint64_t start, size;
    int protection;
} unprotected;

static void protect_again(void) {
    if (unprotected.size) mprotect(lc_pointer_to(unprotected.start), unprotected.size, unprotected.protection);
    unprotected.size = 0;
}

static bool make_writable(const struct dl_phdr_info *object, uint64_t address) {
    if (address - unprotected.start < unprotected.size) return true;
    protect_again();
    const Elf64_Phdr *segment = segment_around(object, address);
    if (!segment || lc_is_writable(address)) return segment;
    /* Of a writable segment, the loader has protected only a part. */
    bool whole = !(segment->p_flags & PF_W);
    uint64_t first = object->dlpi_addr + segment->p_vaddr, start = lc_page_of(whole ? first : address);
    uint64_t size = whole ? first + segment->p_memsz - start : LC_PAGE;
    int protection = PROT_READ | (segment->p_flags & PF_X ? PROT_EXEC : 0);
    if (mprotect(lc_pointer_to(start), size, protection | PROT_WRITE) != 0) return false;
    unprotected.start = start;
    unprotected.size = size;
    unprotected.protection = protection;
    return true;
}

static void overwrite(const struct dl_phdr_info *object, uint64_t *word, uint64_t value) {
    if (make_writable(object, (uintptr_t)word)) __atomic_store_n(word, value, __ATOMIC_RELEASE);
}

/* The word need not be aligned. Its store is still atomic, unless it crosses a cache line. */
static void patch_entry(const struct dl_phdr_info *object, const lc_hook *hook, uint64_t entry) {
    const Elf64_Phdr *code = segment_around(object, entry);
    if (!code || !hook->original || !make_writable(object, entry)) return;
    uint64_t first_word, end = object->dlpi_addr + code->p_vaddr + code->p_memsz;
    void *rest = lc_detour_prepare(entry, end, (uintptr_t)hook->replacement, &first_word);
    if (!rest) return;
    hook->original->variable = rest;
    overwrite(object, lc_pointer_to(entry), first_word);
}

static void patch_symbols(const struct dl_phdr_info *object, const lc_dynamic *dynamic, const lc_hook *hook,
                          uint64_t definition) {
    lowest_fresh = LC_MIN(lowest_fresh, definition);
    highest_fresh = LC_MAX(highest_fresh, definition);
    /* An older version with other behaviour has another address, and keeps it. */
    for (Elf64_Sym *symbol = NULL; (symbol = lc_dynamic_next_definition(dynamic, hook->name, symbol));)
        if (dynamic->bias + symbol->st_value == definition)
            overwrite(object, &symbol->st_value, (uintptr_t)hook->replacement - dynamic->bias);
}

static bool is_in_place(const lc_hook *hook, uint64_t definition, uint64_t known) {
    if (hook->at_entry) return definition == known && (!hook->original->function || lc_detour_is_at(definition));
    return definition == (hook->replacement ? (uintptr_t)hook->replacement : known);
}

/* A copy is known by what the hooking left in its object, since another library may come to lie at its address. */
static lc_hooked_copy *copy_in_place(const lc_hook *hook, uint64_t definition) {
    for (lc_hooked_copy *copy = lc_hooked_copies; copy < lc_hooked_copies + copy_limit; copy++) {
        if (copy->hook != hook) continue;
        bool is_at_entry = (uintptr_t)copy->original.variable != copy->definition;
        if (is_at_entry ? definition == copy->definition && lc_detour_is_at(definition)
                        : definition == (uintptr_t)lc_stub_of(copy))
            return copy;
    }
    return NULL;
}

static int find_copies_in_place(struct dl_phdr_info *object, size_t size, void *unused) {
    (void)size, (void)unused;
    lc_dynamic dynamic;
    if (!read_other_object(object, &dynamic)) return 0;
    for (size_t i = 0; i < copy_limit; i++) {
        const lc_hooked_copy *copy = &lc_hooked_copies[i];
        if (copy->hook && segment_around(object, copy->definition) &&
            copy_in_place(copy->hook, lc_dynamic_address_of(&dynamic, copy->hook->name)) == copy)
            copy_states[i] = COPY_IN_PLACE;
    }
    return 0;
}

static void forget_unloaded_copies(void) {
    for (size_t i = 0; i < copy_limit; i++) copy_states[i] = COPY_GONE;
    if (copy_limit) dl_iterate_phdr(find_copies_in_place, NULL);
    for (size_t i = 0; i < copy_limit; i++)
        if (copy_states[i] == COPY_GONE) lc_hooked_copies[i] = (lc_hooked_copy){0};
}

bool lc_hook_context_is_in_use(const void *context) {
    for (size_t i = 0; i < copy_limit; i++)
        if (lc_hooked_copies[i].context == context) return true;
    return false;
}

static void *context_for(const struct dl_phdr_info *object, const lc_dynamic *dynamic, const lc_hook *hook,
                         const Elf64_Phdr *code) {
    for (const lc_hooked_copy *copy = lc_hooked_copies; copy < lc_hooked_copies + copy_limit; copy++)
        if (copy->hook && copy->hook->context_of_copy == hook->context_of_copy &&
            segment_around(object, copy->definition))
            return copy->context;
    return hook->context_of_copy(dynamic, (lc_extent){object->dlpi_addr + code->p_vaddr, code->p_memsz});
}

static bool refers_to(const lc_dynamic *dynamic, lc_relocations relocations, uint64_t definition) {
    for (size_t i = 0; i < relocations.count; i++)
        if (dynamic->bias + dynamic->symbols[ELF64_R_SYM(relocations.items[i].r_info)].st_value == definition)
            return true;
    return false;
}

static void hook_copy(const struct dl_phdr_info *object, const lc_dynamic *dynamic, const lc_hook *hook) {
    uint64_t definition = lc_dynamic_address_of(dynamic, hook->name);
    const Elf64_Phdr *code = definition ? segment_around(object, definition) : NULL;
    if (!code || copy_in_place(hook, definition)) return;
    size_t index = 0;
    while (index < copy_limit && lc_hooked_copies[index].hook) index++;
    void *context = index < LC_MOST_HOOKED_COPIES ? context_for(object, dynamic, hook, code) : NULL;
    if (!context) return;
    copy_limit = LC_MAX(copy_limit, index + 1);
    lc_hooked_copy *copy = &lc_hooked_copies[index];
    *copy = (lc_hooked_copy){{.variable = lc_pointer_to(definition)}, hook->replacement, hook, definition, context};
    lc_hook to_stub = {.name = hook->name, .replacement = lc_stub_of(copy), .original = &copy->original};
    if (hook->has_inner_calls && !refers_to(dynamic, dynamic->calls, definition) &&
        !refers_to(dynamic, dynamic->data, definition))
        patch_entry(object, &to_stub, definition);
    bool is_at_entry = (uintptr_t)copy->original.variable != definition;
    copy_states[index] = is_at_entry ? COPY_IN_PLACE : COPY_FRESH;
    if (!is_at_entry) patch_symbols(object, dynamic, &to_stub, definition);
}

static int redirect_definitions(struct dl_phdr_info *object, size_t size, void *unused) {
    (void)size, (void)unused;
    lc_dynamic dynamic;
    if (!read_other_object(object, &dynamic)) return 0;
    for (size_t i = 0; i < hook_count; i++) {
        const lc_hook *hook = hooks[i].hook;
        if (lc_is_interceptor(&dynamic, hook->name)) continue;
        if (hook->context_of_copy) {
            hook_copy(object, &dynamic, hook);
            continue;
        }
        uint64_t definition = hooks[i].found ? 0 : lc_dynamic_address_of(&dynamic, hook->name);
        if (!definition) continue;
        hooks[i].found = true;
        if (hook->requires_symbol && !lc_dynamic_address_of(&dynamic, hook->requires_symbol)) continue;
        if (is_in_place(hook, definition, hooks[i].definition)) continue;
        hooks[i].fresh = true;
        hooks[i].definition = definition;
        if (hook->original) hook->original->variable = hook->at_entry ? NULL : lc_pointer_to(definition);
        if (hook->at_entry)
            patch_entry(object, hook, definition);
        else if (hook->replacement)
            patch_symbols(object, &dynamic, hook, definition);
    }
    return 0;
}

/* For a definition that has just been hooked by its symbol; or NULL. */
static lc_any_function *fresh_replacement(uint64_t definition) {
    for (size_t i = 0; i < hook_count; i++) {
        const lc_hook *hook = hooks[i].hook;
        if (definition == hooks[i].definition && hooks[i].fresh && hook->replacement && !hook->at_entry)
            return hook->replacement;
    }
    for (size_t i = 0; i < copy_limit; i++)
        if (definition == lc_hooked_copies[i].definition && copy_states[i] == COPY_FRESH)
            return lc_stub_of(&lc_hooked_copies[i]);
    return NULL;
}

static void redirect_bound(const struct dl_phdr_info *object, lc_relocations relocations) {
    for (size_t r = 0; r < relocations.count; r++) {
        uint64_t address = object->dlpi_addr + relocations.items[r].r_offset;
        if (!ELF64_R_SYM(relocations.items[r].r_info) || address % sizeof(uint64_t)) continue;
        uint64_t *slot = lc_pointer_to(address), target = *slot;
        if (target < lowest_fresh || target > highest_fresh) continue;
        lc_any_function *replacement = fresh_replacement(target);
        if (replacement) overwrite(object, slot, (uintptr_t)replacement);
    }
}

static int redirect_references(struct dl_phdr_info *object, size_t size, void *unused) {
    (void)size, (void)unused;
    lc_dynamic dynamic;
    if (!read_other_object(object, &dynamic)) return 0;
    redirect_bound(object, dynamic.calls);
    redirect_bound(object, dynamic.data);
    return 0;
}

static void add_hook(const lc_hook *hook) {
    for (size_t i = 0; i < hook_count; i++)
        if (hooks[i].hook == hook) return;
    if (hook_count < MOST_HOOKS) hooks[hook_count++].hook = hook;
}

static void (*_Atomic after_each_load[MOST_LOAD_LISTENERS])(void);

void lc_hooks_after_each_load(void (*function)(void)) {
    for (size_t i = 0; i < MOST_LOAD_LISTENERS; i++) {
        void (*found)(void) = NULL;
        if (atomic_compare_exchange_strong(&after_each_load[i], &found, function) || found == function) return;
    }
}

/* A callback, only so that it runs under the loader's lock. */
static int refresh(struct dl_phdr_info *first, size_t size, void *new_lists) {
    (void)size;
    for (const lc_hook *const *list = new_lists; list && *list; list++)
        for (const lc_hook *hook = *list; hook->name; hook++) add_hook(hook);
    if (!new_lists && first->dlpi_adds == objects_loaded) return 1;
    objects_loaded = first->dlpi_adds;
    lowest_fresh = UINT64_MAX;
    highest_fresh = 0;
    for (size_t i = 0; i < hook_count; i++) hooks[i].found = hooks[i].fresh = false;
    forget_unloaded_copies();
    dl_iterate_phdr(redirect_definitions, NULL);
    if (highest_fresh) dl_iterate_phdr(redirect_references, NULL);
    protect_again();
    for (size_t i = 0; i < hook_count; i++)
        if (hooks[i].fresh && hooks[i].hook->on_found) hooks[i].hook->on_found();
    for (size_t i = 0; i < MOST_LOAD_LISTENERS && after_each_load[i]; i++) after_each_load[i]();
    return 1;
}

void lc_hooks_install(const lc_hook *const *lists) {
    dl_iterate_phdr(refresh, (void *)lists);
}

typedef struct {
    lc_hook hook;
    uint64_t entry;
} entry_request;

static int patch_requested(struct dl_phdr_info *object, size_t size, void *data) {
    (void)size;
    const entry_request *request = data;
    if (!segment_around(object, request->entry)) return 0;
    patch_entry(object, &request->hook, request->entry);
    protect_again();
    return 1;
}

bool lc_hook_entry(const lc_hook *hook, uint64_t entry) {
    if (!entry) return false;
    for (size_t i = 0; i < MOST_PRIVATE_HOOKS; i++) {
        const lc_hook *found = NULL;
        if (atomic_compare_exchange_strong(&private_hooks[i], &found, hook) || found == hook) break;
    }
    entry_request request = {*hook, entry};
    return dl_iterate_phdr(patch_requested, &request) && hook->original->function && lc_detour_is_at(entry);
}

static lc_hook_state state_if_named(const lc_hook *hook, const char *name) {
    if (!hook || !hook->original || strcmp(hook->name, name) != 0) return LC_HOOK_NOT_FOUND;
    return hook->original->function ? LC_HOOK_IN_PLACE : LC_HOOK_REFUSED;
}

lc_hook_state lc_hook_state_of(const char *name) {
    lc_hook_state best = LC_HOOK_NOT_FOUND;
    for (size_t i = 0; i < hook_count; i++)
        if (hooks[i].definition) best = LC_MAX(best, state_if_named(hooks[i].hook, name));
    for (size_t i = 0; i < MOST_PRIVATE_HOOKS; i++) best = LC_MAX(best, state_if_named(private_hooks[i], name));
    return best;
}

static int replace_pointer(struct dl_phdr_info *object, size_t size, void *data) {
    (void)size;
    const entry_request *request = data;
    if (!segment_around(object, request->entry)) return 0;
    overwrite(object, lc_pointer_to(request->entry), (uintptr_t)request->hook.replacement);
    protect_again();
    return 1;
}

void lc_hook_pointer(lc_any_function **entry, lc_any_function *replacement) {
    entry_request request = {{.replacement = replacement}, (uintptr_t)entry};
    if (!dl_iterate_phdr(replace_pointer, &request) && lc_is_writable(request.entry)) *entry = replacement;
}

/* The start-up code of every library calls this, if anyone defines it, to start gprof. It is our news of a dlopen. */
__attribute__((visibility("default"))) void __gmon_start__(void);
void __gmon_start__(void) {
    int saved = errno;
    if (hook_count && !lc_agent_has_stopped()) dl_iterate_phdr(refresh, NULL);
    errno = saved;
}
