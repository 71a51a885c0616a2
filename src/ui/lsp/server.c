#include "ui/lsp/server.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "os/clock.h"
#include "ui/lsp/features.h"

enum { WATCH_MILLISECONDS = 50, SYNC_INCREMENTAL = 2, READ_SIZE = 1 << 16 };

typedef enum { NEW, GREETED, RUNNING, SHUT_DOWN } stage;

typedef struct {
    lc_lsp_state state;
    stage stage;
    bool must_exit;
} server;

#define HANDLER(name) static bool name(const lc_lsp_call *call, lc_error *error __attribute__((unused)))

static bool is_true(yajl_val params, const char *path) {
    yajl_val value = lc_member(params, path);
    return YAJL_IS_TRUE(value);
}

static void add_folder(lc_workspace *workspace, const char *uri) {
    char *path = uri ? lc_path_of_uri(uri) : NULL;
    if (path) lc_workspace_add(workspace, path);
    free(path);
}

static void put_capabilities(const lc_lsp_state *state, yajl_gen json) {
    yajl_gen_map_open(json);
    lc_json_put_text(json, "positionEncoding", "utf-16"); /* the one that every client must know */
    yajl_gen_map_open(lc_json_key(json, "textDocumentSync"));
    yajl_gen_bool(lc_json_key(json, "openClose"), true);
    yajl_gen_integer(lc_json_key(json, "change"), SYNC_INCREMENTAL);
    yajl_gen_map_close(json);
    yajl_gen_bool(lc_json_key(json, "inlayHintProvider"), state->gives_hints);
    yajl_gen_bool(lc_json_key(json, "hoverProvider"), true);
    yajl_gen_bool(lc_json_key(json, "codeActionProvider"), true);
    yajl_gen_map_open(lc_json_key(json, "codeLensProvider"));
    yajl_gen_map_close(json);
    yajl_gen_map_open(lc_json_key(json, "executeCommandProvider"));
    lc_put_command_names(lc_json_key(json, "commands"));
    yajl_gen_map_close(json);
    yajl_gen_map_close(json);
}

static bool reads_markdown(yajl_val params) {
    yajl_val formats = lc_member(params, "capabilities.textDocument.hover.contentFormat"), format;
    for (size_t i = 0; (format = lc_item(formats, i)); i++)
        if (YAJL_IS_STRING(format) && strcmp(format->u.string, "markdown") == 0) return true;
    return !formats;
}

/* Helix obeys the request, and does not say so. */
static bool shows_documents(yajl_val params) {
    const char *client = lc_text_member(params, "clientInfo.name");
    return is_true(params, "capabilities.window.showDocument.support") || (client && strcmp(client, "helix") == 0);
}

HANDLER(initialize) {
    lc_lsp_state *state = call->state;
    yajl_val folders = lc_member(call->params, "workspaceFolders"), folder;
    for (size_t i = 0; (folder = lc_item(folders, i)); i++)
        add_folder(&state->workspace, lc_text_member(folder, "uri"));
    if (!state->workspace.count) add_folder(&state->workspace, lc_text_member(call->params, "rootUri"));
    if (!state->workspace.count) lc_workspace_add(&state->workspace, ".");
    const char *cleared = lc_text_member(call->params, "initializationOptions.cleared");
    if (cleared) lc_watcher_clear_up_to(&state->watcher, &state->workspace, strtoll(cleared, NULL, 10));
    yajl_val hints = lc_member(call->params, "initializationOptions.inlayHints");
    state->gives_hints = !YAJL_IS_FALSE(hints);
    state->client.refreshes_hints = is_true(call->params, "capabilities.workspace.inlayHint.refreshSupport");
    state->client.refreshes_lenses = is_true(call->params, "capabilities.workspace.codeLens.refreshSupport");
    state->client.shows_documents = shows_documents(call->params);
    state->client.reads_markdown = reads_markdown(call->params);
    yajl_gen json = call->result;
    yajl_gen_map_open(json);
    put_capabilities(state, lc_json_key(json, "capabilities"));
    yajl_gen_map_open(lc_json_key(json, "serverInfo"));
    lc_json_put_text(json, "name", "linecost");
    lc_json_put_text(json, "version", LINECOST_VERSION);
    yajl_gen_map_close(json);
    yajl_gen_map_close(json);
    return true;
}

HANDLER(initialized) {
    lc_lsp_state *state = call->state;
    if (lc_lsp_follow(state)) return true;
    lc_lsp_notify_change(state);
    return !state->watcher.is_fixed || lc_fail(error, "there is no profile at %s yet", state->watcher.chosen);
}

HANDLER(shut_down) {
    yajl_gen_null(call->result);
    return true;
}

static void take_version(const lc_lsp_call *call, lc_document *document) {
    yajl_val version = lc_member(call->params, "textDocument.version");
    if (YAJL_IS_INTEGER(version)) document->version = YAJL_GET_INTEGER(version);
}

HANDLER(open_document) {
    lc_lsp_state *state = call->state;
    const char *uri = lc_text_member(call->params, "textDocument.uri");
    const char *text = lc_text_member(call->params, "textDocument.text");
    if (!uri || !text) return lc_fail(error, "a document needs a URI and a text");
    if (!call->document) LC_PUSH(state->documents, (lc_document){.uri = lc_format("%s", uri)});
    lc_document *document = call->document ? call->document : &LC_LAST(state->documents);
    take_version(call, document);
    lc_document_set_text(document, lc_text_of(text));
    lc_lsp_match_document(state, document);
    lc_publish_findings(state, document);
    return true;
}

