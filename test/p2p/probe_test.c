/* test: ranks=1,3
 * Probes see a message and leave it; matched probes take it out of reach. */
#include "common.h"

static void check_nothing_there(void)
{
    int flag = 1;
    MPI_Status status;
    MPI_Message message;
    MPI_Request request;
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &flag, &status);
    CHECK(!flag);
    MPI_Improbe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &flag, &message, &status);
    CHECK(!flag);

    MPI_Probe(MPI_PROC_NULL, 4, WORLD, &status);
    CHECK_STATUS(status, MPI_PROC_NULL, MPI_ANY_TAG, 0);
    MPI_Mprobe(MPI_PROC_NULL, 4, WORLD, &message, &status);
    CHECK(message == MPI_MESSAGE_NO_PROC);
    MPI_Mrecv(NULL, 0, MPI_INT, &message, &status);
    CHECK_STATUS(status, MPI_PROC_NULL, MPI_ANY_TAG, 0);
    CHECK(message == MPI_MESSAGE_NULL);

    MPI_Improbe(MPI_PROC_NULL, 4, WORLD, &flag, &message, MPI_STATUS_IGNORE);
    CHECK(flag && message == MPI_MESSAGE_NO_PROC);
    MPI_Imrecv(NULL, 0, MPI_INT, &message, &request);
    CHECK(message == MPI_MESSAGE_NULL);
    MPI_Wait(&request, &status);
    CHECK_STATUS(status, MPI_PROC_NULL, MPI_ANY_TAG, 0);
    MPI_Barrier(WORLD);
}

/* Three messages with one envelope go round the ring, and are received last to first. */
static void check_matched(int bytes)
{
    int next = (rank + 1) % size, previous = (rank + size - 1) % size, flag = 0;
    unsigned char *out = allocate(3 * (size_t)bytes + 3), *in = allocate((size_t)bytes + 2);
    MPI_Comm comm;
    MPI_Request sends[3], request;
    MPI_Message first, second;
    MPI_Status status;
    MPI_Comm_dup(WORLD, &comm);
    for (int i = 0; i < 3; i++) {
        fill(out + i * (bytes + 1), bytes + i, i);
        MPI_Isend(out + i * (bytes + 1), bytes + i, MPI_BYTE, next, 9, comm, &sends[i]);
    }

    while (!flag)
        MPI_Iprobe(MPI_ANY_SOURCE, 9, comm, &flag, &status);
    CHECK_STATUS(status, previous, 9, bytes);
    MPI_Mprobe(previous, MPI_ANY_TAG, comm, &first, &status);
    CHECK_STATUS(status, previous, 9, bytes);
    for (flag = 0; !flag;)
        MPI_Improbe(MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &flag, &second, &status);
    CHECK_STATUS(status, previous, 9, bytes + 1);
    MPI_Recv(in, bytes + 2, MPI_BYTE, previous, 9, comm, &status);
    CHECK_STATUS(status, previous, 9, bytes + 2);
    CHECK(holds(in, bytes + 2, 2));

    /* A message outlives the handle of its communicator. */
    MPI_Comm_free(&comm);
    MPI_Imrecv(in, bytes + 2, MPI_BYTE, &second, &request);
    MPI_Wait(&request, &status);
    CHECK_STATUS(status, previous, 9, bytes + 1);
    CHECK(holds(in, bytes + 1, 1));
    MPI_Mrecv(in, bytes + 2, MPI_BYTE, &first, &status);
    CHECK_STATUS(status, previous, 9, bytes);
    CHECK(holds(in, bytes, 0));
    CHECK(first == MPI_MESSAGE_NULL && second == MPI_MESSAGE_NULL);
    MPI_Waitall(3, sends, MPI_STATUSES_IGNORE);
    free(out);
    free(in);
}

static void check_truncated_message(void)
{
    int out[2] = {1, 2}, in[2] = {0, 0};
    MPI_Message message;
    MPI_Request request;
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPI_Isend(out, 2, MPI_INT, rank, 0, WORLD, &request);
    MPI_Mprobe(rank, 0, WORLD, &message, MPI_STATUS_IGNORE);
    CHECK_CLASS(MPI_Mrecv(in, 1, MPI_INT, &message, MPI_STATUS_IGNORE), MPI_ERR_TRUNCATE);
    CHECK(in[0] == 1 && in[1] == 0);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

/* A rank's own message is stored when its receive starts. mpi4py's tests count on that, and free
 * the buffer after one MPI_Test. */
static void check_own_message(void)
{
    int out[6] = {1, 2, 3, 4, 5, 6}, in[9] = {0}, flag = 0;
    MPI_Datatype halves, thirds;
    MPI_Message message;
    MPI_Request send, receive;
    MPI_Status status;
    MPI_Type_vector(3, 1, 2, MPI_INT, &halves);
    MPI_Type_vector(3, 1, 3, MPI_INT, &thirds);
    MPI_Type_commit(&halves);
    MPI_Type_commit(&thirds);
    MPI_Issend(out, 1, halves, rank, 4, WORLD, &send);
    MPI_Type_free(&halves);
    MPI_Mprobe(rank, 4, WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Imrecv(in, 1, thirds, &message, &receive);
    CHECK(memcmp(in, (int[9]){1, 0, 0, 3, 0, 0, 5}, sizeof in) == 0);
    MPI_Test(&receive, &flag, &status);
    CHECK(flag);
    CHECK_STATUS(status, rank, 4, 3 * (int)sizeof(int));
    MPI_Wait(&send, MPI_STATUS_IGNORE);
    MPI_Type_free(&thirds);
}

int main(void)
{
    start();
    check_nothing_there();
    static const int sizes[] = {0, 8, 3000, 50000, MIB};
    for (int i = 0; i < COUNT_OF(sizes); i++)
        check_matched(sizes[i]);
    check_truncated_message();
    check_own_message();
    MPI_Finalize();
    return 0;
}
