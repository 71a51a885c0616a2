/* An HTTP server on loopback, which runs libmicrohttpd on the caller's thread. It checks that a request is
   authorised, reads its body up to the route's limit, and calls the route's handler. */
#ifndef LC_UI_SERVE_HTTP_H
#define LC_UI_SERVE_HTTP_H

#include <microhttpd.h>

#include "base/buffer.h"
#include "ui/serve/auth.h"

typedef struct {
    struct MHD_Connection *connection;
    lc_buffer body;
} lc_http_request;

typedef struct {
    unsigned status;
    const char *type;
    lc_buffer body; /* the reply's own */
} lc_http_reply;

typedef struct {
    const char *method, *path;
    size_t longest_body;
    lc_http_reply (*answer)(void *context, lc_http_request *request);
} lc_route;

/* It must not move once it is started. */
typedef struct {
    const lc_route *routes; /* ends with a row that has no method */
    void *context;
    lc_token token;
    uint16_t port; /* 0 asks for any that is free */
    struct MHD_Daemon *daemon;
} lc_http;

/* Sets the token and the port. */
bool lc_http_start(lc_http *http, lc_error *error);
/* lc_http_run is due when the descriptor is readable, or after `longest` ms or the fewer that this returns. */
int lc_http_descriptor(const lc_http *http);
int lc_http_timeout(const lc_http *http, int longest);
void lc_http_run(const lc_http *http);
void lc_http_stop(const lc_http *http);

/* A value of the URL's query, or NULL. */
const char *lc_http_parameter(const lc_http_request *request, const char *name);
lc_http_reply lc_http_text_reply(unsigned status, const char *text);

#endif
