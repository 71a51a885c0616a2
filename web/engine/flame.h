/* The flame graph that the engine keeps from one request to the next, so that a zoom only lays out. */
#ifndef LC_WEB_FLAME_H
#define LC_WEB_FLAME_H

#include "request.h"
#include "view/flame/graph.h"

/* A zeroed one is empty. */
typedef struct {
    lc_flame_graph *graph;
    uint32_t generation;
    lc_selection timed; /* the query's, with its moments */
    bool has_time_order;
    lc_buffer search;
    lc_error search_fault; /* or empty */
    lc_buffer zoom_id;
    lc_flame_run zoom;
} lc_kept_flame;

lc_kept_flame *lc_request_flame(const lc_page_request *request);

#endif
