#include "agent/process/admission.h"

#include <gnu/libc-version.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "agent/features.h"
#include "agent/process/unseen_calls.h"
#include "wire/environment.h"
#include "wire/task_status.h"

/* The recorder itself traces a thread for a moment now and then. */
static bool is_other_tool(uint64_t tracer) {
    static const char ours[] = "/linecost";
    char link[48], path[PATH_MAX];
    (void)snprintf(link, sizeof link, "/proc/%u/exe", (unsigned)tracer);
    ssize_t length = readlink(link, path, sizeof path), tail = sizeof ours - 1;
    return length < tail || memcmp(path + length - tail, ours, (size_t)tail) != 0;
}

/* By hand, since a sanitizer's strtol may not be ready yet. */
bool lc_libc_is_too_old(void) {
    const char *version = gnu_get_libc_version();
    int minor = 0;
    for (const char *digit = version + 2; *digit >= '0' && *digit <= '9'; digit++) minor = minor * 10 + *digit - '0';
    return *version == '2' && minor < __GLIBC_MINOR__;
}

lc_agent_state lc_admission_check(char *const *environment) {
    LC_FOR_EACH_FEATURE (i) {
        lc_runtime_id runtime = lc_features[i]->keeps_agent_out ? lc_features[i]->keeps_agent_out() : LC_RUNTIME_COUNT;
        if (runtime != LC_RUNTIME_COUNT) return LC_ABSENT_FOR_RUNTIME + runtime;
    }
    const char *preloaded = lc_environment_get(environment, "LD_PRELOAD");
    if (preloaded && strstr(preloaded, "/vgpreload_")) return LC_ABSENT_EMULATED;
    lc_status_fields status = lc_read_status_fields(LC_OWN_STATUS);
    if (status.filters > lc_harmless_filters_in(environment)) return LC_ABSENT_INHERITED_FILTER;
    if (status.pending_limit < LC_FEWEST_PENDING_SIGNALS) return LC_ABSENT_FEW_SIGNALS;
    /* Each sample would stop the program in the debugger, or be a line of the trace. */
    if (status.tracer && is_other_tool(status.tracer)) return LC_ABSENT_TRACED;
    return lc_check_for_unseen_calls();
}
