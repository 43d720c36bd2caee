/* test: ranks=1,2
 * test: env=PLAIT_btl_shm_ring_size=0 env=PLAIT_btl_shm_ring_size=16k env=PLAIT_btl_eager_window=0
 * Every mode of sending, at sizes around each power of two, with the receive first and last. With
 * one rank the messages go to that rank itself. */
#include "common.h"

#define LARGEST (4 * MIB + 1)
#define GUARD 16

typedef int blocking_send(const void *, int, MPI_Datatype, int, int, MPI_Comm);
typedef int request_send(const void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request *);

static const struct mode {
    blocking_send *blocking;
    request_send *nonblocking, *persistent;
    bool needs_receive;
} modes[] = {
    {MPI_Send, MPI_Isend, MPI_Send_init, false},
    {MPI_Ssend, MPI_Issend, MPI_Ssend_init, false},
    {MPI_Bsend, MPI_Ibsend, MPI_Bsend_init, false},
    {MPI_Rsend, MPI_Irsend, MPI_Rsend_init, true},
};

enum form { BLOCKING, NONBLOCKING, PERSISTENT };

static unsigned char *source, *target;

static MPI_Request send_by(const struct mode *mode, enum form form, const void *data, int bytes,
                           int dest, int tag)
{
    MPI_Request request = MPI_REQUEST_NULL;
    if (form == BLOCKING) {
        mode->blocking(data, bytes, MPI_BYTE, dest, tag, WORLD);
    } else if (form == NONBLOCKING) {
        mode->nonblocking(data, bytes, MPI_BYTE, dest, tag, WORLD, &request);
    } else {
        mode->persistent(data, bytes, MPI_BYTE, dest, tag, WORLD, &request);
        MPI_Start(&request);
    }
    return request;
}

static void transfer(const struct mode *mode, enum form form, int bytes, bool expected)
{
    static int tag;
    tag++;
    int receiver = size - 1, skew = tag % 8;
    MPI_Request sending = MPI_REQUEST_NULL, receiving = MPI_REQUEST_NULL;
    MPI_Status status;
    if (rank == receiver)
        memset(target, 0xee, (size_t)bytes + 2 * GUARD);
    if (rank == receiver && expected)
        MPI_Irecv(target + GUARD, bytes + tag % 2, MPI_BYTE, 0, tag, WORLD, &receiving);
    MPI_Barrier(WORLD);

    if (rank == 0)
        sending = send_by(mode, form, source + skew, bytes, receiver, tag);
    if (rank == receiver) {
        if (expected) {
            MPI_Wait(&receiving, &status);
        } else {
            MPI_Probe(0, tag, WORLD, &status);
            CHECK_STATUS(status, 0, tag, bytes);
            MPI_Recv(target + GUARD, bytes + tag % 2, MPI_BYTE, 0, tag, WORLD, &status);
        }
        CHECK_STATUS(status, 0, tag, bytes);
        CHECK(memcmp(target + GUARD, source + skew, (size_t)bytes) == 0);
        for (int i = 0; i < GUARD; i++)
            CHECK(target[i] == 0xee && target[GUARD + bytes + i] == 0xee);
    }
    MPI_Wait(&sending, MPI_STATUS_IGNORE);
    CHECK_EQUAL(sending != MPI_REQUEST_NULL, form == PERSISTENT && rank == 0);
    if (sending != MPI_REQUEST_NULL)
        MPI_Request_free(&sending);
}

static void transfer_every_way(int bytes)
{
    for (const struct mode *mode = modes; mode < modes + COUNT_OF(modes); mode++) {
        for (enum form form = BLOCKING; form <= PERSISTENT; form++) {
            if (bytes > MIB / 4 && check_below(4))
                continue;
            transfer(mode, form, bytes, true);
            if (!mode->needs_receive && (size > 1 || form != BLOCKING))
                transfer(mode, form, bytes, false);
        }
    }
}

