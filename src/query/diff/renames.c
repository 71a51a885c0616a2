#include "query/diff/renames.h"

#include <string.h>

#include "base/map.h"

#define SEVERAL UINT32_MAX

/* A function, by name, that has code in a file or a module. */
typedef struct {
    lc_string container, name;
} resident;

typedef struct {
    const lc_profile *profile;
    size_t string_count;
    LC_ARRAY(resident) residents;
    lc_map is_resident;
    uint32_t *sizes;  /* by string: how many residents it has */
    lc_string *mates; /* by string */
} census;

static census take_census(const lc_profile *profile, lc_rename_kind kind) {
    census run = {.profile = profile, .string_count = lc_strings_count(&profile->strings)};
    run.sizes = lc_alloc(run.string_count, sizeof *run.sizes);
    run.mates = lc_alloc(run.string_count, sizeof *run.mates);
    for (lc_frame_id id = 1; id < profile->frames.count; id++) {
        const lc_function *function = lc_frame_function(profile, id);
        lc_string containers[] = {kind == LC_RENAMED_FILE ? profile->frames.items[id].file : function->module,
                                  kind == LC_RENAMED_FILE ? function->file : 0};
        for (size_t i = 0; i < LC_COUNT_OF(containers); i++) {
            if (!containers[i] || (*lc_map_at(&run.is_resident, lc_pair(containers[i], function->name)))++) continue;
            LC_PUSH(run.residents, (resident){containers[i], function->name});
            run.sizes[containers[i]]++;
        }
    }
    return run;
}

static void free_census(census *run) {
    LC_ARRAY_FREE(run->residents);
    lc_map_free(&run->is_resident);
    free(run->sizes);
}

static bool is_single(const census *run, lc_string container) {
    return container && container != SEVERAL && run->sizes[container] && !run->mates[container];
}

static void pair(census *old, census *new, lc_string from, lc_string to) {
    if (!is_single(old, from) || !is_single(new, to)) return;
    old->mates[from] = to;
    new->mates[to] = from;
}

static void claim(uint32_t *owner, lc_string container) {
    *owner = *owner ? SEVERAL : container;
}

/* From each ending of a path that has no mate, to that path or SEVERAL. */
static lc_map index_endings(const census *run, lc_strings *endings) {
    lc_map owners = {0};
    for (lc_string container = 1; container < run->string_count; container++) {
        if (!is_single(run, container)) continue;
        const char *path = lc_profile_text(run->profile, container);
        for (const char *at = path; *at; at++)
            if (at == path || at[-1] == '/' || at[-1] == '\\')
                claim(lc_map_at(&owners, lc_intern(endings, at)), container);
    }
    return owners;
}

/* Many projects have a utils.c. So a pair must also share a function, unless both are the user's own. */
static void pair_by_ending(census *old, census *new) {
    lc_strings endings = {0};
    lc_map in_old = index_endings(old, &endings), in_new = index_endings(new, &endings), likely = {0};
    for (lc_string ending = 1; ending < lc_strings_count(&endings); ending++) {
        lc_string from = lc_map_get(&in_old, ending), to = lc_map_get(&in_new, ending);
        if (is_single(old, from) && is_single(new, to)) *lc_map_at(&likely, from) = to;
    }
    for (size_t i = 0; i < old->residents.count; i++) {
        resident one = old->residents.items[i];
        lc_string to = lc_map_get(&likely, one.container);
        if (!is_single(new, to)) continue;
        if (lc_map_get(&new->is_resident, lc_pair(to, lc_same_text(old->profile, one.name, new->profile))) ||
            (lc_profile_find_source(old->profile, one.container) && lc_profile_find_source(new->profile, to)))
            pair(old, new, one.container, to);
    }
    lc_map_free(&likely);
    lc_map_free(&in_old);
    lc_map_free(&in_new);
    lc_strings_free(&endings);
}

/* A pair shares more than half of the functions of the smaller. */
static void pair_by_residents(census *old, census *new) {
    lc_map containers = {0}, votes = {0};
    for (size_t i = 0; i < new->residents.count; i++) {
        resident one = new->residents.items[i];
        if (is_single(new, one.container) && one.name) claim(lc_map_at(&containers, one.name), one.container);
    }
    for (size_t i = 0; i < old->residents.count; i++) {
        resident one = old->residents.items[i];
        lc_string to = lc_map_get(&containers, lc_same_text(old->profile, one.name, new->profile));
        if (!is_single(new, to)) continue;
        uint32_t shared = ++*lc_map_at(&votes, lc_pair(one.container, to));
        if (2 * shared > LC_MIN(old->sizes[one.container], new->sizes[to])) pair(old, new, one.container, to);
    }
    lc_map_free(&containers);
    lc_map_free(&votes);
}

lc_string *lc_match_renames(const lc_profile *old, const lc_profile *new, lc_rename_kind kind) {
    census from = take_census(old, kind), to = take_census(new, kind);
    for (lc_string container = 1; container < from.string_count; container++)
        if (from.sizes[container]) pair(&from, &to, container, lc_same_text(old, container, new));
    pair_by_ending(&from, &to);
    pair_by_residents(&from, &to);
    free_census(&from);
    free_census(&to);
    free(to.mates);
    return from.mates;
}
