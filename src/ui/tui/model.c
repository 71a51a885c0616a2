#include "ui/tui/model.h"

#include <string.h>

#include "format/format.h"
#include "os/clock.h"
#include "os/heap.h"
#include "query/parallel/elapsed.h"

enum { RECENT_SECONDS = 5, TENTH = 100 * 1000 * 1000 };

static lc_query copy_of(const lc_query *query) {
    lc_query copy = *query;
    memset(&copy.filters, 0, sizeof copy.filters);
    for (size_t i = 0; i < query->filters.count; i++) LC_PUSH(copy.filters, query->filters.items[i]);
    return copy;
}

static void drop_selection(lc_tui_model *model) {
    if (!model->selection.profile) return;
    lc_summary_free(&model->summary);
    LC_ARRAY_FREE(model->lines);
    if (model->old_profile)
        lc_diff_free(&model->diff);
    else
        lc_selection_free(&model->selection);
    model->selection = (lc_selection){0};
}

static bool compare(lc_tui_model *model, const lc_profile *profile, lc_error *error) {
    if (!model->join || profile != model->profile) {
        lc_join_free(model->join);
        model->join = lc_join_runs(model->old_profile, profile);
    }
    if (!lc_select_diff(model->join, &model->query, &model->diff, error)) {
        /* It may borrow a profile that is about to be freed. */
        lc_join_free(model->join);
        model->join = NULL;
        return false;
    }
    model->selection = model->diff.runs[LC_NEW].costs;
    model->summary = lc_summarise_diff(&model->diff);
    return true;
}

static bool select_in(lc_tui_model *model, const lc_profile *profile, lc_error *error) {
    lc_query *query = &model->query;
    if (model->recent_only) {
        query->by_time = true;
        query->from = LC_MAX(profile->info.duration - RECENT_SECONDS * LC_SECOND, 0) / TENTH * TENTH;
        query->to = INT64_MAX;
    }
    /* Two selections at once would be a large part of our memory. */
    drop_selection(model);
    if (model->old_profile) return compare(model, profile, error);
    if (!lc_select_with(&model->cache, profile, query, &model->selection, error)) {
        model->selection = (lc_selection){0};
        return false;
    }
    model->summary = lc_summarise(&model->selection);
    if (model->selection.rank_count) model->lines = lc_group_by(&model->selection, LC_BY_LINE);
    return true;
}

/* For a query that has worked on this profile before. */
static void select_again(lc_tui_model *model) {
    lc_error ignored;
    select_in(model, model->profile, &ignored);
}

static bool read_file(lc_tui_model *model, lc_error *error) {
    lc_follower_begin_reading(&model->file, model->path);
    lc_profile *profile = lc_load_profile(model->path, false, error);
    lc_offer_elapsed(profile, model->query.metric);
    /* Only now, because the columns of samples grow best in mappings of their own. */
    if (!model->profile) lc_prepare_heap_for_queries();
    if (profile) lc_lint_attach(model->lint, profile);
    lc_selection_cache_free(&model->cache);
    bool selected = profile && select_in(model, profile, error);
    if (!selected) lc_selection_cache_free(&model->cache);
    lc_profile_free(selected ? model->profile : profile);
    if (selected) model->profile = profile;
    if (!model->selection.profile && model->profile) select_again(model);
    lc_follower_end_reading(&model->file, selected ? profile : NULL);
    return selected;
}

bool lc_tui_model_open(lc_tui_model *model, const lc_tui_options *options, lc_error *error) {
    *model = (lc_tui_model){.path = options->path,
                            .old_path = options->old_path,
                            .lint = options->lint,
                            .query = copy_of(options->query),
                            .recent_only = options->recent_only};
    if (model->old_path) model->old_profile = lc_load_profile(model->old_path, false, error);
    lc_offer_elapsed(model->old_profile, model->query.metric);
    if ((model->old_path && !model->old_profile) || !read_file(model, error)) {
        lc_tui_model_free(model);
        return false;
    }
    return true;
}

void lc_tui_model_free(lc_tui_model *model) {
    drop_selection(model);
    lc_selection_cache_free(&model->cache);
    lc_join_free(model->join);
    lc_profile_free(model->old_profile);
    lc_profile_free(model->profile);
    LC_ARRAY_FREE(model->query.filters);
    for (size_t i = 0; i < model->history.count; i++) LC_ARRAY_FREE(model->history.items[i].query.filters);
    LC_ARRAY_FREE(model->history);
    lc_arena_free(&model->arena);
}

bool lc_tui_model_is_live(const lc_tui_model *model) {
    return lc_follower_is_live(&model->file, model->path);
}

bool lc_tui_model_is_stale(const lc_tui_model *model) {
    return lc_follower_is_due(&model->file, model->path);
}

bool lc_tui_model_reload(lc_tui_model *model, lc_error *error) {
    return read_file(model, error);
}

lc_query *lc_tui_model_edit(lc_tui_model *model) {
    lc_past_query before = {copy_of(&model->query), model->recent_only};
    LC_PUSH(model->history, before);
    return &model->query;
}

static void go_back(lc_tui_model *model) {
    LC_ARRAY_FREE(model->query.filters);
    lc_past_query before = model->history.items[--model->history.count];
    model->query = before.query;
    model->recent_only = before.recent_only;
}

bool lc_tui_model_apply(lc_tui_model *model, lc_error *error) {
    if (select_in(model, model->profile, error)) return true;
    go_back(model);
    select_again(model);
    return false;
}

bool lc_tui_model_undo(lc_tui_model *model, lc_error *error) {
    if (!model->history.count) return lc_fail(error, "There is nothing to undo.");
    go_back(model);
    if (select_in(model, model->profile, error)) return true;
    /* It named a metric of a recording that has since been replaced. */
    model->query.metric = NULL;
    select_again(model);
    return false;
}
