/* test: ranks=9 sources=model.c timeout=120
 * test: env=CHOICE=0 env=CHOICE=1 env=CHOICE=2 env=CHOICE=3 env=CHOICE=4 env=CHOICE=5
 * Every algorithm, forced, on 1 to 9 ranks. Those with leaders are in leaders_test.sh. */
#include "../check.h"
#include "model.h"

static const struct {
    const char *parameter;
    enum procedure first, last;
    const char *algorithms[6];
} choices[] = {
    {"PLAIT_coll_bcast_algorithm",
     BCAST,
     BCAST,
     {"flat", "binomial", "scatter_allgather", "shared"}},
    {"PLAIT_coll_gather_algorithm", GATHER, GATHER, {[4] = "flat", "binomial"}},
    {"PLAIT_coll_gatherv_algorithm", GATHERV, GATHERV, {[4] = "flat", "binomial"}},
    {"PLAIT_coll_scatter_algorithm", SCATTER, SCATTER, {[4] = "flat", "binomial"}},
    {"PLAIT_coll_scatterv_algorithm", SCATTERV, SCATTERV, {[4] = "flat", "binomial"}},
    {"PLAIT_coll_allgather_algorithm", ALLGATHER, ALLGATHER, {"direct", "bruck", "ring", "shared"}},
    {"PLAIT_coll_allgatherv_algorithm",
     ALLGATHERV,
     ALLGATHERV,
     {"direct", "bruck", "ring", "shared"}},
    {"PLAIT_coll_alltoall_algorithm", ALLTOALL, ALLTOALL, {"direct", "bruck", "pairwise"}},
    {"PLAIT_coll_alltoallv_algorithm", ALLTOALLV, ALLTOALLW, {[4] = "direct", "pairwise"}},
    {"PLAIT_coll_reduce_algorithm", REDUCE, REDUCE, {"binomial", "flat", "pairwise", "direct"}},
    {"PLAIT_coll_allreduce_algorithm",
     ALLREDUCE,
     ALLREDUCE,
     {"recursive_doubling", "direct", "flat", "recursive_halving", "pairwise", "shared"}},
    {"PLAIT_coll_reduce_scatter_algorithm",
     REDUCE_SCATTER_BLOCK,
     REDUCE_SCATTER,
     {[3] = "binomial", "pairwise", "direct"}},
    {"PLAIT_coll_scan_algorithm", SCAN, EXSCAN, {"chain", "recursive_doubling"}},
};
static const char *const barriers[] = {"dissemination", "direct", "flat", "auto", "auto", "auto"};
enum { CHOICE_COUNT = sizeof choices / sizeof *choices };

int main(int argc, char **argv)
{
    const char *text = getenv("CHOICE");
    CHECK(text);
    int choice = text[0] - '0', rank;
    for (int i = 0; i < CHOICE_COUNT; i++)
        if (choices[i].algorithms[choice])
            setenv(choices[i].parameter, choices[i].algorithms[choice], 1);
    setenv("PLAIT_coll_barrier_algorithm", barriers[choice], 1);
    setenv("PLAIT_coll_allreduce_segment_size", choice == 5 ? "4k" : "1k", 1);
    setenv("PLAIT_btl_shm_crowded_lend_size", "2k", 1);
    setenv("PLAIT_btl_shm_lend_size", "2k", 1);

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
