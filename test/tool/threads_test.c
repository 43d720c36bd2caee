/* The callback that hears of a registration's end may wait for another thread's MPI calls.
 * test: ranks=1 flags=-pthread */
#include <mpi.h>
#include <pthread.h>

#include "check.h"

enum { WORD = 42 };

/* The message is unexpected, which is an event. */
static void *send_to_self(void *unused)
{
    MPI_Request request;
    int word = WORD, got = 0;
    MPI_Isend(&word, 1, MPI_INT, 0, 0, MPI_COMM_SELF, &request);
    MPI_Probe(0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    MPI_Recv(&got, 1, MPI_INT, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK_EQUAL(got, WORD);
    return unused;
}

static void on_free(MPI_T_event_registration registration, MPI_T_cb_safety safety, void *calls)
{
    (void)registration;
    pthread_t thread;
    CHECK_EQUAL(safety, MPI_T_CB_REQUIRE_NONE);
    CHECK_EQUAL(pthread_create(&thread, NULL, send_to_self, NULL), 0);
    pthread_join(thread, NULL);
    ++*(int *)calls;
}

int main(void)
{
    int level, index, calls = 0;
    MPI_T_event_registration registration;
    MPI_T_init_thread(MPI_THREAD_MULTIPLE, &level);
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &level);
    CHECK_EQUAL(MPI_T_event_get_index("unexpected_message", &index), MPI_SUCCESS);
    CHECK_EQUAL(MPI_T_event_handle_alloc(index, NULL, MPI_INFO_NULL, &registration), MPI_SUCCESS);
    CHECK_EQUAL(MPI_T_event_handle_free(registration, &calls, on_free), MPI_SUCCESS);
    CHECK_EQUAL(calls, 1);
    MPI_Finalize();
    return MPI_T_finalize();
}
