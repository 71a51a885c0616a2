/* The server's routes, which docs/serve.md describes. None opens a path that the request gives. */
#ifndef LC_UI_SERVE_ROUTES_H
#define LC_UI_SERVE_ROUTES_H

#include "ui/serve/http.h"
#include "ui/serve/run.h"

/* The routes' context. */
typedef struct {
    lc_current_profile current;
    lc_run run;
    const lc_extra *extras;
    bool has_session;
} lc_serve_state;

extern const lc_route lc_routes[];

#endif
