/* test: ranks=1,2,5
 * The four combined calls shift data round a ring, and along a line with open ends. */
#include "common.h"

enum { REPLACE = 1, NONBLOCKING = 2, OPEN = 4, GAPS = 8, VARIANTS = 16 };

static void shift(int variant, int count)
{
    int dest = (rank + 1) % size, source = (rank + size - 1) % size, step = variant & GAPS ? 3 : 1;
    if (variant & OPEN) {
        dest = rank == size - 1 ? MPI_PROC_NULL : dest;
        source = rank == 0 ? MPI_PROC_NULL : source;
    }
    MPI_Datatype type;
    MPI_Type_create_resized(MPI_BYTE, 0, step, &type);
    MPI_Type_commit(&type);
    unsigned char *out = allocate((size_t)count * step), *in = allocate((size_t)count * step);
    fill(out, count * step, rank);
    fill(in, count * step, rank);

    MPI_Status status;
    MPI_Request request;
    if (variant & NONBLOCKING) {
        if (variant & REPLACE)
            MPI_Isendrecv_replace(in, count, type, dest, rank, source, MPI_ANY_TAG, WORLD,
                                  &request);
        else
            MPI_Isendrecv(out, count, type, dest, rank, in, count, type, source, MPI_ANY_TAG, WORLD,
                          &request);
        MPI_Type_free(&type);
        MPI_Wait(&request, &status);
    } else {
        if (variant & REPLACE)
            MPI_Sendrecv_replace(in, count, type, dest, rank, source, MPI_ANY_TAG, WORLD, &status);
        else
            MPI_Sendrecv(out, count, type, dest, rank, in, count, type, source, MPI_ANY_TAG, WORLD,
                         &status);
        MPI_Type_free(&type);
    }

    bool received = source != MPI_PROC_NULL;
    CHECK_STATUS(status, source, received ? source : MPI_ANY_TAG, received ? count : 0);
    for (int at = 0; at < count * step; at++)
        CHECK_EQUAL(in[at], pattern(received && at % step == 0 ? source : rank, at));
    free(out);
    free(in);
}

int main(void)
{
    start();
    static const int counts[] = {0, 5, 3000, 300001};
    for (int variant = 0; variant < VARIANTS; variant++)
        for (int i = 0; i < COUNT_OF(counts); i++)
            shift(variant, counts[i]);
    MPI_Finalize();
    return 0;
}
