#include "ui/serve/http.h"

#include <errno.h>
#include <netinet/in.h>
#include <string.h>
#include <unistd.h>

#include "os/out_of_memory.h"
#include "view/wording/units.h"

enum { MOST_CONNECTIONS = 128, IDLE_SECONDS = 60, LONGEST_HEAD = 64 * 1024 };

typedef struct {
    lc_http_request request;
    const lc_route *route;
    size_t received;
    bool does_not_fit; /* in memory, as `error` then says */
    lc_error error;
} exchange;

const char *lc_http_parameter(const lc_http_request *request, const char *name) {
    return MHD_lookup_connection_value(request->connection, MHD_GET_ARGUMENT_KIND, name);
}

static const char *header(const lc_http_request *request, const char *name) {
    return MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

lc_http_reply lc_http_text_reply(unsigned status, const char *text) {
    lc_http_reply reply = {.status = status, .type = "text/plain; charset=utf-8"};
    lc_buffer_add_text(&reply.body, text);
    return reply;
}

static enum MHD_Result send_reply(struct MHD_Connection *connection, lc_http_reply reply) {
    const char *const headers[][2] = {{"Content-Type", reply.type},
                                      {"Cache-Control", "no-store"},
                                      {"X-Content-Type-Options", "nosniff"},
                                      {"Referrer-Policy", "same-origin"},
                                      {"Cross-Origin-Resource-Policy", "same-origin"},
                                      {"Content-Security-Policy", "frame-ancestors 'none'"}};
    struct MHD_Response *response =
        MHD_create_response_from_buffer(reply.body.count, reply.body.items, MHD_RESPMEM_MUST_FREE);
    for (size_t i = 0; i < LC_COUNT_OF(headers); i++) MHD_add_response_header(response, headers[i][0], headers[i][1]);
    enum MHD_Result result = MHD_queue_response(connection, reply.status, response);
    MHD_destroy_response(response);
    return result;
}

/* Judges a request by its head, before any of its body is read. The status is 0 if it may go on. */
static lc_http_reply admit(const lc_http *http, exchange *each, const char *method, const char *path) {
    const lc_http_request *request = &each->request;
    const char *reason = lc_auth_refusal(&http->token, lc_http_parameter(request, "token"), header(request, "Host"),
                                         header(request, "Origin"));
    if (reason) return lc_http_text_reply(MHD_HTTP_FORBIDDEN, reason);
    const lc_route *route = http->routes;
    while (route->method && (strcmp(route->method, method) != 0 || strcmp(route->path, path) != 0)) route++;
    if (!route->method) return lc_http_text_reply(MHD_HTTP_NOT_FOUND, "There is no such route.");
    if (header(request, "Transfer-Encoding"))
        return lc_http_text_reply(MHD_HTTP_LENGTH_REQUIRED, "A request must state its length.");
    const char *length = header(request, "Content-Length");
    if (length && strtoull(length, NULL, 10) > route->longest_body) {
        lc_http_reply reply = lc_http_text_reply(MHD_HTTP_CONTENT_TOO_LARGE, "That is too large. ");
        lc_buffer_format(&reply.body, "The limit is %s bytes.", lc_count_figure((double)route->longest_body).text);
        return reply;
    }
    each->route = route;
    return (lc_http_reply){0};
}

typedef struct {
    lc_buffer *body;
    const char *bytes;
    size_t length;
} body_piece;

static bool add_piece(void *context, lc_error *error) {
    (void)error;
    const body_piece *piece = context;
    lc_buffer_add(piece->body, piece->bytes, piece->length);
    return true;
}

/* A body that does not fit is dropped, and the rest of it is passed over, so that the sender gets to read why. */
static void receive(exchange *each, const char *bytes, size_t length) {
    each->received += length;
    if (each->does_not_fit) return;
    each->does_not_fit =
        !lc_attempt(add_piece, &(body_piece){&each->request.body, bytes, length}, "what was sent", &each->error);
    if (each->does_not_fit) LC_ARRAY_FREE(each->request.body);
}

/* Called for the head, for each piece of the body, and once more at the end. */
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *version, const char *piece, size_t *length,
                                  void **state) {
    (void)version;
    const lc_http *http = context;
    exchange *each = *state;
    if (!each) {
        *state = each = lc_alloc(1, sizeof *each);
        each->request.connection = connection;
        lc_http_reply refusal = admit(http, each, method, path);
        return refusal.status ? send_reply(connection, refusal) : MHD_YES;
    }
    if (!each->route || each->received + *length > each->route->longest_body) return MHD_NO;
    if (!*length && each->does_not_fit)
        return send_reply(connection, lc_http_text_reply(MHD_HTTP_CONTENT_TOO_LARGE, each->error.message));
    if (!*length) return send_reply(connection, each->route->answer(http->context, &each->request));
    receive(each, piece, *length);
    *length = 0;
    return MHD_YES;
}

static void on_completion(void *context, struct MHD_Connection *connection, void **state,
                          enum MHD_RequestTerminationCode reason) {
    (void)context, (void)connection, (void)reason;
    exchange *each = *state;
    if (each) LC_ARRAY_FREE(each->request.body);
    free(each);
    *state = NULL;
}

/* Ours, not the library's, so that a failure has its cause. */
static int listen_on_loopback(uint16_t *port, lc_error *error) {
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(*port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener >= 0 && setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        bind(listener, (struct sockaddr *)&address, sizeof address) == 0 && listen(listener, SOMAXCONN) == 0 &&
        getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address}) == 0) {
        *port = ntohs(address.sin_port);
        return listener;
    }
    lc_error_set(error, "cannot listen on 127.0.0.1:%d: %s%s", *port, strerror(errno),
                 *port ? ". Choose another --port, or leave it out" : "");
    if (listener >= 0) close(listener);
    return -1;
}

bool lc_http_start(lc_http *http, lc_error *error) {
    int listener = lc_token_create(&http->token, error) ? listen_on_loopback(&http->port, error) : -1;
    if (listener < 0) return false;
    http->daemon = MHD_start_daemon(MHD_USE_EPOLL, 0, NULL, NULL, on_request, http, MHD_OPTION_LISTEN_SOCKET, listener,
                                    MHD_OPTION_NOTIFY_COMPLETED, on_completion, NULL, MHD_OPTION_CONNECTION_LIMIT,
                                    (unsigned)MOST_CONNECTIONS, MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS,
                                    MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)LONGEST_HEAD, MHD_OPTION_END);
    return http->daemon || lc_fail(error, "cannot start the server: %s", strerror(errno));
}

int lc_http_descriptor(const lc_http *http) {
    return MHD_get_daemon_info(http->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
}

int lc_http_timeout(const lc_http *http, int longest) {
    MHD_UNSIGNED_LONG_LONG wanted;
    return MHD_get_timeout(http->daemon, &wanted) == MHD_YES && wanted < (unsigned)longest ? (int)wanted : longest;
}

void lc_http_run(const lc_http *http) {
    MHD_run(http->daemon);
}

void lc_http_stop(const lc_http *http) {
    if (http->daemon) MHD_stop_daemon(http->daemon);
}
