#include "ui/serve/routes.h"

#include <string.h>
#include <unistd.h>

#include "format/json_output.h"
#include "os/clock.h"
#include "ui/html/page.h"
#include "view/wording/units.h"

enum { LARGEST_UPLOAD = 1 << 30 };

/* The reply must stay where it is until the stream is closed. */
static FILE *open_reply(lc_http_reply *reply, const char *type) {
    *reply = (lc_http_reply){.status = MHD_HTTP_OK, .type = type};
    FILE *stream = open_memstream(&reply->body.items, &reply->body.count);
    if (!stream) abort();
    return stream;
}

static lc_http_reply outcome(bool fine, unsigned status_of_failure, const lc_error *error) {
    return fine ? lc_http_text_reply(MHD_HTTP_OK, "") : lc_http_text_reply(status_of_failure, error->message);
}

static lc_http_reply get_page(void *context, lc_http_request *request) {
    (void)request;
    const lc_serve_state *state = context;
    lc_http_reply reply;
    FILE *stream = open_reply(&reply, "text/html; charset=utf-8");
    lc_page_write(stream, &(lc_page){.mode = LC_PAGE_SERVED, .query = state->current.query});
    (void)fclose(stream);
    return reply;
}

static lc_http_reply get_profile(void *context, lc_http_request *request) {
    (void)request;
    const lc_serve_state *state = context;
    if (!lc_current_profile_exists(&state->current))
        return lc_http_text_reply(MHD_HTTP_NOT_FOUND, "There is no profile yet.");
    lc_http_reply reply = {.status = MHD_HTTP_OK, .type = "application/octet-stream"};
    lc_buffer_add(&reply.body, state->current.bytes.items, state->current.bytes.count);
    return reply;
}

static void put_if_any(yajl_gen json, const char *name, const char *text) {
    if (text) lc_json_put_text(json, name, text);
}

static void put_profile(yajl_gen json, const lc_current_profile *current) {
    yajl_gen_map_open(lc_json_key(json, "profile"));
    yajl_gen_integer(lc_json_key(json, "serial"), current->serial);
    yajl_gen_integer(lc_json_key(json, "version"), current->version);
    yajl_gen_bool(lc_json_key(json, "live"), lc_current_profile_is_live(current));
    put_if_any(json, "name", current->name);
    yajl_gen_bool(lc_json_key(json, "typed"), current->is_typed);
    put_if_any(json, "path", current->path);
    put_if_any(json, "report", current->report);
    yajl_gen_map_close(json);
}

static bool has_file_to_return_to(const lc_current_profile *current) {
    return !current->shows_followed && lc_can_follow(current->followed, &(struct stat){0});
}

static void put_run(yajl_gen json, const lc_run *run, const lc_current_profile *current, const lc_extra *extras) {
    static const char *const phases[] = {[LC_RUN_WAITING] = "waiting",
                                         [LC_RUN_RUNNING] = "running",
                                         [LC_RUN_DONE] = "done",
                                         [LC_RUN_STOPPED] = "stopped",
                                         [LC_RUN_FAILED] = "failed"};
    int64_t elapsed = (lc_run_is_active(run) ? lc_now() : run->ended_at) - run->started_at;
    yajl_gen_map_open(lc_json_key(json, "run"));
    yajl_gen_integer(lc_json_key(json, "number"), run->number);
    put_if_any(json, "phase", phases[run->phase]);
    put_if_any(json, "kind", run->language ? run->language->interpreter : "command");
    put_if_any(json, "text", run->text);
    put_if_any(json, "message", run->message);
    put_if_any(json, "elapsed", lc_value_figure((double)elapsed, "ns").text);
    yajl_gen_integer(lc_json_key(json, "samples"), (long long)run->samples);
    yajl_gen_integer(lc_json_key(json, "stops"), run->stops);
    yajl_gen_integer(lc_json_key(json, "output"), (long long)lc_console_length(&run->console));
    yajl_gen_bool(lc_json_key(json, "unseen"), run->is_unseen);
    yajl_gen_bool(lc_json_key(json, "outdated"), lc_run_is_outdated(run, current));
    yajl_gen_array_open(lc_json_key(json, "extras"));
    for (size_t i = 0; extras[i].option; i++) {
        const char *name = extras[i].checkbox.name;
        if (run->extras & 1U << i) yajl_gen_string(json, (const unsigned char *)name, strlen(name));
    }
    yajl_gen_array_close(json);
    yajl_gen_map_close(json);
}

