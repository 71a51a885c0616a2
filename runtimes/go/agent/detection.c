/* Finding Go's runtime, which has its own ideas about signals and stacks. The agent stays out of a Go program, and
   takes care with the signal handlers of a Go library. */
#include <link.h>
#include <stdatomic.h>
#include <string.h>

#include "agent/features.h"
#include "agent/hook/dynamic.h"
#include "agent/hook/hook.h"
#include "agent/support/probe.h"

/* A library may hide its symbols, as one made by rustc does, or leave out its note. */
static lc_original go_symbol;
static atomic_bool has_found_note;

static bool has_go_note(const struct dl_phdr_info *object, const Elf64_Phdr *segment) {
    uint64_t at = object->dlpi_addr + segment->p_vaddr, end = at + segment->p_memsz;
    while (segment->p_align <= 4 && at + sizeof(Elf64_Nhdr) + sizeof "Go" <= end) {
        const Elf64_Nhdr *note = lc_pointer_to(at);
        if (memcmp(note + 1, "Go", sizeof "Go") == 0) return true;
        at += sizeof *note + (note->n_namesz + 3ULL) / 4 * 4 + (note->n_descsz + 3ULL) / 4 * 4;
    }
    return false;
}

/* The note holds the build id, and may be left out. Then cgo still exports a function, and without cgo the program
   needs no library at all. */
static int examine_program(struct dl_phdr_info *program, size_t size, void *answer) {
    (void)size;
    bool *is_go = answer;
    for (const Elf64_Phdr *segment = program->dlpi_phdr; segment < program->dlpi_phdr + program->dlpi_phnum;
         segment++) {
        if (segment->p_type == PT_NOTE) *is_go |= has_go_note(program, segment);
        if (segment->p_type != PT_DYNAMIC) continue;
        const Elf64_Dyn *entry = lc_pointer_to(program->dlpi_addr + segment->p_vaddr);
        lc_dynamic dynamic = lc_dynamic_read(program->dlpi_addr, entry);
        while (entry->d_tag != DT_NULL && entry->d_tag != DT_NEEDED) entry++;
        *is_go |= entry->d_tag == DT_NULL || lc_dynamic_address_of(&dynamic, "crosscall2");
    }
    return 1; /* the program is the first object */
}

static lc_runtime_id keeps_agent_out(void) {
    bool is_go = false;
    dl_iterate_phdr(examine_program, &is_go);
    return is_go ? LC_RUNTIME_go : LC_RUNTIME_COUNT;
}

static int find_go_note(struct dl_phdr_info *object, size_t size, void *unused) {
    (void)size, (void)unused;
    for (const Elf64_Phdr *segment = object->dlpi_phdr; segment < object->dlpi_phdr + object->dlpi_phnum; segment++)
        if (segment->p_type == PT_NOTE && has_go_note(object, segment)) return 1;
    return 0;
}

static void look_for_note(void) {
    if (!has_found_note && dl_iterate_phdr(find_go_note, NULL)) has_found_note = true;
}

/* Go asks the kernel itself for the alternate stack, and dies if its handler runs on another. Its handlers block all
   signals, which tells them from most others in the process. */
static bool needs_kernel_signal_stack(uint64_t mask) {
    enum { STANDARD_SIGNALS = 0x7fffffff };
    return (go_symbol.variable || has_found_note) && (mask & STANDARD_SIGNALS) == STANDARD_SIGNALS;
}

static const lc_hook hooks[] = {{.name = "_cgo_topofstack", .original = &go_symbol}, {0}};

const lc_feature lc_go_feature = {
    .hooks = (const lc_hook *const[]){hooks, NULL},
    .on[LC_ON_LIBRARY_LOAD] = look_for_note,
    .keeps_agent_out = keeps_agent_out,
    .needs_kernel_signal_stack = needs_kernel_signal_stack,
};
