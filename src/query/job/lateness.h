/* Splits the CPU time in calls between ranks into waiting for a late rank and transfer.

   In a long call, each sample is held against what the call's peers did at that moment. If one of them was still at
   work of its own, the sample waits for that rank's line. If the peers were all in calls too, it waits for whomever
   they wait for, and is otherwise transfer.

   Short calls begin and end between the peers' samples, so they are judged by totals. A rank that spends more time in
   calls than its peer must have been waiting for at least the difference. That is charged to the lines on which the
   peer spent more than the mean rank did. Brief waits that all ranks share alike cannot be told from transfer. */
#ifndef LC_QUERY_JOB_LATENESS_H
#define LC_QUERY_JOB_LATENESS_H

#include "query/job/traces.h"

/* The rank or the site that has the largest part of some time. */
typedef struct {
    uint32_t id;
    double time;
} lc_largest_part;

/* All times are ns of CPU, summed over the ranks that waited. A site that makes no call has the waiting that it is
   to blame for, and no transfer. */
typedef struct {
    double late;   /* waiting for a rank that ran a line */
    double absent; /* waiting for a rank that slept, or had no processor */
    double transfer;
    double brief;          /* the rest of the short calls */
    double unknown;        /* the rest of the calls with a peer that is in no input */
    double traced;         /* of the waiting, what has a late rank and site; the next two are parts of it */
    lc_largest_part rank;  /* that was late */
    lc_largest_part other; /* the site that was late; or else the site that waited */
} lc_site_costs;

static inline double lc_time_in_call(const lc_site_costs *costs) {
    return costs->late + costs->absent + costs->transfer + costs->brief + costs->unknown;
}

/* By site, and the caller's to free. They mean nothing if `traces->has_failed` afterwards. */
lc_site_costs *lc_find_lateness(lc_traces *traces);

#endif
