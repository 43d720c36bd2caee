/* Ends the job in the way that its argument names. Rank 1 does it, while rank 0 waits. */
#include <mpi.h>
#include <string.h>

int main(int argc, char **argv)
{
    const char *way = argv[argc - 1];
    int rank, code;
    if (strcmp(way, "early") == 0)
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (strcmp(way, "level") == 0)
        MPI_Init_thread(NULL, NULL, 3, &code);
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 1 && strcmp(way, "argument") == 0)
        MPI_Cartdim_get(MPI_COMM_WORLD, &code);
    if (rank == 1 && strcmp(way, "abort") == 0)
        MPI_Abort(MPI_COMM_SELF, 256);
    if (rank == 1 && strcmp(way, "own") == 0) {
        MPI_Add_error_class(&code);
        MPI_Add_error_string(code, "the mesh is torn");
        MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ABORT);
        MPI_Comm_call_errhandler(MPI_COMM_WORLD, code);
    }
    MPI_Finalize();
    if (strcmp(way, "late") == 0)
        MPI_Barrier(MPI_COMM_WORLD);
    if (strcmp(way, "again") == 0)
        MPI_Init(NULL, NULL);
    return 0;
}
