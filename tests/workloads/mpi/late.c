/* Truth: in each part one of three ranks is late, by the line that says so, for the call below it. The program also
   makes the calls whose arguments a hook could trip over, and checks every result. */
#include <mpi.h>

#include "../burn.h"

static double numbers[1000];

NOINLINE void collective(int rank) {
    if (rank == 2) BURN_SECONDS(0.3); /* late for the sum */
    numbers[0] = rank;
    MPI_Allreduce(MPI_IN_PLACE, numbers, 2, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    REQUIRE(numbers[0] == 3);
}

/* The communicator numbers the ranks backwards. It and the type are gone before the wait. */
NOINLINE void request(int rank) {
    MPI_Comm backwards;
    MPI_Datatype row;
    MPI_Request requests[2] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &backwards);
    MPI_Type_contiguous(25, MPI_DOUBLE, &row);
    MPI_Type_commit(&row);
    numbers[99] = rank;
    if (rank == 0) BURN_SECONDS(0.3); /* late for the message */
    if (rank == 2) BURN_SECONDS(0.4); /* nobody's peer */
    if (rank == 0) MPI_Send(numbers, 4, row, 1, 0, backwards);
    if (rank == 1) MPI_Irecv(numbers, 4, row, 2, 0, backwards, &requests[1]);
    MPI_Type_free(&row);
    MPI_Comm_free(&backwards);
    MPI_Status statuses[2];
    /* NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): a null request needs no call to start it */
    MPI_Waitall(2, requests, statuses);
    REQUIRE(numbers[99] == (rank == 2 ? 2 : 0) && requests[1] == MPI_REQUEST_NULL);
}

/* It lasts until samples have landed in these calls. */
NOINLINE void ignored_arguments(int rank) {
    MPI_Comm half, across;
    MPI_Comm_split(MPI_COMM_WORLD, rank > 0, 0, &half);
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, rank ? 0 : 1, 0, &across);
    MPI_Comm_set_errhandler(half, MPI_ERRORS_RETURN);
    for (int goes_on = 1; goes_on; MPI_Bcast(&goes_on, 1, MPI_INT, 0, MPI_COMM_WORLD)) {
        static double end;
        if (!end) end = cpu_seconds() + 0.2;
        int all[3] = {0}, sent = 7 * (rank == 1), got = 0;
        MPI_Gather(rank ? (void *)&rank : MPI_IN_PLACE, 1, rank ? MPI_INT : MPI_DATATYPE_NULL, all, 1, MPI_INT, 0,
                   MPI_COMM_WORLD);
        MPI_Bcast(&sent, 1, MPI_INT, rank == 0 ? 0 : rank == 1 ? MPI_ROOT : MPI_PROC_NULL, across);
        MPI_Sendrecv(&rank, 1, MPI_INT, rank < 2 ? rank + 1 : MPI_PROC_NULL, 5, &got, 1, MPI_INT,
                     rank ? MPI_ANY_SOURCE : MPI_PROC_NULL, 5, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        REQUIRE((rank || (all[2] == 2 && sent == 7)) && got == (rank == 2));
        REQUIRE(MPI_Send(&rank, 1, MPI_INT, 99, 0, half) != MPI_SUCCESS);
        goes_on = cpu_seconds() < end;
    }
}

int main(int argc, char **argv) {
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    collective(rank);
    request(rank);
    ignored_arguments(rank);
    MPI_Finalize();
}
