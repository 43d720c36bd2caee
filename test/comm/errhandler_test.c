/* Which handler a fault reaches, and the program's own error codes. test: ranks=2 */
#include "comm/faults.h"

static MPI_Comm seen_comm;
static int seen_code;

static void note(MPI_Comm *comm, int *code, ...)
{
    seen_comm = *comm;
    seen_code = *code;
}

static void check_seen(MPI_Comm comm, int code)
{
    CHECK(seen_comm == comm);
    CHECK_EQUAL(seen_code, code);
    seen_code = MPI_SUCCESS;
}

static void test_handlers(void)
{
    MPI_Errhandler handler, got;
    MPI_Comm comm;
    int number = 0, pair[2] = {0};
    MPI_Comm_get_errhandler(MPI_COMM_WORLD, &got);
    CHECK(got == MPI_ERRORS_ARE_FATAL);
    MPI_Errhandler_free(&got);
    CHECK(got == MPI_ERRHANDLER_NULL);

    MPI_Comm_create_errhandler(note, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
    MPI_Comm_split(MPI_COMM_WORLD, 0, 0, &comm);
    MPI_Comm_get_errhandler(comm, &got);
    CHECK(got == handler);
    MPI_Errhandler_free(&got);
    MPI_Errhandler_free(&handler);

    CHECK_FAULT(MPI_Comm_remote_size(comm, &number), MPI_ERR_COMM, "MPI_Comm_remote_size: comm");
    check_seen(comm, MPI_ERR_COMM);
    CHECK_CLASS(MPI_Comm_size(MPI_COMM_NULL, &number), MPI_ERR_COMM);
    check_seen(MPI_COMM_SELF, MPI_ERR_COMM);
    CHECK_OK(MPI_Comm_call_errhandler(MPI_COMM_WORLD, MPI_ERR_IO));
    check_seen(MPI_COMM_WORLD, MPI_ERR_IO);

    /* A request's fault goes to its communicator, even one that was freed meanwhile. */
    MPI_Request request;
    MPI_Comm freed = comm;
    MPI_Irecv(&number, 1, MPI_INT, rank_in(comm), 0, comm, &request);
    MPI_Send(pair, 2, MPI_INT, rank_in(comm), 0, comm);
    MPI_Comm_free(&comm);
    CHECK_CLASS(MPI_Wait(&request, MPI_STATUS_IGNORE), MPI_ERR_TRUNCATE);
    check_seen(freed, MPI_ERR_TRUNCATE);
}

static void test_standard_classes(void)
{
    CHECK_TEXT(message_of(MPI_SUCCESS), "MPI_SUCCESS: no error");
    CHECK_TEXT(message_of(MPI_ERR_ROOT), "MPI_ERR_ROOT: invalid root");
    for (int code = MPI_SUCCESS; code <= MPI_ERR_ABI; code++) {
        CHECK_CLASS(code, code);
        CHECK_CONTAINS(message_of(code), "MPI_");
    }
    int found;
    CHECK_FAULT(MPI_Error_class(-7, &found), MPI_ERR_ARG, "errorcode is -7");
}

static void test_added_codes(void)
{
    int added, code, standard_code, *last, found;
    CHECK_OK(MPI_Add_error_class(&added));
    CHECK_OK(MPI_Add_error_code(added, &code));
    CHECK_OK(MPI_Add_error_code(MPI_ERR_IO, &standard_code));
    CHECK(added > MPI_ERR_LASTCODE);
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_LASTUSEDCODE, &last, &found);
    CHECK_EQUAL(*last, added);
    CHECK_CLASS(code, added);
    CHECK_CLASS(standard_code, MPI_ERR_IO);
    CHECK_TEXT(message_of(code), "");
    CHECK_OK(MPI_Add_error_string(code, "first"));
    CHECK_OK(MPI_Add_error_string(code, "the mesh is torn"));
    MPI_Comm_call_errhandler(MPI_COMM_WORLD, code);
    CHECK_TEXT(message_of(code), "the mesh is torn");

    CHECK_FAULT(MPI_Add_error_string(MPI_ERR_IO, "mine"), MPI_ERR_ARG, "must come from");
    CHECK_FAULT(MPI_Add_error_code(code, &found), MPI_ERR_ARG, "errorclass is");
    CHECK_FAULT(MPI_Remove_error_class(added), MPI_ERR_ARG, "MPI_Remove_error_code first");
    CHECK_FAULT(MPI_Remove_error_code(code), MPI_ERR_ARG, "MPI_Remove_error_string first");
    CHECK_OK(MPI_Remove_error_string(code));
    CHECK_OK(MPI_Remove_error_code(code));
    CHECK_OK(MPI_Remove_error_class(added));
    CHECK_CLASS(MPI_Error_class(code, &found), MPI_ERR_ARG);
    CHECK_CLASS(standard_code, MPI_ERR_IO);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    test_handlers();
    test_standard_classes();
    test_added_codes();
    return MPI_Finalize();
}
