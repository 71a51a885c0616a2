#include "ui/lsp/session.h"

#include "format/format.h"
#include "os/clock.h"
#include "os/out_of_memory.h"
#include "ui/lsp/features.h"
#include "view/wording/query_flags.h"
#include "view/wording/summary.h"

void lc_client_query_free(lc_client_query *given) {
    LC_ARRAY_FREE(given->query.filters);
    lc_arena_free(&given->texts);
    *given = (lc_client_query){0};
}

static void drop_selection(lc_session *session) {
    for (size_t i = 0; i < session->other_metrics.count; i++) lc_side_metric_free(&session->other_metrics.items[i]);
    LC_ARRAY_FREE(session->other_metrics);
    if (session->annotations.selection) lc_selection_free(&session->selection);
    lc_annotations_free(&session->annotations);
    session->next_hottest = 0;
}

/* The metric that was last asked for, if the profile has it. */
static const char *lasting_metric(const lc_session *session, const lc_profile *profile) {
    lc_metric_id id;
    return session->metric && lc_profile_find_metric(profile, session->metric, &id) ? session->metric : NULL;
}

static bool select_and_annotate(void *context, lc_error *error) {
    lc_session *session = context;
    session->query.metric = lasting_metric(session, session->profile);
    if (!lc_select(session->profile, &session->query, &session->selection, error)) return false;
    session->annotations = lc_view_annotations(&session->selection);
    return true;
}

static bool select_metric(lc_session *session, lc_error *error) {
    return lc_attempt(select_and_annotate, session, "the profile's lines", error);
}

static void drop_profile(lc_session *session) {
    drop_selection(session);
    lc_profile_free(session->profile);
    session->profile = NULL;
}

static void set_trouble(lc_session *session, const char *text) {
    if (text && (!session->trouble || strcmp(text, session->trouble) != 0))
        lc_send_notice(&session->outbox, LC_NOTICE_WARNING, text);
    free(session->trouble);
    session->trouble = text ? lc_format("%s", text) : NULL;
}

/* What the user asked for, and does not get. A recording in progress may yet bring it. */
static void warn_of_query(lc_session *session) {
    if (!session->profile || !session->profile->info.complete) return;
    const lc_selection *selection = &session->selection;
    for (size_t i = 0; i < selection->warnings.count; i++)
        lc_send_notice(&session->outbox, LC_NOTICE_WARNING, selection->warnings.items[i]);
    if (!session->metric || session->query.metric) return;
    char *notice = lc_format("the profile has no metric '%s'; showing %s", session->metric, selection->metric);
    lc_send_notice(&session->outbox, LC_NOTICE_WARNING, notice);
    free(notice);
}

static lc_profile *load(const lc_session *session, const char *path, const lc_query *query, lc_error *error) {
    lc_profile *profile = lc_load_profile(path, !query->by_time, error);
    if (profile) lc_lint_attach(session->lint, profile);
    return profile;
}

/* `error` says why there is no profile, if a file is watched. */
static void show_profile(lc_session *session, lc_error *error) {
    if (session->profile && !select_metric(session, error)) drop_profile(session);
    set_trouble(session, session->watch.shown && !session->profile ? error->message : NULL);
    warn_of_query(session);
    for (size_t i = 0; i < session->documents.count; i++) lc_session_match(session, &session->documents.items[i]);
    lc_session_announce(session);
}

static void take_query(lc_session *session, lc_client_query *given) {
    lc_client_query_free(&session->given);
    session->query = given ? given->query : *session->usual_query;
    if (!given) return;
    session->given = *given;
    *given = (lc_client_query){0};
    free(session->metric);
    session->metric = session->query.metric ? lc_format("%s", session->query.metric) : NULL;
}

