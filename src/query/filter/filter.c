#include "query/filter/filter.h"

#include <stdio.h>
#include <string.h>

#include "base/map.h"
#include "base/shell_word.h"
#include "query/filter/mine.h"
#include "query/filter/pattern.h"
#include "query/nearest.h"
#include "query/path.h"
#include "query/runtimes.h"

static lc_buffer no_match(const lc_filter *filter, const char *what) {
    lc_buffer sentence = {0};
    lc_buffer_format(&sentence, "--%s ", lc_filter_name(filter->kind));
    lc_write_shell_word(&sentence, filter->text);
    lc_buffer_format(&sentence, " matches no %s.", what);
    return sentence;
}

static void warn(lc_selection *selection, lc_buffer sentence) {
    LC_PUSH(selection->warnings, lc_buffer_text(&sentence));
}

static bool *match_frames(lc_selection *selection, const lc_filter *filter, lc_error *error) {
    const lc_profile *profile = selection->profile;
    bool *matches = lc_pattern_match(profile, filter->text, error);
    if (!matches || memchr(matches, true, profile->frames.count)) return matches;
    lc_buffer sentence = no_match(filter, lc_pattern_is_zone(filter->text) ? "zone" : "frame");
    lc_pattern_suggest(profile, filter->text, &sentence);
    warn(selection, sentence);
    return matches;
}

static bool is_correction(const lc_filter *filter) {
    return filter->kind == LC_FILTER_MINE || filter->kind == LC_FILTER_LIBRARY;
}

/* Sets `used` for each filter that covers the frame. */
static bool is_mine(const lc_profile *profile, const lc_query *query, lc_frame_id frame, bool *used) {
    lc_ownership ownership = lc_frame_ownership(profile, frame);
    for (size_t i = 0; i < query->filters.count; i++) {
        const lc_filter *filter = &query->filters.items[i];
        if (is_correction(filter))
            used[i] |= lc_correct_ownership(&ownership, profile, frame, filter->text, filter->kind == LC_FILTER_MINE);
    }
    return ownership.mine;
}

/* Whether a cost of the chosen metric has a frame of mine on its stack. */
static bool metric_has_mine(const lc_selection *selection) {
    const lc_profile *profile = selection->profile;
    bool *under_mine = lc_alloc(profile->stacks.count, sizeof *under_mine), found = false;
    for (size_t id = 1; id < profile->stacks.count; id++)
        under_mine[id] =
            under_mine[profile->stacks.items[id].parent] || selection->marks[profile->stacks.items[id].frame].mine;
    for (size_t row = 0; !found && selection->scope.weights && row < profile->samples.count; row++)
        found = selection->scope.weights[row] != 0 && under_mine[profile->samples.stacks[row]];
    free(under_mine);
    return found;
}

static void mark_mine(lc_selection *selection, const lc_query *query) {
    const lc_profile *profile = selection->profile;
    bool *used = lc_alloc(query->filters.count, sizeof *used);
    enum { LIBRARY = 1, HOST, MINE };
    lc_map verdicts[4] = {{0}}; /* by what decides besides the two paths */
    selection->nothing_mine = true;
    for (lc_frame_id id = 1; id < profile->frames.count; id++) {
        const lc_function *function = lc_frame_function(profile, id);
        if (function->flags & (LC_FUNCTION_KERNEL | LC_FUNCTION_COMPILED)) continue;
        if (function->flags & LC_FUNCTION_ZONE) {
            selection->marks[id].mine = !(function->flags & LC_FUNCTION_ON_GPU);
            continue;
        }
        bool host_module = lc_is_host_module(lc_profile_text(profile, function->module));
        uint32_t *verdict = lc_map_at(&verdicts[2 * host_module + lc_frame_has_source(profile, id)],
                                      lc_pair(profile->frames.items[id].file, function->binary));
        if (!*verdict)
            *verdict = is_mine(profile, query, id, used) ? MINE : lc_frame_is_host(profile, id) ? HOST : LIBRARY;
        selection->marks[id].mine = *verdict == MINE;
        selection->marks[id].host = *verdict == HOST;
        if (*verdict == MINE) selection->nothing_mine = false;
    }
    bool *stubs = lc_find_compiler_stubs(profile);
    for (size_t id = 1; stubs && id < profile->frames.count; id++) selection->marks[id].mine &= !stubs[id];
    free(stubs);
    /* The metrics of another tool's file may share no frame: in a browser's trace, only JavaScript's samples have
       lines. Where there are edges, my frames have costs without being on any stack. */
    if (!selection->nothing_mine && profile->info.origin && profile->metrics.count > 1 && !profile->edges.count)
        selection->nothing_mine = !metric_has_mine(selection);
    for (size_t i = 0; i < query->filters.count; i++)
        if (is_correction(&query->filters.items[i]) && !used[i])
            warn(selection, no_match(&query->filters.items[i], "source file or binary"));
    for (size_t i = 0; i < LC_COUNT_OF(verdicts); i++) lc_map_free(&verdicts[i]);
    free(used);
}

