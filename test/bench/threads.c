/* Messages a second, in millions, when each of a rank's threads has a communicator of its own.
 * Usage: threads THREADS. Each thread exchanges windows of short messages with the next rank. */
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_THREADS = 64, WINDOW = 32, ROUNDS = 20000 };

static void *exchange(void *argument)
{
    MPI_Comm comm = *(MPI_Comm *)argument;
    int rank, size;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    double in[WINDOW], out = rank;
    MPI_Request requests[2 * WINDOW];
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < WINDOW; i++)
            MPI_Irecv(&in[i], 1, MPI_DOUBLE, (rank + size - 1) % size, 0, comm, &requests[i]);
        for (int i = 0; i < WINDOW; i++)
            MPI_Isend(&out, 1, MPI_DOUBLE, (rank + 1) % size, 0, comm, &requests[WINDOW + i]);
        MPI_Status statuses[2 * WINDOW];
        MPI_Waitall(2 * WINDOW, requests, statuses);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    long count = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
    if (count < 1 || count > MOST_THREADS) {
        fprintf(stderr, "usage: threads THREADS, from 1 to %d\n", MOST_THREADS);
        return 2;
    }
    int provided, rank;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm comms[MOST_THREADS];
    pthread_t threads[MOST_THREADS];
    for (int i = 0; i < count; i++)
        MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
    double start = MPI_Wtime();
    for (int i = 0; i < count; i++)
        pthread_create(&threads[i], NULL, exchange, &comms[i]);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    if (rank == 0)
        printf("%.2f\n", (double)count * WINDOW * ROUNDS / (MPI_Wtime() - start) / 1e6);
    MPI_Finalize();
    return 0;
}
