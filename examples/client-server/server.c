/* A server that adds up arrays. It prints its port's name, and serves that many clients in turn.
 *
 *     ./server 1 | ./client 1
 *
 * The programs of this folder talk to each other in any mix of C, Fortran and Java. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_NUMBERS = 1000 };

static int serve(MPI_Comm client)
{
    int numbers[MOST_NUMBERS], count, sum = 0;
    MPI_Status status;
    int error = MPI_Recv(numbers, MOST_NUMBERS, MPI_INT, 0, 0, client, &status);
    if (error)
        return error;
    MPI_Get_count(&status, MPI_INT, &count);
    for (int i = 0; i < count; i++)
        sum += numbers[i];
    return MPI_Send(&sum, 1, MPI_INT, 0, 0, client);
}

int main(int argc, char **argv)
{
    char port[MPI_MAX_PORT_NAME];
    long clients = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
    MPI_Init(NULL, NULL);
    MPI_Open_port(MPI_INFO_NULL, port);
    printf("%s\n", port);
    fflush(stdout);

    for (long i = 0; i < clients; i++) {
        MPI_Comm client;
        MPI_Comm_accept(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, &client);
        /* So that a client's death does not end the server. */
        MPI_Comm_set_errhandler(client, MPI_ERRORS_RETURN);
        if (serve(client) != MPI_SUCCESS)
            fprintf(stderr, "lost a client\n");
        MPI_Comm_disconnect(&client);
    }
    MPI_Close_port(port);
    return MPI_Finalize();
}
