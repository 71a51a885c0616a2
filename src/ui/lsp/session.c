#include "ui/lsp/session.h"

#include "format/format.h"
#include "os/clock.h"
#include "os/out_of_memory.h"
#include "ui/lsp/features.h"
#include "view/wording/summary.h"

/* A recording in progress is read seldom enough to leave the processor to the program. */
enum { PAUSE_PER_READING = 10 };

static void drop_selection(lc_session *session) {
    for (size_t i = 0; i < session->other_metrics.count; i++) lc_side_metric_free(&session->other_metrics.items[i]);
    LC_ARRAY_FREE(session->other_metrics);
    if (session->annotations.selection) lc_selection_free(&session->selection);
    lc_annotations_free(&session->annotations);
    session->next_hottest = 0;
}

static bool select_and_annotate(void *context, lc_error *error) {
    lc_session *session = context;
    lc_metric_id id;
    bool has_metric = session->metric && lc_profile_find_metric(session->profile, session->metric, &id);
    session->query.metric = has_metric ? session->metric : NULL;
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

static void read_profile(lc_session *session) {
    lc_error error;
    const char *path = session->watch.shown.path;
    int64_t start = lc_now();
    drop_profile(session);
    if (path) session->profile = lc_load_profile(path, !session->query.by_time, &error);
    if (session->profile) lc_lint_attach(session->lint, session->profile);
    if (session->profile && !select_metric(session, &error)) drop_profile(session);
    set_trouble(session, path && !session->profile ? error.message : NULL);
    warn_of_query(session);
    bool is_growing = session->profile && !session->profile->info.complete;
    session->watch.next_reading = is_growing ? lc_now() + PAUSE_PER_READING * (lc_now() - start) : 0;
    /* A file that is too large only grows, and each attempt leaves some memory unfreed. */
    if (path && !session->profile && lc_attempt_ran_out_of_memory()) session->watch.next_reading = INT64_MAX;
}

bool lc_session_follow(lc_session *session) {
    if (!lc_watch_check(&session->watch, &session->workspace)) return false;
    read_profile(session);
    for (size_t i = 0; i < session->documents.count; i++) lc_session_match(session, &session->documents.items[i]);
    lc_session_announce(session);
    return true;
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

static void describe_profile(const lc_session *session, yajl_gen json) {
    const lc_profile *profile = session->profile;
    lc_summary summary = profile ? lc_summarise(&session->selection) : (lc_summary){0};
    yajl_gen_map_open(json);
    lc_put_text(lc_json_key(json, "path"), profile ? session->watch.shown.path : NULL);
    lc_put_text(lc_json_key(json, "metric"), profile ? session->selection.metric : NULL);
    yajl_gen_array_open(lc_json_key(json, "metrics"));
    for (size_t i = 0; profile && i < profile->metrics.count; i++)
        lc_put_text(json, lc_profile_text(profile, profile->metrics.items[i].name));
    yajl_gen_array_close(json);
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
    free(session->metric);
    free(session->trouble);
}

lc_document *lc_session_document(lc_session *session, const char *uri) {
    for (size_t i = 0; uri && i < session->documents.count; i++)
        if (strcmp(session->documents.items[i].uri, uri) == 0) return &session->documents.items[i];
    return NULL;
}

void lc_session_match(const lc_session *session, lc_document *document) {
    lc_workspace_match(&session->workspace, &session->annotations, lc_nanoseconds(session->watch.shown.status.st_mtim),
                       document);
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
