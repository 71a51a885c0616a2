#include "record/build/metrics/idle.h"

#include <string.h>

#include "os/file.h"
#include "query/mine.h"
#include "wire/records.h"

/* A stack's traits are those of its frames together, from the root of its thread or task. */
enum {
    SYSTEM = 1,      /* says nothing of whose work it is */
    OTHER = 2,       /* none of the table's, and so somebody's work */
    HAS_SOURCE = 4,  /* such a frame, with a line */
    POOL = 8,        /* with no OTHER, idle while it is blocked */
    SPINS = 16,      /* with POOL and no OTHER, idle while it runs too */
    SERVICE = 32,    /* idle while it is blocked, whatever else is on the stack */
    SCHEDULER = 64,  /* Julia looks for a task to run */
    TASK_OVER = 128, /* the task whose stack this is will never run again */
};

/* The first match counts. Distributions strip most of these libraries, so few rows can name a function. */
static const struct {
    const char *binary, *function; /* how the one starts, and what the other holds */
    uint16_t traits;
} places[] = {
    {"libc.so", "sched_yield", SYSTEM | SPINS},
    {"libc.so", "", SYSTEM},
    {"libc-2", "", SYSTEM},
    {"libpthread", "", SYSTEM},
    {"ld-linux", "", SYSTEM},
    {"libstdc++", "", SYSTEM},
    {"liblinecost-agent", "", SYSTEM},
    {"[vdso]", "", SYSTEM},
    {"", "[kernel]", SYSTEM},
    {"libgomp", "", POOL | SPINS},
    {"libomp", "", POOL | SPINS},
    {"libiomp", "", POOL | SPINS},
    {"libopenblas", "", POOL},
    {"libscipy_openblas", "", POOL},
    {"libmkl", "", POOL},
    {"libblis", "", POOL},
    {"libtbb", "", POOL},
    {"libuv", "", POOL},
    {"libcuda", "", POOL},
    {"libjemalloc", "", POOL},
    {"libopen-pal", "", POOL},
    {"libpmix", "", POOL},
    {"libevent", "", SYSTEM},
    {"libjulia-internal", "jl_task_get_next", SCHEDULER},
    {"libjulia-internal", "jl_finish_task", TASK_OVER},
    {"libjulia-internal", "", POOL}, /* the threads for GC, signals and libuv's files */
    {"", "task_done_hook", TASK_OVER},
    {"sys.so", "wait_forever", TASK_OVER},
    {"", "profile_printing_listener", SERVICE},
    {"", "rayon_core::sleep", SERVICE},
    {"", "tokio::runtime::scheduler::multi_thread::park", SERVICE},
    {"", "PlatformWorkerThread", SERVICE},
    {"", "DelayedTaskScheduler", SERVICE},
};

static const char *const launchers[] = {
    "sh",    "dash",  "bash",  "zsh",  "ksh",     "fish",   "tcsh",    "make", "gmake",   "ninja", "cmake",
    "ctest", "cargo", "xargs", "time", "timeout", "mpirun", "mpiexec", "srun", "prterun", "sudo",  "julialauncher"};

static uint16_t traits_of_frame(const lc_profile *profile, lc_frame_id frame) {
    const lc_function *function = lc_frame_function(profile, frame);
    const char *binary = lc_base_name(lc_profile_text(profile, function->binary));
    const char *name = lc_profile_text(profile, function->name);
    for (size_t i = 0; i < LC_COUNT_OF(places); i++)
        if (lc_starts_with(binary, places[i].binary) && strstr(name, places[i].function)) return places[i].traits;
    return OTHER | (profile->frames.items[frame].line ? HAS_SOURCE : 0);
}

static uint16_t traits_of(lc_idle_traits *known, const lc_profile *profile, lc_stack_id stack) {
    LC_EXTEND(*known, (size_t)stack + 1);
    if (known->items[stack]) return known->items[stack];
    uint16_t traits = SYSTEM;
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
    if (traits & SCHEDULER) return has_agent || (traits & TASK_OVER);
    if ((traits & (POOL | OTHER)) == POOL) return waits || (traits & SPINS);
    if (flags & LC_SAMPLE_FOR_CHILDREN) return !(traits & HAS_SOURCE);
    return waits && (traits & (SERVICE | TASK_OVER));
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
    for (size_t i = 0; i < LC_COUNT_OF(launchers); i++)
        if (strcmp(name, launchers[i]) == 0) return true;
    return false;
}