/* What the box offers. */
static void put_choices(yajl_gen json, const lc_extra *extras) {
    yajl_gen_array_open(lc_json_key(json, "languages"));
    LC_FOR_RUNTIMES_WITH (id, lc_rules_of, box_script) {
        yajl_gen_map_open(json);
        put_if_any(json, "kind", lc_rules_of[id]->interpreter);
        put_if_any(json, "name", lc_runtimes[id]->name);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
    yajl_gen_array_open(lc_json_key(json, "extras"));
    for (const lc_extra *extra = extras; extra->option; extra++) {
        yajl_gen_map_open(json);
        put_if_any(json, "name", extra->checkbox.name);
        put_if_any(json, "label", extra->checkbox.label);
        put_if_any(json, "help", extra->checkbox.help);
        yajl_gen_map_close(json);
    }
    yajl_gen_array_close(json);
}

/* A new recording is looked for only here, so a server that nobody looks at costs nothing. */
static lc_http_reply get_state(void *context, lc_http_request *request) {
    (void)request;
    lc_serve_state *state = context;
    lc_current_profile_follow(&state->current);
    lc_run_count_samples(&state->run);
    lc_http_reply reply;
    FILE *stream = open_reply(&reply, "application/json");
    yajl_gen json = lc_json_start_document(stream);
    char *folder = getcwd(NULL, 0);
    put_if_any(json, "folder", folder);
    free(folder);
    yajl_gen_bool(lc_json_key(json, "session"), state->has_session);
    yajl_gen_integer(lc_json_key(json, "largest_file"), LARGEST_UPLOAD);
    put_choices(json, state->extras);
    put_if_any(json, "trouble", state->current.problem);
    if (has_file_to_return_to(&state->current)) put_if_any(json, "followed", state->current.followed);
    if (lc_current_profile_exists(&state->current)) put_profile(json, &state->current);
    if (state->run.phase != LC_RUN_NONE) put_run(json, &state->run, &state->current, state->extras);
    lc_json_end_document(json, stream);
    (void)fclose(stream);
    return reply;
}

/* Bytes, not JSON: a piece may end within a character. */
static lc_http_reply get_output(void *context, lc_http_request *request) {
    const lc_serve_state *state = context;
    const char *asked = lc_http_parameter(request, "from");
    size_t from = asked ? strtoull(asked, NULL, 10) : 0;
    lc_text output = lc_console_since(&state->run.console, &from);
    lc_http_reply reply = {.status = MHD_HTTP_OK, .type = "application/octet-stream"};
    lc_buffer_format(&reply.body, "%u %zu\n", state->run.number, from);
    lc_buffer_add(&reply.body, output.text, output.length);
    return reply;
}

static lc_http_reply get_line(void *context, lc_http_request *request) {
    const lc_serve_state *state = context;
    const char *source = lc_http_parameter(request, "source"), *asked = lc_http_parameter(request, "line");
    char *end = NULL;
    unsigned long long number = asked ? strtoull(asked, &end, 10) : 0;
    if (!source || !number || number > UINT32_MAX || *end)
        return lc_http_text_reply(MHD_HTTP_BAD_REQUEST, "Name a source of the profile, and a line from 1 up.");
    uint32_t line = (uint32_t)number;
    lc_http_reply reply = {.status = MHD_HTTP_OK, .type = "application/json"};
    if (lc_current_profile_find_line(&state->current, source, &line))
        lc_buffer_format(&reply.body, "%u", line);
    else
        lc_buffer_add_text(&reply.body, "null");
    return reply;
}

static bool read_input(lc_http_request *request, const lc_extra *extras, lc_box_input *input, lc_error *error) {
    const char *kind = lc_http_parameter(request, "kind");
    *input = (lc_box_input){.text = lc_buffer_text(&request->body), .offered = extras};
    LC_FOR_RUNTIMES_WITH (id, lc_rules_of, box_script)
        if (kind && strcmp(kind, lc_rules_of[id]->interpreter) == 0) input->language = lc_rules_of[id];
    if (kind && !input->language && strcmp(kind, "command") != 0)
        return lc_fail(error, "kind is command, or one of the languages that /state lists.");
    if (strlen(input->text) != request->body.count) return lc_fail(error, "The text holds a null character.");
    if (!input->text[strspn(input->text, " \t\r\n")]) return lc_fail(error, "Type something to profile first.");
    for (size_t i = 0; extras[i].option; i++)
        if (lc_http_parameter(request, extras[i].checkbox.name)) input->extras |= 1U << i;
    return true;
}

static lc_http_reply post_run(void *context, lc_http_request *request) {
    lc_serve_state *state = context;
    lc_box_input input;
    lc_error error;
    if (!read_input(request, state->extras, &input, &error))
        return lc_http_text_reply(MHD_HTTP_BAD_REQUEST, error.message);
    if (lc_run_is_active(&state->run))
        return lc_http_text_reply(MHD_HTTP_CONFLICT, "Something is running already. Stop it first.");
    return outcome(lc_run_start(&state->run, &input, state->has_session, &error), MHD_HTTP_INTERNAL_SERVER_ERROR,
                   &error);
}

static lc_http_reply post_stop(void *context, lc_http_request *request) {
    (void)request;
    lc_serve_state *state = context;
    lc_run_stop(&state->run);
    return lc_http_text_reply(MHD_HTTP_OK, "");
}

static lc_http_reply post_show(void *context, lc_http_request *request) {
    (void)request;
    lc_serve_state *state = context;
    if (!state->run.is_unseen) return lc_http_text_reply(MHD_HTTP_CONFLICT, "No failed run has left a profile.");
    lc_error error;
    return outcome(lc_run_show(&state->run, &state->current, &error), MHD_HTTP_INTERNAL_SERVER_ERROR, &error);
}

static lc_http_reply post_return(void *context, lc_http_request *request) {
    (void)request;
    lc_current_profile *current = &((lc_serve_state *)context)->current;
    if (!current->followed) return lc_http_text_reply(MHD_HTTP_CONFLICT, "No file is being followed.");
    lc_error error;
    return outcome(lc_current_profile_open(current, current->followed, &error), MHD_HTTP_UNPROCESSABLE_CONTENT, &error);
}

static lc_http_reply post_open(void *context, lc_http_request *request) {
    lc_serve_state *state = context;
    const char *name = lc_http_parameter(request, "name");
    lc_text contents = {lc_buffer_text(&request->body), request->body.count};
    lc_error error;
    return outcome(lc_current_profile_upload(&state->current, name && *name ? name : "the file", contents, &error),
                   MHD_HTTP_UNPROCESSABLE_CONTENT, &error);
}

const lc_route lc_routes[] = {
    {"GET", "/", 0, get_page},
    {"GET", "/state", 0, get_state},
    {"GET", "/profile", 0, get_profile},
    {"GET", "/output", 0, get_output},
    {"GET", "/line", 0, get_line},
    {"POST", "/run", LC_LONGEST_INPUT, post_run},
    {"POST", "/stop", 0, post_stop},
    {"POST", "/show", 0, post_show},
    {"POST", "/return", 0, post_return},
    {"POST", "/open", LARGEST_UPLOAD, post_open},
    {0},
};
