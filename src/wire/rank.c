#include "wire/rank.h"

#include <fcntl.h>
#include <stdbool.h>
#include <unistd.h>

#include "wire/environment.h"

/* Slurm numbers its own steps (batch, extern, interactive) from here up. */
#define FIRST_SPECIAL_STEP INT64_C(0xfffffff0)

/* The innermost launcher comes first: mpirun passes on the variables of the Slurm script that runs it. */
static const struct {
    const char *rank, *size;
    bool size_is_optional;
} launchers[] = {
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", true},
    {"PMI_RANK", "PMI_SIZE", true},
    {"PMIX_RANK", "SLURM_STEP_NUM_TASKS", true},
    /* A batch script has SLURM_PROCID and SLURM_NTASKS too. Only srun sets the size of a step. */
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", false},
};

/* -1 unless the variable is a number that fits 32 bits. */
static int64_t number_in(char *const *environment, const char *name) {
    const char *text = lc_environment_get(environment, name);
    if (!text || !*text) return -1;
    int64_t number = 0;
    for (; *text >= '0' && *text <= '9' && number <= UINT32_MAX; text++) number = number * 10 + (*text - '0');
    return *text || number > UINT32_MAX ? -1 : number;
}

/* Such a shell is task 0 of a step of any size. What it launches inherits SLURM_PTY_PORT, but mpirun adds variables
   of its own, and the tasks of srun have no terminal. */
static bool is_slurm_session(char *const *environment) {
    if (lc_environment_get(environment, "OMPI_COMM_WORLD_RANK") || lc_environment_get(environment, "MPI_LOCALRANKID"))
        return false;
    if (number_in(environment, "SLURM_STEP_ID") >= FIRST_SPECIAL_STEP) return true;
    if (!lc_environment_get(environment, "SLURM_PTY_PORT")) return false;
    int terminal = open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (terminal >= 0) close(terminal);
    return terminal >= 0;
}

int32_t lc_rank_in(char *const *environment) {
    for (size_t i = 0; i < sizeof launchers / sizeof *launchers; i++) {
        int64_t rank = number_in(environment, launchers[i].rank), size = number_in(environment, launchers[i].size);
        if (rank < 0 || rank > INT32_MAX) continue;
        bool has_peers = size < 0 ? launchers[i].size_is_optional : size > 1;
        return rank > 0 || (has_peers && !is_slurm_session(environment)) ? (int32_t)rank : -1;
    }
    return -1;
}
