/* Threads make communicators at once: from a parent each, and from one parent with a tag each.
 * test: ranks=2,3 */
#include <pthread.h>

#include "construct/members.h"

enum { THREADS = 4, ROUNDS = 40 };

struct worker {
    pthread_t thread;
    MPI_Comm parent;
    int number;
};

/* A context that two threads shared would mix their numbers. */
static void check_own(MPI_Comm comm, int number)
{
    int sum;
    MPI_Allreduce(&number, &sum, 1, MPI_INT, MPI_SUM, comm);
    CHECK_EQUAL(sum, number * size_of(MPI_COMM_WORLD));
    MPI_Comm_free(&comm);
}

static void *work(void *argument)
{
    const struct worker *worker = argument;
    int is_main;
    MPI_Is_thread_main(&is_main);
    CHECK(!is_main);
    MPI_Group all = group_of(members_from(0, 1, size_of(MPI_COMM_WORLD)));
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Comm comms[4];
        MPI_Request request;
        MPI_Comm_idup(worker->parent, &comms[0], &request);
        MPI_Comm_dup(worker->parent, &comms[1]);
        MPI_Comm_split(worker->parent, 0, -rank_in(worker->parent), &comms[2]);
        MPI_Comm_create_group(MPI_COMM_WORLD, all, worker->number, &comms[3]);
        MPI_Waitall(1, &request, MPI_STATUSES_IGNORE);
        for (int i = 0; i < 4; i++)
            check_own(comms[i], worker->number);
    }
    MPI_Group_free(&all);
    return NULL;
}

int main(void)
{
    struct worker workers[THREADS];
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    for (int i = 0; i < THREADS; i++) {
        workers[i].number = i + 1;
        MPI_Comm_dup(MPI_COMM_WORLD, &workers[i].parent);
        CHECK_EQUAL(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(workers[i].thread, NULL);
        MPI_Comm_free(&workers[i].parent);
    }
    return MPI_Finalize();
}
