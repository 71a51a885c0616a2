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
    const char *proof; /* must be set too, where others use the rank's variable */
    bool is_slurms;    /* srun sets it, even for an interactive shell */
} launchers[] = {
    {"RANK", "WORLD_SIZE", "TORCHELASTIC_RUN_ID", false},
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", NULL, false},
    {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", NULL, false},
    {"PMI_RANK", "PMI_SIZE", NULL, true},
    {"FLUX_TASK_RANK", "FLUX_JOB_SIZE", NULL, false},
    {"JSM_NAMESPACE_RANK", "JSM_NAMESPACE_SIZE", NULL, false},
    {"PALS_RANKID", "PMI_SIZE", NULL, false},
    {"PMIX_RANK", "SLURM_STEP_NUM_TASKS", NULL, true},
    {"ALPS_APP_PE", "PMI_SIZE", NULL, true},
    {"PMI_ID", "PMI_SIZE", NULL, false},
    /* A batch script has SLURM_PROCID and SLURM_NTASKS too. Only srun sets the size of a step. */
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_STEP_NUM_TASKS", true},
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
    if (lc_environment_get(environment, "MPI_LOCALRANKID")) return false;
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
        if (launchers[i].proof && !lc_environment_get(environment, launchers[i].proof) &&
            !(rank && launchers[i].is_slurms))
            continue;
        bool has_peers = (size < 0 || size > 1) && !(launchers[i].is_slurms && is_slurm_session(environment));
        return rank > 0 || has_peers ? (int32_t)rank : -1;
    }
    return -1;
}
