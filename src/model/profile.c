#include "model/profile.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/hash.h"

lc_profile *lc_profile_new(void) {
    lc_profile *profile = lc_alloc(1, sizeof *profile);
    LC_EXTEND(profile->functions, 1);
    LC_EXTEND(profile->frames, 1);
    LC_EXTEND(profile->stacks, 1);
    LC_PUSH(profile->processes, (lc_process){.rank = -1});
    LC_EXTEND(profile->threads, 1);
    LC_EXTEND(profile->contexts, 1);
    LC_EXTEND(profile->binaries, 1);
    LC_EXTEND(profile->locations, 1);
    return profile;
}

void lc_profile_free(lc_profile *profile) {
    if (!profile) return;
    lc_strings_free(&profile->strings);
    LC_ARRAY_FREE(profile->functions);
    LC_ARRAY_FREE(profile->frames);
    LC_ARRAY_FREE(profile->stacks);
    LC_ARRAY_FREE(profile->processes);
    LC_ARRAY_FREE(profile->threads);
    LC_ARRAY_FREE(profile->contexts);
    LC_ARRAY_FREE(profile->metrics);
    LC_ARRAY_FREE(profile->sources);
    LC_ARRAY_FREE(profile->notes);
    LC_ARRAY_FREE(profile->library_roots);
    LC_ARRAY_FREE(profile->path_rules);
    LC_ARRAY_FREE(profile->findings);
    LC_ARRAY_FREE(profile->edges);
    LC_ARRAY_FREE(profile->binaries);
    LC_ARRAY_FREE(profile->locations);
    LC_ARRAY_FREE(profile->instructions);
    LC_ARRAY_FREE(profile->loops);
    lc_samples_free(&profile->samples);
    lc_index_free(&profile->function_index);
    lc_index_free(&profile->frame_index);
    lc_index_free(&profile->stack_index);
    lc_index_free(&profile->context_index);
    lc_index_free(&profile->finding_index);
    lc_index_free(&profile->binary_index);
    lc_index_free(&profile->location_index);
    lc_map_free(&profile->namesakes.modules);
    lc_arena_free(&profile->arena);
    free(profile);
}

/* The id of the row equal to `row`; or else `count`, which is then indexed for the caller to push.
   Rows are compared as bytes, so their types have no padding. */
static inline uint32_t find_or_index(lc_index *index, const void *rows, size_t count, const void *row, size_t size) {
    const char *bytes = rows;
    for (size_t id = index->count + 1; id < count; id++)
        lc_index_add(index, lc_hash_bytes(bytes + id * size, size), (uint32_t)id);
    uint64_t hash = lc_hash_bytes(row, size);
    lc_index_search search = lc_index_start(hash);
    for (uint32_t id; (id = lc_index_next(index, &search));)
        if (memcmp(bytes + id * size, row, size) == 0) return id;
    lc_index_add(index, hash, (uint32_t)count);
    return (uint32_t)count;
}

#define FIND_OR_INDEX(index, table, row) find_or_index(&(index), (table).items, (table).count, &(row), sizeof(row))

#define SEVERAL_MODULES UINT32_MAX

void lc_profile_index_namesakes(lc_profile *profile) {
    while (profile->namesakes.count < profile->functions.count) {
        const lc_function *function = &profile->functions.items[profile->namesakes.count++];
        if (!(function->flags & LC_FUNCTION_MODULE_KNOWN) || !function->file) continue;
        uint32_t *module = lc_map_at(&profile->namesakes.modules, lc_pair(function->name, function->file));
        *module = !*module || *module == function->module ? function->module : SEVERAL_MODULES;
    }
}

bool lc_has_namesake_in_file(const lc_profile *profile, const lc_function *function) {
    return function->module &&
           lc_map_get(&profile->namesakes.modules, lc_pair(function->name, function->file)) == SEVERAL_MODULES;
}

lc_function_id lc_profile_add_function(lc_profile *profile, lc_function function) {
    lc_function_id id = FIND_OR_INDEX(profile->function_index, profile->functions, function);
    if (id == profile->functions.count) LC_PUSH(profile->functions, function);
    lc_profile_index_namesakes(profile);
    return id;
}

lc_frame_id lc_profile_add_frame(lc_profile *profile, lc_frame frame) {
    lc_frame_id id = FIND_OR_INDEX(profile->frame_index, profile->frames, frame);
    if (id == profile->frames.count) LC_PUSH(profile->frames, frame);
    return id;
}

lc_stack_id lc_profile_add_stack(lc_profile *profile, lc_stack_id parent, lc_frame_id frame) {
    lc_stack stack = {parent, frame};
    lc_stack_id id = FIND_OR_INDEX(profile->stack_index, profile->stacks, stack);
    if (id == profile->stacks.count) LC_PUSH(profile->stacks, stack);
    return id;
}

lc_context_id lc_profile_add_context(lc_profile *profile, lc_context context) {
    lc_context_id id = FIND_OR_INDEX(profile->context_index, profile->contexts, context);
    if (id == profile->contexts.count) LC_PUSH(profile->contexts, context);
    return id;
}

