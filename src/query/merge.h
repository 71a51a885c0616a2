/* Joins profiles into one, an input at a time. Equal stacks become one; processes and threads stay apart, and each
   sample keeps its time since its own recording began.

   The merger keeps no pointer into an input. Between inputs, the caller may save the samples and clear them, and memory
   then grows only with distinct stacks and with threads. */
#ifndef LC_QUERY_MERGE_H
#define LC_QUERY_MERGE_H

#include "base/error.h"
#include "base/map.h"
#include "model/profile.h"

typedef struct {
    lc_profile *profile; /* the merger's own */
    size_t inputs;       /* so far */
    char *metrics_from;  /* the name of the input that the metrics came from */
    bool has_callers;    /* some stack so far has more than one frame */
    lc_map source_rows;  /* by path: a row, plus one */
    lc_map ranks;        /* by rank: the number of the first input that has it, from 1 */
    int64_t first_end;   /* ns since 1970: the earliest end of an input that has a rank, or 0 */
    int64_t last_start;  /* likewise */
    bool repeats_a_rank;
} lc_merger;

lc_merger lc_merger_new(void);
/* `name` is for messages. Fails, and adds nothing, if the input's metrics are not those of the inputs before it,
   or if stacks would meet edges. */
bool lc_merge(lc_merger *merger, const lc_profile *input, const char *name, lc_error *error);
void lc_merger_free(lc_merger *merger);

#endif
