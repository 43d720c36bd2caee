/* Adds up its share of the squares for the manager that spawned it. */
#include <mpi.h>
#include <stdio.h>

int main(void)
{
    MPI_Comm manager;
    int rank, size, last, sum = 0;
    MPI_Init(NULL, NULL);
    MPI_Comm_get_parent(&manager);
    if (manager == MPI_COMM_NULL) {
        fprintf(stderr, "start a worker through a manager\n");
        return MPI_Abort(MPI_COMM_WORLD, 2);
    }
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Bcast(&last, 1, MPI_INT, 0, manager);
    for (int number = rank + 1; number <= last; number += size)
        sum += number * number;
    MPI_Reduce(&sum, NULL, 1, MPI_INT, MPI_SUM, 0, manager);
    MPI_Comm_disconnect(&manager);
    return MPI_Finalize();
}
