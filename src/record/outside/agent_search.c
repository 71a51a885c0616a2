#include "record/outside/agent_search.h"

#include <string.h>

#include "base/strings.h"
#include "os/clock.h"
#include "os/maps.h"
#include "os/process_memory.h"
#include "record/launch/agent_path.h"

/* The loader maps a preloaded library first, so one that is missing after this much CPU time will not come. */
#define LONGEST_PRELOADING (5 * LC_MILLISECOND)

enum { LARGEST_DATA = 1 << 16 };

static uint64_t find_presence(pid_t pid, const lc_mapping *data) {
    size_t size = LC_MIN(data->end - data->start, LARGEST_DATA), at = 0;
    uint64_t *words = lc_alloc(size, 1);
    size_t count = lc_read_some_memory(pid, data->start, words, size) / sizeof *words;
    while (at < count && words[at] != LC_PRESENCE_SIGNATURE) at++;
    free(words);
    return at < count ? data->start + at * sizeof *words : 0;
}

static bool can_be_walked(pid_t pid, const lc_maps *maps) {
    char *program = lc_format("/proc/%d/exe", pid), byte;
    bool can = !lc_why_not_sampled(program) && lc_read_memory(pid, maps->mappings.items[0].start, &byte, 1);
    free(program);
    return can;
}

static lc_agent_state search_mappings(lc_agent_search *search, pid_t pid, int64_t cpu_time, const lc_maps *maps) {
    const lc_mapping *data = NULL;
    bool uses_musl = false;
    for (size_t i = 0; i < maps->mappings.count; i++) {
        const lc_mapping *each = &maps->mappings.items[i];
        const char *name = lc_base_name(each->path);
        /* A library's variables are in the last of its mappings. Under another build of linecost there are two agents.
         */
        const lc_mapping *next = i + 1 < maps->mappings.count ? each + 1 : NULL;
        if (strcmp(name, LC_AGENT_FILE) == 0 && (!next || next->inode != each->inode)) data = each;
        uses_musl |= lc_starts_with(name, "ld-musl-") || lc_ends_with(each->path, "-musl/libc.so");
    }
    if (data) search->address = find_presence(pid, data);
    if (search->address) return LC_AGENT_STARTING;
    if (!search->first_cpu_time) search->first_cpu_time = cpu_time;
    if (!uses_musl && cpu_time - search->first_cpu_time < LONGEST_PRELOADING) return LC_AGENT_STARTING;
    search->is_beyond_reach = data || !can_be_walked(pid, maps);
    if (search->is_beyond_reach) return LC_AGENT_STARTING;
    return uses_musl ? LC_ABSENT_MUSL : LC_ABSENT_NOT_LOADED;
}

lc_agent_state lc_look_for_agent(lc_agent_search *search, pid_t pid, int64_t cpu_time) {
    lc_agent_state state = LC_AGENT_STARTING;
    if (!search->address && !search->is_beyond_reach) {
        lc_maps maps = {0};
        lc_error ignored;
        if (lc_maps_read(pid, &maps, &ignored) && maps.mappings.count)
            state = search_mappings(search, pid, cpu_time, &maps);
        lc_maps_free(&maps);
    }
    lc_presence presence;
    if (search->address && lc_read_memory(pid, search->address, &presence, sizeof presence) &&
        presence.signature == LC_PRESENCE_SIGNATURE && presence.state < LC_AGENT_STATES)
        state = (lc_agent_state)presence.state;
    return state;
}