/* A cause belongs to a sample and not to a frame, so every filter that names one chooses samples. */
static lc_cause cause_of(const lc_filter *filter) {
    return is_correction(filter) || filter->kind == LC_FILTER_THREAD ? LC_CAUSE_NONE : lc_pattern_cause(filter->text);
}

/* So does a zone. */
static bool names_zone(const lc_filter *filter) {
    return !is_correction(filter) && filter->kind != LC_FILTER_THREAD && lc_pattern_is_zone(filter->text);
}

static bool chooses_samples(const lc_filter *filter) {
    return cause_of(filter) || names_zone(filter);
}

static bool keeps_matches(const lc_filter *filter) {
    return filter->kind == LC_FILTER_UNDER || filter->kind == LC_FILTER_ONLY;
}

bool lc_asks_for_cause(const lc_query *query, lc_cause cause) {
    for (size_t i = 0; i < query->filters.count; i++)
        if (keeps_matches(&query->filters.items[i]) && cause_of(&query->filters.items[i]) == cause) return true;
    return false;
}

static bool filters_frames(const lc_query *query, lc_filter_kind kind) {
    for (size_t i = 0; i < query->filters.count; i++)
        if (query->filters.items[i].kind == kind && !chooses_samples(&query->filters.items[i])) return true;
    return false;
}

static bool give_role(lc_selection *selection, const lc_query *query, lc_filter_kind kind, lc_role role,
                      lc_error *error) {
    for (size_t i = 0; i < query->filters.count; i++) {
        if (query->filters.items[i].kind != kind || chooses_samples(&query->filters.items[i])) continue;
        bool *matches = match_frames(selection, &query->filters.items[i], error);
        if (!matches) return false;
        for (size_t id = 1; id < selection->profile->frames.count; id++)
            if (matches[id]) selection->marks[id].role = (uint8_t)role;
        free(matches);
    }
    return true;
}

bool lc_mark_frames(lc_selection *selection, const lc_query *query, lc_error *error) {
    size_t count = selection->profile->frames.count;
    selection->marks = lc_alloc(count, sizeof *selection->marks);
    mark_mine(selection, query);
    bool only = filters_frames(query, LC_FILTER_ONLY);
    selection->shows_libraries = only || query->all || selection->nothing_mine;
    selection->only_mine = !selection->shows_libraries && !filters_frames(query, LC_FILTER_HIDE);
    for (size_t id = 0; id < count; id++) {
        lc_frame_mark *mark = &selection->marks[id];
        bool is_mark = lc_frame_function(selection->profile, (lc_frame_id)id)->flags & LC_FUNCTION_KERNEL;
        bool is_machinery = !selection->shows_libraries && lc_is_call_machinery(selection->profile, (lc_frame_id)id);
        bool stands_in = lc_frame_function(selection->profile, (lc_frame_id)id)->flags & LC_FUNCTION_NOTHING_RAN;
        mark->role = only || !id || is_mark || is_machinery || mark->host    ? LC_ROLE_HIDDEN
                     : mark->mine || stands_in || selection->shows_libraries ? LC_ROLE_SHOWN
                                                                             : LC_ROLE_CALLED;
    }
    return give_role(selection, query, LC_FILTER_ONLY, LC_ROLE_SHOWN, error) &&
           give_role(selection, query, LC_FILTER_HIDE, LC_ROLE_HIDDEN, error);
}

static void drop_stacks(const lc_profile *profile, const bool *matches, bool wanted, uint32_t verdict,
                        uint32_t *verdicts) {
    bool *under = lc_alloc(profile->stacks.count, sizeof *under);
    for (size_t id = 0; id < profile->stacks.count; id++) {
        lc_stack stack = profile->stacks.items[id];
        under[id] = under[stack.parent] | matches[stack.frame];
        if (under[id] != wanted && !verdicts[id]) verdicts[id] = verdict;
    }
    free(under);
}

