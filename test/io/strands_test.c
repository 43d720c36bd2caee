/* Files, windows, buffers and partitions, while other threads hold only their communicators' locks.
 * test: ranks=2 flags=-pthread */
#include <pthread.h>

#include "files.h"

enum { ROUNDS = 6, PARTS = 4, PART = 10000, COUNT = PARTS * PART };

struct worker {
    void (*step)(struct worker *worker);
    MPI_Comm comm;
    pthread_t thread;
    int sent[COUNT], got[COUNT];
};

static void exchange_plainly(struct worker *w)
{
    MPI_Sendrecv(w->sent, COUNT, MPI_INT, !rank, 0, w->got, COUNT, MPI_INT, !rank, 0, w->comm,
                 MPI_STATUS_IGNORE);
}

static void exchange_buffered(struct worker *w)
{
    MPI_Request flush;
    MPI_Bsend(w->sent, COUNT, MPI_INT, !rank, 0, w->comm);
    MPI_Buffer_iflush(&flush);
    MPI_Recv(w->got, COUNT, MPI_INT, !rank, 0, w->comm, MPI_STATUS_IGNORE);
    MPI_Wait(&flush, MPI_STATUS_IGNORE);
}

static void exchange_partitions(struct worker *w)
{
    MPI_Request requests[2];
    MPI_Precv_init(w->got, 1, COUNT, MPI_INT, !rank, 0, w->comm, MPI_INFO_NULL, &requests[0]);
    MPI_Start(&requests[0]);
    MPI_Barrier(w->comm);
    MPI_Psend_init(w->sent, PARTS, PART, MPI_INT, !rank, 0, w->comm, MPI_INFO_NULL, &requests[1]);
    MPI_Start(&requests[1]);
    MPI_Pready_range(0, PARTS - 1, requests[1]);
    MPI_Barrier(w->comm);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

static void exchange_by_window(struct worker *w)
{
    MPI_Win win;
    MPI_Win_create(w->sent, sizeof w->sent, sizeof(int), MPI_INFO_NULL, w->comm, &win);
    MPI_Win_lock(MPI_LOCK_SHARED, !rank, 0, win);
    MPI_Get(w->got, COUNT, MPI_INT, !rank, 0, COUNT, MPI_INT, win);
    MPI_Win_unlock(!rank, win);
    MPI_Barrier(w->comm);
    MPI_Win_free(&win);
}

static void exchange_by_file(struct worker *w)
{
    MPI_Request request;
    MPI_File fh = scratch(w->comm, "exchange");
    interleave(fh, "native");
    OK(MPI_File_iwrite_all(fh, w->sent, COUNT, MPI_INT, &request));
    MPI_Barrier(w->comm);
    OK(MPI_Wait(&request, MPI_STATUS_IGNORE));
    MPI_Datatype etype, spaced;
    MPI_Offset start;
    char datarep[MPI_MAX_DATAREP_STRING];
    OK(MPI_File_get_view(fh, &start, &etype, &spaced, datarep));
    OK(MPI_File_set_view(fh, (MPI_Offset)sizeof(int) - start, etype, spaced, datarep,
                         MPI_INFO_NULL));
    MPI_Type_free(&spaced);
    OK(MPI_File_read_all(fh, w->got, COUNT, MPI_INT, MPI_STATUS_IGNORE));
    OK(MPI_File_close(&fh));
}

static void *work(void *state)
{
    struct worker *w = state;
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < COUNT; i++)
            w->sent[i] = 2 * (i + round) + rank;
        w->step(w);
        for (int i = 0; i < COUNT; i++)
            CHECK_EQUAL(w->got[i], 2 * (i + round) + !rank);
    }
    return NULL;
}

int main(void)
{
    static void (*const steps[])(struct worker *) = {
        exchange_plainly,   exchange_buffered,  exchange_buffered, exchange_partitions,
        exchange_by_window, exchange_by_window, exchange_by_file};
    enum { WORKERS = sizeof steps / sizeof *steps };
    static struct worker workers[WORKERS];
    start(MPI_THREAD_MULTIPLE);
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    for (int i = 0; i < WORKERS; i++) {
        workers[i].step = steps[i];
        MPI_Comm_dup(MPI_COMM_WORLD, &workers[i].comm);
        CHECK_EQUAL(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
    }
    for (int i = 0; i < WORKERS; i++) {
        pthread_join(workers[i].thread, NULL);
        MPI_Comm_free(&workers[i].comm);
    }
    return MPI_Finalize();
}
