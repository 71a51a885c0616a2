/* Writes a simulated profile to standard output, in which a serial line has half of the time.
   Usage: many_threads threads|ranks COUNT ROUNDS. A round lasts 0.2 s. */
#include <stdio.h>
#include <unistd.h>

#include "store/store.h"
#include "support/simulation.h"

int main(int argc, char **argv) {
    if (argc != 4) return 2;
    bool has_ranks = strcmp(argv[1], "ranks") == 0;
    uint32_t count = (uint32_t)strtoul(argv[2], NULL, 10);
    simulation run = has_ranks ? simulate(count, 1) : simulate(1, count);
    lc_error error;
    lc_store_writer *writer = lc_store_writer_new(STDOUT_FILENO, "standard output", &error);
    bool fine = writer;
    for (long rounds = strtol(argv[3], NULL, 10); fine && rounds > 0; rounds--) {
        (has_ranks ? run_mpi_rounds : run_openmp_rounds)(&run, 1, 100, 100);
        fine = lc_store_append(writer, run.profile, &run.profile->samples, &error);
        lc_samples_clear(&run.profile->samples);
    }
    if (!fine) (void)fprintf(stderr, "%s\n", error.message);
    lc_store_writer_free(writer);
    simulation_free(&run);
    return !fine;
}
