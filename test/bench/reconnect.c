/* Rounds of connect and disconnect between two jobs, and a ping-pong across them.
 *
 *     mpicc -O2 reconnect.c -o reconnect && ./reconnect server | ./reconnect client
 *
 * Each side reports its descriptors and memory after 10 rounds and after all, and fails if they
 * have grown. Under `mpirun -n 2`, `reconnect within` gives the ping-pong within one job. */
#include <dirent.h>
#include <malloc.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { ROUNDS = 1000, SETTLED = 10, LONGEST = 1 << 20, SLACK_KIB = 16 };

struct usage {
    int descriptors;
    long heap_kib, resident_kib;
};

static struct usage measure(void)
{
    struct usage usage = {0};
    char line[256];
    usleep(200000); /* for the last TCP link to be acknowledged */
    DIR *folder = opendir("/proc/self/fd");
    while (folder && readdir(folder))
        usage.descriptors++;
    if (folder)
        closedir(folder);
    FILE *status = fopen("/proc/self/status", "r");
    while (status && fgets(line, sizeof line, status))
        if (strncmp(line, "VmRSS:", 6) == 0)
            usage.resident_kib = strtol(line + 6, NULL, 10);
    if (status)
        fclose(status);
    usage.heap_kib = (long)(mallinfo2().uordblks / 1024);
    return usage;
}

static double ping_pong(MPI_Comm comm, int other, bool first, int bytes, int repeats)
{
    static char buffer[LONGEST];
    double start = MPI_Wtime();
    for (int i = 0; i < 2 * repeats; i++)
        if (i % 2 == first)
            MPI_Recv(buffer, bytes, MPI_BYTE, other, 0, comm, MPI_STATUS_IGNORE);
        else
            MPI_Send(buffer, bytes, MPI_BYTE, other, 0, comm);
    return (MPI_Wtime() - start) / (2 * repeats);
}

static void time_messages(MPI_Comm comm, int other, bool first)
{
    ping_pong(comm, other, first, LONGEST, 20);
    double latency = ping_pong(comm, other, first, 8, 50000);
    double bandwidth = LONGEST / ping_pong(comm, other, first, LONGEST, 300);
    if (first)
        fprintf(stderr, "8 B: %.3f us, 1 MiB: %.1f GB/s\n", latency * 1e6, bandwidth / 1e9);
}

static MPI_Comm meet(bool serves, const char *port)
{
    MPI_Comm other;
    (serves ? MPI_Comm_accept : MPI_Comm_connect)(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, &other);
    return other;
}

static bool stays_flat(bool serves, const char *port)
{
    struct usage early = {0};
    double start = 0;
    for (int round = 1; round <= ROUNDS; round++) {
        MPI_Comm other = meet(serves, port);
        ping_pong(other, 0, serves, 8, 1);
        MPI_Comm_disconnect(&other);
        if (round == SETTLED) {
            early = measure();
            start = MPI_Wtime();
        }
    }
    double seconds = (MPI_Wtime() - start) / (ROUNDS - SETTLED);
    struct usage late = measure();
    fprintf(stderr,
            "%s: %.0f us a round; descriptors %d, %d; heap %ld, %ld KiB; resident %ld, %ld KiB\n",
            serves ? "server" : "client", seconds * 1e6, early.descriptors, late.descriptors,
            early.heap_kib, late.heap_kib, early.resident_kib, late.resident_kib);
    return late.descriptors <= early.descriptors && late.heap_kib <= early.heap_kib + SLACK_KIB;
}

int main(int argc, char **argv)
{
    char port[MPI_MAX_PORT_NAME] = "";
    const char *role = argc > 1 ? argv[1] : "client";
    bool serves = strcmp(role, "server") == 0;
    int rank;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (strcmp(role, "within") == 0) {
        time_messages(MPI_COMM_WORLD, !rank, rank == 0);
        return MPI_Finalize();
    }
    if (serves) {
        MPI_Open_port(MPI_INFO_NULL, port);
        printf("%s\n", port);
        fflush(stdout);
    } else if (!fgets(port, sizeof port, stdin)) {
        return MPI_Abort(MPI_COMM_WORLD, 2);
    }
    bool is_flat = stays_flat(serves, port);
    MPI_Comm other = meet(serves, port);
    time_messages(other, 0, serves);
    MPI_Comm_disconnect(&other);
    MPI_Finalize();
    return !is_flat;
}
