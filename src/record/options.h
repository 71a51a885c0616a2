/* What a recording is asked to hold. */
#ifndef LC_RECORD_OPTIONS_H
#define LC_RECORD_OPTIONS_H

#include "query/query.h"
#include "wire/session.h"

typedef enum { LC_NO_TRACY, LC_TRACY_WITH_SAMPLES, LC_TRACY_ALONE } lc_tracy_use;

typedef struct {
    const char *output;   /* a pattern, as lc_destination_path takes it */
    uint32_t rate;        /* Hz */
    const char *engine;   /* "auto", "perf" or "timer" */
    bool infer, no_infer; /* with neither, inference runs where dispatch is costly */
    bool wall;
    bool gpu;
    bool no_source;    /* the file gets no source text, and no command's arguments */
    const char *zones; /* switches, which may be empty; or NULL for no zones */
    lc_tracy_use tracy;
    lc_allocation_settings allocations;
    const lc_query *corrections; /* whose filters are all --mine or --library; or NULL */
} lc_record_options;

#endif
