#include "ui/tui/inquiry.h"

#include <string.h>

#include "format/format.h"
#include "os/clock.h"
#include "os/heap.h"

enum { RECENT_SECONDS = 5, TENTH = 100 * 1000 * 1000 };

static lc_query copy_of(const lc_query *query) {
    lc_query copy = *query;
    memset(&copy.filters, 0, sizeof copy.filters);
    for (size_t i = 0; i < query->filters.count; i++) LC_PUSH(copy.filters, query->filters.items[i]);
    return copy;
}

static void drop_selection(lc_inquiry *inquiry) {
    if (!inquiry->selection.profile) return;
    lc_summary_free(&inquiry->summary);
    LC_ARRAY_FREE(inquiry->lines);
    if (inquiry->old_profile)
        lc_diff_free(&inquiry->diff);
    else
        lc_selection_free(&inquiry->selection);
    inquiry->selection = (lc_selection){0};
}

static bool compare(lc_inquiry *inquiry, const lc_profile *profile, lc_error *error) {
    if (!inquiry->join || profile != inquiry->profile) {
        lc_join_free(inquiry->join);
        inquiry->join = lc_join_runs(inquiry->old_profile, profile);
    }
    if (!lc_select_diff(inquiry->join, &inquiry->query, &inquiry->diff, error)) {
        /* It may borrow a profile that is about to be freed. */
        lc_join_free(inquiry->join);
        inquiry->join = NULL;
        return false;
    }
    inquiry->selection = inquiry->diff.runs[LC_NEW].costs;
    inquiry->summary = lc_summarise_diff(&inquiry->diff);
    return true;
}

static bool select_in(lc_inquiry *inquiry, const lc_profile *profile, lc_error *error) {
    lc_query *query = &inquiry->query;
    if (inquiry->recent_only) {
        query->by_time = true;
        query->from = LC_MAX(profile->info.duration - RECENT_SECONDS * LC_SECOND, 0) / TENTH * TENTH;
        query->to = INT64_MAX;
    }
    /* Two selections at once would be a large part of our memory. */
    drop_selection(inquiry);
    if (inquiry->old_profile) return compare(inquiry, profile, error);
    if (!lc_select_with(&inquiry->cache, profile, query, &inquiry->selection, error)) {
        inquiry->selection = (lc_selection){0};
        return false;
    }
    inquiry->summary = lc_summarise(&inquiry->selection);
    if (inquiry->selection.rank_count) inquiry->lines = lc_group_by(&inquiry->selection, LC_BY_LINE);
    return true;
}

/* For a query that has worked on this profile before. */
static void select_again(lc_inquiry *inquiry) {
    lc_error ignored;
    select_in(inquiry, inquiry->profile, &ignored);
}

static bool read_file(lc_inquiry *inquiry, lc_error *error) {
    lc_follower_begin_reading(&inquiry->file, inquiry->path);
    lc_profile *profile = lc_load_profile(inquiry->path, false, error);
    /* Only now, because the columns of samples grow best in mappings of their own. */
    if (!inquiry->profile) lc_prepare_heap_for_queries();
    if (profile) lc_lint_attach(inquiry->lint, profile);
    lc_selection_cache_free(&inquiry->cache);
    bool selected = profile && select_in(inquiry, profile, error);
    if (!selected) lc_selection_cache_free(&inquiry->cache);
    lc_profile_free(selected ? inquiry->profile : profile);
    if (selected) inquiry->profile = profile;
    if (!inquiry->selection.profile && inquiry->profile) select_again(inquiry);
    lc_follower_end_reading(&inquiry->file, selected ? profile : NULL);
    return selected;
}

bool lc_inquiry_open(lc_inquiry *inquiry, const lc_tui_options *options, lc_error *error) {
    *inquiry = (lc_inquiry){.path = options->path,
                            .old_path = options->old_path,
                            .lint = options->lint,
                            .query = copy_of(options->query),
                            .recent_only = options->recent_only};
    if (inquiry->old_path) inquiry->old_profile = lc_load_profile(inquiry->old_path, false, error);
    if ((inquiry->old_path && !inquiry->old_profile) || !read_file(inquiry, error)) {
        lc_inquiry_free(inquiry);
        return false;
    }
    return true;
}

void lc_inquiry_free(lc_inquiry *inquiry) {
    drop_selection(inquiry);
    lc_selection_cache_free(&inquiry->cache);
    lc_join_free(inquiry->join);
    lc_profile_free(inquiry->old_profile);
    lc_profile_free(inquiry->profile);
    LC_ARRAY_FREE(inquiry->query.filters);
    for (size_t i = 0; i < inquiry->history.count; i++) LC_ARRAY_FREE(inquiry->history.items[i].query.filters);
    LC_ARRAY_FREE(inquiry->history);
    lc_arena_free(&inquiry->arena);
}

bool lc_inquiry_is_live(const lc_inquiry *inquiry) {
    return lc_follower_is_live(&inquiry->file, inquiry->path);
}

bool lc_inquiry_is_stale(const lc_inquiry *inquiry) {
    return lc_follower_is_due(&inquiry->file, inquiry->path);
}

bool lc_inquiry_reload(lc_inquiry *inquiry, lc_error *error) {
    return read_file(inquiry, error);
}

lc_query *lc_inquiry_edit(lc_inquiry *inquiry) {
    lc_past_query before = {copy_of(&inquiry->query), inquiry->recent_only};
    LC_PUSH(inquiry->history, before);
    return &inquiry->query;
}

static void go_back(lc_inquiry *inquiry) {
    LC_ARRAY_FREE(inquiry->query.filters);
    lc_past_query before = inquiry->history.items[--inquiry->history.count];
    inquiry->query = before.query;
    inquiry->recent_only = before.recent_only;
}

bool lc_inquiry_apply(lc_inquiry *inquiry, lc_error *error) {
    if (select_in(inquiry, inquiry->profile, error)) return true;
    go_back(inquiry);
    select_again(inquiry);
    return false;
}

bool lc_inquiry_undo(lc_inquiry *inquiry, lc_error *error) {
    if (!inquiry->history.count) return lc_fail(error, "There is nothing to undo.");
    go_back(inquiry);
    if (select_in(inquiry, inquiry->profile, error)) return true;
    /* It named a metric of a recording that has since been replaced. */
    inquiry->query.metric = NULL;
    select_again(inquiry);
    return false;
}
