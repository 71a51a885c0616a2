#include "query/runtimes.h"

#include <string.h>

const lc_runtime_rules *lc_runtime_of_language(uint32_t language) {
    if (language < LC_FIRST_RUNTIME_LANGUAGE) return NULL;
    LC_FOR_RUNTIMES_WITH (id, lc_rules_of, language)
        if (lc_rules_of[id]->language == language) return lc_rules_of[id];
    return NULL;
}

const lc_runtime_rules *lc_runtime_of_source(const char *path) {
    LC_FOR_RUNTIMES_WITH (id, lc_rules_of, extension)
        if (lc_ends_with(path, lc_rules_of[id]->extension)) return lc_rules_of[id];
    return NULL;
}

const lc_runtime_rules *lc_runtime_of_library(const char *path) {
    lc_runtime_id id = lc_runtime_claiming(path);
    return id < LC_RUNTIME_COUNT ? lc_rules_of[id] : NULL;
}

const lc_runtime_rules *lc_runtime_of_interpreter(const char *command) {
    LC_FOR_RUNTIMES_WITH (id, lc_rules_of, interpreter)
        if (strcmp(command, lc_rules_of[id]->interpreter) == 0) return lc_rules_of[id];
    return NULL;
}

const lc_runtime_rules *lc_managed_runtime_in(const lc_profile *profile) {
    const lc_runtime_rules *runtime = NULL;
    for (size_t id = 1; !runtime && id < profile->functions.count; id++)
        runtime = lc_runtime_of_language(profile->functions.items[id].language);
    return runtime;
}

const lc_runtime_rules *lc_collected_runtime_in(const lc_profile *profile) {
    for (size_t id = 1; id < profile->functions.count; id++) {
        const lc_runtime_rules *runtime = lc_runtime_of_language(profile->functions.items[id].language);
        if (runtime && runtime->collector) return runtime;
    }
    return NULL;
}

const char *lc_call_between_ranks(const char *function) {
    LC_FOR_RUNTIMES_WITH (id, lc_rules_of, call_between_ranks) {
        const char *name = lc_rules_of[id]->call_between_ranks(function);
        if (name) return name;
    }
    return NULL;
}

bool lc_is_top_level(const char *function) {
    LC_FOR_RUNTIMES_WITH (id, lc_rules_of, top_level)
        if (strcmp(function, lc_rules_of[id]->top_level) == 0) return true;
    return false;
}

bool lc_is_host_module(const char *module) {
    LC_FOR_RUNTIMES_WITH (id, lc_rules_of, is_host_module)
        if (lc_rules_of[id]->is_host_module(module)) return true;
    return false;
}

bool lc_is_linked_in_runtime(const char *function) {
    LC_FOR_RUNTIMES_WITH (id, lc_rules_of, is_linked_in)
        if (lc_rules_of[id]->is_linked_in(function)) return true;
    return false;
}

bool lc_is_profiler_code(const lc_profile *profile, lc_frame_id frame) {
    LC_FOR_RUNTIMES_WITH (id, lc_rules_of, is_profiler_code)
        if (lc_rules_of[id]->is_profiler_code(profile, frame)) return true;
    return false;
}

bool lc_is_plumbing(const lc_profile *profile, lc_frame_id frame) {
    LC_FOR_RUNTIMES_WITH (id, lc_rules_of, is_plumbing)
        if (lc_rules_of[id]->is_plumbing(profile, frame)) return true;
    return false;
}

bool lc_is_call_machinery(const lc_profile *profile, lc_frame_id frame) {
    LC_FOR_RUNTIMES_WITH (id, lc_rules_of, is_call_machinery)
        if (lc_rules_of[id]->is_call_machinery(profile, frame)) return true;
    return false;
}

bool *lc_find_compiler_stubs(const lc_profile *profile) {
    bool *all = NULL;
    LC_FOR_RUNTIMES_WITH (id, lc_rules_of, find_compiler_stubs) {
        bool *found = lc_rules_of[id]->find_compiler_stubs(profile);
        if (!found) continue;
        for (size_t frame = 0; all && frame < profile->frames.count; frame++) found[frame] |= all[frame];
        free(all);
        all = found;
    }
    return all;
}
