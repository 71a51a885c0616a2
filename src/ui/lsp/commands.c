/* The commands of `workspace/executeCommand`, the code actions that offer them, and `linecost/movedLine`. */
#include "answer/query_parser.h"
#include "os/clock.h"
#include "os/file.h"
#include "query/diff/line_match.h"
#include "ui/lsp/features.h"

#define SWITCH_METRIC "linecost.switchMetric"
#define NEXT_HOTTEST "linecost.nextHottest"

static yajl_val argument(const lc_lsp_call *call, size_t index) {
    return lc_item(lc_member(call->params, "arguments"), index);
}

static const char *text_argument(const lc_lsp_call *call) {
    return lc_text_member(argument(call, 0), "");
}

static bool read_query(yajl_val fields, lc_client_query *given, lc_error *error) {
    static const char form[] = "a query is a list of pairs of texts, such as [[\"under\", \"solve\"]]";
    if (!YAJL_IS_ARRAY(fields)) return lc_fail(error, "%s", form);
    yajl_val field;
    for (size_t i = 0; (field = lc_item(fields, i)); i++) {
        const char *name = lc_text_member(lc_item(field, 0), ""), *value = lc_text_member(lc_item(field, 1), "");
        if (!name || !value) return lc_fail(error, "%s", form);
        if (!lc_query_read_field(&given->query, name, lc_arena_text(&given->texts, value, strlen(value)), error))
            return false;
    }
    return true;
}

static bool open_profile(const lc_lsp_call *call, lc_error *error) {
    lc_lsp_state *state = call->state;
    const char *name = text_argument(call);
    if (!name) return lc_fail(error, "name the profile to open");
    char *path = lc_path_of_uri(name);
    if (!path && *name != '/' && state->workspace.count) path = lc_format("%s/%s", state->workspace.items[0], name);
    if (!path) path = lc_format("%s", name);
    yajl_val fields = argument(call, 1);
    lc_client_query given = {0};
    bool opened = (lc_can_follow(path, &(struct stat){0}) || lc_fail(error, "there is no profile at %s", name)) &&
                  (!fields || read_query(fields, &given, error)) &&
                  lc_lsp_open_profile(state, path, fields ? &given : NULL, error);
    lc_client_query_free(&given);
    free(path);
    yajl_gen_null(call->result);
    return opened;
}

/* The answer is for `initializationOptions.cleared`. It is a text, since JavaScript's numbers have too few digits. */
static bool clear_profile(const lc_lsp_call *call, lc_error *error __attribute__((unused))) {
    lc_profile_watcher *watcher = &call->state->watcher;
    lc_watcher_choose(watcher, &call->state->workspace, NULL);
    lc_lsp_follow(call->state);
    char *time = lc_format("%lld", (long long)lc_nanoseconds(watcher->passed_over.st_mtim));
    lc_put_text(call->result, time);
    free(time);
    return true;
}

static bool need_profile(const lc_lsp_state *state, lc_error *error) {
    return state->profile || lc_fail(error, "there is no profile. Record one with: linecost run COMMAND");
}

static const char *metric_name(const lc_profile *profile, size_t index) {
    return lc_profile_text(profile, profile->metrics.items[index].name);
}

static bool switch_metric(const lc_lsp_call *call, lc_error *error) {
    lc_lsp_state *state = call->state;
    if (!need_profile(state, error)) return false;
    const lc_profile *profile = state->profile;
    const char *wanted = text_argument(call), *name = wanted ? wanted : state->selection.metric;
    lc_metric_id id;
    if (!lc_profile_find_metric(profile, name, &id)) return lc_fail(error, "the profile has no metric '%s'", name);
    /* The next one that suits the query is at worst the one that is shown. */
    for (size_t step = !wanted;; step++) {
        name = metric_name(profile, (id + step) % profile->metrics.count);
        if (lc_lsp_set_metric(state, name, error)) break;
        if (wanted) return false;
    }
    lc_put_text(call->result, name);
    char *notice = lc_format("showing %s", name);
    lc_rpc_send_notice(&state->writer, LC_NOTICE_INFO, notice);
    free(notice);
    return true;
}

static void put_location(yajl_gen json, const char *uri, const char *range_name, lc_line_position position) {
    lc_put_text(lc_json_key(json, "uri"), uri);
    lc_put_range(lc_json_key(json, range_name), position.line, position.start, position.start);
}

static void jump(const lc_lsp_call *call, const char *uri, lc_line_position position) {
    yajl_gen_map_open(call->result);
    put_location(call->result, uri, "range", position);
    yajl_gen_map_close(call->result);
    if (!call->state->client.shows_documents) return;
    yajl_gen json = lc_rpc_start_request(&call->state->writer, "window/showDocument");
    yajl_gen_map_open(lc_json_key(json, "params"));
    put_location(json, uri, "selection", position);
    yajl_gen_bool(lc_json_key(json, "takeFocus"), true);
    yajl_gen_map_close(json);
    lc_rpc_send(&call->state->writer, json);
}

