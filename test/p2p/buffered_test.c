/* test: ranks=1,2
 * A buffered send needs no receive, and leaves the program's buffer free at once. */
#include "common.h"

enum { MESSAGES = 3 };

static unsigned char data[MIB];

static void send_all(int bytes)
{
    for (int i = 0; i < MESSAGES; i++) {
        fill(data, bytes, i);
        MPI_Request request = MPI_REQUEST_NULL;
        CHECK_EQUAL(i % 2 ? MPI_Ibsend(data, bytes, MPI_BYTE, size - 1 - rank, i, WORLD, &request)
                          : MPI_Bsend(data, bytes, MPI_BYTE, size - 1 - rank, i, WORLD),
                    MPI_SUCCESS);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    memset(data, 0, (size_t)bytes);
}

static void receive_all(int bytes)
{
    for (int i = MESSAGES - 1; i >= 0; i--) {
        MPI_Recv(data, bytes, MPI_BYTE, size - 1 - rank, i, WORLD, MPI_STATUS_IGNORE);
        CHECK(holds(data, bytes, i));
    }
}

/* The size that the standard promises is enough, at an odd address too, again and again. */
static void check_exact_fit(int bytes)
{
    int room = MESSAGES * (bytes + MPI_BSEND_OVERHEAD), detached_size;
    char *memory = allocate((size_t)room), *detached;
    CHECK_EQUAL(MPI_Buffer_attach(memory + 1, room), MPI_SUCCESS);
    for (int round = 0; round < 3; round++) {
        send_all(bytes);
        MPI_Barrier(WORLD);
        receive_all(bytes);
        CHECK_EQUAL(MPI_Buffer_flush(), MPI_SUCCESS);
    }
    MPI_Buffer_detach(&detached, &detached_size);
    CHECK(detached == memory + 1 && detached_size == room);
    free(memory);
}

static void check_detach_waits(void)
{
    int room = MESSAGES * (MIB + MPI_BSEND_OVERHEAD);
    char *memory = allocate((size_t)room);
    if (rank == 0) {
        MPI_Buffer_attach(memory, room);
        send_all(MIB);
        MPI_Buffer_detach(&memory, &room);
        memset(memory, 0, (size_t)room);
    } else {
        pause_for(20);
        receive_all(MIB);
    }
    free(memory);
}

static void check_refusals(void)
{
    static char small[1000];
    void *detached;
    int room;
    CHECK_REFUSED(MPI_Bsend(data, MIB, MPI_BYTE, 0, 0, WORLD), MPI_ERR_BUFFER, "MPI_Buffer_attach");
    CHECK(MPI_Buffer_attach(small, -1) != MPI_SUCCESS);
    CHECK_CLASS(MPI_Buffer_attach(NULL, 100), MPI_ERR_BUFFER);
    CHECK_EQUAL(MPI_Buffer_attach(small, sizeof small), MPI_SUCCESS);
    CHECK_CLASS(MPI_Buffer_attach(data, MIB), MPI_ERR_BUFFER);
    CHECK_CLASS(MPI_Bsend(data, MIB, MPI_BYTE, 0, 0, WORLD), MPI_ERR_BUFFER);
    MPI_Buffer_detach(&detached, &room);
    CHECK(detached == small);
}

int main(void)
{
    start();
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    check_refusals();
    static const int sizes[] = {0, 1, 3001, 70001, MIB};
    for (int i = 0; i < COUNT_OF(sizes); i++)
        check_exact_fit(sizes[i]);
    if (size == 2)
        check_detach_waits();

    void *detached;
    int room;
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    send_all(MIB);
    receive_all(MIB);
    MPI_Buffer_detach(&detached, &room);
    CHECK(detached == MPI_BUFFER_AUTOMATIC);

    /* MPI_Finalize delivers what is still buffered. */
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    if (rank == 0)
        send_all(MIB);
    if (rank == size - 1) {
        pause_for(20);
        receive_all(MIB);
    }
    MPI_Finalize();
    return 0;
}
