/* Connecting to a Tracy client, which is the side that listens. Nothing here waits more than a few seconds. */
#ifndef LC_RECORD_TRACY_LINK_H
#define LC_RECORD_TRACY_LINK_H

#include <netdb.h>

#include "base/error.h"
#include "record/tracy/protocol.h"

typedef enum {
    LC_TRACY_WELCOMED,
    LC_TRACY_ABSENT, /* with the cause in errno */
    LC_TRACY_OTHER_PROTOCOL,
    LC_TRACY_TAKEN,
    LC_TRACY_SILENT,
    LC_TRACY_NOT_A_CLIENT,
} lc_tracy_reception;

typedef struct {
    int socket; /* does not block; the caller's to close, if it was welcomed */
    lc_tracy_welcome welcome;
} lc_tracy_link;

/* Of HOST, HOST:PORT or [HOST]:PORT. The caller frees it with freeaddrinfo. */
struct addrinfo *lc_tracy_find_address(const char *text, lc_error *error);

/* Offers each protocol that we know. */
lc_tracy_reception lc_tracy_connect(const struct addrinfo *address, lc_tracy_link *link);
/* Offers the others, up to a limit. Of the welcome it reads only the version. */
lc_tracy_reception lc_tracy_connect_blindly(const struct addrinfo *address, lc_tracy_link *link);

/* The end of a sentence that begins with where we connected to. */
const char *lc_tracy_explain(lc_tracy_reception reception);

#endif