static void check_null_process(void)
{
    MPI_Status status;
    for (const struct mode *mode = modes; mode < modes + COUNT_OF(modes); mode++) {
        for (enum form form = BLOCKING; form <= PERSISTENT; form++) {
            MPI_Request request = send_by(mode, form, source, LARGEST, MPI_PROC_NULL, 1);
            CHECK(!is_pending(request));
            MPI_Wait(&request, MPI_STATUS_IGNORE);
            if (form == PERSISTENT)
                MPI_Request_free(&request);
        }
    }
    target[0] = 7;
    MPI_Recv(target, 1, MPI_BYTE, MPI_PROC_NULL, 1, WORLD, &status);
    CHECK_STATUS(status, MPI_PROC_NULL, MPI_ANY_TAG, 0);
    MPI_Request request;
    MPI_Recv_init(target, 1, MPI_BYTE, MPI_PROC_NULL, 1, WORLD, &request);
    for (int round = 0; round < 2; round++) {
        MPI_Start(&request);
        MPI_Wait(&request, &status);
        CHECK_STATUS(status, MPI_PROC_NULL, MPI_ANY_TAG, 0);
    }
    MPI_Request_free(&request);
    CHECK_EQUAL(target[0], 7);
}

static void check_synchronous_waits(int bytes)
{
    MPI_Request request = MPI_REQUEST_NULL;
    if (rank == 0)
        MPI_Issend(source, bytes, MPI_BYTE, size - 1, 0, WORLD, &request);
    if (rank == size - 1)
        MPI_Probe(0, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Barrier(WORLD);
    CHECK_EQUAL(is_pending(request), rank == 0);
    MPI_Barrier(WORLD);
    if (rank == size - 1)
        MPI_Recv(target, bytes, MPI_BYTE, 0, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

/* The receiver gets what fits, is told, and the next message is whole. */
static void check_truncation(int bytes, int room, bool expected)
{
    MPI_Request requests[2] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    MPI_Status status;
    memset(target, 0xee, (size_t)bytes);
    if (rank == size - 1 && expected)
        MPI_Irecv(target, room, MPI_BYTE, 0, 3, WORLD, &requests[1]);
    MPI_Barrier(WORLD);
    if (rank == 0)
        MPI_Isend(source, bytes, MPI_BYTE, size - 1, 3, WORLD, &requests[0]);
    if (rank == size - 1) {
        if (!expected)
            MPI_Probe(0, 3, WORLD, MPI_STATUS_IGNORE);
        CHECK_CLASS(expected ? MPI_Wait(&requests[1], &status)
                             : MPI_Recv(target, room, MPI_BYTE, 0, 3, WORLD, &status),
                    MPI_ERR_TRUNCATE);
        CHECK(status.MPI_SOURCE == 0 && status.MPI_TAG == 3);
        CHECK(memcmp(target, source, (size_t)room) == 0);
        for (int at = room; at < bytes; at++)
            CHECK_EQUAL(target[at], 0xee);
    }
    CHECK_EQUAL(MPI_Wait(&requests[0], MPI_STATUS_IGNORE), MPI_SUCCESS);
    transfer(&modes[0], NONBLOCKING, bytes, expected);
}

int main(void)
{
    start();
    source = allocate(LARGEST + 8);
    target = allocate(LARGEST + 2 * GUARD + 1);
    fill(source, LARGEST + 8, 1);
    check_null_process();

    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    for (int bytes = 0; bytes <= 130; bytes++)
        transfer_every_way(bytes);
    for (int power = 256; power < LARGEST; power *= 2)
        for (int bytes = power - 1; bytes <= power + 1; bytes++)
            transfer_every_way(bytes);

    static const int sizes[] = {1, 8, 100, 5000, 60000, MIB};
    check_synchronous_waits(0);
    for (int i = 0; i < COUNT_OF(sizes); i++)
        check_synchronous_waits(sizes[i]);
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    for (int i = 0; i < 2 * COUNT_OF(sizes); i++) {
        check_truncation(sizes[i / 2], 0, i % 2);
        check_truncation(sizes[i / 2], sizes[i / 2] / 3, i % 2);
        check_truncation(sizes[i / 2], sizes[i / 2] - 1, i % 2);
    }
    MPI_Finalize();
    free(source);
    free(target);
    return 0;
}
