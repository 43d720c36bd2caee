/* Whose error handler hears of a fault, the attributes of windows, and C's data representations.
 * test: ranks=1 */
#include <mpi.h>

#include "check.h"

static struct {
    const void *handle;
    int code, times;
} heard;

static void hear(const void *handle, int code)
{
    heard.handle = handle;
    heard.code = code;
    heard.times++;
}

#define CHECK_HEARD(call, who, class)                                                              \
    do {                                                                                           \
        heard.times = 0;                                                                           \
        (void)(call);                                                                              \
        CHECK(heard.times == 1 && heard.handle == (who));                                          \
        CHECK_EQUAL(heard.code, class);                                                            \
    } while (0)

static void on_window(MPI_Win *win, int *code, ...)
{
    hear(*win, *code);
}

static void on_file(MPI_File *file, int *code, ...)
{
    hear(*file, *code);
}

static void on_session(MPI_Session *session, int *code, ...)
{
    hear(*session, *code);
}

static int count_deletion(MPI_Win win, int keyval, void *value, void *extra_state)
{
    (void)win, (void)keyval;
    *(int *)value += *(int *)extra_state;
    return MPI_SUCCESS;
}

static void *attribute(MPI_Win win, int keyval)
{
    void *value = NULL;
    int found;
    MPI_Win_get_attr(win, keyval, &value, &found);
    return found ? value : NULL;
}

static void test_window(void)
{
    double memory[3];
    MPI_Win win;
    MPI_Errhandler handler, got;
    MPI_Win_create(memory, sizeof memory, 8, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_get_errhandler(win, &got);
    CHECK(got == MPI_ERRORS_ARE_FATAL);
    MPI_Win_create_errhandler(on_window, &handler);
    MPI_Win_set_errhandler(win, handler);
    CHECK_CLASS(MPI_Comm_set_errhandler(MPI_COMM_SELF, handler), MPI_ERR_ERRHANDLER);
    MPI_Errhandler_free(&handler);
    CHECK_HEARD(MPI_Win_call_errhandler(win, MPI_ERR_OTHER), win, MPI_ERR_OTHER);
    CHECK_HEARD(MPI_Win_lock(MPI_LOCK_SHARED, 7, 0, win), win, MPI_ERR_RANK);
    CHECK_CLASS(MPI_Win_fence(0, MPI_WIN_NULL), MPI_ERR_WIN);

    CHECK(attribute(win, MPI_WIN_BASE) == memory);
    CHECK_EQUAL(*(MPI_Aint *)attribute(win, MPI_WIN_SIZE), sizeof memory);
    CHECK_EQUAL(*(int *)attribute(win, MPI_WIN_DISP_UNIT), 8);
    CHECK_EQUAL(*(int *)attribute(win, MPI_WIN_CREATE_FLAVOR), MPI_WIN_FLAVOR_CREATE);
    CHECK_HEARD(MPI_Win_delete_attr(win, MPI_WIN_BASE), win, MPI_ERR_KEYVAL);
    CHECK_HEARD(attribute(win, MPI_TAG_UB), win, MPI_ERR_KEYVAL);

    int keyval, deletions = 0, one = 1;
    MPI_Win_create_keyval(MPI_WIN_DUP_FN, count_deletion, &keyval, &one);
    CHECK_CLASS(MPI_Comm_set_attr(MPI_COMM_SELF, keyval, NULL), MPI_ERR_KEYVAL);
    MPI_Win_set_attr(win, keyval, &deletions);
    CHECK(attribute(win, keyval) == &deletions);
    MPI_Win_delete_attr(win, keyval);
    CHECK(!attribute(win, keyval));
    MPI_Win_set_attr(win, keyval, &deletions);
    MPI_Win_free_keyval(&keyval);
    MPI_Win_free(&win);
    CHECK_EQUAL(deletions, 2);
}

static MPI_File open_scratch(void)
{
    MPI_File file;
    CHECK(!MPI_File_open(MPI_COMM_WORLD, "scratch",
                         MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL,
                         &file));
    return file;
}

static void test_file(void)
{
    MPI_File file;
    MPI_Errhandler handler, got;
    MPI_File_get_errhandler(MPI_FILE_NULL, &got);
    CHECK(got == MPI_ERRORS_RETURN);
    MPI_File_create_errhandler(on_file, &handler);
    MPI_File_set_errhandler(MPI_FILE_NULL, handler);
    MPI_Errhandler_free(&handler);
    CHECK_HEARD(MPI_File_open(MPI_COMM_WORLD, "absent", MPI_MODE_RDONLY, MPI_INFO_NULL, &file),
                MPI_FILE_NULL, MPI_ERR_NO_SUCH_FILE);
    CHECK_HEARD(MPI_File_delete("absent", MPI_INFO_NULL), MPI_FILE_NULL, MPI_ERR_NO_SUCH_FILE);
    CHECK_HEARD(MPI_File_sync(MPI_FILE_NULL), MPI_FILE_NULL, MPI_ERR_FILE);
    file = open_scratch();
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
    CHECK_HEARD(MPI_File_call_errhandler(file, MPI_ERR_IO), file, MPI_ERR_IO);
    CHECK_HEARD(MPI_File_get_size(file, NULL), file, MPI_ERR_ARG);
    MPI_File_close(&file);
}

static void test_session(void)
{
    MPI_Session session;
    MPI_Errhandler handler, got;
    MPI_Session_create_errhandler(on_session, &handler);
    CHECK_HEARD(MPI_Session_init(MPI_INFO_NULL, handler, NULL), MPI_SESSION_NULL, MPI_ERR_ARG);
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &session);
    MPI_Session_set_errhandler(session, handler);
    MPI_Session_get_errhandler(session, &got);
    CHECK(got == handler);
    MPI_Errhandler_free(&got);
    MPI_Errhandler_free(&handler);
    CHECK_HEARD(MPI_Session_call_errhandler(session, MPI_ERR_OTHER), session, MPI_ERR_OTHER);
    CHECK_HEARD(MPI_Session_get_info(session, NULL), session, MPI_ERR_ARG);
    MPI_Session_finalize(&session);
}

