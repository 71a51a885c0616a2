/* Writes the profile of a job of 1,000 ranks to standard output. All work for 100 ms. Rank 617 goes on for as long
   again, while the others spin. Rank 0 then writes for 120 ms, while the others sleep.
   With a number, it writes a longer job of that many ranks instead, as 0.lcp and so on, for bench/merge.py. */
#include <fcntl.h>
#include <unistd.h>

#include "query/merge.h"
#include "store/store.h"
#include "support/rank_sketch.h"

static bool write_profile(int fd, const lc_profile *profile) {
    lc_error error;
    lc_store_writer *writer = lc_store_writer_new(fd, "the output", &error);
    bool written = writer && lc_store_append(writer, profile, &profile->samples, &error);
    lc_store_writer_free(writer);
    return written;
}

/* In each round, another rank is 20 ms late. */
static void write_ranks(int32_t count) {
    char *all = lc_format("0-%d", count - 1);
    for (int32_t i = 0; i < count; i++) {
        rank_sketch rank = sketch_rank(i, "node", 0);
        for (int round = 0; round < 40; round++) {
            int lateness = i == round % count ? 20 : 0;
            rank_runs(rank, "main@job.c:1", 25);
            rank_runs(rank, "main@job.c:2", lateness);
            rank_calls(rank, "main@job.c:3;MPI_Allreduce", 25 - lateness, all, 0);
        }
        char *name = lc_format("%d.lcp", i);
        int fd = open(name, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
        assert_true(fd >= 0 && write_profile(fd, rank.profile));
        close(fd);
        free(name);
        lc_profile_free(rank.profile);
    }
    free(all);
}

int main(int count, char **words) {
    if (count > 1) {
        write_ranks((int32_t)strtol(words[1], NULL, 10));
        return 0;
    }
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
    bool written = write_profile(STDOUT_FILENO, merger.profile);
    lc_merger_free(&merger);
    return !written;
}