HANDLER(change_document) {
    if (!call->document) return true;
    yajl_val changes = lc_member(call->params, "contentChanges"), change;
    bool fine = true;
    for (size_t i = 0; fine && (change = lc_item(changes, i)); i++) fine = lc_document_change(call->document, change);
    take_version(call, call->document);
    lc_publish_findings(call->state, call->document);
    return fine || lc_fail(error, "a change to %s is malformed", call->document->uri);
}

HANDLER(close_document) {
    if (!call->document) return true;
    call->document->file = 0;
    lc_publish_findings(call->state, call->document);
    lc_document_free(call->document);
    *call->document = call->state->documents.items[--call->state->documents.count];
    return true;
}

typedef struct {
    const char *name;
    lc_lsp_answer *handle;
    bool is_request;
    stage leads_to; /* where it is past the present one */
} method;

static const method methods[] = {
    {"initialize", initialize, true, GREETED},
    {"initialized", initialized, false, RUNNING},
    {"shutdown", shut_down, true, SHUT_DOWN},
    {"textDocument/didOpen", open_document, false, NEW},
    {"textDocument/didChange", change_document, false, NEW},
    {"textDocument/didClose", close_document, false, NEW},
    {"textDocument/inlayHint", lc_answer_hints, true, NEW},
    {"textDocument/codeLens", lc_answer_lenses, true, NEW},
    {"textDocument/hover", lc_answer_hover, true, NEW},
    {"textDocument/codeAction", lc_answer_actions, true, NEW},
    {"workspace/executeCommand", lc_answer_command, true, NEW},
    {"linecost/lines", lc_answer_lines, true, NEW},
    {"linecost/instructions", lc_answer_instructions, true, NEW},
    {"linecost/movedLine", lc_answer_moved_line, true, NEW},
};

static void run(server *self, const method *wanted, yajl_val id, yajl_val params) {
    lc_lsp_state *state = &self->state;
    lc_lsp_call call = {state, params, lc_lsp_document(state, lc_text_member(params, "textDocument.uri")),
                        id ? lc_rpc_start_reply(id) : NULL};
    lc_error error;
    bool fine = wanted->handle(&call, &error);
    self->stage = LC_MAX(self->stage, wanted->leads_to);
    if (id && fine) {
        lc_rpc_send(&state->writer, call.result);
    } else if (id) {
        yajl_gen_free(call.result);
        lc_rpc_send_error(&state->writer, id, LC_RPC_FAILED, error.message);
    } else if (!fine) {
        lc_rpc_send_notice(&state->writer, LC_NOTICE_WARNING, error.message);
    }
}

static void dispatch(server *self, yajl_val message) {
    lc_rpc_writer *writer = &self->state.writer;
    const char *name = lc_text_member(message, "method");
    yajl_val id = lc_member(message, "id");
    if (!name) {
        bool is_reply = lc_member(message, "result") || lc_member(message, "error");
        if (!is_reply) lc_rpc_send_error(writer, id, LC_RPC_INVALID_REQUEST, "a message has no method");
        return;
    }
    self->must_exit = strcmp(name, "exit") == 0;
    const method *wanted = NULL;
    for (size_t i = 0; i < LC_COUNT_OF(methods); i++)
        if (strcmp(name, methods[i].name) == 0 && methods[i].is_request == (id != NULL)) wanted = &methods[i];
    bool in_turn = wanted && self->stage != SHUT_DOWN && (self->stage == NEW) == (wanted->handle == initialize);
    if (in_turn)
        run(self, wanted, id, lc_member(message, "params"));
    else if (id && !wanted)
        lc_rpc_send_error(writer, id, LC_RPC_NO_SUCH_METHOD, "there is no such method");
    else if (id && self->stage == NEW)
        lc_rpc_send_error(writer, id, LC_RPC_NOT_INITIALIZED, "initialize must come first");
    else if (id)
        lc_rpc_send_error(writer, id, LC_RPC_INVALID_REQUEST, "it is too late for that request");
}

static void dispatch_all(server *self, lc_rpc_reader *reader) {
    lc_error error;
    yajl_val message;
    for (lc_rpc_reader_result taken; !self->must_exit && (taken = lc_rpc_reader_take(reader, &message, &error));) {
        if (taken == LC_RPC_READ_FAULT) {
            lc_rpc_send_error(&self->state.writer, NULL, LC_RPC_PARSE_ERROR, error.message);
            continue;
        }
        dispatch(self, message);
        yajl_tree_free(message);
    }
}

bool lc_lsp_serve(const lc_lsp_options *options) {
    server self = {.state = {.writer.stream = options->output,
                             .usual_query = options->query,
                             .query = *options->query,
                             .lint = options->lint}};
    if (options->query->metric) self.state.metric = lc_format("%s", options->query->metric);
    if (options->path) {
        lc_watcher_choose(&self.state.watcher, &self.state.workspace, options->path);
        self.state.watcher.is_fixed = true;
    }
    lc_rpc_reader reader = {0};
    char *bytes = lc_alloc(READ_SIZE, 1);
    for (int64_t next_look = 0; !self.must_exit && !ferror(options->output);) {
        if (poll(&(struct pollfd){.fd = options->input, .events = POLLIN}, 1, WATCH_MILLISECONDS) > 0) {
            ssize_t count = read(options->input, bytes, READ_SIZE);
            if (count == 0 || (count < 0 && errno != EINTR && errno != EAGAIN)) break;
            lc_rpc_reader_add(&reader, bytes, (size_t)LC_MAX(count, 0));
            dispatch_all(&self, &reader);
        }
        if (self.stage != RUNNING || lc_now() < next_look) continue;
        next_look = lc_now() + WATCH_MILLISECONDS * LC_MILLISECOND;
        lc_lsp_follow(&self.state);
    }
    free(bytes);
    LC_ARRAY_FREE(reader.bytes);
    lc_lsp_state_free(&self.state);
    return self.stage == SHUT_DOWN;
}
