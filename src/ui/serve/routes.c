#include "ui/serve/routes.h"

#include <string.h>
#include <unistd.h>

#include "format/json_output.h"
#include "os/clock.h"
#include "ui/html/page.h"
#include "view/wording/units.h"

enum { LARGEST_UPLOAD = 1 << 30 };

/* The reply must stay where it is until the stream is closed. */
static FILE *open_reply(lc_reply *reply, const char *type) {
    *reply = (lc_reply){.status = MHD_HTTP_OK, .type = type};
    FILE *stream = open_memstream(&reply->body.items, &reply->body.count);
    if (!stream) abort();
    return stream;
}

static lc_reply outcome(bool fine, unsigned status_of_failure, const lc_error *error) {
    return fine ? lc_reply_text(MHD_HTTP_OK, "") : lc_reply_text(status_of_failure, error->message);
}

static lc_reply get_page(void *context, lc_request *request) {
    (void)request;
    const lc_served *served = context;
    lc_reply reply;
    FILE *stream = open_reply(&reply, "text/html; charset=utf-8");
    lc_page_write(stream, &(lc_page){.mode = LC_PAGE_SERVED, .query = served->shown.query});
    (void)fclose(stream);
    return reply;
}

static lc_reply get_profile(void *context, lc_request *request) {
    (void)request;
    const lc_served *served = context;
    if (!lc_shown_exists(&served->shown)) return lc_reply_text(MHD_HTTP_NOT_FOUND, "There is no profile yet.");
    lc_reply reply = {.status = MHD_HTTP_OK, .type = "application/octet-stream"};
    lc_buffer_add(&reply.body, served->shown.bytes.items, served->shown.bytes.count);
    return reply;
}

static void put_if_any(yajl_gen json, const char *name, const char *text) {
    if (text) lc_json_put_text(json, name, text);
}

static void put_profile(yajl_gen json, const lc_shown *shown) {
    yajl_gen_map_open(lc_json_key(json, "profile"));
    yajl_gen_integer(lc_json_key(json, "serial"), shown->serial);
    yajl_gen_integer(lc_json_key(json, "version"), shown->version);
    yajl_gen_bool(lc_json_key(json, "live"), lc_shown_is_live(shown));
    put_if_any(json, "name", shown->name);
    yajl_gen_bool(lc_json_key(json, "typed"), shown->is_typed);
    put_if_any(json, "path", shown->path);
    put_if_any(json, "report", shown->report);
    yajl_gen_map_close(json);
}

static bool has_file_to_return_to(const lc_shown *shown) {
    return !shown->shows_followed && lc_can_follow(shown->followed, &(struct stat){0});
}

static void put_run(yajl_gen json, const lc_run *run, const lc_shown *shown) {
    static const char *const phases[] = {[LC_RUN_WAITING] = "waiting",
                                         [LC_RUN_RUNNING] = "running",
                                         [LC_RUN_DONE] = "done",
                                         [LC_RUN_STOPPED] = "stopped",
                                         [LC_RUN_FAILED] = "failed"};
    int64_t elapsed = (lc_run_is_active(run) ? lc_now() : run->ended_at) - run->started_at;
    yajl_gen_map_open(lc_json_key(json, "run"));
    yajl_gen_integer(lc_json_key(json, "number"), run->number);
    put_if_any(json, "phase", phases[run->phase]);
    put_if_any(json, "kind", run->is_julia ? "julia" : "command");
    put_if_any(json, "text", run->text);
    put_if_any(json, "message", run->message);
    put_if_any(json, "elapsed", lc_value_figure((double)elapsed, "ns").text);
    yajl_gen_integer(lc_json_key(json, "samples"), (long long)run->samples);
    yajl_gen_integer(lc_json_key(json, "stops"), run->stops);
    yajl_gen_integer(lc_json_key(json, "output"), (long long)lc_console_length(&run->console));
    yajl_gen_bool(lc_json_key(json, "unseen"), run->is_unseen);
    yajl_gen_bool(lc_json_key(json, "outdated"), lc_run_is_outdated(run, shown));
    yajl_gen_array_open(lc_json_key(json, "extras"));
    for (size_t i = 0; lc_extras[i].name; i++)
        if (run->extras & 1U << i)
            yajl_gen_string(json, (const unsigned char *)lc_extras[i].name, strlen(lc_extras[i].name));
    yajl_gen_array_close(json);
    yajl_gen_map_close(json);
}

