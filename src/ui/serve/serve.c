#include "ui/serve/serve.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "os/clock.h"
#include "ui/html/page.h"
#include "ui/serve/browser.h"
#include "ui/serve/cache.h"
#include "ui/serve/parent_channel.h"
#include "ui/serve/routes.h"

enum { LONGEST_SLEEP_MS = 60000, SLEEP_WHILE_LIVE_MS = 2000, SLEEP_WHILE_INTERRUPTING_MS = 10 };

#define TIME_BETWEEN_EXPIRIES (600 * LC_SECOND)

typedef struct {
    const lc_serve_options *options;
    lc_serve_state state;
    lc_http http;
    char *url;
    char *link; /* the file that the browser was given */
    lc_buffer unread;
    int signals;
    int64_t next_expiry;
} server;

/* Those that were ignored, as under nohup, stay so. */
static int catch_signals(void) {
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP};
    sigset_t caught;
    sigemptyset(&caught);
    for (size_t i = 0; i < LC_COUNT_OF(endings); i++) {
        struct sigaction action;
        if (sigaction(endings[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN) sigaddset(&caught, endings[i]);
    }
    sigprocmask(SIG_BLOCK, &caught, NULL);
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGCHLD, SIG_DFL);
    return signalfd(-1, &caught, SFD_CLOEXEC);
}

/* Adds lines for the user. The browser is opened once: from then on its page follows. */
static void introduce(server *self, lc_buffer *lines) {
    const lc_current_profile *current = &self->state.current;
    lc_error error;
    if (!self->link && self->options->opens_browser && lc_has_desktop() &&
        !(self->link = lc_open_browser(self->url, &error)))
        lc_buffer_format(lines, "Cannot open a browser: %s\n", error.message);
    char *tunnel = lc_tunnel_command(self->http.port);
    lc_buffer_format(lines, "From another machine, first run there: %s\n", tunnel);
    free(tunnel);
    if (current->report) lc_buffer_format(lines, "The report is kept for 24 hours as %s\n", current->report);
    if (current->problem) lc_buffer_format(lines, "%s\n", current->problem);
}

static void hear(void *context, const char *word, const char *body) {
    server *self = context;
    if (strcmp(word, "show") != 0) {
        lc_run_handle_message(&self->state.run, &self->state.current, word, body);
        return;
    }
    lc_error error;
    lc_buffer lines = {0};
    bool opened = lc_current_profile_open(&self->state.current, body, &error);
    if (opened) introduce(self, &lines);
    lc_parent_channel_send(opened ? "shown" : "refused", opened ? lc_buffer_text(&lines) : error.message);
    LC_ARRAY_FREE(lines);
}

static void announce(server *self) {
    self->url = lc_format("http://127.0.0.1:%d/?token=%s", self->http.port, self->http.token.text);
    lc_buffer lines = {0};
    if (!self->options->has_session) introduce(self, &lines);
    puts(self->url);
    (void)fflush(stdout);
    char *rest = lc_buffer_text(&lines);
    for (const char *line; (line = strtok_r(rest, "\n", &rest));) self->options->say("%s", line);
    if (lines.count) self->options->say("Whoever has the URL can run commands as you. Ctrl-C ends the server.");
    LC_ARRAY_FREE(lines);
}

static void expire_if_due(server *self) {
    if (lc_now() < self->next_expiry) return;
    const lc_serve_state *state = &self->state;
    const char *const in_use[] = {state->current.path, state->current.followed, state->current.report,
                                  state->run.profile};
    lc_cache_expire(in_use, LC_COUNT_OF(in_use));
    self->next_expiry = lc_now() + TIME_BETWEEN_EXPIRIES;
}

/* Commands run where Julia's own would, also after its `cd`. Every path that Julia sends is absolute. */
static void enter_folder_of_session(void) {
    char *link = lc_format("/proc/%d/cwd", (int)getppid());
    (void)!chdir(link);
    free(link);
}

/* False when it is time to end. */
static bool take_turn(server *self) {
    enum { SIGNALS, HTTP, SESSION, CONSOLE, SUPERVISOR, COUNT };
    lc_run *run = &self->state.run;
    struct pollfd watched[COUNT] = {
        [SIGNALS] = {self->signals, POLLIN, 0},
        [HTTP] = {lc_http_descriptor(&self->http), POLLIN, 0},
        [SESSION] = {self->options->has_session ? STDIN_FILENO : -1, POLLIN, 0},
        [CONSOLE] = {run->console.device ? run->console.reading : -1, POLLIN, 0},
        [SUPERVISOR] = {run->supervisor.pid ? run->supervisor.control : -1, POLLIN, 0},
    };
    expire_if_due(self);
    /* The report keeps up with a recording even while no page asks. */
    bool is_live = lc_current_profile_is_live(&self->state.current);
    int sleep = run->interrupts ? SLEEP_WHILE_INTERRUPTING_MS : is_live ? SLEEP_WHILE_LIVE_MS : LONGEST_SLEEP_MS;
    if (!poll(watched, COUNT, lc_http_timeout(&self->http, sleep)) && is_live)
        lc_current_profile_follow(&self->state.current);
    if (watched[SIGNALS].revents) return false;
    /* The session is heard out before it gets a signal, since it may have left the box's code. */
    if (!watched[SESSION].revents)
        lc_run_interrupt(run);
    else if (!lc_parent_channel_receive(&self->unread, hear, self))
        return false;
    if (watched[CONSOLE].revents) lc_console_read(&run->console);
    if (watched[SUPERVISOR].revents) lc_run_collect(run, &self->state.current);
    if (self->options->has_session) enter_folder_of_session();
    lc_http_run(&self->http);
    return true;
}

static bool open_first(lc_current_profile *current, const lc_serve_options *options, lc_error *error) {
    const char *path = options->path;
    if (!path) return true;
    if (!options->may_be_missing || access(path, F_OK) == 0) return lc_current_profile_open(current, path, error);
    lc_current_profile_await(current, path);
    return true;
}

bool lc_serve(const lc_serve_options *options, lc_error *error) {
    server self = {.options = options,
                   .state = {.current = {.query = options->query, .lint = options->lint},
                             .extras = options->extras,
                             .has_session = options->has_session}};
    self.http = (lc_http){.routes = lc_routes, .context = &self.state, .port = options->port};
    bool started = lc_page_is_built(error) && lc_http_start(&self.http, error) &&
                   open_first(&self.state.current, options, error) &&
                   ((self.signals = catch_signals()) >= 0 || lc_fail(error, "cannot start: %s", strerror(errno)));
    if (started) {
        announce(&self);
        while (take_turn(&self)) {
        }
        close(self.signals);
    }
    lc_http_stop(&self.http);
    lc_run_free(&self.state.run);
    lc_current_profile_free(&self.state.current);
    if (self.link) lc_cache_discard(self.link);
    free(self.link);
    free(self.url);
    LC_ARRAY_FREE(self.unread);
    return started;
}
