/* What the page's worker calls, in web/src/engine/worker.ts. There is one engine for each set of profiles, and it
   lasts as long as the worker's instance of the module, so nothing frees it. */
#ifndef LC_WEB_ENGINE_H
#define LC_WEB_ENGINE_H

#include "request.h"

/* The worker reads the first two members, each a buffer. */
typedef struct {
    lc_buffer bytes;
    lc_json_writer json;
} lc_page_reply;

typedef struct lc_engine lc_engine;

lc_engine *lc_engine_new(void);
/* Room for the input of the next call. */
char *lc_engine_input(lc_engine *engine, size_t length);

/* These two return a reply that holds until the next call. If they fail, its only member is `error`. */

/* The input is a .lcp file: first the profile to show, and then perhaps one to compare it with. */
const lc_page_reply *lc_engine_load(lc_engine *engine);
/* The input is the fields of a request. The field `ask` names the answer. */
const lc_page_reply *lc_engine_ask(lc_engine *engine);

#endif
