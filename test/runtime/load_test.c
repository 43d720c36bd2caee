/* Limits, and living beside the rest of a program: its signals, children and threads.
 * test: ranks=2,3 */
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

static int rank, size, left, right;

static void start_without_touching_signals(void)
{
    struct sigaction before[NSIG] = {0};
    sigset_t mask_before, mask_after;
    for (int number = 1; number < NSIG; number++)
        sigaction(number, NULL, &before[number]);
    pthread_sigmask(SIG_BLOCK, NULL, &mask_before);
    int level;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &level);
    CHECK_EQUAL(level, MPI_THREAD_MULTIPLE);
    pthread_sigmask(SIG_BLOCK, NULL, &mask_after);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction after = {0};
        sigaction(number, NULL, &after);
        CHECK(after.sa_handler == before[number].sa_handler);
        CHECK_EQUAL(sigismember(&mask_after, number), sigismember(&mask_before, number));
    }
}

static void check_many_communicators(void)
{
    enum { COUNT = 20000 };
    static MPI_Comm comms[COUNT];
    for (int i = 0; i < COUNT; i++)
        MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
    for (int i = 0; i < COUNT; i += 199) {
        int sum = 0;
        MPI_Allreduce(&i, &sum, 1, MPI_INT, MPI_SUM, comms[i]);
        CHECK_EQUAL(sum, i * size);
    }
    for (int i = 0; i < COUNT; i++)
        MPI_Comm_free(&comms[i]);
}

static void add_pairs(void *in, void *inout, int *count, MPI_Datatype *type)
{
    (void)type;
    for (int i = 0; i < 2 * *count; i++)
        ((int *)inout)[i] += ((int *)in)[i];
}

static void never_called(void *in, void *inout, int *count, MPI_Datatype *type)
{
    (void)in, (void)inout, (void)count, (void)type;
    CHECK(!"a reduction used an operation that was created after it began");
}

/* The decoys take over whatever storage the freed handles gave up too early. */
static void check_freed_operation(void)
{
    enum { INTS = 100000 };
    static int in[INTS], out[INTS];
    MPI_Datatype pair, decoy_type;
    MPI_Op add, decoy_op;
    MPI_Request request;
    for (int i = 0; i < INTS; i++)
        in[i] = i + rank;
    MPI_Type_contiguous(2, MPI_INT, &pair);
    MPI_Type_commit(&pair);
    MPI_Op_create(add_pairs, 1, &add);
    if (rank == 0)
        usleep(50000);
    MPI_Iallreduce(in, out, INTS / 2, pair, add, MPI_COMM_WORLD, &request);
    MPI_Op_free(&add);
    MPI_Type_free(&pair);
    MPI_Op_create(never_called, 1, &decoy_op);
    MPI_Type_contiguous(3, MPI_CHAR, &decoy_type);
    MPI_Type_commit(&decoy_type);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    for (int i = 0; i < INTS; i++)
        CHECK_EQUAL(out[i], i * size + size * (size - 1) / 2);
    MPI_Op_free(&decoy_op);
    MPI_Type_free(&decoy_type);
}

/* Children come and go while a large message is in flight. */
static void check_children(void)
{
    enum { INTS = 1 << 18 };
    static int out[INTS], in[INTS];
    for (int round = 0; round < 5; round++) {
        MPI_Request requests[2];
        for (int i = 0; i < INTS; i++)
            out[i] = i + round;
        MPI_Irecv(in, INTS, MPI_INT, left, 0, MPI_COMM_WORLD, &requests[0]);
        MPI_Isend(out, INTS, MPI_INT, right, 0, MPI_COMM_WORLD, &requests[1]);
        int status;
        pid_t child = fork();
        if (child == 0)
            _exit(out[INTS / 2] == INTS / 2 + round ? 5 : 6);
        CHECK_EQUAL(waitpid(child, &status, 0), child);
        CHECK_EQUAL(WEXITSTATUS(status), 5);
        status = system("exit 7"); /* NOLINT(cert-env33-c): the call under test */
        CHECK_EQUAL(WEXITSTATUS(status), 7);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        CHECK(memcmp(in, out, sizeof in) == 0);
    }
}

static void *exchange(void *own_tag)
{
    int tag = *(int *)own_tag, out[8192], in[8192];
    for (int i = 0; i < 200; i++) {
        int count = i % 10 ? 1 : 8192;
        for (int k = 0; k < count; k++)
            out[k] = 4 * (i + k) + tag;
        MPI_Sendrecv(out, count, MPI_INT, right, tag, in, count, MPI_INT, left, tag, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
        CHECK(memcmp(in, out, count * sizeof *in) == 0);
    }
    return NULL;
}

static void check_threads(void)
{
    pthread_t threads[4];
    int tags[4] = {0, 1, 2, 3};
    for (int i = 0; i < 4; i++)
        CHECK_EQUAL(pthread_create(&threads[i], NULL, exchange, &tags[i]), 0);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
}

int main(void)
{
    start_without_touching_signals();
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    left = (rank + size - 1) % size;
    right = (rank + 1) % size;
    check_children();
    check_many_communicators();
    check_freed_operation();
    check_threads();
    return MPI_Finalize();
}