/* A new recording is looked for only here, so a server that nobody looks at costs nothing. */
static lc_reply get_state(void *context, lc_request *request) {
    (void)request;
    lc_served *served = context;
    lc_shown_follow(&served->shown);
    lc_run_count_samples(&served->run);
    lc_reply reply;
    FILE *stream = open_reply(&reply, "application/json");
    yajl_gen json = lc_json_start_document(stream);
    char *folder = getcwd(NULL, 0);
    put_if_any(json, "folder", folder);
    free(folder);
    yajl_gen_bool(lc_json_key(json, "session"), served->has_session);
    yajl_gen_integer(lc_json_key(json, "largest_file"), LARGEST_UPLOAD);
    put_if_any(json, "trouble", served->shown.trouble);
    if (has_file_to_return_to(&served->shown)) put_if_any(json, "followed", served->shown.followed);
    if (lc_shown_exists(&served->shown)) put_profile(json, &served->shown);
    if (served->run.phase != LC_RUN_NONE) put_run(json, &served->run, &served->shown);
    lc_json_end_document(json, stream);
    (void)fclose(stream);
    return reply;
}

/* Bytes, not JSON: a piece may end within a character. */
static lc_reply get_output(void *context, lc_request *request) {
    const lc_served *served = context;
    const char *asked = lc_request_value(request, "from");
    size_t from = asked ? strtoull(asked, NULL, 10) : 0;
    lc_text output = lc_console_since(&served->run.console, &from);
    lc_reply reply = {.status = MHD_HTTP_OK, .type = "application/octet-stream"};
    lc_buffer_format(&reply.body, "%u %zu\n", served->run.number, from);
    lc_buffer_add(&reply.body, output.text, output.length);
    return reply;
}

static lc_reply get_line(void *context, lc_request *request) {
    const lc_served *served = context;
    const char *source = lc_request_value(request, "source"), *asked = lc_request_value(request, "line");
    char *end = NULL;
    unsigned long long number = asked ? strtoull(asked, &end, 10) : 0;
    if (!source || !number || number > UINT32_MAX || *end)
        return lc_reply_text(MHD_HTTP_BAD_REQUEST, "Name a source of the profile, and a line from 1 up.");
    uint32_t line = (uint32_t)number;
    lc_reply reply = {.status = MHD_HTTP_OK, .type = "application/json"};
    if (lc_shown_find_line(&served->shown, source, &line))
        lc_buffer_format(&reply.body, "%u", line);
    else
        lc_buffer_add_text(&reply.body, "null");
    return reply;
}

static bool read_input(lc_request *request, lc_box_input *input, lc_error *error) {
    const char *kind = lc_request_value(request, "kind");
    *input = (lc_box_input){.text = lc_buffer_text(&request->body), .is_julia = kind && strcmp(kind, "julia") == 0};
    if (kind && !input->is_julia && strcmp(kind, "command") != 0) return lc_fail(error, "kind is command or julia.");
    if (strlen(input->text) != request->body.count) return lc_fail(error, "The text holds a null character.");
    if (!input->text[strspn(input->text, " \t\r\n")]) return lc_fail(error, "Type something to profile first.");
    for (size_t i = 0; lc_extras[i].name; i++)
        if (lc_request_value(request, lc_extras[i].name)) input->extras |= 1U << i;
    return true;
}

static lc_reply post_run(void *context, lc_request *request) {
    lc_served *served = context;
    lc_box_input input;
    lc_error error;
    if (!read_input(request, &input, &error)) return lc_reply_text(MHD_HTTP_BAD_REQUEST, error.message);
    if (lc_run_is_active(&served->run))
        return lc_reply_text(MHD_HTTP_CONFLICT, "Something is running already. Stop it first.");
    return outcome(lc_run_start(&served->run, &input, served->has_session, &error), MHD_HTTP_INTERNAL_SERVER_ERROR,
                   &error);
}

static lc_reply post_stop(void *context, lc_request *request) {
    (void)request;
    lc_served *served = context;
    lc_run_stop(&served->run);
    return lc_reply_text(MHD_HTTP_OK, "");
}

static lc_reply post_show(void *context, lc_request *request) {
    (void)request;
    lc_served *served = context;
    if (!served->run.is_unseen) return lc_reply_text(MHD_HTTP_CONFLICT, "No failed run has left a profile.");
    lc_error error;
    return outcome(lc_run_show(&served->run, &served->shown, &error), MHD_HTTP_INTERNAL_SERVER_ERROR, &error);
}

static lc_reply post_return(void *context, lc_request *request) {
    (void)request;
    lc_shown *shown = &((lc_served *)context)->shown;
    if (!shown->followed) return lc_reply_text(MHD_HTTP_CONFLICT, "No file is being followed.");
    lc_error error;
    return outcome(lc_shown_open(shown, shown->followed, &error), MHD_HTTP_UNPROCESSABLE_CONTENT, &error);
}

static lc_reply post_open(void *context, lc_request *request) {
    lc_served *served = context;
    const char *name = lc_request_value(request, "name");
    lc_text contents = {lc_buffer_text(&request->body), request->body.count};
    lc_error error;
    return outcome(lc_shown_take(&served->shown, name && *name ? name : "the file", contents, &error),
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
