/* test: ranks=2
 * A program may replace any MPI_ name, and the library never calls those names itself. */
#include <mpi.h>

#include "check.h"

static int sends, barriers, level;

int MPI_Send(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm)
{
    sends++;
    return PMPI_Send(buf, count, datatype, dest, tag, comm);
}

int MPI_Barrier(MPI_Comm comm)
{
    barriers++;
    return PMPI_Barrier(comm);
}

int MPI_Pcontrol(int new_level, ...)
{
    level = new_level;
    return PMPI_Pcontrol(new_level);
}

int main(void)
{
    int rank, value = 0;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0)
        MPI_Send(&(int){42}, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
    else
        MPI_Recv(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Bcast(&value, 1, MPI_INT, 1, MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK_EQUAL(MPI_Pcontrol(2, "more"), MPI_SUCCESS);
    MPI_Finalize();

    CHECK_EQUAL(value, 42);
    CHECK_EQUAL(sends, rank == 0);
    CHECK_EQUAL(barriers, 1);
    CHECK_EQUAL(level, 2);
    return 0;
}
