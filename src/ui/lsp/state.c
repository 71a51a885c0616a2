#include "ui/lsp/state.h"

#include "format/format.h"
#include "os/clock.h"
#include "os/out_of_memory.h"
#include "query/parallel/elapsed.h"
#include "ui/lsp/features.h"
#include "view/wording/query_flags.h"
#include "view/wording/summary.h"

void lc_client_query_free(lc_client_query *given) {
    LC_ARRAY_FREE(given->query.filters);
    lc_arena_free(&given->texts);
    *given = (lc_client_query){0};
}

static void drop_selection(lc_lsp_state *state) {
    for (size_t i = 0; i < state->other_metrics.count; i++) lc_side_metric_free(&state->other_metrics.items[i]);
    LC_ARRAY_FREE(state->other_metrics);
    LC_ARRAY_FREE(state->chores);
    state->has_chores = false;
    if (state->annotations.selection) lc_selection_free(&state->selection);
    lc_annotations_free(&state->annotations);
    state->next_hottest = 0;
}

/* The metric that was last asked for, if the profile has it. */
static const char *lasting_metric(const lc_lsp_state *state, const lc_profile *profile) {
    lc_metric_id id;
    return state->metric && lc_profile_find_metric(profile, state->metric, &id) ? state->metric : NULL;
}

static bool select_and_annotate(void *context, lc_error *error) {
    lc_lsp_state *state = context;
    state->query.metric = lasting_metric(state, state->profile);
    if (!lc_select(state->profile, &state->query, &state->selection, error)) return false;
    state->annotations = lc_view_annotations(&state->selection);
    return true;
}

static bool select_metric(lc_lsp_state *state, lc_error *error) {
    return lc_attempt(select_and_annotate, state, "the profile's lines", error);
}

static void drop_profile(lc_lsp_state *state) {
    drop_selection(state);
    lc_profile_free(state->profile);
    state->profile = NULL;
}

static void set_problem(lc_lsp_state *state, const char *text) {
    if (text && (!state->problem || strcmp(text, state->problem) != 0))
        lc_rpc_send_notice(&state->writer, LC_NOTICE_WARNING, text);
    free(state->problem);
    state->problem = text ? lc_format("%s", text) : NULL;
}

/* What the user asked for, and does not get. A recording in progress may yet bring it. */
static void warn_of_query(lc_lsp_state *state) {
    if (!state->profile || !state->profile->info.complete) return;
    const lc_selection *selection = &state->selection;
    for (size_t i = 0; i < selection->warnings.count; i++)
        lc_rpc_send_notice(&state->writer, LC_NOTICE_WARNING, selection->warnings.items[i]);
    if (!state->metric || state->query.metric) return;
    char *notice = lc_format("the profile has no metric '%s'; showing %s", state->metric, selection->metric);
    lc_rpc_send_notice(&state->writer, LC_NOTICE_WARNING, notice);
    free(notice);
}

static lc_profile *load(const lc_lsp_state *state, const char *path, const lc_query *query, lc_error *error) {
    const char *metric = query->metric ? query->metric : state->metric;
    lc_profile *profile = lc_load_profile(path, !query->by_time && !lc_names_elapsed(metric), error);
    /* A hover and the list of metrics offer it. */
    if (profile && profile->samples.totals_only && lc_is_parallel(profile)) {
        lc_profile_free(profile);
        profile = lc_load_profile(path, false, error);
    }
    lc_offer_elapsed(profile, metric);
    if (profile) lc_lint_attach(state->lint, profile);
    return profile;
}

/* `error` says why there is no profile, if a file is watched. */
static void show_profile(lc_lsp_state *state, lc_error *error) {
    if (state->profile && !select_metric(state, error)) drop_profile(state);
    set_problem(state, state->watcher.path && !state->profile ? error->message : NULL);
    warn_of_query(state);
    for (size_t i = 0; i < state->documents.count; i++) lc_lsp_match_document(state, &state->documents.items[i]);
    lc_lsp_notify_change(state);
}

static void take_query(lc_lsp_state *state, lc_client_query *given) {
    lc_client_query_free(&state->given);
    state->query = given ? given->query : *state->usual_query;
    if (!given) return;
    state->given = *given;
    *given = (lc_client_query){0};
    free(state->metric);
    state->metric = state->query.metric ? lc_format("%s", state->query.metric) : NULL;
}

bool lc_lsp_follow(lc_lsp_state *state) {
    lc_profile_watcher *watcher = &state->watcher;
    if (!lc_watcher_check(watcher, &state->workspace)) return false;
    drop_profile(state);
    if (!watcher->is_chosen) take_query(state, NULL);
    lc_error error;
    lc_follower_begin_reading(&watcher->follower, watcher->path);
    if (watcher->path) state->profile = load(state, watcher->path, &state->query, &error);
    state->has_times = state->query.by_time;
    show_profile(state, &error);
    lc_follower_end_reading(&watcher->follower, state->profile);
    return true;
}

typedef struct {
    const lc_profile *profile;
    lc_query query;
} trial;

static bool try_query(void *context, lc_error *error) {
    const trial *tried = context;
    lc_selection selection;
    if (!lc_select(tried->profile, &tried->query, &selection, error)) return false;
    lc_selection_free(&selection);
    return true;
}

