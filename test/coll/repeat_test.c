/* test: ranks=2,3,4,7 check=erroneous
 * Short collectives in a tight loop, where ranks keep pace and most steps finish as they are added.
 */
#include <mpi.h>

#include "../check.h"

enum { ROUNDS = 300, MOST = 300, RANK_LIMIT = 8 };

static int rank, size;

/* Pairs of a number and the power of ten above it. Joining their digits does not commute. */
static void join(void *in, void *inout, int *count, MPI_Datatype *type)
{
    (void)type;
    const int *left = in;
    int *right = inout;
    for (int i = 0; i < 2 * *count; i += 2) {
        right[i] += left[i] * right[i + 1];
        right[i + 1] *= left[i + 1];
    }
}

static void check_sum(int round, int count, int in_place)
{
    int terms[MOST], sums[MOST + 1];
    for (int i = 0; i < count; i++)
        sums[i] = terms[i] = round * i + (1 << rank);
    sums[count] = -1;
    MPI_Allreduce(in_place ? MPI_IN_PLACE : terms, sums, count, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    for (int i = 0; i < count; i++) {
        CHECK_EQUAL(sums[i], size * round * i + (1 << size) - 1);
        CHECK_EQUAL(terms[i], round * i + (1 << rank));
    }
    CHECK_EQUAL(sums[count], -1);
}

static void check_order(MPI_Op op)
{
    int digits[2] = {rank + 1, 10}, want = 0;
    MPI_Allreduce(MPI_IN_PLACE, digits, 1, MPI_2INT, op, MPI_COMM_WORLD);
    for (int i = 1; i <= size; i++)
        want = 10 * want + i;
    CHECK_EQUAL(digits[0], want);
}

static void check_blocks(int round)
{
    int out[RANK_LIMIT], in[RANK_LIMIT];
    for (int i = 0; i < size; i++)
        out[i] = 100 * round + 10 * rank + i;
    MPI_Alltoall(out, 1, MPI_INT, in, 1, MPI_INT, MPI_COMM_WORLD);
    for (int i = 0; i < size; i++)
        CHECK_EQUAL(in[i], 100 * round + 10 * i + rank);
    MPI_Allgather(out, 1, MPI_INT, in, 1, MPI_INT, MPI_COMM_WORLD);
    for (int i = 0; i < size; i++)
        CHECK_EQUAL(in[i], 100 * round + 10 * i);
}

/* Each side learns of it, and the next call is sound. */
static void check_unequal_counts(void)
{
    int terms[2] = {0}, sums[2];
    CHECK_CLASS(MPI_Allreduce(terms, sums, 1 + rank, MPI_INT, MPI_SUM, MPI_COMM_WORLD),
                rank ? MPI_ERR_COUNT : MPI_ERR_TRUNCATE);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Op op;
    MPI_Op_create(join, 0, &op);
    check_seed(1);
    for (int round = 0; round < ROUNDS; round++) {
        int count = (int)check_below(check_below(4) ? 4 : MOST + 1);
        check_sum(round, count, (int)check_below(2));
        if (round % 8 == 0)
            check_order(op);
        if (round % 8 == 3)
            check_blocks(round);
        if (round % 8 == 6 && size == 2)
            check_unequal_counts();
    }
    MPI_Op_free(&op);
    MPI_Finalize();
    return 0;
}
