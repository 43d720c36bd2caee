/* Ports within one job: bad arguments, time limits, threads, and MPI_Comm_join.
 * test: ranks=4 flags="-pthread -D_GNU_SOURCE" */
#include <pthread.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "refusal.h"

#define WORLD MPI_COMM_WORLD
#define SELF MPI_COMM_SELF

static int rank;
static char port[MPI_MAX_PORT_NAME];

static void share_port(void)
{
    memset(port, 0, sizeof port);
    if (rank == 0)
        CHECK_EQUAL(MPI_Open_port(MPI_INFO_NULL, port), MPI_SUCCESS);
    MPI_Bcast(port, sizeof port, MPI_CHAR, 0, WORLD);
    CHECK(strlen(port) < 256);
}

static void check_link(MPI_Comm other, int mine, int theirs)
{
    int got = -1;
    MPI_Sendrecv(&mine, 1, MPI_INT, 0, mine, &got, 1, MPI_INT, 0, theirs, other, MPI_STATUS_IGNORE);
    CHECK_EQUAL(got, theirs);
    CHECK_EQUAL(MPI_Comm_disconnect(&other), MPI_SUCCESS);
}

static void check_refusals(void)
{
    MPI_Comm other, world = WORLD;
    MPI_Info info;
    MPI_Info_create(&info);
    share_port();
    CHECK_REFUSED(MPI_Comm_connect("tag#0$", info, 1, WORLD, &other), MPI_ERR_PORT, "\"tag#0$\"");
    CHECK_REFUSED(MPI_Comm_accept(NULL, info, 1, WORLD, &other), MPI_ERR_PORT, "is NULL");
    CHECK_REFUSED(MPI_Comm_accept(port, info, 1, WORLD, &other), MPI_ERR_PORT, "no open port");
    CHECK_REFUSED(MPI_Comm_accept(port, info, 4, WORLD, &other), MPI_ERR_ROOT, "root is 4");
    CHECK_REFUSED(MPI_Comm_join(-1, &other), MPI_ERR_ARG, "fd is -1");
    CHECK_REFUSED(MPI_Comm_disconnect(&world), MPI_ERR_COMM, "MPI_COMM_WORLD");
    MPI_Info_set(info, "timeout", "soon");
    CHECK_REFUSED(MPI_Comm_connect(port, info, 1, WORLD, &other), MPI_ERR_INFO_VALUE, "\"soon\"");
    MPI_Info_set(info, "timeout", "0.02");
    CHECK_REFUSED(MPI_Comm_connect(port, info, 1, WORLD, &other), MPI_ERR_PORT, "timeout");
    /* The caller that has just given up is still in the queue. */
    CHECK_REFUSED(MPI_Comm_accept(port, info, 0, WORLD, &other), MPI_ERR_PORT, "timeout");
    if (rank == 0) {
        CHECK_EQUAL(MPI_Close_port(port), MPI_SUCCESS);
        CHECK_REFUSED(MPI_Close_port(port), MPI_ERR_PORT, "no open port");
    }
    CHECK_REFUSED(MPI_Comm_connect(port, MPI_INFO_NULL, 1, WORLD, &other), MPI_ERR_PORT, "closed");
    MPI_Info_free(&info);
}

static void *serve(void *unused)
{
    MPI_Comm other;
    for (int i = 0; i < 4; i++) {
        CHECK_EQUAL(MPI_Comm_accept(port, MPI_INFO_NULL, 0, SELF, &other), MPI_SUCCESS);
        check_link(other, 1, 2);
    }
    CHECK_CLASS(MPI_Comm_accept(port, MPI_INFO_NULL, 0, SELF, &other), MPI_ERR_PORT);
    return unused;
}

/* The server's own main thread is a client too, and at last closes the port under it. */
static void check_thread(void)
{
    pthread_t server;
    MPI_Comm alone, other;
    MPI_Comm_dup(SELF, &alone);
    share_port();
    if (rank == 0)
        pthread_create(&server, NULL, serve, NULL);
    for (int i = 0; i < 20; i++)
        MPI_Barrier(WORLD);
    if (rank == 1) /* as fgets would leave it */
        port[strlen(port)] = '\n';
    CHECK_EQUAL(MPI_Comm_connect(port, MPI_INFO_NULL, 0, alone, &other), MPI_SUCCESS);
    check_link(other, 2, 1);
    MPI_Barrier(WORLD);
    if (rank == 0) {
        MPI_Close_port(port);
        pthread_join(server, NULL);
    }
    CHECK_EQUAL(MPI_Comm_disconnect(&alone), MPI_SUCCESS);
}

/* The socket is left as it was. */
static void join(int socket, int side)
{
    MPI_Comm other;
    char letter = 0;
    CHECK_EQUAL(MPI_Comm_join(socket, &other), MPI_SUCCESS);
    CHECK_EQUAL(write(socket, &"ab"[side], 1), 1);
    CHECK_EQUAL(read(socket, &letter, 1), 1);
    CHECK_EQUAL(letter, "ba"[side]);
    check_link(other, side, !side);
}

static void check_join(char *program)
{
    int ends[2], status;
    char number[16];
    MPI_Comm other;
    CHECK_EQUAL(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    snprintf(number, sizeof number, "%d", ends[1]);
    pid_t child = fork();
    if (child == 0) {
        execve(program, (char *[]){program, number, NULL},
               (char *[]){"PLAIT_btl_tcp_if_include=lo", NULL});
        _exit(1);
    }
    close(ends[1]);
    join(ends[0], 0);
    CHECK_EQUAL(waitpid(child, &status, 0), child);
    CHECK_EQUAL(status, 0);
    CHECK_REFUSED(MPI_Comm_join(ends[0], &other), MPI_ERR_PROC_ABORTED, "the other side ended");
}

int main(int argc, char **argv)
{
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(SELF, MPI_ERRORS_RETURN);
    if (argc > 1) {
        join((int)strtol(argv[1], NULL, 10), 1);
        return MPI_Finalize();
    }
    check_refusals();
    check_thread();
    if (rank == 0)
        check_join(argv[0]);
    return MPI_Finalize();
}
