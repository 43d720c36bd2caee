/* test: ranks=1,2,3
 * Requests that are reused, cancelled, or freed while under way. */
#include "common.h"

static int next, previous;
static unsigned char out[MIB], in[2 * MIB];

/* The requests keep the datatype and communicator that the program has freed. */
static void check_persistent(int bytes)
{
    MPI_Comm comm;
    MPI_Datatype alternate;
    MPI_Request requests[2];
    MPI_Status statuses[2];
    MPI_Comm_dup(WORLD, &comm);
    MPI_Type_create_resized(MPI_BYTE, 0, 2, &alternate);
    MPI_Type_commit(&alternate);
    MPI_Recv_init(in, bytes, alternate, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &requests[0]);
    MPI_Send_init(out, bytes, MPI_BYTE, next, 5, comm, &requests[1]);
    MPI_Type_free(&alternate);
    MPI_Comm_free(&comm);
    for (int round = 0; round < 4; round++) {
        fill(out, bytes, round);
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, statuses);
        CHECK_STATUS(statuses[0], previous, 5, bytes);
        for (int at = 0; at < bytes; at++)
            CHECK_EQUAL(in[2 * at], out[at]);
    }
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

static bool cancel(MPI_Request *request)
{
    MPI_Status status;
    MPI_Cancel(request);
    MPI_Wait(request, &status);
    return was_cancelled(&status);
}

static void check_cancelled_receives(int source, int tag)
{
    int got = -1;
    MPI_Request request;
    MPI_Status status;
    MPI_Irecv(&got, 1, MPI_INT, source, tag, WORLD, &request);
    CHECK(cancel(&request));
    MPI_Recv_init(&got, 1, MPI_INT, source, tag, WORLD, &request);
    MPI_Start(&request);
    CHECK(cancel(&request));
    MPI_Barrier(WORLD);

    /* The request works again, and once it has its message it is too late to cancel. */
    MPI_Start(&request);
    MPI_Send(&rank, 1, MPI_INT, next, 6, WORLD);
    while (is_pending(request))
        continue;
    MPI_Cancel(&request);
    MPI_Wait(&request, &status);
    CHECK_STATUS(status, previous, 6, sizeof(int));
    CHECK_EQUAL(got, previous);
    MPI_Request_free(&request);
    MPI_Barrier(WORLD);
}

/* Either the cancel or the send succeeds, never both, and the wait needs no receive. */
static void check_cancelled_send(int bytes, bool synchronous)
{
    MPI_Request request;
    fill(out, bytes, 3);
    (synchronous ? MPI_Issend : MPI_Isend)(out, bytes, MPI_BYTE, next, 7, WORLD, &request);
    int cancelled = cancel(&request), theirs, flag;
    CHECK(cancelled || !synchronous);
    MPI_Sendrecv(&cancelled, 1, MPI_INT, next, 8, &theirs, 1, MPI_INT, previous, 8, WORLD,
                 MPI_STATUS_IGNORE);
    if (!theirs) {
        MPI_Recv(in, bytes, MPI_BYTE, previous, 7, WORLD, MPI_STATUS_IGNORE);
        CHECK(holds(in, bytes, 3));
    }
    MPI_Iprobe(previous, 7, WORLD, &flag, MPI_STATUS_IGNORE);
    CHECK(!flag);
    MPI_Barrier(WORLD);
}

static void check_send_too_late_to_cancel(int bytes)
{
    MPI_Request request;
    MPI_Message message;
    MPI_Status status;
    fill(out, bytes, 4);
    MPI_Issend(out, bytes, MPI_BYTE, next, 7, WORLD, &request);
    MPI_Mprobe(previous, 7, WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Barrier(WORLD);
    MPI_Cancel(&request);
    MPI_Mrecv(in, bytes, MPI_BYTE, &message, MPI_STATUS_IGNORE);
    MPI_Wait(&request, &status);
    CHECK(!was_cancelled(&status) && holds(in, bytes, 4));
    MPI_Barrier(WORLD);
}

static void check_freed_while_active(int bytes)
{
    MPI_Request request;
    fill(out, bytes, 5);
    MPI_Irecv(in, bytes, MPI_BYTE, previous, 1, WORLD, &request);
    MPI_Request_free(&request);
    MPI_Send_init(out, bytes, MPI_BYTE, next, 1, WORLD, &request);
    MPI_Start(&request);
    MPI_Request_free(&request);
    CHECK(request == MPI_REQUEST_NULL);

    /* Nothing tells when a freed receive ends but its data. */
    int flag;
    while (!holds(in, bytes, 5))
        MPI_Iprobe(previous, 2, WORLD, &flag, MPI_STATUS_IGNORE);
    MPI_Barrier(WORLD);
}

/* The sender goes on to finalize, and must still deliver. */
static void check_freed_before_finalize(void)
{
    MPI_Request request;
    if (rank == 0) {
        fill(out, MIB, 6);
        MPI_Isend(out, MIB, MPI_BYTE, size - 1, 1, WORLD, &request);
        MPI_Request_free(&request);
    }
    if (rank == size - 1) {
        pause_for(30);
        MPI_Recv(in, MIB, MPI_BYTE, 0, 1, WORLD, MPI_STATUS_IGNORE);
        CHECK(holds(in, MIB, 6));
    }
}

int main(void)
{
    start();
    next = (rank + 1) % size;
    previous = (rank + size - 1) % size;
    for (int i = 0; i < 4; i++)
        check_cancelled_receives(i / 2 ? MPI_ANY_SOURCE : previous, i % 2 ? MPI_ANY_TAG : 6);
    static const int sizes[] = {0, 8, 3000, 50000, MIB};
    for (int i = 0; i < COUNT_OF(sizes); i++) {
        check_persistent(sizes[i]);
        check_cancelled_send(sizes[i], false);
        check_cancelled_send(sizes[i], true);
        check_send_too_late_to_cancel(sizes[i]);
        check_freed_while_active(sizes[i]);
    }
    check_freed_before_finalize();
    MPI_Finalize();
    return 0;
}
