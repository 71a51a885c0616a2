#include "query/parallel/roles.h"

#include "query/causes/classifier.h"
#include "query/filter/mine.h"

enum { MOST_REGIONS = 1 << 24 };

static lc_parallel_call kind_of_call(const char *name) {
    LC_FOR_RUNTIMES_WITH (id, lc_rules_of, fork_joins)
        for (const lc_fork_join_rule *rule = lc_rules_of[id]->fork_joins; rule->functions; rule++)
            if (lc_matches_any(rule->functions, name)) return (lc_parallel_call){.fork_join = rule};
    return (lc_parallel_call){.is_exchange = lc_call_between_ranks(name) != NULL};
}

/* The frames of one function and file are alike in both, and most frames have such a twin. */
static void add_frames(lc_roles *roles, const lc_profile *profile) {
    size_t first = LC_MAX(roles->marks.count, (size_t)1);
    LC_EXTEND(roles->marks, profile->frames.count);
    LC_EXTEND(roles->calls, profile->frames.count);
    lc_map twins[2] = {{0}};
    for (lc_frame_id id = (lc_frame_id)first; id < profile->frames.count; id++) {
        const lc_frame *frame = &profile->frames.items[id];
        uint32_t *twin = lc_map_at(&twins[frame->line != 0], lc_pair(frame->function, frame->file));
        if (*twin) {
            roles->marks.items[id] = roles->marks.items[*twin];
            roles->calls.items[id] = roles->calls.items[*twin];
            continue;
        }
        *twin = id;
        const lc_function *function = lc_frame_function(profile, id);
        if (function->flags & (LC_FUNCTION_KERNEL | LC_FUNCTION_COMPILED)) continue;
        roles->marks.items[id].mine = lc_frame_is_mine(profile, id);
        if (!roles->marks.items[id].mine)
            roles->calls.items[id] = kind_of_call(lc_profile_text(profile, function->name));
    }
    for (size_t i = 0; i < LC_COUNT_OF(twins); i++) lc_map_free(&twins[i]);
}

static uint64_t region_key(lc_frame line, bool is_fork_join) {
    return lc_pair(line.file, line.line << 1 | is_fork_join);
}

uint32_t lc_fork_join_at(const lc_roles *roles, lc_frame line) {
    return lc_map_get(&roles->regions_by_line, region_key(line, true));
}

static uint32_t region_at(lc_roles *roles, const lc_profile *profile, lc_frame_id line, const lc_fork_join_rule *rule) {
    uint32_t *row = lc_map_at(&roles->regions_by_line, region_key(profile->frames.items[line], rule));
    if (!*row && roles->regions.count < MOST_REGIONS) {
        *row = (uint32_t)roles->regions.count;
        LC_PUSH(roles->regions, (lc_region){line, rule, NULL});
    }
    return *row;
}

static void enter_fork_join(lc_roles *roles, const lc_profile *profile, lc_stack_role *role,
                            const lc_fork_join_rule *rule) {
    lc_region *outer = &roles->regions.items[role->region];
    if (outer->rule && !(role->in_body && !outer->rule->is_library_work)) return;
    if (outer->rule) {
        role->is_nested = true;
        outer->inner = rule;
        return;
    }
    role->region = region_at(roles, profile, role->line, rule);
    role->in_team = role->is_main;
    role->in_body = rule->is_library_work;
    role->is_main = role->in_worker = false;
    roles->has_teams |= role->in_team;
}

static lc_activity_kind activity_of(lc_stack_role role, lc_stack_cause cause) {
    if (cause.idle) return LC_IDLES;
    if (role.in_exchange) return LC_SPINS;
    if (cause.cause == LC_CAUSE_SPIN) return role.in_worker && !role.in_body ? LC_IDLES : LC_SPINS;
    return cause.cause == LC_CAUSE_LOCK && role.region ? LC_SPINS : LC_WORKS;
}

static bool is_pool_binary(const char *module) {
    LC_FOR_RUNTIMES_WITH (id, lc_rules_of, pool_binaries)
        for (const char *const *start = lc_rules_of[id]->pool_binaries; *start; start++)
            if (lc_starts_with(module, *start)) return true;
    return false;
}

/* Without the agent, as after `attach`, a thread's stack does not continue that of its starter. A stripped C library
   has no names there either, and then only a pool's threads are known. */
static bool starts_thread(const lc_profile *profile, lc_stack stack) {
    const lc_stack *stacks = profile->stacks.items;
    if (stacks[stacks[stack.parent].parent].parent) return false;
    const lc_function *function = lc_frame_function(profile, stack.frame),
                      *caller = lc_frame_function(profile, stacks[stack.parent].frame);
    return lc_matches_any("clone clone3 __clone __clone3 start_thread", lc_profile_text(profile, function->name)) ||
           (lc_starts_with(lc_profile_text(profile, caller->module), "libc.so") &&
            is_pool_binary(lc_profile_text(profile, function->module)));
}

static lc_stack_role role_of(lc_roles *roles, const lc_profile *profile, lc_stack_id id) {
    lc_stack stack = profile->stacks.items[id];
    lc_stack_role role = roles->of.items[stack.parent];
    if (profile->frames.items[stack.frame].flags & LC_FRAME_CONTINUES ||
        (role.is_main && !role.line && starts_thread(profile, stack))) {
        if (!role.region) role.region = region_at(roles, profile, role.line, NULL);
        role.is_main = false;
        role.in_worker = true;
    }
    if (roles->marks.items[stack.frame].mine) {
        role.line = stack.frame;
        role.in_exchange = false;
        role.in_body = role.region != 0;
    }
    lc_parallel_call call = roles->calls.items[stack.frame];
    if (call.fork_join) enter_fork_join(roles, profile, &role, call.fork_join);
    role.in_exchange |= call.is_exchange;
    role.activity = activity_of(role, roles->causes.items[id]);
    const lc_fork_join_rule *rule = roles->regions.items[role.region].rule;
    /* A library's worker spins in the same code between jobs as within one. */
    if (role.activity == LC_SPINS && role.in_worker && rule && rule->is_library_work) role.activity = LC_IDLES;
    return role;
}

void lc_roles_update(lc_roles *roles, const lc_profile *profile) {
    size_t first = LC_MAX(roles->of.count, (size_t)1), count = profile->stacks.count;
    LC_EXTEND(roles->regions, 1);
    LC_EXTEND(roles->of, count);
    roles->of.items[0].is_main = true;
    LC_EXTEND(roles->causes, count);
    if (lc_profile_measures(profile, LC_MEASURE_WALL)) LC_EXTEND(roles->waits, count);
    if (first == count) return;
    add_frames(roles, profile);
    lc_extend_stack_causes(profile, roles->marks.items, false, roles->causes.items, first);
    if (roles->waits.count) lc_extend_stack_causes(profile, roles->marks.items, true, roles->waits.items, first);
    for (size_t id = first; id < count; id++) {
        __builtin_prefetch(&roles->of.items[lc_parent_ahead(profile, id)]);
        roles->of.items[id] = role_of(roles, profile, (lc_stack_id)id);
    }
}

void lc_roles_free(lc_roles *roles) {
    LC_ARRAY_FREE(roles->of);
    LC_ARRAY_FREE(roles->causes);
    LC_ARRAY_FREE(roles->waits);
    LC_ARRAY_FREE(roles->regions);
    LC_ARRAY_FREE(roles->marks);
    LC_ARRAY_FREE(roles->calls);
    lc_map_free(&roles->regions_by_line);
}