/* Takes the path. False, with `closed` empty, unless that is the profile's file. */
static bool read_closed(const lc_lsp_state *state, char *path, lc_string file, lc_document *closed) {
    lc_buffer text = {0};
    if (path && lc_read_source_file(path, &text)) {
        closed->uri = lc_uri_of_path(path);
        lc_replace_bad_bytes(lc_buffer_text(&text), text.count);
        lc_document_set_text(closed, (lc_text){text.items, text.count});
        lc_lsp_match_document(state, closed);
    }
    free(path);
    LC_ARRAY_FREE(text);
    if (closed->file == file) return true;
    lc_document_free(closed);
    *closed = (lc_document){0};
    return false;
}

/* The open document that is that file, or else `closed` as read from disk, or NULL. */
static lc_document *document_for(lc_lsp_state *state, lc_string file, lc_document *closed) {
    for (size_t i = 0; i < state->documents.count; i++)
        if (state->documents.items[i].file == file) return &state->documents.items[i];
    const char *path = lc_profile_text(state->profile, file);
    bool found = read_closed(state, lc_workspace_find(&state->workspace, path), file, closed) ||
                 read_closed(state, realpath(path, NULL), file, closed);
    return found ? closed : NULL;
}

static bool next_hottest(const lc_lsp_call *call, lc_error *error) {
    lc_lsp_state *state = call->state;
    if (!need_profile(state, error)) return false;
    const lc_annotations *annotations = &state->annotations;
    size_t cursor, row = state->next_hottest;
    lc_line_iterator iterator = {.document = lc_lsp_document(state, text_argument(call))};
    if (lc_read_index(argument(call, 1), &cursor))
        row = lc_lsp_seek_line(state, &iterator, cursor) ? (size_t)(iterator.line - annotations->lines.items) + 1 : 0;
    lc_map missing = {0};
    bool found = false;
    for (size_t left = annotations->lines.count; left && !found; left--, row++) {
        const lc_annotated_line *line = &annotations->lines.items[row % annotations->lines.count];
        if (line->self.value == 0 || lc_map_get(&missing, line->file)) continue;
        lc_document closed = {0}, *document = document_for(state, line->file, &closed);
        lc_line_position position;
        *lc_map_at(&missing, line->file) = !document;
        found = document && lc_document_find(document, line->number, &position);
        if (found) jump(call, document->uri, position);
        lc_document_free(&closed);
    }
    lc_map_free(&missing);
    state->next_hottest = row;
    if (!found) yajl_gen_null(call->result);
    return true;
}

/* The client gives both texts, because its page may show another profile than the server does. */
bool lc_answer_moved_line(const lc_lsp_call *call, lc_error *error) {
    const char *old = lc_text_member(call->params, "oldText"), *new = lc_text_member(call->params, "newText");
    size_t line;
    if (!old || !new) return lc_fail(error, "oldText and newText must be texts");
    if (!lc_read_line(call, "line", &line, error)) return false;
    uint32_t number = (uint32_t)LC_MIN(line, UINT32_MAX - 1) + 1;
    number = lc_line_after_edit(lc_text_of(old), lc_text_of(new), number);
    yajl_gen_integer(call->result, number - 1);
    return true;
}

static const struct {
    const char *name;
    lc_lsp_answer *run;
} commands[] = {
    {NEXT_HOTTEST, next_hottest},
    {SWITCH_METRIC, switch_metric},
    {"linecost.openProfile", open_profile},
    {"linecost.clearProfile", clear_profile},
};

void lc_put_command_names(yajl_gen json) {
    yajl_gen_array_open(json);
    for (size_t i = 0; i < LC_COUNT_OF(commands); i++) lc_put_text(json, commands[i].name);
    yajl_gen_array_close(json);
}

bool lc_answer_command(const lc_lsp_call *call, lc_error *error) {
    const char *name = lc_text_member(call->params, "command");
    for (size_t i = 0; name && i < LC_COUNT_OF(commands); i++)
        if (strcmp(name, commands[i].name) == 0) return commands[i].run(call, error);
    return lc_fail(error, "there is no command '%s'", name ? name : "");
}

/* `line` is a second argument, or NULL. */
static void put_action(yajl_gen json, const char *title, const char *command, const char *text, const size_t *line) {
    yajl_gen_map_open(json);
    lc_put_text(lc_json_key(json, "title"), title);
    lc_json_put_text(json, "command", command);
    yajl_gen_array_open(lc_json_key(json, "arguments"));
    lc_put_text(json, text);
    if (line) yajl_gen_integer(json, (long long)*line);
    yajl_gen_array_close(json);
    yajl_gen_map_close(json);
}

/* Only on lines with a cost, since editors light a bulb wherever there are any. */
bool lc_answer_actions(const lc_lsp_call *call, lc_error *error) {
    size_t line;
    if (!lc_read_line(call, "range.start.line", &line, error)) return false;
    const lc_lsp_state *state = call->state;
    lc_line_iterator iterator = {.document = call->document};
    bool offers = !lc_item(lc_member(call->params, "context.only"), 0) && lc_lsp_seek_line(state, &iterator, line);
    yajl_gen_array_open(call->result);
    if (offers) put_action(call->result, "Go to the next hottest line", NEXT_HOTTEST, call->document->uri, &line);
    for (size_t i = 0; offers && i < state->profile->metrics.count; i++) {
        const char *name = metric_name(state->profile, i);
        char *title = lc_format("Show %s beside the code", name);
        if (strcmp(name, state->selection.metric) != 0) put_action(call->result, title, SWITCH_METRIC, name, NULL);
        free(title);
    }
    yajl_gen_array_close(call->result);
    return true;
}