lc_binary_id lc_profile_add_binary(lc_profile *profile, lc_binary_identity binary) {
    lc_binary_id id = FIND_OR_INDEX(profile->binary_index, profile->binaries, binary);
    if (id == profile->binaries.count) LC_PUSH(profile->binaries, binary);
    return id;
}

lc_location_id lc_profile_add_location(lc_profile *profile, lc_location location) {
    lc_location_id id = FIND_OR_INDEX(profile->location_index, profile->locations, location);
    if (id == profile->locations.count) LC_PUSH(profile->locations, location);
    return id;
}

lc_process_id lc_profile_add_process(lc_profile *profile, lc_process process) {
    LC_PUSH(profile->processes, process);
    return (lc_process_id)profile->processes.count - 1;
}

lc_thread_id lc_profile_add_thread(lc_profile *profile, lc_thread thread) {
    LC_PUSH(profile->threads, thread);
    return (lc_thread_id)profile->threads.count - 1;
}

static lc_frame_id add_stand_in(lc_profile *profile, const char *name, uint32_t flags) {
    lc_function function = {.name = lc_profile_intern(profile, name), .flags = flags};
    return lc_profile_add_frame(profile, (lc_frame){.function = lc_profile_add_function(profile, function)});
}

lc_stack_id lc_profile_zone_named(lc_profile *profile, lc_string name) {
    if (!name) return 0;
    return lc_profile_add_stack(profile, 0, add_stand_in(profile, lc_profile_text(profile, name), LC_FUNCTION_ZONE));
}

lc_stack_id lc_profile_truncated_root(lc_profile *profile) {
    return lc_profile_add_stack(profile, 0, add_stand_in(profile, "[truncated]", LC_FUNCTION_TRUNCATED));
}

lc_frame_id lc_profile_kernel_frame(lc_profile *profile) {
    return add_stand_in(profile, "[kernel]", LC_FUNCTION_KERNEL);
}

bool lc_profile_find_metric(const lc_profile *profile, const char *name, lc_metric_id *id) {
    for (lc_metric_id metric = 0; metric < profile->metrics.count; metric++) {
        if (strcmp(lc_profile_text(profile, profile->metrics.items[metric].name), name) != 0) continue;
        *id = metric;
        return true;
    }
    return false;
}

bool lc_profile_add_metric(lc_profile *profile, const char *name, const char *unit, lc_metric_id *id) {
    if (lc_profile_find_metric(profile, name, id)) return true;
    if (profile->metrics.count == LC_MAX_METRICS) return false;
    lc_metric metric = {.name = lc_profile_intern(profile, name)};
    metric.unit = lc_profile_intern(profile, unit);
    *id = (lc_metric_id)profile->metrics.count;
    LC_PUSH(profile->metrics, metric);
    return true;
}

void lc_profile_add_source(lc_profile *profile, lc_source source) {
    source.text = lc_arena_text(&profile->arena, source.text, source.length);
    LC_PUSH(profile->sources, source);
}

const lc_source *lc_profile_find_source(const lc_profile *profile, lc_string path) {
    for (size_t i = profile->sources.count; i-- > 0;)
        if (profile->sources.items[i].path == path) return &profile->sources.items[i];
    return NULL;
}

static bool holds(const lc_string *ids, size_t count, lc_string id) {
    for (size_t i = 0; i < count; i++)
        if (ids[i] == id) return true;
    return false;
}

void lc_profile_add_note(lc_profile *profile, const char *format, ...) {
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    lc_string note = lc_profile_intern(profile, text);
    if (!holds(profile->notes.items, profile->notes.count, note)) LC_PUSH(profile->notes, note);
}

void lc_profile_add_library_root(lc_profile *profile, const char *folder) {
    lc_string root = lc_profile_intern(profile, folder);
    if (!holds(profile->library_roots.items, profile->library_roots.count, root)) LC_PUSH(profile->library_roots, root);
}

void lc_profile_add_path_rule(lc_profile *profile, lc_path_rule rule) {
    /* The later of two rules for one path decides, so only the last one for that path can stand in for this one. */
    for (size_t i = profile->path_rules.count; i-- > 0;) {
        const lc_path_rule *known = &profile->path_rules.items[i];
        if (known->path != rule.path || known->settings != rule.settings) continue;
        if (known->kind == rule.kind) return;
        if (known->kind <= LC_PATH_LIBRARY && rule.kind <= LC_PATH_LIBRARY) break;
    }
    LC_PUSH(profile->path_rules, rule);
}

void lc_profile_copy_path_rules(lc_profile *profile, const lc_profile *from) {
    for (size_t i = 0; i < from->path_rules.count; i++) {
        lc_path_rule rule = from->path_rules.items[i];
        rule.path = lc_profile_intern(profile, lc_profile_text(from, rule.path));
        rule.settings = lc_profile_intern(profile, lc_profile_text(from, rule.settings));
        lc_profile_add_path_rule(profile, rule);
    }
}

void lc_profile_add_finding(lc_profile *profile, lc_finding finding) {
    /* An index has no id for row 0, which is a real row here. */
    if (profile->findings.count) {
        if (memcmp(profile->findings.items, &finding, sizeof finding) == 0) return;
        if (FIND_OR_INDEX(profile->finding_index, profile->findings, finding) < profile->findings.count) return;
    }
    LC_PUSH(profile->findings, finding);
}
