/* A window over two jobs, for jobs_test.py. The server prints its port, and the client is given it.
 * The client's one rank is the last of the window, and dies holding rank 0's lock. */
#include <signal.h>

#include "refusal.h"
#include "windows.h"

static MPI_Comm meet(const char *given)
{
    char port[MPI_MAX_PORT_NAME] = "";
    MPI_Comm other, all;
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (!given && rank == 0) {
        MPI_Open_port(MPI_INFO_NULL, port);
        puts(port);
        fflush(stdout);
    }
    if (given)
        MPI_Comm_connect(given, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &other);
    else
        MPI_Comm_accept(port, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &other);
    if (*port)
        MPI_Close_port(port);
    MPI_Intercomm_merge(other, given != NULL, &all);
    MPI_Comm_free(&other);
    return all;
}

static void add_to_all(const struct window *window)
{
    int one = 1;
    MPI_Win_fence(0, window->win);
    for (int rank = 0; rank < window->size; rank++)
        MPI_Accumulate(&one, 1, MPI_INT, rank, window->starts[rank], 1, MPI_INT, MPI_SUM,
                       window->win);
    MPI_Win_fence(0, window->win);
    CHECK_EQUAL(*(int *)(void *)window->base, window->size);
}

#define CHECK_LOST(call) CHECK_REFUSED(call, MPI_ERR_PROC_ABORTED, "connected job")

static void outlive(struct window *window)
{
    MPI_Win win = window->win;
    MPI_Group all, lost;
    int last = window->size - 1, got = 0;
    MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
    CHECK_EQUAL(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win), MPI_SUCCESS);
    MPI_Get(&got, 1, MPI_INT, 0, 0, 1, MPI_INT, win);
    CHECK_EQUAL(MPI_Win_unlock(0, win), MPI_SUCCESS);
    CHECK_EQUAL(got, window->size);

    /* This rank may not have heard of the death yet. */
    MPI_Request request;
    MPI_Win_lock(MPI_LOCK_SHARED, last, MPI_MODE_NOCHECK, win);
    int code = MPI_Rget(&got, 1, MPI_INT, last, 0, 1, MPI_INT, win, &request);
    CHECK_LOST(code ? code : MPI_Wait(&request, MPI_STATUS_IGNORE));
    CHECK_LOST(MPI_Win_unlock(last, win));
    CHECK_LOST(MPI_Win_lock(MPI_LOCK_SHARED, last, 0, win));

    MPI_Win_get_group(win, &all);
    MPI_Group_incl(all, 1, &last, &lost);
    MPI_Win_post(lost, 0, win);
    CHECK_LOST(MPI_Win_start(lost, 0, win));
    CHECK_LOST(MPI_Win_complete(win));
    CHECK_LOST(MPI_Win_wait(win));
    MPI_Group_free(&lost);
    MPI_Group_free(&all);

    MPI_Barrier(MPI_COMM_WORLD);
    CHECK_LOST(MPI_Win_fence(0, win));
    CHECK_LOST(MPI_Win_free(&win));
    CHECK(win == MPI_WIN_NULL);
    MPI_Comm_free(&window->comm);
}

int main(int argc, char **argv)
{
    MPI_Init(NULL, NULL);
    MPI_Comm all = meet(argc > 1 ? argv[1] : NULL);
    for (enum kind kind = 0; kind < KINDS; kind++) {
        if (kind == SHARED)
            continue;
        struct window window = window_open(kind, sizeof(int), all);
        add_to_all(&window);
        window_close(&window);
    }

    struct window window = window_open(ALLOCATED, sizeof(int), all);
    add_to_all(&window);
    if (argc > 1) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window.win);
        for (int rank = 0; rank < window.rank; rank++)
            MPI_Ssend(NULL, 0, MPI_INT, rank, 0, all);
        for (int rank = 0; rank < window.rank; rank++)
            MPI_Recv(NULL, 0, MPI_INT, rank, 1, all, MPI_STATUS_IGNORE);
        raise(SIGKILL);
    }
    MPI_Recv(NULL, 0, MPI_INT, window.size - 1, 0, all, MPI_STATUS_IGNORE);
    MPI_Send(NULL, 0, MPI_INT, window.size - 1, 1, all);
    outlive(&window);
    MPI_Comm_free(&all);
    return MPI_Finalize();
}
