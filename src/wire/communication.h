/* A call in which a rank dealt with others. It becomes an lc_communication (model/samples.h), which says more. */
#ifndef LC_WIRE_COMMUNICATION_H
#define LC_WIRE_COMMUNICATION_H

#include "wire/records.h"

enum { LC_MOST_PEER_RANGES = 64 };

/* `count` ranks of the job, `stride` apart. */
typedef struct {
    uint32_t first, stride, count;
} lc_rank_range;

typedef struct {
    lc_wire_head head;
    int64_t start, end; /* CLOCK_MONOTONIC */
    uint64_t bytes;
    uint32_t thread, meeting;
    char name[28];
    uint32_t range_count; /* 0 if the peers are not known */
    lc_rank_range peers[];
} lc_wire_communication;

#endif
