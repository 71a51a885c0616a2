#include "record/build/metrics/idle.h"

#include <string.h>

#include "os/file.h"
#include "query/filter/mine.h"
#include "runtimes/rules.h"
#include "wire/records.h"

/* A stack's traits are the flags of all its frames, from the root of its thread or task: those of runtimes/rules.h, and
   these two. */
enum {
    OTHER = 1 << 14,      /* a frame that no rule matches, and so somebody's work */
    HAS_SOURCE = 1 << 15, /* such a frame, with a line */
};

static uint16_t traits_of_frame(const lc_profile *profile, lc_frame_id frame) {
    const lc_function *function = lc_frame_function(profile, frame);
    const char *binary = lc_base_name(lc_profile_text(profile, function->binary));
    const char *name = lc_profile_text(profile, function->name);
    LC_FOR_RUNTIMES_WITH (id, lc_rules_of, idle_frames)
        for (const lc_idle_rule *rule = lc_rules_of[id]->idle_frames; rule->flags; rule++)
            if (lc_starts_with(binary, rule->binary) && strstr(name, rule->function)) return rule->flags;
    return OTHER | (profile->frames.items[frame].line ? HAS_SOURCE : 0);
}

static uint16_t traits_of(lc_idle_traits *known, const lc_profile *profile, lc_stack_id stack) {
    LC_EXTEND(*known, (size_t)stack + 1);
    if (known->items[stack]) return known->items[stack];
    uint16_t traits = LC_IDLE_NEUTRAL;
    for (lc_stack_id at = stack; at; at = profile->stacks.items[at].parent) {
        lc_frame_id frame = profile->stacks.items[at].frame;
        if (known->items[at]) return known->items[stack] = traits | known->items[at];
        traits |= traits_of_frame(profile, frame);
        if (profile->frames.items[frame].flags & LC_FRAME_CONTINUES) break;
    }
    return known->items[stack] = traits;
}

bool lc_is_idle(lc_idle_traits *known, const lc_profile *profile, lc_stack_id stack, uint16_t flags, bool has_agent) {
    uint16_t traits = traits_of(known, profile, stack);
    bool waits = flags & LC_SAMPLE_WAIT;
    if (traits & LC_IDLE_SCHEDULER) return has_agent || (traits & LC_IDLE_TASK_OVER);
    if ((traits & (LC_IDLE_POOL | LC_IDLE_NEVER | OTHER)) == LC_IDLE_POOL) return waits || (traits & LC_IDLE_SPINS);
    if (flags & LC_SAMPLE_FOR_CHILDREN) return !(traits & HAS_SOURCE);
    return waits && (traits & (LC_IDLE_SERVICE | LC_IDLE_TASK_OVER));
}

bool lc_open_wait_counts(lc_idle_traits *known, const lc_profile *profile, lc_stack_id stack) {
    if (lc_is_idle(known, profile, stack, LC_SAMPLE_WAIT, true)) return false;
    for (; stack; stack = profile->stacks.items[stack].parent)
        if (lc_frame_is_mine(profile, profile->stacks.items[stack].frame)) return true;
    return false;
}

bool lc_is_launcher(pid_t pid) {
    char name[32];
    lc_read_start(name, sizeof name, "/proc/%d/comm", pid);
    name[strcspn(name, "\n")] = '\0';
    LC_FOR_RUNTIMES_WITH (id, lc_rules_of, launchers)
        for (const char *const *launcher = lc_rules_of[id]->launchers; *launcher; launcher++)
            if (strcmp(name, *launcher) == 0) return true;
    return false;
}