static void drop_causes(const lc_profile *profile, const lc_query *query, uint32_t index,
                        const lc_stack_cause *stack_causes, uint32_t *verdicts) {
    const lc_filter *filter = &query->filters.items[index];
    bool named[LC_CAUSE_COUNT] = {false}, wanted = keeps_matches(filter);
    named[cause_of(filter)] = true;
    for (size_t i = 0; filter->kind == LC_FILTER_ONLY && i < query->filters.count; i++)
        if (query->filters.items[i].kind == LC_FILTER_ONLY) named[cause_of(&query->filters.items[i])] = true;
    named[LC_CAUSE_NONE] = false;
    for (size_t id = 0; id < profile->stacks.count; id++)
        if (named[stack_causes[id].cause] != wanted && !verdicts[id]) verdicts[id] = index + 1;
}

uint32_t *lc_filter_stacks(lc_selection *selection, const lc_query *query, const lc_stack_cause *stack_causes,
                           lc_error *error) {
    uint32_t *verdicts = lc_alloc(selection->profile->stacks.count, sizeof *verdicts);
    for (uint32_t i = 0; i < query->filters.count; i++) {
        const lc_filter *filter = &query->filters.items[i];
        if (cause_of(filter)) {
            drop_causes(selection->profile, query, i, stack_causes, verdicts);
            continue;
        }
        if ((filter->kind != LC_FILTER_UNDER && filter->kind != LC_FILTER_NOT_UNDER) || names_zone(filter)) continue;
        bool *matches = match_frames(selection, filter, error);
        if (!matches) {
            free(verdicts);
            return NULL;
        }
        drop_stacks(selection->profile, matches, filter->kind == LC_FILTER_UNDER, i + 1, verdicts);
        free(matches);
    }
    return verdicts;
}

static void match_threads(lc_selection *selection, const lc_filter *filter, bool *matches) {
    const lc_profile *profile = selection->profile;
    lc_nearest nearest = {.wanted = filter->text};
    bool found = false;
    for (size_t id = 1; id < profile->threads.count; id++) {
        const char *name = lc_profile_text(profile, profile->threads.items[id].name);
        char tid[16];
        (void)snprintf(tid, sizeof tid, "%u", profile->threads.items[id].tid);
        if (strcmp(name, filter->text) == 0 || strcmp(tid, filter->text) == 0) found = matches[id] = true;
        if (!found) lc_nearest_offer(&nearest, name);
    }
    if (found) return;
    lc_buffer sentence = no_match(filter, "thread");
    lc_nearest_suggest(&nearest, &sentence);
    if (!nearest.count) lc_buffer_add_text(&sentence, " For their names, see linecost top --by thread.");
    warn(selection, sentence);
}

/* The patterns have been checked by now. */
static void drop_zones(lc_selection *selection, const lc_query *query, uint32_t index, uint32_t *verdicts) {
    const lc_profile *profile = selection->profile;
    const lc_filter *filter = &query->filters.items[index];
    lc_error error;
    bool *matches = match_frames(selection, filter, &error);
    uint32_t *by_path = lc_alloc(profile->stacks.count, sizeof *by_path);
    if (matches) drop_stacks(profile, matches, keeps_matches(filter), index + 1, by_path);
    for (size_t id = 0; id < profile->contexts.count; id++)
        if (!verdicts[id]) verdicts[id] = by_path[profile->contexts.items[id].zones];
    free(by_path);
    free(matches);
}

uint32_t *lc_filter_contexts(lc_selection *selection, const lc_query *query) {
    const lc_profile *profile = selection->profile;
    size_t count = profile->contexts.count;
    bool *matches = lc_alloc(profile->threads.count, sizeof *matches);
    uint32_t *verdicts = lc_alloc(count, sizeof *verdicts), verdict = 0;
    for (uint32_t i = 0; i < query->filters.count; i++) {
        if (query->filters.items[i].kind != LC_FILTER_THREAD) continue;
        match_threads(selection, &query->filters.items[i], matches);
        verdict = i + 1;
    }
    for (size_t id = 0; id < count; id++) verdicts[id] = matches[profile->contexts.items[id].thread] ? 0 : verdict;
    for (uint32_t i = 0; i < query->filters.count; i++)
        if (names_zone(&query->filters.items[i])) drop_zones(selection, query, i, verdicts);
    free(matches);
    return verdicts;
}
