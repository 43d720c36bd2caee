/* test: ranks=1,2,3,4,5,6,7,8,9 sources=model.c
 * Every collective, with the algorithms that the decision table picks. */
#include "model.h"

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    struct stage world = stage_of(MPI_COMM_WORLD, 0);
    check_barrier(&world);
    sweep(&world, BCAST, EXSCAN, 1000 * (uint64_t)world.size);
    MPI_Finalize();
    return 0;
}
