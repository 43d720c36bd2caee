/* test: ranks=2
 * A bad argument gives the standard's class, and a message that names the procedure, the argument,
 * its value and what is valid. */
#include <mpi.h>

#include "check.h"

static void check_message(int code, const char *procedure, const char *fault, const char *valid)
{
    char text[MPI_MAX_ERROR_STRING];
    int length;
    MPI_Error_string(code, text, &length);
    CHECK_CONTAINS(text, procedure);
    CHECK_CONTAINS(text, fault);
    CHECK_CONTAINS(text, valid);
}

#define CHECK_REFUSED(procedure, arguments, class, fault, valid)                                   \
    do {                                                                                           \
        CHECK_EQUAL(procedure arguments, class);                                                   \
        check_message(class, #procedure ":", fault, valid);                                        \
    } while (0)

static MPI_Comm world = MPI_COMM_WORLD;
static int x;

static void values(void)
{
    CHECK_REFUSED(MPI_Send, (&x, 1, MPI_INT, 7, 0, world), MPI_ERR_RANK, "dest is 7", "0 to 1");
    CHECK_REFUSED(MPI_Send_c, (&x, -3, MPI_INT, 0, 0, world), MPI_ERR_COUNT, "count is -3", "0");
    CHECK_REFUSED(MPI_Ssend, (&x, 1, MPI_INT, 0, -9, world), MPI_ERR_TAG, "tag is -9", "0 to");
    CHECK_REFUSED(MPI_Bcast, (&x, 1, MPI_INT, 2, world), MPI_ERR_ROOT, "root is 2", "0 to 1");
}

static void handles(void)
{
    MPI_Comm freed, stale;
    MPI_Comm_dup(world, &freed);
    stale = freed;
    MPI_Comm_free(&freed);
    CHECK_REFUSED(MPI_Barrier, (freed), MPI_ERR_COMM, "comm is MPI_COMM_NULL", "a communicator");
    CHECK_REFUSED(MPI_Barrier, (stale), MPI_ERR_COMM, "was freed", "a communicator");
    CHECK_REFUSED(MPI_Comm_compare, (world, (MPI_Comm)MPI_INT, &x), MPI_ERR_COMM,
                  "comm2 is 0x209, which is a datatype", "a communicator");
    CHECK_REFUSED(MPI_Send, (&x, 1, MPI_DATATYPE_NULL, 0, 0, world), MPI_ERR_TYPE,
                  "datatype is MPI_DATATYPE_NULL", "a datatype");
    CHECK_REFUSED(MPI_Allreduce, (MPI_IN_PLACE, &x, 1, MPI_INT, MPI_OP_NULL, world), MPI_ERR_OP,
                  "op is MPI_OP_NULL", "an operation");
    CHECK_REFUSED(MPI_Comm_set_info, (world, (MPI_Info)&x), MPI_ERR_INFO, "info is 0x",
                  "an info object");

    /* Its low 32 bits are those of MPI_REQUEST_NULL. */
    MPI_Request wild = (MPI_Request)((uintptr_t)MPI_REQUEST_NULL + ((uintptr_t)1 << 32)),
                kept = wild;
    CHECK_REFUSED(MPI_Test, (&kept, &x, MPI_STATUS_IGNORE), MPI_ERR_REQUEST,
                  "request is 0x100000180", "a request");
    CHECK(kept == wild);
}

static void null_handles_have_names(void)
{
    char name[MPI_MAX_OBJECT_NAME];
    CHECK_EQUAL(MPI_Comm_get_name(MPI_COMM_NULL, name, &x), MPI_SUCCESS);
    CHECK_TEXT(name, "MPI_COMM_NULL");
    CHECK_EQUAL(MPI_Type_get_name(MPI_DATATYPE_NULL, name, &x), MPI_SUCCESS);
    CHECK_TEXT(name, "MPI_DATATYPE_NULL");
    CHECK_EQUAL(x, strlen(name));
    CHECK_CLASS(MPI_Type_get_name((MPI_Datatype)world, name, &x), MPI_ERR_TYPE);
}

static void pointers(void)
{
    MPI_Op op = MPI_SUM;
    CHECK_REFUSED(MPI_Comm_rank, (world, NULL), MPI_ERR_ARG, "rank is NULL", "address");
    CHECK_REFUSED(MPI_Comm_free, (NULL), MPI_ERR_ARG, "comm is NULL", "address");
    CHECK_REFUSED(MPI_Get_version, (&x, NULL), MPI_ERR_ARG, "subversion is NULL", "address");
    CHECK_REFUSED(MPI_Comm_set_name, (world, NULL), MPI_ERR_ARG, "comm_name is NULL", "address");
    CHECK_REFUSED(MPI_Op_create, (NULL, 1, &op), MPI_ERR_ARG, "user_fn is NULL", "address");
    CHECK(op == MPI_SUM);
    CHECK_REFUSED(MPI_Status_f2c, (MPI_F_STATUS_IGNORE, &(MPI_Status){0}), MPI_ERR_ARG,
                  "MPI_STATUS_IGNORE", "pass a status");
}

int main(void)
{
    MPI_Init(NULL, NULL);
    MPI_Comm_set_errhandler(world, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    values();
    handles();
    null_handles_have_names();
    pointers();
    MPI_Finalize();
    return 0;
}
