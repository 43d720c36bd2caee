/* test: ranks=1
 * The completion calls, on arrays that mix null, inactive, pending, finished and failed requests.
 * Messages go to this rank itself, so the test decides when each receive ends. */
#include "common.h"

enum { NONE, INACTIVE, FIRST, SECOND, LENGTH };

static MPI_Request requests[LENGTH];
static MPI_Status statuses[LENGTH], status;
static int data[LENGTH], indices[LENGTH], which, flag, outcount;

static void post(void)
{
    memset(statuses, 0x55, sizeof statuses);
    for (int i = FIRST; i <= SECOND; i++)
        MPI_Irecv(&data[i], 1, MPI_INT, 0, i, WORLD, &requests[i]);
}

static void satisfy(int tag, int count)
{
    MPI_Send((int[]){tag, tag}, count, MPI_INT, 0, tag, WORLD);
    while (is_pending(requests[tag]))
        continue;
}

static void check_nothing_active(int length)
{
    MPI_Waitany(length, requests, &which, &status);
    CHECK_EQUAL(which, MPI_UNDEFINED);
    CHECK_EMPTY(status);
    MPI_Testany(length, requests, &which, &flag, &status);
    CHECK(flag && which == MPI_UNDEFINED);
    MPI_Request_get_status_any(length, requests, &which, &flag, &status);
    CHECK(flag && which == MPI_UNDEFINED);
    MPI_Waitsome(length, requests, &outcount, indices, statuses);
    CHECK_EQUAL(outcount, MPI_UNDEFINED);
    MPI_Testsome(length, requests, &outcount, indices, statuses);
    CHECK_EQUAL(outcount, MPI_UNDEFINED);
    MPI_Request_get_status_some(length, requests, &outcount, indices, statuses);
    CHECK_EQUAL(outcount, MPI_UNDEFINED);
    MPI_Testall(length, requests, &flag, MPI_STATUSES_IGNORE);
    CHECK(flag);

    memset(statuses, 0x55, sizeof statuses);
    MPI_Waitall(length, requests, statuses);
    for (int i = 0; i < length; i++) {
        CHECK_EMPTY(statuses[i]);
        MPI_Wait(&requests[i], &status);
        CHECK_EMPTY(status);
        MPI_Test(&requests[i], &flag, &status);
        CHECK(flag);
    }
    CHECK(requests[INACTIVE] != MPI_REQUEST_NULL);
}

static void check_nothing_finished(void)
{
    MPI_Test(&requests[FIRST], &flag, &status);
    CHECK(!flag);
    MPI_Testany(LENGTH, requests, &which, &flag, &status);
    CHECK(!flag && which == MPI_UNDEFINED);
    MPI_Request_get_status_any(LENGTH, requests, &which, &flag, &status);
    CHECK(!flag);
    MPI_Testsome(LENGTH, requests, &outcount, indices, statuses);
    CHECK_EQUAL(outcount, 0);
}

static void check_any(void)
{
    post();
    check_nothing_finished();
    satisfy(SECOND, 1);
    MPI_Request_get_status_any(LENGTH, requests, &which, &flag, &status);
    CHECK(flag && which == SECOND && requests[SECOND] != MPI_REQUEST_NULL);
    status.MPI_ERROR = 12345;
    MPI_Waitany(LENGTH, requests, &which, &status);
    CHECK(which == SECOND && requests[SECOND] == MPI_REQUEST_NULL);
    CHECK_STATUS(status, 0, SECOND, sizeof(int));
    CHECK_EQUAL(status.MPI_ERROR, 12345);
    check_nothing_finished();
    satisfy(FIRST, 1);
    MPI_Testany(LENGTH, requests, &which, &flag, &status);
    CHECK(flag && which == FIRST && requests[FIRST] == MPI_REQUEST_NULL);
    CHECK_STATUS(status, 0, FIRST, sizeof(int));
}

static void check_all(void)
{
    post();
    satisfy(FIRST, 1);
    MPI_Testall(LENGTH, requests, &flag, statuses);
    CHECK(!flag && requests[FIRST] != MPI_REQUEST_NULL);
    MPI_Request_get_status_all(LENGTH, requests, &flag, statuses);
    CHECK(!flag);
    satisfy(SECOND, 0);
    MPI_Request_get_status_all(LENGTH, requests, &flag, statuses);
    CHECK(flag && requests[SECOND] != MPI_REQUEST_NULL);
    CHECK_STATUS(statuses[FIRST], 0, FIRST, sizeof(int));
    MPI_Testall(LENGTH, requests, &flag, statuses);
    CHECK(flag && requests[FIRST] == MPI_REQUEST_NULL && requests[SECOND] == MPI_REQUEST_NULL);
    CHECK_EMPTY(statuses[INACTIVE]);
    CHECK_STATUS(statuses[SECOND], 0, SECOND, 0);
}

static void check_some(void)
{
    post();
    satisfy(SECOND, 1);
    MPI_Request_get_status_some(LENGTH, requests, &outcount, indices, statuses);
    CHECK(outcount == 1 && indices[0] == SECOND);
    CHECK_STATUS(statuses[0], 0, SECOND, sizeof(int));
    satisfy(FIRST, 1);
    MPI_Waitsome(LENGTH, requests, &outcount, indices, statuses);
    CHECK(outcount == 2 && indices[0] + indices[1] == FIRST + SECOND);
    for (int i = 0; i < 2; i++)
        CHECK_STATUS(statuses[i], 0, indices[i], sizeof(int));
}

static void post_with_failure(void)
{
    post();
    satisfy(FIRST, 2);
    satisfy(SECOND, 1);
}

/* MPI_COMM_SELF keeps its fatal handler, so a fault must go to the request's communicator. */
static void check_error_in_status(void)
{
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    for (int testing = 0; testing < 2; testing++) {
        post_with_failure();
        CHECK_CLASS(testing ? MPI_Testall(LENGTH, requests, &flag, statuses)
                            : MPI_Waitall(LENGTH, requests, statuses),
                    MPI_ERR_IN_STATUS);
        for (int i = 0; i < LENGTH; i++)
            CHECK_CLASS(statuses[i].MPI_ERROR, i == FIRST ? MPI_ERR_TRUNCATE : MPI_SUCCESS);
        check_nothing_active(LENGTH);

        post_with_failure();
        CHECK_CLASS(
            (testing ? MPI_Testsome : MPI_Waitsome)(LENGTH, requests, &outcount, indices, statuses),
            MPI_ERR_IN_STATUS);
        CHECK_EQUAL(outcount, 2);
        for (int i = 0; i < 2; i++)
            CHECK_CLASS(statuses[i].MPI_ERROR,
                        indices[i] == FIRST ? MPI_ERR_TRUNCATE : MPI_SUCCESS);
    }
    post_with_failure();
    CHECK_CLASS(MPI_Waitany(SECOND, requests, &which, &status), MPI_ERR_TRUNCATE);
    CHECK_EQUAL(which, FIRST);
    CHECK_EQUAL(MPI_Waitall(LENGTH, requests, MPI_STATUSES_IGNORE), MPI_SUCCESS);
}

int main(void)
{
    start();
    requests[NONE] = requests[FIRST] = requests[SECOND] = MPI_REQUEST_NULL;
    MPI_Recv_init(&data[INACTIVE], 1, MPI_INT, 0, 0, WORLD, &requests[INACTIVE]);
    check_nothing_active(0);
    check_nothing_active(LENGTH);
    check_any();
    check_all();
    check_some();
    check_error_in_status();
    MPI_Request_free(&requests[INACTIVE]);
    MPI_Finalize();
    return 0;
}
