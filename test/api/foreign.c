/* Built against another library's header: handles, constants, statuses and callbacks must all mean
 * the same. Rank 0 prints the library's version, and then its own memory map. */
#include <mpi.h>

#include "check.h"

static void multiply(void *in, void *inout, int *count, MPI_Datatype *type)
{
    CHECK(*type == MPI_LONG);
    for (int i = 0; i < *count; i++)
        ((long *)inout)[i] *= ((long *)in)[i];
}

static void communicate(MPI_Comm comm, int rank, int size)
{
    MPI_Datatype column;
    MPI_Type_vector(2, 1, 2, MPI_DOUBLE, &column);
    MPI_Type_commit(&column);
    double out[3] = {rank, -1, rank + 0.5}, in[2];
    MPI_Request requests[2];
    MPI_Status statuses[2];
    MPI_Irecv(in, 2, MPI_DOUBLE, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &requests[0]);
    MPI_Isend(out, 1, column, (rank + 1) % size, 7, comm, &requests[1]);
    MPI_Waitall(2, requests, statuses);
    int count, previous = (rank + size - 1) % size;
    MPI_Get_count(&statuses[0], MPI_DOUBLE, &count);
    CHECK(count == 2 && statuses[0].MPI_SOURCE == previous && statuses[0].MPI_TAG == 7);
    CHECK(in[1] == previous + 0.5 && requests[0] == MPI_REQUEST_NULL);
    MPI_Type_free(&column);

    MPI_Op op;
    long product = 2;
    MPI_Op_create(multiply, 1, &op);
    MPI_Allreduce(MPI_IN_PLACE, &product, 1, MPI_LONG, op, comm);
    CHECK_EQUAL(product, 1L << size);
    MPI_Op_free(&op);

    MPI_Win win;
    int total = 0, one = 1;
    MPI_Win_create(&total, sizeof total, 1, MPI_INFO_NULL, comm, &win);
    MPI_Win_fence(MPI_MODE_NOPRECEDE, win);
    MPI_Accumulate(&one, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_SUM, win);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
    CHECK_EQUAL(total, rank ? 0 : size);
    MPI_Win_free(&win);
}

int main(int argc, char **argv)
{
#ifdef PLAIT_MPI
    CHECK(!"this was built with Plait's own header");
#endif
    int provided, rank, size, length;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    CHECK_EQUAL(provided, MPI_THREAD_MULTIPLE);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    CHECK_EQUAL(size, 3);
    communicate(MPI_COMM_WORLD, rank, size);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    CHECK_CLASS(MPI_Send(NULL, 0, MPI_INT, size, 0, MPI_COMM_WORLD), MPI_ERR_RANK);

    if (rank == 0) {
        char text[MPI_MAX_LIBRARY_VERSION_STRING];
        MPI_Get_library_version(text, &length);
        puts(text);
        FILE *maps = fopen("/proc/self/maps", "r");
        while (fgets(text, sizeof text, maps))
            fputs(text, stdout);
        fclose(maps);
    }
    return MPI_Finalize();
}
