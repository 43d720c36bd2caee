/* test: ranks=2
 * Bad arguments are refused by name, and nothing is sent or posted. */
#include "common.h"

static int data[2];

static void check_envelopes(void)
{
    MPI_Request request;
    MPI_Message message;
    int flag;
    CHECK_REFUSED(MPI_Send(data, 1, MPI_INT, 2, 0, WORLD), MPI_ERR_RANK, "dest is 2");
    CHECK_REFUSED(MPI_Ssend(data, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD), MPI_ERR_RANK, "0 to 1");
    CHECK_REFUSED(MPI_Isend(data, 1, MPI_INT, 0, MPI_ANY_TAG, WORLD, &request), MPI_ERR_TAG, "tag");
    CHECK_REFUSED(MPI_Send_init(data, 1, MPI_INT, 0, -9, WORLD, &request), MPI_ERR_TAG, "is -9");
    CHECK_REFUSED(MPI_Recv(data, 1, MPI_INT, -9, 0, WORLD, MPI_STATUS_IGNORE), MPI_ERR_RANK,
                  "source is -9");
    CHECK_REFUSED(MPI_Irecv(data, 1, MPI_INT, 0, -9, WORLD, &request), MPI_ERR_TAG, "is -9");
    CHECK_REFUSED(MPI_Iprobe(2, 0, WORLD, &flag, MPI_STATUS_IGNORE), MPI_ERR_RANK, "source is 2");
    CHECK_REFUSED(MPI_Mprobe(0, -9, WORLD, &message, MPI_STATUS_IGNORE), MPI_ERR_TAG, "is -9");
    CHECK_REFUSED(MPI_Send(data, 1, MPI_INT, 0, 0, MPI_COMM_NULL), MPI_ERR_COMM, "MPI_COMM_NULL");
    CHECK_REFUSED(
        MPI_Sendrecv(data, 1, MPI_INT, 0, 0, data + 1, 1, MPI_INT, 0, -9, WORLD, MPI_STATUS_IGNORE),
        MPI_ERR_TAG, "recvtag is -9");
    CHECK_REFUSED(MPI_Isendrecv_replace(data, 1, MPI_INT, 0, -9, 0, 0, WORLD, &request),
                  MPI_ERR_TAG, "sendtag is -9");
}

static void check_buffers(void)
{
    MPI_Request request;
    MPI_Datatype uncommitted;
    MPI_Type_contiguous(2, MPI_INT, &uncommitted);
    CHECK_REFUSED(MPI_Send(data, 1, uncommitted, 0, 0, WORLD), MPI_ERR_TYPE, "commit");
    MPI_Type_free(&uncommitted);
    CHECK_REFUSED(MPI_Send(data, -1, MPI_INT, 0, 0, WORLD), MPI_ERR_COUNT, "count is -1");
    CHECK_REFUSED(MPI_Send_c(data, INT64_MAX, MPI_INT, 0, 0, WORLD), MPI_ERR_COUNT, "count");
    CHECK_REFUSED(MPI_Send(NULL, 1, MPI_INT, 0, 0, WORLD), MPI_ERR_BUFFER, "buf");
    CHECK_REFUSED(MPI_Irecv(MPI_IN_PLACE, 1, MPI_INT, 0, 0, WORLD, &request), MPI_ERR_BUFFER,
                  "MPI_IN_PLACE");
    CHECK_REFUSED(MPI_Recv_init(data, 1, MPI_DATATYPE_NULL, 0, 0, WORLD, &request), MPI_ERR_TYPE,
                  "datatype");
    CHECK_REFUSED(
        MPI_Isendrecv(data, 1, MPI_INT, 0, 0, data + 1, -1, MPI_INT, 0, 0, WORLD, &request),
        MPI_ERR_COUNT, "recvcount is -1");
}

static void check_requests(void)
{
    MPI_Request request = MPI_REQUEST_NULL, stale;
    MPI_Message message = MPI_MESSAGE_NULL;
    CHECK_CLASS(MPI_Start(&request), MPI_ERR_REQUEST);
    CHECK_CLASS(MPI_Cancel(&request), MPI_ERR_REQUEST);
    CHECK_CLASS(MPI_Request_free(&request), MPI_ERR_REQUEST);
    CHECK_CLASS(MPI_Wait(NULL, MPI_STATUS_IGNORE), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Waitall(-1, &request, MPI_STATUSES_IGNORE), MPI_ERR_COUNT);
    CHECK(MPI_Waitall(1, NULL, MPI_STATUSES_IGNORE) != MPI_SUCCESS);
    CHECK(MPI_Mrecv(data, 1, MPI_INT, &message, MPI_STATUS_IGNORE) != MPI_SUCCESS);

    MPI_Irecv(data, 1, MPI_INT, 0, 5, WORLD, &request);
    CHECK_REFUSED(MPI_Start(&request), MPI_ERR_REQUEST, "persistent");
    stale = request;
    MPI_Cancel(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK_CLASS(MPI_Wait(&stale, MPI_STATUS_IGNORE), MPI_ERR_REQUEST);
    CHECK_CLASS(MPI_Waitall(1, &stale, MPI_STATUSES_IGNORE), MPI_ERR_REQUEST);

    MPI_Recv_init(data, 1, MPI_INT, 0, 5, WORLD, &request);
    MPI_Start(&request);
    CHECK_REFUSED(MPI_Start(&request), MPI_ERR_REQUEST, "active");
    MPI_Cancel(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Request_free(&request);

    /* A collective may be freed once it is known to have ended, and not before. */
    if (rank == 1)
        MPI_Recv(NULL, 0, MPI_INT, 0, 6, WORLD, MPI_STATUS_IGNORE);
    MPI_Ibarrier(WORLD, &request);
    CHECK_CLASS(MPI_Cancel(&request), MPI_ERR_REQUEST);
    if (rank == 0) {
        CHECK_CLASS(MPI_Request_free(&request), MPI_ERR_REQUEST);
        MPI_Send(NULL, 0, MPI_INT, 1, 6, WORLD);
    }
    while (is_pending(request))
        continue;
    CHECK_EQUAL(MPI_Request_free(&request), MPI_SUCCESS);
}

int main(void)
{
    start();
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    check_envelopes();
    check_buffers();
    check_requests();

    /* The first message to arrive is the first valid one, and the largest tag is valid. */
    int *largest, flag;
    MPI_Status status;
    MPI_Comm_get_attr(WORLD, MPI_TAG_UB, &largest, &flag);
    MPI_Sendrecv_replace(data, 2, MPI_INT, 1 - rank, *largest, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD,
                         &status);
    CHECK_STATUS(status, 1 - rank, *largest, sizeof data);
    MPI_Finalize();
    return 0;
}
