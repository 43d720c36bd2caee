/* The C half of mixed_test.f90, and a profiler that counts what passes through the C face. */
#include <mpi.h>

#include "check.h"

int profiled_calls(void);
void check_ignored(MPI_Fint *status, MPI_Fint *statuses);
void check_ignored_f08(MPI_F08_status *status, MPI_F08_status *statuses);
void send_from_c(MPI_Fint comm, MPI_Fint datatype, MPI_Fint *request);
void check_status(const MPI_F08_status *status);
void check_attribute(int key, MPI_Aint want);

static int calls;

int MPI_Allreduce(const void *sendbuf, void *recvbuf, int count, MPI_Datatype datatype, MPI_Op op,
                  MPI_Comm comm)
{
    calls++;
    CHECK(sendbuf == MPI_IN_PLACE);
    return PMPI_Allreduce(sendbuf, recvbuf, count, datatype, op, comm);
}

int profiled_calls(void)
{
    return calls;
}

void check_ignored(MPI_Fint *status, MPI_Fint *statuses)
{
    CHECK(status == MPI_F_STATUS_IGNORE && statuses == MPI_F_STATUSES_IGNORE);
}

void check_ignored_f08(MPI_F08_status *status, MPI_F08_status *statuses)
{
    CHECK(status == MPI_F08_STATUS_IGNORE && statuses == MPI_F08_STATUSES_IGNORE);
}

void send_from_c(MPI_Fint comm, MPI_Fint datatype, MPI_Fint *request)
{
    static const int values[] = {5, 6, 7};
    static MPI_Request started;
    MPI_Isend(values, 3, MPI_Type_f2c(datatype), 0, 11, MPI_Comm_f2c(comm), &started);
    *request = MPI_Request_c2f(started);
}

void check_status(const MPI_F08_status *status)
{
    MPI_Status converted;
    int count;
    MPI_Status_f082c(status, &converted);
    MPI_Get_count(&converted, MPI_INTEGER, &count);
    CHECK_EQUAL(count, 3);
    CHECK_EQUAL(converted.MPI_TAG, 11);
}

/* C reads a value that Fortran set through a pointer. */
void check_attribute(int key, MPI_Aint want)
{
    MPI_Aint *value;
    int found;
    MPI_Comm_get_attr(MPI_COMM_SELF, key, (void *)&value, &found);
    CHECK(found);
    CHECK_EQUAL(*value, want);
}
