/* Truth: rank r works for (r + 1) * 0.1 s of CPU, and then waits for the others in the call that is named.
   Usage: imbalance [barrier|allreduce|recv] */
#include <mpi.h>
#include <string.h>

#include "../burn.h"

NOINLINE void work(int rank) {
    BURN_SECONDS(0.1 * (rank + 1));
}

NOINLINE void meet(const char *how, int rank, int size) {
    int sum = 0;
    if (strcmp(how, "barrier") == 0) {
        MPI_Barrier(MPI_COMM_WORLD);
    } else if (strcmp(how, "allreduce") == 0) {
        MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    } else {
        if (rank + 1 < size) MPI_Recv(&sum, 1, MPI_INT, rank + 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (rank > 0) MPI_Send(&sum, 1, MPI_INT, rank - 1, 0, MPI_COMM_WORLD);
    }
    NO_TAIL_CALL();
}

int main(int argc, char **argv) {
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    work(rank);
    meet(argc > 1 ? argv[1] : "barrier", rank, size);
    MPI_Finalize();
}
