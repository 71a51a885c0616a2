/* A question about a profile: one record for the command line, the keys, the page's URL and the editor.
   A zeroed query asks for the default metric, over all samples, in my frames. Its texts stay the caller's. */
#ifndef LC_QUERY_QUERY_H
#define LC_QUERY_QUERY_H

#include <stdbool.h>
#include <stdint.h>

#include "base/array.h"
#include "base/error.h"

typedef enum {
    LC_FILTER_MINE,      /* a path; of those that cover a frame, the deepest decides */
    LC_FILTER_LIBRARY,   /* likewise */
    LC_FILTER_UNDER,     /* a pattern; a sample must be under every one */
    LC_FILTER_NOT_UNDER, /* a pattern */
    LC_FILTER_ONLY,      /* a pattern; a frame must match one of them, and then need not be mine */
    LC_FILTER_HIDE,      /* a pattern */
    LC_FILTER_THREAD,    /* a name or an id; a sample must be on one of them */
} lc_filter_kind;

typedef struct {
    lc_filter_kind kind;
    const char *text;
} lc_filter;

typedef enum {
    LC_BY_LINE,
    LC_BY_FUNCTION,
    LC_BY_FILE,
    LC_BY_MODULE,
    LC_BY_THREAD,
    LC_BY_PROCESS,
    LC_BY_TYPE,
    LC_BY_ZONE,
    LC_BY_KERNEL,      /* the kernel or copy that ran on a GPU */
    LC_BY_LOOP,        /* the innermost loop on the stack */
    LC_BY_COMPILED,    /* the method that the compiler was working on */
    LC_GROUPING_COUNT, /* of those that a user can ask for */
    LC_BY_STATEMENT,   /* for the report: by line, but the lines of one statement are one group */
} lc_grouping;

/* The first is each view's own order: by `self` in a table, and by `total` in a tree. */
typedef enum { LC_SORT_COST, LC_SORT_SELF, LC_SORT_TOTAL, LC_SORT_NAME, LC_SORT_CAUSE, LC_SORT_COUNT } lc_sort_column;

typedef struct {
    lc_sort_column column;
    bool reversed; /* from the usual: the largest value first, or names from a to z */
} lc_order;

typedef struct {
    const char *metric;
    bool all;
    bool waits_only;             /* leaves out the samples that took CPU time */
    bool keeps_moments;          /* the selection also lists when each cost fell */
    bool needs_no_samples;       /* it asks about spans, so a selection with no sample gets no warning */
    bool keeps_rows;             /* the selection also lists the samples that pass, of any metric */
    LC_ARRAY(lc_filter) filters; /* the query's owner frees the array */
    bool by_time;
    int64_t from, to; /* ns; `to` is the first time that is left out */
    lc_grouping by;
    lc_order order;
    size_t limit; /* rows; 0 is all */
} lc_query;

/* The option that sets a filter, without its dashes. */
const char *lc_filter_name(lc_filter_kind kind);
const char *lc_grouping_name(lc_grouping by);
const char *lc_sort_name(lc_sort_column column);

#endif
