/* Writes the profile of a job of 1,000 ranks to standard output. All work for 100 ms. Rank 617 goes on for as long
   again, while the others spin. Rank 0 then writes for 120 ms, while the others sleep. */
#include <unistd.h>

#include "query/merge.h"
#include "store/store.h"
#include "support/rank_sketch.h"

int main(void) {
    lc_merger merger = lc_merger_new();
    lc_error error;
    for (int32_t i = 0; i < 1000; i++) {
        rank_sketch rank = sketch_rank(i, "node", 0);
        rank_runs(rank, "main@job.c:1", 100);
        rank_runs(rank, i == 617 ? "main@job.c:1" : "main@job.c:2;MPI_Barrier", 100);
        rank_runs(rank, "main@job.c:3", i ? 0 : 120);
        assert_true(lc_merge(&merger, rank.profile, (lc_placement){0}, "", &error));
        lc_profile_free(rank.profile);
    }
    lc_store_writer *writer = lc_store_writer_new(STDOUT_FILENO, "standard output", &error);
    bool written = writer && lc_store_append(writer, merger.profile, &merger.profile->samples, &error);
    lc_store_writer_free(writer);
    lc_merger_free(&merger);
    return !written;
}
