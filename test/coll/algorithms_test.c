/* test: ranks=9 sources=model.c timeout=120
 * test: env=CHOICE=0 env=CHOICE=1 env=CHOICE=2 env=CHOICE=3 env=CHOICE=4
 * Every algorithm, forced, on 1 to 9 ranks. */
#include "../check.h"
#include "model.h"

static const struct {
    const char *parameter;
    enum procedure first, last;
    const char *algorithms[5];
} choices[] = {
    {"PLAIT_coll_bcast_algorithm", BCAST, BCAST, {"flat", "binomial", "scatter_allgather"}},
    {"PLAIT_coll_gather_algorithm", GATHER, GATHER, {"flat", "binomial"}},
    {"PLAIT_coll_scatter_algorithm", SCATTER, SCATTER, {"flat", "binomial"}},
    {"PLAIT_coll_allgather_algorithm", ALLGATHER, ALLGATHER, {"direct", "bruck", "ring"}},
    {"PLAIT_coll_allgatherv_algorithm", ALLGATHERV, ALLGATHERV, {"direct", "ring"}},
    {"PLAIT_coll_alltoall_algorithm", ALLTOALL, ALLTOALL, {"direct", "bruck", "pairwise"}},
    {"PLAIT_coll_alltoallv_algorithm", ALLTOALLV, ALLTOALLW, {"direct", "pairwise"}},
    {"PLAIT_coll_reduce_algorithm", REDUCE, REDUCE, {"binomial", "flat", "pairwise"}},
    {"PLAIT_coll_allreduce_algorithm",
     ALLREDUCE,
     ALLREDUCE,
     {"recursive_doubling", "direct", "flat", "recursive_halving", "pairwise"}},
    {"PLAIT_coll_reduce_scatter_algorithm",
     REDUCE_SCATTER_BLOCK,
     REDUCE_SCATTER,
     {"binomial", "pairwise"}},
    {"PLAIT_coll_scan_algorithm", SCAN, EXSCAN, {"chain", "recursive_doubling"}},
};
static const char *const barriers[] = {"dissemination", "direct", "flat", "auto", "auto"};
enum { CHOICE_COUNT = sizeof choices / sizeof *choices };

/* Sums whose value depends on the order of additions. */
static void check_same_bits(const struct stage *stage)
{
    enum { COUNT = 1001 };
    static double terms[COUNT], sums[COUNT], again[COUNT];
    check_seed((uint64_t)stage->rank);
    for (int i = 0; i < COUNT; i++)
        terms[i] = (double)(check_below(2001) - 1000) / 7 * (double)(INT64_C(1) << check_below(50));
    MPI_Allreduce(terms, sums, COUNT, MPI_DOUBLE, MPI_SUM, stage->comm);

    uint64_t own[COUNT], other[COUNT];
    memcpy(own, sums, sizeof own);
    memcpy(other, sums, sizeof other);
    MPI_Bcast(other, COUNT, MPI_UINT64_T, 0, stage->comm);
    CHECK(memcmp(own, other, sizeof own) == 0);

    memcpy(again, terms, sizeof again);
    MPI_Allreduce(MPI_IN_PLACE, again, COUNT, MPI_DOUBLE, MPI_SUM, stage->comm);
    memcpy(other, again, sizeof other);
    CHECK(memcmp(own, other, sizeof own) == 0);
}

int main(int argc, char **argv)
{
    const char *text = getenv("CHOICE");
    CHECK(text);
    int choice = text[0] - '0', rank;
    for (int i = 0; i < CHOICE_COUNT; i++)
        if (choices[i].algorithms[choice])
            setenv(choices[i].parameter, choices[i].algorithms[choice], 1);
    setenv("PLAIT_coll_barrier_algorithm", barriers[choice], 1);
    setenv("PLAIT_coll_allreduce_segment_size", "1k", 1);

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    /* The two parts of each split have `cut` and 9 - `cut` ranks. */
    for (int cut = 0; cut <= 4; cut++) {
        MPI_Comm comm;
        MPI_Comm_split(MPI_COMM_WORLD, rank < cut, -rank, &comm);
        struct stage stage = stage_of(comm, 0);
        check_barrier(&stage);
        check_same_bits(&stage);
        for (int i = 0; i < CHOICE_COUNT; i++)
            if (choices[i].algorithms[choice])
                sweep(&stage, choices[i].first, choices[i].last, (uint64_t)(cut * 20 + i) * 100);
        MPI_Comm_free(&comm);
    }
    MPI_Finalize();
    return 0;
}
