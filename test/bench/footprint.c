/* What an idle rank costs. All ranks reduce a number; then rank 0 sleeps for the given seconds
 * while the others wait for it. Prints "name<TAB>value" for the costliest rank. */
#define _GNU_SOURCE
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static double kib_of(const char *field)
{
    char line[256];
    double kib = -1;
    FILE *status = fopen("/proc/self/status", "r");
    if (!status)
        MPI_Abort(MPI_COMM_WORLD, 2);
    while (fgets(line, sizeof line, status))
        if (strncmp(line, field, strlen(field)) == 0)
            kib = strtod(line + strlen(field), NULL);
    fclose(status);
    return kib;
}

int main(int argc, char **argv)
{
    int rank, size, one = 1, sum;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Allreduce(&one, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (sum != size)
        MPI_Abort(MPI_COMM_WORLD, 3);

    clock_t before = clock();
    if (rank == 0 && argc > 1)
        sleep((unsigned)strtoul(argv[1], NULL, 10));
    MPI_Barrier(MPI_COMM_WORLD);
    double costs[] = {kib_of("VmRSS:"), kib_of("RssAnon:") + kib_of("RssShmem:"),
                      1e3 * (double)(clock() - before) / CLOCKS_PER_SEC};
    MPI_Allreduce(MPI_IN_PLACE, costs, 3, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    if (rank == 0)
        printf("resident-KiB\t%.0f\ndata-KiB\t%.0f\nwaiting-cpu-ms\t%.1f\n", costs[0], costs[1],
               costs[2]);
    return MPI_Finalize();
}