bool lc_session_follow(lc_session *session) {
    lc_watch *watch = &session->watch;
    if (!lc_watch_check(watch, &session->workspace)) return false;
    drop_profile(session);
    if (!watch->is_chosen) take_query(session, NULL);
    lc_error error;
    lc_follower_begin_reading(&watch->follower, watch->shown);
    if (watch->shown) session->profile = load(session, watch->shown, &session->query, &error);
    session->has_times = session->query.by_time;
    show_profile(session, &error);
    lc_follower_end_reading(&watch->follower, session->profile);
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

bool lc_session_open(lc_session *session, const char *path, lc_client_query *given, lc_error *error) {
    lc_session_follow(session);
    lc_query query = given ? given->query : *session->usual_query;
    bool is_read =
        session->profile && strcmp(path, session->watch.shown) == 0 && (session->has_times || !query.by_time);
    lc_follower follower = session->watch.follower;
    if (!is_read) lc_follower_begin_reading(&follower, path);
    lc_profile *profile = is_read ? session->profile : load(session, path, &query, error);
    if (!is_read) lc_follower_end_reading(&follower, profile);
    if (profile && !given) query.metric = lasting_metric(session, profile);
    if (!profile || !lc_attempt(try_query, &(trial){profile, query}, "the profile's lines", error)) {
        if (!is_read) lc_profile_free(profile);
        return false;
    }
    drop_selection(session);
    if (!is_read) {
        lc_profile_free(session->profile);
        session->profile = profile;
        session->has_times = query.by_time;
    }
    take_query(session, given);
    lc_watch_adopt(&session->watch, &session->workspace, path, &follower);
    show_profile(session, error);
    return session->profile != NULL;
}

bool lc_session_set_metric(lc_session *session, const char *name, lc_error *error) {
    char *last = session->metric;
    session->metric = lc_format("%s", name);
    drop_selection(session);
    if (!select_metric(session, error)) {
        free(session->metric);
        session->metric = last;
        drop_selection(session);
        select_metric(session, error); /* as it did before */
        return false;
    }
    free(last);
    lc_session_announce(session);
    return true;
}

static void put_filters(const lc_session *session, yajl_gen json) {
    lc_query query = session->query;
    query.metric = NULL;
    lc_buffer flags = {0};
    lc_write_flags(&query, &flags);
    lc_put_text(json, session->profile && flags.count ? lc_buffer_text(&flags) + strlen(" ") : NULL);
    LC_ARRAY_FREE(flags);
}

static void describe_profile(const lc_session *session, yajl_gen json) {
    const lc_profile *profile = session->profile;
    lc_summary summary = profile ? lc_summarise(&session->selection) : (lc_summary){0};
    yajl_gen_map_open(json);
    lc_put_text(lc_json_key(json, "path"), profile ? session->watch.shown : NULL);
    lc_put_text(lc_json_key(json, "metric"), profile ? session->selection.metric : NULL);
    yajl_gen_array_open(lc_json_key(json, "metrics"));
    for (size_t i = 0; profile && i < profile->metrics.count; i++)
        lc_put_text(json, lc_profile_text(profile, profile->metrics.items[i].name));
    yajl_gen_array_close(json);
    put_filters(session, lc_json_key(json, "filters"));
    yajl_gen_bool(lc_json_key(json, "complete"), profile && profile->info.complete);
    lc_put_text(lc_json_key(json, "headline"), summary.headline);
    lc_put_text(lc_json_key(json, "error"), session->trouble);
    yajl_gen_map_close(json);
    lc_summary_free(&summary);
}

void lc_session_announce(lc_session *session) {
    lc_outbox *outbox = &session->outbox;
    for (size_t i = 0; i < session->documents.count; i++) lc_publish_findings(session, &session->documents.items[i]);
    if (session->client.refreshes_hints && session->gives_hints)
        lc_send(outbox, lc_start_request(outbox, "workspace/inlayHint/refresh"));
    if (session->client.refreshes_lenses) lc_send(outbox, lc_start_request(outbox, "workspace/codeLens/refresh"));
    yajl_gen json = lc_start_notification("linecost/profileChanged");
    describe_profile(session, lc_json_key(json, "params"));
    lc_send(outbox, json);
}

void lc_session_free(lc_session *session) {
    drop_profile(session);
    for (size_t i = 0; i < session->documents.count; i++) lc_document_free(&session->documents.items[i]);
    LC_ARRAY_FREE(session->documents);
    lc_workspace_free(&session->workspace);
    lc_watch_free(&session->watch);
    lc_client_query_free(&session->given);
    free(session->metric);
    free(session->trouble);
}

lc_document *lc_session_document(lc_session *session, const char *uri) {
    for (size_t i = 0; uri && i < session->documents.count; i++)
        if (strcmp(session->documents.items[i].uri, uri) == 0) return &session->documents.items[i];
    return NULL;
}

void lc_session_match(const lc_session *session, lc_document *document) {
    lc_workspace_match(&session->workspace, &session->annotations,
                       lc_nanoseconds(session->watch.follower.status.st_mtim), document);
}

bool lc_session_next_line(const lc_session *session, lc_line_walk *walk) {
    const lc_annotated_file *file =
        walk->document ? lc_annotations_file_named(&session->annotations, walk->document->file) : NULL;
    while (file && walk->next < file->lines.count) {
        walk->line = &session->annotations.lines.items[file->lines.items[walk->next++]];
        if (lc_document_find(walk->document, walk->line->number, &walk->spot)) return true;
    }
    return false;
}

bool lc_session_walk_to(const lc_session *session, lc_line_walk *walk, size_t line) {
    while (lc_session_next_line(session, walk))
        if (walk->spot.line == line) return true;
    return false;
}
