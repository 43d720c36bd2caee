/* Rank 1 has no threads, so it turns down the strands that the others propose.
 * test: ranks=2,3 */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

#include "check.h"

static void check_traffic(MPI_Comm comm, int peers)
{
    int one = 1, sum = 0;
    MPI_Allreduce(&one, &sum, 1, MPI_INT, MPI_SUM, comm);
    CHECK_EQUAL(sum, peers);
}

int main(void)
{
    const char *own = getenv("OMPI_COMM_WORLD_RANK");
    CHECK(own);
    int rank, size, provided;
    MPI_Init_thread(NULL, NULL, strcmp(own, "1") ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE,
                    &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm copy, side, inter, inter_copy;
    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    check_traffic(copy, size);
    MPI_Comm_split(copy, rank % 2, 0, &side);
    int even = (size + 1) / 2, odd = size / 2;
    check_traffic(side, rank % 2 ? odd : even);
    MPI_Intercomm_create(side, 0, copy, 1 - rank % 2, 0, &inter);
    MPI_Comm_dup(inter, &inter_copy);
    check_traffic(inter_copy, rank % 2 ? even : odd);
    MPI_Comm_free(&inter_copy);
    MPI_Comm_free(&inter);
    MPI_Comm_free(&side);
    MPI_Comm_free(&copy);
    MPI_Finalize();
    return 0;
}
