/* Ranks for the transports' tests. The first argument names what they do. Where one must stay
 * outside MPI, it waits there for a file. */
#include <fcntl.h>
#include <mpi.h>
#include <netinet/in.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

#include "check.h"

enum { LONGEST = 5 * 1024 * 1024 + 3, DESCRIPTORS = 1024 };

static int rank, size;
static unsigned char sent[2 * LONGEST], got[2 * LONGEST];

static void touch(const char *path)
{
    CHECK(close(creat(path, 0600)) == 0);
}

static void await(const char *path)
{
    while (access(path, F_OK) != 0)
        usleep(2000);
}

static void say(const char *line)
{
    puts(line);
    fflush(stdout);
}

static unsigned char byte_of(int sender, int message, int offset)
{
    return (unsigned char)(sender * 31 + message * 7 + offset + offset / 251);
}

static void fill(int message, int length, int stride)
{
    for (int i = 0; i < length; i++)
        sent[(size_t)i * stride] = byte_of(rank, message, i);
}

static MPI_Datatype spaced_bytes(int stride)
{
    MPI_Datatype spaced;
    MPI_Type_create_resized(MPI_BYTE, 0, stride, &spaced);
    MPI_Type_commit(&spaced);
    return spaced;
}

static void receive(int from, int message, int length, int stride)
{
    MPI_Datatype spaced = spaced_bytes(stride);
    MPI_Status status;
    int count;
    MPI_Recv(got, LONGEST, spaced, from, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
    MPI_Get_count(&status, spaced, &count);
    MPI_Type_free(&spaced);
    CHECK_EQUAL(status.MPI_TAG, message);
    CHECK_EQUAL(count, length);
    for (int i = 0; i < length; i++)
        CHECK(got[(size_t)i * stride] == byte_of(from, message, i));
}

/* Every pair starts at once, so that their calls cross. */
static void exchange(void)
{
    static const struct {
        int length, send_stride, receive_stride;
    } messages[] = {{8, 1, 1},       {0, 1, 1}, {1025, 2, 1},   {65536, 1, 1},   {65537, 1, 1},
                    {LONGEST, 1, 1}, {1, 1, 2}, {700001, 1, 2}, {3000001, 2, 1}, {5, 1, 1}};
    for (int shift = 1; shift < size; shift++)
        for (int i = 0; i < (int)(sizeof messages / sizeof *messages); i++) {
            MPI_Request request;
            MPI_Datatype spaced = spaced_bytes(messages[i].send_stride);
            fill(i, messages[i].length, messages[i].send_stride);
            MPI_Isend(sent, messages[i].length, spaced, (rank + shift) % size, i, MPI_COMM_WORLD,
                      &request);
            MPI_Type_free(&spaced);
            receive((rank + size - shift) % size, i, messages[i].length,
                    messages[i].receive_stride);
            MPI_Wait(&request, MPI_STATUS_IGNORE);
        }
}

static void send_or_receive(int count, int length)
{
    for (int i = 0; i < count; i++) {
        if (rank == 1)
            receive(0, i, length, 1);
        if (rank == 0) {
            fill(i, length, 1);
            MPI_Send(sent, length, MPI_BYTE, 1, i, MPI_COMM_WORLD);
        }
    }
}

/* The sender calls MPI no more until the receiver, who may start late, has had everything. */
static void burst(int count, int length, int late)
{
    for (int round = 0; round < 3; round++) {
        char all_sent[32], all_received[32];
        snprintf(all_sent, sizeof all_sent, "sent%d", round);
        snprintf(all_received, sizeof all_received, "received%d", round);
        if (rank == 1 && late)
            await(all_sent);
        send_or_receive(count, length);
        touch(rank == 0 ? all_sent : all_received);
        await(all_received);
        MPI_Barrier(MPI_COMM_WORLD);
    }
}

static void pause_for_test(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0)
        say("ready");
    if (rank == 1)
        await("go");
}

/* Counts this process's IP sockets, and may end their connections. */
static int visit_sockets(int sever)
{
    int count = 0;
    for (int socket = 0; socket < DESCRIPTORS; socket++) {
        int domain = 0;
        getsockopt(socket, SOL_SOCKET, SO_DOMAIN, &domain, &(socklen_t){sizeof domain});
        if (domain != AF_INET && domain != AF_INET6)
            continue;
        count++;
        if (sever)
            shutdown(socket, SHUT_RDWR);
    }
    return count;
}

/* Rank 1 dies, or only loses its connections, while rank 0 waits for it, and maybe for any rank
 * too. */
static void lose(int dying, int waits_for_any)
{
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) {
        char text[MPI_MAX_ERROR_STRING];
        touch("waiting");
        MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
        MPI_Request request;
        MPI_Irecv(got, 1, MPI_BYTE, 1, 0, MPI_COMM_WORLD, &request);
        if (waits_for_any)
            MPI_Recv(got + 1, 1, MPI_BYTE, MPI_ANY_SOURCE, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        int error = MPI_Wait(&request, MPI_STATUS_IGNORE);
        MPI_Error_string(error, text, &(int){0});
        say(text);
        MPI_Abort(MPI_COMM_WORLD, 9);
    }
    await("waiting");
    if (dying)
        raise(SIGKILL);
    visit_sockets(1);
    await("never");
}

static int number(const char *text)
{
    return (int)strtol(text, NULL, 10);
}

int main(int argc, char **argv)
{
    CHECK(argc > 1);
    const char *role = argv[1];
    if (strcmp(role, "late") == 0)
        await("sent0");
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (strcmp(role, "exchange") == 0) {
        exchange();
    } else if (strcmp(role, "burst") == 0) {
        burst(number(argv[2]), number(argv[3]), argc > 4);
    } else if (strcmp(role, "early") == 0 || strcmp(role, "late") == 0) {
        burst(3, 8, 0);
    } else if (strcmp(role, "reduce") == 0) {
        MPI_Allreduce(MPI_IN_PLACE, &rank, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    } else if (strcmp(role, "pause") == 0) {
        pause_for_test();
        exchange();
    } else if (strcmp(role, "flood") == 0) {
        pause_for_test();
        send_or_receive(100, 60000);
    } else if (strcmp(role, "idle") == 0) {
        pause_for_test();
        MPI_Recv(got, 1, MPI_BYTE, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    } else if (strcmp(role, "sockets") == 0) {
        exchange();
        printf("%d sockets\n", visit_sockets(0));
    } else if (strcmp(role, "die") == 0 || strcmp(role, "sever") == 0) {
        lose(role[0] == 'd', argc > 2);
    } else {
        CHECK_TEXT(role, "nothing");
    }
    return MPI_Finalize();
}
