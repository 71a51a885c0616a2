/* Joins profiles into one, an input at a time. Equal stacks become one; processes and threads stay apart, and times
   move to where the caller places the input.

   The merger keeps no pointer into an input. Between inputs, the caller may save the samples and clear them, and memory
   then grows only with distinct stacks and with threads. */
#ifndef LC_QUERY_MERGE_H
#define LC_QUERY_MERGE_H

#include "base/error.h"
#include "base/map.h"
#include "model/profile.h"
#include "query/job/clocks.h"

/* The sum of the inputs' findings of one kind on one line. */
typedef struct {
    lc_finding finding; /* with no message yet */
    char *message;      /* that of the input with the most at stake, which is `largest_stake` */
    uint32_t largest_stake;
} lc_merged_finding;

typedef struct {
    lc_profile *profile; /* the merger's own */
    size_t inputs;       /* so far */
    char *metrics_from;  /* the name of the input that the metrics came from */
    bool has_callers;    /* some stack so far has more than one frame */
    lc_map source_rows;  /* by path: a row, plus one */
    lc_map ranks;        /* by rank: the number of the first input that has it, from 1 */
    bool repeats_a_rank;
    lc_map listed;    /* the locations that have an instruction */
    lc_map loop_rows; /* by file and line: a row, plus one */
    LC_ARRAY(lc_merged_finding) findings;
    lc_map finding_lines, finding_rows; /* a number for each file and line; by that and the kind, a row plus one */
} lc_merger;

lc_merger lc_merger_new(void);
/* `name` is for messages. Fails, and adds nothing, if the input's metrics are not those of the inputs before it,
   or if stacks would meet edges. */
bool lc_merge(lc_merger *merger, const lc_profile *input, lc_placement placement, const char *name, lc_error *error);
/* Call it once, after the last input. It adds the findings that have a stake, which are only then added up. */
void lc_merger_finish(lc_merger *merger);
void lc_merger_free(lc_merger *merger);

#endif
