/* What each rank did, sample by sample, kept outside memory while a merge goes from input to input.

   A trace follows the one thread of a rank that spends most time on calls between ranks. Its steps are in order of
   time, on the merged profile's clock. Memory grows with ranks and with distinct lines, and not with samples. */
#ifndef LC_QUERY_JOB_TRACES_H
#define LC_QUERY_JOB_TRACES_H

#include "query/job/clocks.h"

/* Room outside memory. Both return false on failure. */
typedef struct {
    bool (*append)(void *owner, const void *bytes, size_t length);
    bool (*read)(void *owner, uint64_t offset, void *bytes, size_t length);
    void *owner;
} lc_spool;

/* A line of the user's, and the call between ranks that it made there, if any. The strings are the merged profile's. */
typedef struct {
    lc_string file; /* 0 if no line of the user's was on the stack */
    uint32_t line;
    lc_string call;
} lc_site;

enum {
    LC_STEP_IN_CALL = 1,
    LC_STEP_IN_LONG_CALL = 2,   /* so long that the other ranks have samples of their own during it */
    LC_STEP_IN_SECOND_HALF = 4, /* of such a call */
    LC_STEP_BLOCKED = 8,        /* wall time, and not CPU time */
};

/* One sample, which stands for the `length` ns before its time. */
typedef struct {
    int64_t time;
    float length;
    uint32_t site;
    union {
        lc_string peers;  /* in a call */
        float until_call; /* outside one: the ns until the rank's next step in a call */
    };
    uint32_t flags;
} lc_step;

typedef struct {
    uint32_t job;
    int32_t rank;
    double period;         /* the mean ns of CPU time in a step */
    uint64_t offset, size; /* in the spool, in steps */
} lc_rank_trace;

/* Of the sampled calls that had a buffer; or zeros. */
typedef struct {
    uint64_t least, most;
} lc_byte_range;

/* Set the first two fields, and zero the rest. */
typedef struct {
    lc_profile *merged; /* borrowed; it gets the strings */
    lc_spool spool;
    LC_ARRAY(lc_rank_trace) ranks;
    LC_ARRAY(lc_site) sites;       /* site 0 is blank */
    LC_ARRAY(lc_byte_range) bytes; /* by site */
    lc_map lines, site_ids;        /* a number for each file and line; by that and the call, a site */
    uint64_t spooled;              /* steps */
    bool has_failed;               /* the spool has */
} lc_traces;

void lc_traces_add(lc_traces *traces, const lc_profile *input, lc_placement placement);
void lc_traces_free(lc_traces *traces);

/* Reads a trace from its start. */
enum { LC_STEPS_READ_AT_ONCE = 128 };
typedef struct {
    uint64_t offset, left;
    uint32_t at, count;
    lc_step steps[LC_STEPS_READ_AT_ONCE];
} lc_trace_reader;

void lc_trace_rewind(lc_trace_reader *reader, const lc_rank_trace *trace);
/* False at the end, or if the spool fails. */
bool lc_trace_next(lc_traces *traces, lc_trace_reader *reader, lc_step *step);

#endif
