/* Spawns workers, and has them add up the squares of 1 to 1000.
 *
 *     ./manager 3 ./worker
 *     ./manager 3 java Worker
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    if (argc < 3) {
        fprintf(stderr, "usage: manager WORKERS COMMAND [ARGUMENT...]\n");
        return 2;
    }
    MPI_Comm workers;
    int count = (int)strtol(argv[1], NULL, 10), last = 1000, total;
    MPI_Init(NULL, NULL);
    MPI_Comm_spawn(argv[2], argv + 3, count, MPI_INFO_NULL, 0, MPI_COMM_SELF, &workers,
                   MPI_ERRCODES_IGNORE);
    MPI_Bcast(&last, 1, MPI_INT, MPI_ROOT, workers);
    MPI_Reduce(NULL, &total, 1, MPI_INT, MPI_SUM, MPI_ROOT, workers);
    printf("workers: %d, sum: %d\n", count, total);
    MPI_Comm_disconnect(&workers);
    return MPI_Finalize();
}
