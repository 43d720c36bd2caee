/* Has the squares of 1 to 1000 added up by that many servers, whose ports' names it reads.
 *
 *     { ./server 1 & ./server 1; } | ./client 2
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { NUMBERS = 1000, MOST_SERVERS = 16 };

int main(int argc, char **argv)
{
    MPI_Comm servers[MOST_SERVERS];
    int squares[NUMBERS], total = 0;
    int count = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 1;
    if (count < 1 || count > MOST_SERVERS) {
        fprintf(stderr, "usage: client [SERVERS, 1 to %d] < port names\n", MOST_SERVERS);
        return 2;
    }
    for (int i = 0; i < NUMBERS; i++)
        squares[i] = (i + 1) * (i + 1);

    MPI_Init(NULL, NULL);
    for (int i = 0; i < count; i++) {
        char port[MPI_MAX_PORT_NAME];
        if (!fgets(port, sizeof port, stdin))
            port[0] = '\0';
        MPI_Comm_connect(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, &servers[i]);
        int first = i * NUMBERS / count, end = (i + 1) * NUMBERS / count;
        MPI_Send(squares + first, end - first, MPI_INT, 0, 0, servers[i]);
    }
    for (int i = 0; i < count; i++) {
        int sum;
        MPI_Recv(&sum, 1, MPI_INT, 0, 0, servers[i], MPI_STATUS_IGNORE);
        total += sum;
        MPI_Comm_disconnect(&servers[i]);
    }
    printf("servers: %d, sum: %d\n", count, total);
    return MPI_Finalize();
}
