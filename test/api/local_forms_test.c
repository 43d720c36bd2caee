/* test: ranks=0
 * Wide forms of the datatype calls, conversions, and the callbacks of windows and sessions. */
#include <mpi.h>

#include "check.h"

#define WIDE ((MPI_Count)3 << 31)

static void check_type(MPI_Datatype *type, MPI_Count size, MPI_Count extent)
{
    MPI_Count got[7], counts[4];
    int combiner;
    MPI_Type_size_x(*type, &got[0]);
    MPI_Type_get_extent_c(*type, &got[1], &got[2]);
    MPI_Type_get_true_extent_c(*type, &got[3], &got[4]);
    MPI_Type_get_true_extent_x(*type, &got[5], &got[6]);
    MPI_Type_get_envelope_c(*type, &counts[0], &counts[1], &counts[2], &counts[3], &combiner);
    CHECK(got[0] == size && got[2] == extent && got[4] == size && got[6] == size && counts[2] > 0);
    MPI_Type_free(type);
}

static void datatypes(void)
{
    MPI_Datatype type;
    const MPI_Count wide[] = {WIDE};
    MPI_Type_contiguous_c(WIDE, MPI_CHAR, &type);
    check_type(&type, WIDE, WIDE);
    MPI_Type_indexed_c(1, wide, wide, MPI_CHAR, &type);
    check_type(&type, WIDE, WIDE);
    MPI_Type_create_hindexed_c(1, wide, wide, MPI_CHAR, &type);
    check_type(&type, WIDE, WIDE);
    MPI_Type_create_indexed_block_c(1, WIDE, wide, MPI_CHAR, &type);
    check_type(&type, WIDE, WIDE);
    MPI_Type_create_hindexed_block_c(1, WIDE, wide, MPI_CHAR, &type);
    check_type(&type, WIDE, WIDE);
    MPI_Type_create_struct_c(1, wide, wide, (MPI_Datatype[]){MPI_CHAR}, &type);
    check_type(&type, WIDE, WIDE);
    MPI_Type_create_resized_c(MPI_CHAR, 0, WIDE, &type);
    check_type(&type, 1, WIDE);
}

static void packing_and_statuses(void)
{
    MPI_Count size, to = 0, from = 0;
    MPI_Pack_size_c(WIDE, MPI_INT, MPI_COMM_SELF, &size);
    CHECK_EQUAL(size, 4 * WIDE);
    MPI_Pack_external_size_c("external32", WIDE, MPI_SHORT, &size);
    CHECK_EQUAL(size, 2 * WIDE);
    char bytes[8];
    int values[3];
    MPI_Pack_c(&(int){5}, 1, MPI_INT, bytes, 8, &to, MPI_COMM_SELF);
    MPI_Pack_external_c("external32", &(int){6}, 1, MPI_INT, bytes, 8, &to);
    MPI_Unpack_c(bytes, 8, &from, &values[0], 1, MPI_INT, MPI_COMM_SELF);
    MPI_Unpack_external_c("external32", bytes, 8, &from, &values[1], 1, MPI_INT);
    CHECK(values[0] == 5 && values[1] == 6 && bytes[7] == 6 && from == 8);

    MPI_Status status = {.MPI_SOURCE = 1, .MPI_TAG = 2, .MPI_ERROR = 3};
    MPI_Status_set_elements_x(&status, MPI_INT, WIDE);
    MPI_Get_elements_x(&status, MPI_INT, &size);
    MPI_Status_get_source(&status, &values[0]);
    MPI_Status_get_tag(&status, &values[1]);
    MPI_Status_get_error(&status, &values[2]);
    CHECK(size == WIDE && values[0] == 1 && values[1] == 2 && values[2] == 3);
}

static int heard;

static void on_win(MPI_Win *win, int *code, ...)
{
    heard = *win == MPI_WIN_NULL ? -1 : *code;
}

static void on_session(MPI_Session *session, int *code, ...)
{
    heard = *session == MPI_SESSION_NULL ? -1 : *code;
}

static void handlers(MPI_Win win, MPI_Session session)
{
    MPI_Errhandler made, got;
    MPI_Win_create_errhandler(on_win, &made);
    MPI_Win_set_errhandler(win, made);
    MPI_Win_get_errhandler(win, &got);
    MPI_Win_call_errhandler(win, MPI_ERR_TAG);
    CHECK(got == made && heard == MPI_ERR_TAG);
    MPI_Errhandler_free(&got);
    MPI_Errhandler_free(&made);
    MPI_Session_create_errhandler(on_session, &made);
    MPI_Session_set_errhandler(session, made);
    MPI_Session_get_errhandler(session, &got);
    MPI_Session_call_errhandler(session, MPI_ERR_OP);
    CHECK(got == made && heard == MPI_ERR_OP);
    MPI_Errhandler_free(&got);
    MPI_Errhandler_free(&made);
    MPI_File_get_errhandler(MPI_FILE_NULL, &got);
    CHECK(got == MPI_ERRORS_RETURN);
    CHECK_EQUAL(MPI_File_call_errhandler(MPI_FILE_NULL, MPI_ERR_IO), MPI_SUCCESS);
}

static void attributes(MPI_Win win)
{
    int key, flag;
    void *value;
    MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, MPI_WIN_NULL_DELETE_FN, &key, NULL);
    MPI_Win_set_attr(win, key, &heard);
    MPI_Win_get_attr(win, key, &value, &flag);
    CHECK(flag && value == &heard);
    MPI_Win_delete_attr(win, key);
    MPI_Win_get_attr(win, key, &value, &flag);
    CHECK(!flag);
    MPI_Win_free_keyval(&key);
    MPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, MPI_TYPE_NULL_DELETE_FN, &key, NULL);
    MPI_Type_set_attr(MPI_INT, key, &heard);
    MPI_Type_delete_attr(MPI_INT, key);
    MPI_Type_get_attr(MPI_INT, key, &value, &flag);
    CHECK(!flag);
    MPI_Type_free_keyval(&key);
}

#define CONVERTS(kind, handle) CHECK(MPI_##kind##_fromint(MPI_##kind##_toint(handle)) == (handle))

int main(void)
{
    MPI_Init(NULL, NULL);
    datatypes();
    packing_and_statuses();
    MPI_Comm comm;
    MPI_Request request;
    MPI_Win win;
    MPI_Session session;
    MPI_Comm_idup_with_info(MPI_COMM_SELF, MPI_INFO_NULL, &comm, &request);
    CONVERTS(Request, request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Win_create_dynamic(MPI_INFO_NULL, comm, &win);
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &session);
    handlers(win, session);
    attributes(win);
    CONVERTS(Comm, comm);
    CONVERTS(Win, win);
    CONVERTS(Session, session);
    CONVERTS(Errhandler, MPI_ERRORS_RETURN);
    CONVERTS(File, MPI_FILE_NULL);
    CONVERTS(Info, MPI_INFO_ENV);
    CONVERTS(Message, MPI_MESSAGE_NO_PROC);
    CONVERTS(Op, MPI_SUM);
    CONVERTS(Type, MPI_INT);
    int commutes;
    MPI_Op_commutative(MPI_SUM, &commutes);
    CHECK(commutes && MPI_Pcontrol(1) == MPI_SUCCESS);
    MPI_Session_finalize(&session);
    MPI_Win_free(&win);
    MPI_Comm_free(&comm);
    return MPI_Finalize();
}
