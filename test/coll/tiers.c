/* Runs the collectives that can go through leaders, with the ranks laid out in several ways. It
 * expects 7 ranks, dealt in turn to three hosts. */
#include "../check.h"
#include "model.h"

static void sweep_tiered(MPI_Comm comm, int side, uint64_t seed)
{
    static const enum procedure procedures[] = {BCAST,      GATHER, SCATTER,  ALLGATHER,
                                                ALLGATHERV, REDUCE, ALLREDUCE};
    struct stage stage = stage_of(comm, side);
    check_barrier(&stage);
    for (size_t i = 0; i < sizeof procedures / sizeof *procedures; i++)
        sweep(&stage, procedures[i], procedures[i], seed + 100 * i);
    if (!stage.is_inter)
        check_same_bits(&stage);
}

int main(void)
{
    int rank;
    MPI_Comm by_host, part, inter;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    sweep_tiered(MPI_COMM_WORLD, 0, 1000);

    /* Only ranges of ranks let an operation that does not commute go through leaders. */
    MPI_Comm_split(MPI_COMM_WORLD, 0, -(rank % 3), &by_host);
    MPI_Comm_set_name(by_host, "by_host");
    sweep_tiered(by_host, 0, 2000);

    /* Ranks 0, 1, 3 and 6 have one host to three of them; 2, 4 and 5 have one to two. */
    int side = rank == 2 || rank == 4 || rank == 5;
    MPI_Comm_split(MPI_COMM_WORLD, side, rank % 3, &part);
    sweep_tiered(part, 0, 3000);
    MPI_Intercomm_create(part, 0, MPI_COMM_WORLD, side ? 0 : 4, 7, &inter);
    sweep_tiered(inter, side, 4000);

    MPI_Comm_free(&inter);
    MPI_Comm_free(&part);
    MPI_Comm_free(&by_host);
    return MPI_Finalize();
}
