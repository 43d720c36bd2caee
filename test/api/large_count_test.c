/* test: ranks=2
 * Counts past INT_MAX reach the engine whole, and the int forms say when they cannot hold one. */
#include <limits.h>
#include <mpi.h>

#include "check.h"

static const MPI_Count many = (MPI_Count)INT_MAX + 9;

static void sizes(void)
{
    MPI_Datatype type;
    MPI_Count size, lb, extent;
    int narrow;
    MPI_Type_vector_c(2, many, 2 * many, MPI_SHORT, &type);
    MPI_Type_commit(&type);
    MPI_Type_size_c(type, &size);
    CHECK_EQUAL(size, 4 * many);
    MPI_Type_get_extent_x(type, &lb, &extent);
    CHECK_EQUAL(extent, 6 * many);
    MPI_Type_size(type, &narrow);
    CHECK_EQUAL(narrow, MPI_UNDEFINED);
    MPI_Pack_size(1, type, MPI_COMM_WORLD, &narrow);
    CHECK_EQUAL(narrow, MPI_UNDEFINED);

    MPI_Count counts[3];
    MPI_Datatype old;
    MPI_Type_get_contents_c(type, 0, 0, 3, 1, NULL, NULL, counts, &old);
    CHECK(counts[1] == many && counts[2] == 2 * many && old == MPI_SHORT);
    MPI_Type_free(&type);
}

static void statuses(void)
{
    MPI_Status status = {0};
    MPI_Count count;
    int narrow;
    MPI_Status_set_elements_c(&status, MPI_INT, many);
    MPI_Get_count_c(&status, MPI_INT, &count);
    CHECK_EQUAL(count, many);
    MPI_Get_elements(&status, MPI_INT, &narrow);
    CHECK_EQUAL(narrow, MPI_UNDEFINED);
    MPI_Get_count(&status, MPI_DOUBLE, &narrow);
    CHECK_EQUAL(narrow, many / 2);
}

/* Cut to 32 bits, this count would be 1 and the message would be truncated. */
static void receive_count(int peer)
{
    char got[4] = "";
    MPI_Status status;
    int count;
    MPI_Sendrecv_c("abc", 4, MPI_CHAR, peer, 0, got, ((MPI_Count)1 << 32) + 1, MPI_CHAR, peer, 0,
                   MPI_COMM_WORLD, &status);
    MPI_Get_count(&status, MPI_CHAR, &count);
    CHECK_EQUAL(count, 4);
    CHECK_TEXT(got, "abc");
}

/* The buffer starts far before the array, so only whole displacements find it. */
static void displacements(int rank)
{
    int got[2] = {-1, -1};
    void *far = (void *)((uintptr_t)got - (uintptr_t)many * sizeof(int));
    MPI_Allgatherv_c(&rank, 1, MPI_INT, far, (MPI_Count[]){1, 1}, (MPI_Aint[]){many + 1, many},
                     MPI_INT, MPI_COMM_WORLD);
    CHECK(got[0] == 1 && got[1] == 0);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the standard fixes the signature. */
static void subtract(void *in, void *inout, MPI_Count *len, MPI_Datatype *datatype)
{
    CHECK(*datatype == MPI_INT);
    for (MPI_Count i = 0; i < *len; i++)
        ((int *)inout)[i] = ((int *)in)[i] - ((int *)inout)[i];
}

static void operation(int rank)
{
    MPI_Op op;
    int values[2] = {10 - rank, 7 * rank};
    MPI_Op_create_c(subtract, 0, &op);
    MPI_Allreduce_c(MPI_IN_PLACE, values, 2, MPI_INT, op, MPI_COMM_WORLD);
    CHECK(values[0] == 1 && values[1] == -7);
    MPI_Op_free(&op);
}

int main(void)
{
    int rank;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    sizes();
    statuses();
    receive_count(1 - rank);
    displacements(rank);
    operation(rank);
    MPI_Finalize();
    return 0;
}
