#include "agent/process/unseen_calls.h"

#include <gnu/libc-version.h>
#include <link.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <string.h>
#include <sys/auxv.h>

#include "agent/hook/hook.h"
#include "agent/process/library_loads.h"
#include "agent/support/probe.h"
#include "arch/inline_calls.h"
#include "base/memory.h"

enum { MOST_CODE_AT_START = 8 << 20, LONGEST_RULE_SETUP = 32 };

static bool is_readable(const Elf64_Phdr *segment) {
    return segment->p_type == PT_LOAD && (segment->p_flags & PF_R);
}

/* Empty for libc, the loader and the agent. */
static lc_inline_calls calls_of(const struct dl_phdr_info *object, size_t most_bytes) {
    lc_inline_calls found = {0};
    if (object->dlpi_addr == _r_debug.r_ldbase && object->dlpi_addr) return found;
    for (const Elf64_Phdr *segment = object->dlpi_phdr; segment < object->dlpi_phdr + object->dlpi_phnum; segment++) {
        if (!is_readable(segment)) continue;
        lc_extent code = {object->dlpi_addr + segment->p_vaddr, segment->p_filesz};
        bool is_trusted = lc_extent_holds(code, lc_pointer_to((uintptr_t)gnu_get_libc_version)) ||
                          lc_extent_holds(code, lc_pointer_to((uintptr_t)calls_of));
        if ((segment->p_flags & PF_X) && code.size <= most_bytes && !is_trusted)
            lc_add_inline_calls(lc_pointer_to(code.start), code.size, &found);
    }
    return found;
}

/* Every filter has a rule that allows a call. Its opcode lies just before its action, whether the rule is data, or is
   put together by code. */
static bool holds_filter(const struct dl_phdr_info *object) {
    const uint32_t action = SECCOMP_RET_ALLOW;
    const uint16_t opcode = BPF_RET | BPF_K;
    for (const Elf64_Phdr *segment = object->dlpi_phdr; segment < object->dlpi_phdr + object->dlpi_phnum; segment++) {
        if (!is_readable(segment)) continue;
        const char *start = lc_pointer_to(object->dlpi_addr + segment->p_vaddr), *end = start + segment->p_filesz;
        size_t reach = segment->p_flags & PF_X ? LONGEST_RULE_SETUP : offsetof(struct sock_filter, k);
        for (const char *at = start; (at = memmem(at, (size_t)(end - at), &action, sizeof action)); at++)
            if ((size_t)(at - start) >= reach && memmem(at - reach, reach, &opcode, sizeof opcode)) return true;
    }
    return false;
}

/* Code that starts threads by itself is a runtime such as Go's or a sanitizer's. Those have calls of every kind, keep
   their alternate stacks, and install no filter of their own accord. */
static bool installs_filter(const struct dl_phdr_info *object, lc_inline_calls calls) {
    return calls.seccomp || (calls.any && !calls.clone && holds_filter(object));
}

static bool is_systems_program(void) {
    const char *path = lc_pointer_to(getauxval(AT_EXECFN));
    return path && (strncmp(path, "/usr/bin/", strlen("/usr/bin/")) == 0 ||
                    strncmp(path, "/bin/", strlen("/bin/")) == 0 || lc_is_installed_library(path));
}

static int check_at_start(struct dl_phdr_info *object, size_t size, void *data) {
    (void)size;
    lc_agent_state *state = data;
    if (*object->dlpi_name ? lc_is_installed_library(object->dlpi_name) : is_systems_program()) return 0;
    lc_inline_calls calls = calls_of(object, MOST_CODE_AT_START);
    if (calls.sigaltstack && !calls.clone) *state = LC_ABSENT_UNSEEN_STACK;
    if (installs_filter(object, calls)) *state = LC_ABSENT_UNSEEN_FILTER;
    return *state != LC_AGENT_SAMPLING;
}

lc_agent_state lc_check_for_unseen_calls(void) {
    lc_agent_state state = LC_AGENT_SAMPLING;
    dl_iterate_phdr(check_at_start, &state);
    return state;
}

static int check_for_filter(struct dl_phdr_info *object, size_t size, void *unused) {
    (void)size, (void)unused;
    lc_inline_calls calls = calls_of(object, SIZE_MAX);
    return calls.prctl || installs_filter(object, calls);
}

bool lc_could_install_unseen_filter(void) {
    return dl_iterate_phdr(check_for_filter, NULL);
}
