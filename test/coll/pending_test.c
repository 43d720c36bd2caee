/* test: ranks=1,2,5 sources=model.c
 * Many collectives under way at once, on communicators that are freed meanwhile. */
#include "../check.h"
#include "model.h"

enum { TRIALS = 48 };

static void check_outstanding(const struct stage *world, uint64_t seed)
{
    struct stage stages[2];
    for (int i = 0; i < 2; i++) {
        MPI_Comm comm;
        MPI_Comm_split(MPI_COMM_WORLD, 0, i ? -world->rank : 0, &comm);
        stages[i] = stage_of(comm, 0);
    }

    /* A wildcard receive must not take a collective's message. */
    int stray = -1;
    MPI_Request request;
    MPI_Irecv(&stray, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, stages[0].comm, &request);

    struct trial *trials[TRIALS];
    for (int i = 0; i < TRIALS; i++) {
        check_seed(seed + (uint64_t)i);
        const struct stage *stage = &stages[check_below(2)];
        enum form form = check_below(6) ? NONBLOCKING : BLOCKING;
        int count = (int)check_below(check_below(8) ? 50 : 20000);
        trials[i] = trial_start(stage, i % (EXSCAN + 1), form, count, seed + (uint64_t)i);
    }
    MPI_Send(&world->rank, 1, MPI_INT, world->rank, 0, stages[0].comm);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK_EQUAL(stray, world->rank);
    MPI_Comm_free(&stages[0].comm);
    MPI_Comm_free(&stages[1].comm);

    /* Each rank completes them in an order of its own. */
    for (int i = 0; i < TRIALS; i++)
        trial_finish(trials[(world->rank % 2 ? TRIALS - 1 - i : i + world->rank) % TRIALS]);
}

/* Unlike their creation, the starts of persistent collectives need no common order. */
static void check_start_order(const struct stage *world)
{
    int terms[2], sums[2];
    MPI_Request requests[2];
    for (int i = 0; i < 2; i++)
        MPI_Allreduce_init(&terms[i], &sums[i], 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, MPI_INFO_NULL,
                           &requests[i]);
    for (int round = 0; round < 20; round++) {
        terms[0] = round;
        terms[1] = 1000 + round;
        MPI_Start(&requests[world->rank % 2]);
        MPI_Start(&requests[1 - world->rank % 2]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        CHECK_EQUAL(sums[0], round * world->size);
        CHECK_EQUAL(sums[1], (1000 + round) * world->size);
    }
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

/* A rank that waits for something else must still pass a collective's data on. */
static void check_background_progress(const struct stage *world)
{
    int one = 1, sum = 0, token = 0, last = world->size - 1;
    MPI_Request request;
    MPI_Iscan(&one, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &request);
    if (world->rank < last)
        MPI_Recv(&token, 1, MPI_INT, last, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    for (int rank = 0; world->rank == last && rank < last; rank++)
        MPI_Send(&token, 1, MPI_INT, rank, 0, MPI_COMM_WORLD);
    CHECK_EQUAL(sum, world->rank + 1);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    struct stage world = stage_of(MPI_COMM_WORLD, 0);
    for (uint64_t seed = 0; seed < 400; seed += 100)
        check_outstanding(&world, seed);
    check_start_order(&world);
    check_background_progress(&world);
    MPI_Finalize();
    return 0;
}