bool lc_lsp_open_profile(lc_lsp_state *state, const char *path, lc_client_query *given, lc_error *error) {
    lc_lsp_follow(state);
    lc_query query = given ? given->query : *state->usual_query;
    bool is_read = state->profile && strcmp(path, state->watcher.path) == 0 && (state->has_times || !query.by_time);
    lc_follower follower = state->watcher.follower;
    if (!is_read) lc_follower_begin_reading(&follower, path);
    lc_profile *profile = is_read ? state->profile : load(state, path, &query, error);
    if (!is_read) lc_follower_end_reading(&follower, profile);
    if (profile && !given) query.metric = lasting_metric(state, profile);
    if (!profile || !lc_attempt(try_query, &(trial){profile, query}, "the profile's lines", error)) {
        if (!is_read) lc_profile_free(profile);
        return false;
    }
    drop_selection(state);
    if (!is_read) {
        lc_profile_free(state->profile);
        state->profile = profile;
        state->has_times = query.by_time;
    }
    take_query(state, given);
    lc_watcher_adopt(&state->watcher, &state->workspace, path, &follower);
    show_profile(state, error);
    return state->profile != NULL;
}

bool lc_lsp_set_metric(lc_lsp_state *state, const char *name, lc_error *error) {
    char *last = state->metric;
    state->metric = lc_format("%s", name);
    drop_selection(state);
    if (!select_metric(state, error)) {
        free(state->metric);
        state->metric = last;
        drop_selection(state);
        select_metric(state, error); /* as it did before */
        return false;
    }
    free(last);
    lc_lsp_notify_change(state);
    return true;
}

static void put_filters(const lc_lsp_state *state, yajl_gen json) {
    lc_query query = state->query;
    query.metric = NULL;
    lc_buffer flags = {0};
    lc_write_flags(&query, &flags);
    lc_put_text(json, state->profile && flags.count ? lc_buffer_text(&flags) + strlen(" ") : NULL);
    LC_ARRAY_FREE(flags);
}

static void describe_profile(const lc_lsp_state *state, yajl_gen json) {
    const lc_profile *profile = state->profile;
    lc_summary summary = profile ? lc_summarise(&state->selection) : (lc_summary){0};
    yajl_gen_map_open(json);
    lc_put_text(lc_json_key(json, "path"), profile ? state->watcher.path : NULL);
    lc_put_text(lc_json_key(json, "metric"), profile ? state->selection.metric : NULL);
    yajl_gen_array_open(lc_json_key(json, "metrics"));
    for (size_t i = 0; profile && i < profile->metrics.count; i++)
        lc_put_text(json, lc_profile_text(profile, profile->metrics.items[i].name));
    yajl_gen_array_close(json);
    put_filters(state, lc_json_key(json, "filters"));
    yajl_gen_bool(lc_json_key(json, "complete"), profile && profile->info.complete);
    lc_put_text(lc_json_key(json, "headline"), summary.headline);
    lc_put_text(lc_json_key(json, "error"), state->problem);
    yajl_gen_map_close(json);
    lc_summary_free(&summary);
}

void lc_lsp_notify_change(lc_lsp_state *state) {
    lc_rpc_writer *writer = &state->writer;
    for (size_t i = 0; i < state->documents.count; i++) lc_publish_findings(state, &state->documents.items[i]);
    if (state->client.refreshes_hints && state->gives_hints)
        lc_rpc_send(writer, lc_rpc_start_request(writer, "workspace/inlayHint/refresh"));
    if (state->client.refreshes_lenses) lc_rpc_send(writer, lc_rpc_start_request(writer, "workspace/codeLens/refresh"));
    yajl_gen json = lc_rpc_start_notification("linecost/profileChanged");
    describe_profile(state, lc_json_key(json, "params"));
    lc_rpc_send(writer, json);
}

void lc_lsp_state_free(lc_lsp_state *state) {
    drop_profile(state);
    for (size_t i = 0; i < state->documents.count; i++) lc_document_free(&state->documents.items[i]);
    LC_ARRAY_FREE(state->documents);
    lc_workspace_free(&state->workspace);
    lc_watcher_free(&state->watcher);
    lc_client_query_free(&state->given);
    free(state->metric);
    free(state->problem);
}

lc_document *lc_lsp_document(lc_lsp_state *state, const char *uri) {
    for (size_t i = 0; uri && i < state->documents.count; i++)
        if (strcmp(state->documents.items[i].uri, uri) == 0) return &state->documents.items[i];
    return NULL;
}

void lc_lsp_match_document(const lc_lsp_state *state, lc_document *document) {
    lc_workspace_match(&state->workspace, &state->annotations, lc_nanoseconds(state->watcher.follower.status.st_mtim),
                       document);
}

bool lc_lsp_next_line(const lc_lsp_state *state, lc_line_iterator *iterator) {
    const lc_annotated_file *file =
        iterator->document ? lc_annotations_file_named(&state->annotations, iterator->document->file) : NULL;
    while (file && iterator->next < file->lines.count) {
        iterator->line = &state->annotations.lines.items[file->lines.items[iterator->next++]];
        if (lc_document_find(iterator->document, iterator->line->number, &iterator->position)) return true;
    }
    return false;
}

bool lc_lsp_seek_line(const lc_lsp_state *state, lc_line_iterator *iterator, size_t line) {
    while (lc_lsp_next_line(state, iterator))
        if (iterator->position.line == line) return true;
    return false;
}
