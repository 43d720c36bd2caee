/* test: ranks=1
 * When a generalised request's callbacks run, and where their errors go. */
#include "common.h"

struct job {
    char calls[16]; /* q, f, and c or C for a cancel before or after completion */
    int query_error, free_error;
    MPI_Request request, copy;
};

static void note(struct job *job, char call)
{
    job->calls[strlen(job->calls)] = call;
}

static int query(void *state, MPI_Status *status)
{
    struct job *job = state;
    note(job, 'q');
    status->MPI_SOURCE = 3;
    status->MPI_TAG = 4;
    MPI_Status_set_elements(status, MPI_BYTE, 5);
    MPI_Status_set_cancelled(status, job->calls[0] == 'c');
    return job->query_error;
}

static int release(void *state)
{
    struct job *job = state;
    note(job, 'f');
    return job->free_error;
}

static int cancel(void *state, int complete)
{
    note(state, complete ? 'C' : 'c');
    return MPI_SUCCESS;
}

static void begin(struct job *job)
{
    *job = (struct job){0};
    MPI_Grequest_start(query, release, cancel, job, &job->request);
    job->copy = job->request;
}

int main(void)
{
    struct job job;
    MPI_Status status;
    start();

    begin(&job);
    CHECK(is_pending(job.request));
    MPI_Grequest_complete(job.copy);
    CHECK_TEXT(job.calls, "");
    CHECK(!is_pending(job.request));
    MPI_Wait(&job.request, &status);
    CHECK_STATUS(status, 3, 4, 5);
    CHECK_TEXT(job.calls, "qqf");

    begin(&job);
    MPI_Cancel(&job.request);
    MPI_Grequest_complete(job.copy);
    MPI_Cancel(&job.request);
    MPI_Waitall(1, &job.request, &status);
    CHECK(was_cancelled(&status));
    CHECK_TEXT(job.calls, "cCqf");

    begin(&job);
    MPI_Request_free(&job.request);
    CHECK_TEXT(job.calls, "");
    MPI_Grequest_complete(job.copy);
    CHECK_TEXT(job.calls, "f");

    begin(&job);
    MPI_Grequest_complete(job.copy);
    MPI_Request_free(&job.request);
    CHECK_TEXT(job.calls, "f");

    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    begin(&job);
    job.free_error = MPI_ERR_IO;
    MPI_Grequest_complete(job.copy);
    CHECK_CLASS(MPI_Wait(&job.request, MPI_STATUS_IGNORE), MPI_ERR_IO);
    CHECK_TEXT(job.calls, "qf");

    begin(&job);
    job.query_error = MPI_ERR_ACCESS;
    MPI_Grequest_complete(job.copy);
    CHECK_CLASS(MPI_Waitall(1, &job.request, &status), MPI_ERR_IN_STATUS);
    CHECK_CLASS(status.MPI_ERROR, MPI_ERR_ACCESS);

    MPI_Irecv(NULL, 0, MPI_INT, 0, 0, MPI_COMM_SELF, &job.request);
    CHECK_CLASS(MPI_Grequest_complete(job.request), MPI_ERR_REQUEST);
    MPI_Cancel(&job.request);
    MPI_Wait(&job.request, MPI_STATUS_IGNORE);
    MPI_Finalize();
    return 0;
}
