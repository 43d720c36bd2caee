/* test: ranks=1,2 flags=-pthread env=PLAIT_mpi_sleep_after=0 env=PLAIT_mpi_sleep_after=1000
 * Under MPI_THREAD_MULTIPLE, a thread that waits holds no other back. */
#include <pthread.h>
#include <stdatomic.h>

#include "common.h"

enum { THREADS = 4, ROUNDS = 150, LONGEST = 100000 };

static unsigned char source[LONGEST + ROUNDS];
static MPI_Comm comms[THREADS];
static MPI_Request shared_request;
static atomic_int times_seen[THREADS * ROUNDS];

static void run_threads(void *(*body)(void *))
{
    pthread_t threads[THREADS];
    int numbers[THREADS];
    for (int i = 0; i < THREADS; i++) {
        numbers[i] = i;
        CHECK_EQUAL(pthread_create(&threads[i], NULL, body, &numbers[i]), 0);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    MPI_Barrier(WORLD);
}

/* Even threads send to the next odd one on the other rank, all with blocking calls. */
static void *stream(void *argument)
{
    int number = *(int *)argument, peer = size - 1 - rank;
    unsigned char *data = allocate(LONGEST);
    for (int round = 0; round < ROUNDS; round++) {
        int bytes = round % 10 == 0 ? LONGEST : round;
        if (number % 2 == 0) {
            (round % 3 ? MPI_Send : MPI_Ssend)(source + round, bytes, MPI_BYTE, peer, number + 1,
                                               WORLD);
            continue;
        }
        MPI_Status status;
        MPI_Recv(data, LONGEST, MPI_BYTE, MPI_ANY_SOURCE, number, WORLD, &status);
        CHECK_STATUS(status, peer, number, bytes);
        CHECK(memcmp(data, source + round, (size_t)bytes) == 0);
    }
    free(data);
    return NULL;
}

/* All threads compete for the same messages, and each goes to exactly one. */
static void *compete(void *argument)
{
    for (int round = 0; round < ROUNDS; round++) {
        int out = *(int *)argument * ROUNDS + round, in;
        MPI_Request request;
        MPI_Message message;
        MPI_Status status;
        MPI_Isend(&out, 1, MPI_INT, size - 1 - rank, out, WORLD, &request);
        MPI_Mprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &message, &status);
        MPI_Mrecv(&in, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        CHECK_EQUAL(in, status.MPI_TAG);
        times_seen[in]++;
    }
    return NULL;
}

static void *reduce(void *argument)
{
    int number = *(int *)argument;
    for (int round = 0; round < ROUNDS; round++) {
        int sum = number * 1000 + round;
        MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, comms[number]);
        CHECK_EQUAL(sum, (number * 1000 + round) * size);
    }
    return NULL;
}

static int query(void *state, MPI_Status *status)
{
    (void)state;
    return MPI_Status_set_cancelled(status, 1);
}

static int release(void *state)
{
    (void)state;
    return MPI_SUCCESS;
}

static int cancel(void *state, int complete)
{
    (void)state;
    return complete ? MPI_SUCCESS : MPI_Grequest_complete(shared_request);
}

/* No message arrives to wake the waiting thread. */
static void *wait_or_cancel(void *argument)
{
    MPI_Request request = shared_request;
    if (*(int *)argument == 0) {
        MPI_Status status;
        MPI_Wait(&request, &status);
        CHECK(was_cancelled(&status));
    } else if (*(int *)argument == 1) {
        pause_for(30);
        MPI_Cancel(&request);
    }
    return NULL;
}

int main(void)
{
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    CHECK_EQUAL(provided, MPI_THREAD_MULTIPLE);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    fill(source, sizeof source, 1);
    run_threads(stream);

    run_threads(compete);
    for (int i = 0; i < THREADS * ROUNDS; i++)
        CHECK_EQUAL(times_seen[i], 1);

    for (int i = 0; i < THREADS; i++)
        MPI_Comm_dup(WORLD, &comms[i]);
    run_threads(reduce);
    for (int i = 0; i < THREADS; i++)
        MPI_Comm_free(&comms[i]);

    MPI_Irecv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, &shared_request);
    run_threads(wait_or_cancel);
    MPI_Grequest_start(query, release, cancel, NULL, &shared_request);
    run_threads(wait_or_cancel);
    MPI_Finalize();
    return 0;
}
