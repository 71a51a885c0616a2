/* What the page may ask. No route takes a path. docs/serve.md describes each. */
#ifndef LC_UI_SERVE_ROUTES_H
#define LC_UI_SERVE_ROUTES_H

#include "ui/serve/http.h"
#include "ui/serve/run.h"

/* The routes' context. */
typedef struct {
    lc_shown shown;
    lc_run run;
    bool has_session;
} lc_served;

extern const lc_route lc_routes[];

#endif
