/* Spawns one child ROUNDS times, trades a message with it and disconnects. It prints the median
 * milliseconds of a round. With a second argument it also prints "pause" after a tenth of the
 * rounds and after the last, and waits for a line of input. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static int compare(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double time_round(const char *program)
{
    MPI_Comm child;
    double start = MPI_Wtime();
    MPI_Comm_spawn(program, MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, MPI_COMM_SELF, &child,
                   MPI_ERRCODES_IGNORE);
    MPI_Recv(NULL, 0, MPI_INT, 0, 0, child, MPI_STATUS_IGNORE);
    MPI_Comm_disconnect(&child);
    return MPI_Wtime() - start;
}

static void manage(const char *program, int rounds, int pauses)
{
    double *times = calloc(rounds, sizeof *times);
    if (!times)
        exit(1);
    for (int round = 1; round <= rounds; round++) {
        times[round - 1] = time_round(program);
        if (pauses && (round == rounds / 10 || round == rounds)) {
            puts("pause");
            fflush(stdout);
            getchar();
        }
    }
    qsort(times, rounds, sizeof *times, compare);
    printf("%.2f\n", times[rounds / 2] * 1e3);
    free(times);
}

int main(int argc, char **argv)
{
    MPI_Comm parent;
    MPI_Init(&argc, &argv);
    MPI_Comm_get_parent(&parent);
    if (parent != MPI_COMM_NULL) {
        MPI_Send(NULL, 0, MPI_INT, 0, 0, parent);
        MPI_Comm_disconnect(&parent);
    } else if (argc > 1) {
        manage(argv[0], (int)strtol(argv[1], NULL, 10), argc > 2);
    }
    return MPI_Finalize();
}
