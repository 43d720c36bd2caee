/* Two small all-reduces and then a large one, for decision_test.sh. */
#include <mpi.h>

int main(int argc, char **argv)
{
    static double data[1 << 17];
    MPI_Init(&argc, &argv);
    for (int i = 0; i < 3; i++)
        MPI_Allreduce(MPI_IN_PLACE, data, i < 2 ? 1 : 1 << 17, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    MPI_Finalize();
    return 0;
}
