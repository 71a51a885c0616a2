#include "agent/admission.h"

#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "agent/dynamic.h"
#include "agent/probe.h"
#include "wire/environment.h"
#include "wire/task_status.h"

/* Volatile, because its reader is another process. */
static volatile lc_presence presence = {LC_PRESENCE_SIGNATURE, LC_AGENT_STARTING};

void lc_agent_set_state(lc_agent_state state) {
    presence.state = state;
}

lc_agent_state lc_agent_current_state(void) {
    return (lc_agent_state)presence.state;
}

static bool has_go_note(const struct dl_phdr_info *program, const Elf64_Phdr *segment) {
    uint64_t at = program->dlpi_addr + segment->p_vaddr, end = at + segment->p_memsz;
    while (segment->p_align <= 4 && at + sizeof(Elf64_Nhdr) + sizeof "Go" <= end) {
        const Elf64_Nhdr *note = lc_pointer_to(at);
        if (memcmp(note + 1, "Go", sizeof "Go") == 0) return true;
        at += sizeof *note + (note->n_namesz + 3ULL) / 4 * 4 + (note->n_descsz + 3ULL) / 4 * 4;
    }
    return false;
}

/* The note holds the build id, and may be left out. Then cgo still exports a function, and without cgo the program
   needs no library at all. */
static int is_go_program(struct dl_phdr_info *program, size_t size, void *answer) {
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

/* The recorder itself traces a thread for a moment now and then. */
static bool is_other_tool(uint64_t tracer) {
    static const char ours[] = "/linecost";
    char link[48], path[PATH_MAX];
    (void)snprintf(link, sizeof link, "/proc/%u/exe", (unsigned)tracer);
    ssize_t length = readlink(link, path, sizeof path), tail = sizeof ours - 1;
    return length < tail || memcmp(path + length - tail, ours, (size_t)tail) != 0;
}

lc_agent_state lc_admission_check(char *const *environment) {
    bool is_go = false;
    dl_iterate_phdr(is_go_program, &is_go);
    if (is_go) return LC_ABSENT_GO;
    const char *preloaded = lc_environment_get(environment, "LD_PRELOAD");
    if (preloaded && strstr(preloaded, "/vgpreload_")) return LC_ABSENT_EMULATED;
    lc_status_fields status = lc_read_status_fields(LC_OWN_STATUS);
    if (status.filters > lc_harmless_filters_in(environment)) return LC_ABSENT_INHERITED_FILTER;
    if (status.pending_limit < LC_FEWEST_PENDING_SIGNALS) return LC_ABSENT_FEW_SIGNALS;
    /* Each sample would stop the program in the debugger, or be a line of the trace. */
    return status.tracer && is_other_tool(status.tracer) ? LC_ABSENT_TRACED : LC_AGENT_SAMPLING;
}