/* A representation that stores an int in one byte, less the number in `extra_state`. */
static int one_byte(MPI_Datatype datatype, MPI_Aint *extent, void *extra_state)
{
    *extent = 1;
    return datatype == MPI_INT && extra_state ? MPI_SUCCESS : MPI_ERR_TYPE;
}

static int shrink(void *userbuf, MPI_Datatype datatype, int count, void *filebuf,
                  MPI_Offset position, void *extra_state)
{
    for (int i = 0; i < count; i++)
        ((char *)filebuf)[i] = (char)(((int *)userbuf)[position + i] - *(int *)extra_state);
    return datatype == MPI_INT ? MPI_SUCCESS : MPI_ERR_TYPE;
}

static int widen(void *userbuf, MPI_Datatype datatype, MPI_Count count, void *filebuf,
                 MPI_Offset position, void *extra_state)
{
    for (MPI_Count i = 0; i < count; i++)
        ((int *)userbuf)[position + i] = ((unsigned char *)filebuf)[i] + *(int *)extra_state;
    return datatype == MPI_INT ? MPI_SUCCESS : MPI_ERR_TYPE;
}

static void test_datareps(void)
{
    static int thousand = 1000, hundred = 100;
    int values[2] = {1007, 1009};
    MPI_Offset size;
    MPI_Register_datarep("shrink", MPI_CONVERSION_FN_NULL, shrink, one_byte, &thousand);
    MPI_Register_datarep_c("widen", widen, MPI_CONVERSION_FN_NULL_C, one_byte, &hundred);
    MPI_File file = open_scratch();
    MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "shrink", MPI_INFO_NULL);
    MPI_File_write(file, values, 2, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "widen", MPI_INFO_NULL);
    MPI_File_read(file, values, 2, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_get_size(file, &size);
    CHECK(values[0] == 107 && values[1] == 109 && size == 2);
    MPI_File_close(&file);
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL);
    CHECK_CLASS(MPI_Register_datarep("widen", NULL, NULL, one_byte, NULL), MPI_ERR_DUP_DATAREP);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    test_window();
    test_file();
    test_session();
    test_datareps();
    return MPI_Finalize();
}
