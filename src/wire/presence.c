#include "wire/presence.h"

#include <stddef.h>

const char *lc_why_absent(lc_agent_state state) {
    static const char *const reasons[LC_AGENT_STATES] = {
        [LC_ABSENT_NOT_LOADED] = "could not safely load the agent",
        [LC_ABSENT_MUSL] = "uses musl",
        [LC_ABSENT_NO_SESSION] = "runs as another user or in another IPC namespace",
        [LC_ABSENT_EMULATED] = "runs under Valgrind",
        [LC_ABSENT_TRACED] = "runs under a debugger or tracer",
        [LC_ABSENT_INHERITED_FILTER] = "inherited a seccomp filter that might forbid the agent's system calls",
        [LC_ABSENT_FEW_SIGNALS] = "is allowed few pending signals (`ulimit -i`)",
        [LC_ABSENT_OLD_LIBC] = "uses an older glibc than linecost was built for",
        [LC_ABSENT_UNSEEN_FILTER] = "has code for a seccomp filter that the agent would not see",
        [LC_ABSENT_UNSEEN_STACK] = "has code for an alternate signal stack that the agent would not see",
        [LC_STOPPED_BY_FILTER] = "installed a seccomp filter that forbids the agent's system calls",
        [LC_STOPPED_BY_UNSEEN_FILTER] = "prepared for a seccomp filter that the agent would not see",
        [LC_STOPPED_BY_FEW_SIGNALS] = "lowered its limit on pending signals (`ulimit -i`)",
        [LC_STOPPED_BY_DISARMING_STACK] = "set an alternate signal stack with SS_AUTODISARM",
    };
    if (state >= LC_ABSENT_FOR_RUNTIME && state < LC_STOPPED_BY_FILTER)
        return lc_runtimes[state - LC_ABSENT_FOR_RUNTIME]->why_agent_stays_out;
    return state < LC_AGENT_STATES ? reasons[state] : NULL;
}
