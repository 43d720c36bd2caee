/* Opening, sizing, hints, views and what each refuses.
 * test: ranks=3 */
#include <dirent.h>
#include <sys/stat.h>

#include "files.h"

enum { NEW = MPI_MODE_RDWR | MPI_MODE_CREATE };

static int open_as(const char *name, int amode, MPI_File *fh)
{
    return MPI_File_open(MPI_COMM_WORLD, name, amode, MPI_INFO_NULL, fh);
}

static MPI_Offset size_of(MPI_File fh)
{
    MPI_Offset bytes = -1;
    OK(MPI_File_get_size(fh, &bytes));
    return bytes;
}

static void check_refused_opens(void)
{
    MPI_File fh;
    REFUSED(open_as("absent", MPI_MODE_RDONLY, &fh), MPI_ERR_NO_SUCH_FILE, "\"absent\"");
    REFUSED(open_as("absent/a", NEW, &fh), MPI_ERR_NO_SUCH_FILE, "\"absent/a\"");
    REFUSED(open_as(".", MPI_MODE_RDONLY, &fh), MPI_ERR_BAD_FILE, "directory");
    REFUSED(open_as("", NEW, &fh), MPI_ERR_BAD_FILE, "filename");
    REFUSED(MPI_File_delete("absent", MPI_INFO_NULL), MPI_ERR_NO_SUCH_FILE, "\"absent\"");
    char name[600] = {0};
    memset(name, 'x', sizeof name - 1);
    REFUSED(open_as(name, NEW, &fh), MPI_ERR_BAD_FILE, "too long");
    const int bad[] = {0, MPI_MODE_RDONLY | MPI_MODE_RDWR, MPI_MODE_RDONLY | MPI_MODE_CREATE,
                       NEW | MPI_MODE_SEQUENTIAL, NEW | MPI_MODE_NOCHECK};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
        REFUSED(open_as("a", bad[i], &fh), MPI_ERR_AMODE, "\"a\"");
    REFUSED(open_as("a", rank == 1 ? 0 : NEW, &fh), MPI_ERR_AMODE, rank == 1 ? "amode" : "rank 1");
    REFUSED(open_as("a", NEW | (rank ? MPI_MODE_EXCL : 0), &fh), MPI_ERR_NOT_SAME, "amode");
    CHECK(access("a", F_OK) != 0);
    fh = MPI_FILE_NULL;
    REFUSED(MPI_File_close(&fh), MPI_ERR_FILE, "fh");
}

static void pardon(MPI_File *fh, int *code, ...)
{
    CHECK(*fh == MPI_FILE_NULL && *code == MPI_ERR_NO_SUCH_FILE);
    *code = MPI_SUCCESS;
}

/* A call returns the code as its handler left it. */
static void check_default_handler(void)
{
    MPI_Errhandler handler;
    MPI_File_create_errhandler(pardon, &handler);
    MPI_File_set_errhandler(MPI_FILE_NULL, handler);
    MPI_Errhandler_free(&handler);
    OK(MPI_File_delete("absent", MPI_INFO_NULL));
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_RETURN);
}

static void check_modes(void)
{
    MPI_File fh;
    MPI_Offset position;
    int value = 7, amode, same;
    OK(open_as("ufs:a:b", MPI_MODE_WRONLY | MPI_MODE_CREATE | MPI_MODE_EXCL, &fh));
    OK(MPI_File_get_amode(fh, &amode));
    CHECK_EQUAL(amode, MPI_MODE_WRONLY | MPI_MODE_CREATE | MPI_MODE_EXCL);
    MPI_Group group, world;
    OK(MPI_File_get_group(fh, &group));
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_compare(group, world, &same);
    CHECK_EQUAL(same, MPI_IDENT);
    MPI_Group_free(&group);
    MPI_Group_free(&world);
    REFUSED(MPI_File_read(fh, &value, 1, MPI_INT, MPI_STATUS_IGNORE), MPI_ERR_ACCESS, "a:b");
    OK(MPI_File_preallocate(fh, 100));
    OK(MPI_File_preallocate(fh, 10));
    CHECK_EQUAL(size_of(fh), 100);
    OK(MPI_File_set_size(fh, 40));
    REFUSED(MPI_File_set_size(fh, rank), MPI_ERR_NOT_SAME, "size");
    REFUSED(MPI_File_preallocate(fh, -1), MPI_ERR_ARG, "-1");
    OK(MPI_File_sync(fh));
    OK(MPI_File_close(&fh));
    CHECK(fh == MPI_FILE_NULL);

    REFUSED(open_as("a:b", NEW | MPI_MODE_EXCL, &fh), MPI_ERR_FILE_EXISTS, "a:b");
    OK(open_as("a:b", MPI_MODE_RDONLY | MPI_MODE_APPEND, &fh));
    OK(MPI_File_get_position(fh, &position));
    CHECK_EQUAL(position, 40);
    OK(MPI_File_get_position_shared(fh, &position));
    CHECK_EQUAL(position, 40);
    REFUSED(MPI_File_write(fh, &value, 1, MPI_INT, MPI_STATUS_IGNORE), MPI_ERR_READ_ONLY, "a:b");
    REFUSED(MPI_File_set_size(fh, 0), MPI_ERR_READ_ONLY, "a:b");
    OK(MPI_File_close(&fh));
    if (rank == 0)
        OK(MPI_File_delete("nfs:a:b", MPI_INFO_NULL));
}

static void check_hint(MPI_File fh, const char *key, const char *want)
{
    MPI_Info used;
    char value[64];
    int room = sizeof value, found;
    OK(MPI_File_get_info(fh, &used));
    MPI_Info_get_string(used, key, &room, value, &found);
    CHECK_TEXT(found ? value : "(none)", want);
    MPI_Info_free(&used);
}

static void check_hints(void)
{
    MPI_File fh;
    MPI_Info info;
    struct stat about;
    MPI_Info_create(&info);
    MPI_Info_set(info, "file_perm", "0600");
    MPI_Info_set(info, "cb_buffer_size", rank ? "1" : "4096");
    MPI_Info_set(info, "cb_nodes", "99");
    MPI_Info_set(info, "unheard_of", "1");
    OK(MPI_File_open(MPI_COMM_WORLD, "hints", NEW | MPI_MODE_DELETE_ON_CLOSE, info, &fh));
    MPI_Info_free(&info);
    CHECK(stat("hints", &about) == 0);
    CHECK_EQUAL(about.st_mode & 0777, 0600);
    hint(fh, "cb_buffer_size", "-5");
    check_hint(fh, "cb_buffer_size", "4096");
    check_hint(fh, "cb_nodes", "3");
    check_hint(fh, "file_perm", "0600");
    check_hint(fh, "filename", "hints");
    check_hint(fh, "unheard_of", "(none)");
    hint(fh, "collective_buffering", "false");
    check_hint(fh, "romio_cb_write", "disable");

    /* The file still goes when it is closed from another folder. */
    char *folder = getcwd(NULL, 0);
    CHECK(folder && chdir("/") == 0);
    OK(MPI_File_close(&fh));
    CHECK(chdir(folder) == 0);
    free(folder);
}

static int view_pair(MPI_File fh, int first, int second)
{
    MPI_Datatype type;
    MPI_Type_create_indexed_block(2, 2, (int[]){first, second}, MPI_INT, &type);
    MPI_Type_commit(&type);
    int code = MPI_File_set_view(fh, 0, MPI_INT, type, "native", MPI_INFO_NULL);
    MPI_Type_free(&type);
    return code;
}

static void check_views(MPI_File fh)
{
    OK(view_pair(fh, 1, 5));
    REFUSED(view_pair(fh, -1, 5), MPI_ERR_IO, "negative");
    REFUSED(view_pair(fh, rank == 2 ? 8 : 0, 5), MPI_ERR_IO, "decrease");
    REFUSED(view_pair(fh, 0, 1), MPI_ERR_IO, "overlap");
    REFUSED(MPI_File_set_view(fh, -1, MPI_INT, MPI_INT, "native", MPI_INFO_NULL), MPI_ERR_ARG,
            "disp");
    REFUSED(MPI_File_set_view(fh, 0, MPI_INT, MPI_SHORT, "native", MPI_INFO_NULL), MPI_ERR_TYPE,
            "whole etypes");
    REFUSED(MPI_File_set_view(fh, 0, MPI_INT, MPI_INT, "ebcdic", MPI_INFO_NULL),
            MPI_ERR_UNSUPPORTED_DATAREP, "ebcdic");

    MPI_Offset disp;
    MPI_Aint lb, extent;
    MPI_Datatype etype, filetype;
    char datarep[MPI_MAX_DATAREP_STRING];
    OK(MPI_File_get_view(fh, &disp, &etype, &filetype, datarep));
    MPI_Type_get_extent(filetype, &lb, &extent);
    CHECK(disp == 0 && etype == MPI_INT && lb == 4 && extent == 24);
    CHECK_TEXT(datarep, "native");
    MPI_Type_free(&filetype);
}

static void check_refused_accesses(MPI_File fh)
{
    int values[2] = {0};
    MPI_Offset position;
    MPI_Status *none = MPI_STATUS_IGNORE;
    REFUSED(MPI_File_write(fh, values, 3, MPI_BYTE, none), MPI_ERR_TYPE, "whole etypes");
    REFUSED(MPI_File_write(fh, values, -1, MPI_INT, none), MPI_ERR_COUNT, "-1");
    REFUSED(MPI_File_write(fh, NULL, 1, MPI_INT, none), MPI_ERR_BUFFER, "NULL");
    REFUSED(MPI_File_read_at(fh, -1, values, 1, MPI_INT, none), MPI_ERR_ARG, "-1");
    REFUSED(MPI_File_write_at(fh, INT64_MAX / 4, values, 1, MPI_INT, none), MPI_ERR_ARG, "2^63");
    REFUSED(MPI_File_seek(fh, -1, MPI_SEEK_CUR), MPI_ERR_ARG, "negative");
    REFUSED(MPI_File_seek(fh, 0, SEEK_SET), MPI_ERR_ARG, "whence");
    OK(MPI_File_get_position(fh, &position));
    CHECK_EQUAL(position, 0);

    REFUSED(MPI_File_read_all_end(fh, values, none), MPI_ERR_IO, "_begin");
    OK(MPI_File_read_all_begin(fh, values, 1, MPI_INT));
    REFUSED(MPI_File_read_all_begin(fh, values, 1, MPI_INT), MPI_ERR_IO, "_end");
    REFUSED(MPI_File_write_all_end(fh, values, none), MPI_ERR_IO, "another kind");
    REFUSED(MPI_File_close(&fh), MPI_ERR_IO, "_end");
    OK(MPI_File_read_all_end(fh, values, none));
}

/* A file that is only read may be seen twice, and it ends inside a piece. */
static void check_overlapping_view(void)
{
    MPI_File writer = scratch(MPI_COMM_WORLD, "twice"), fh;
    OK(MPI_File_write_all(writer, (int[]){1, 2, 3, 4}, 4, MPI_INT, MPI_STATUS_IGNORE));
    OK(open_as("twice", MPI_MODE_RDONLY, &fh));
    OK(view_pair(fh, 0, 1));
    int values[8] = {0};
    MPI_Status status;
    OK(MPI_File_read_all(fh, values, 8, MPI_INT, &status));
    CHECK_EQUAL(count_of(&status, MPI_INT), 5);
    CHECK(memcmp(values, (int[8]){1, 2, 2, 3, 4}, sizeof values) == 0);
    OK(MPI_File_close(&fh));
    OK(MPI_File_close(&writer));
}

static void check_no_litter(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    DIR *folder = opendir(".");
    CHECK(folder);
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (strcmp(entry->d_name, "..") != 0)
            CHECK_TEXT(entry->d_name, ".");
    closedir(folder);
}

int main(void)
{
    start(MPI_THREAD_SINGLE);
    if (rank == 0)
        CHECK(mkdir("files", 0700) == 0);
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK(chdir("files") == 0);
    check_refused_opens();
    check_default_handler();
    check_modes();
    check_hints();
    MPI_File fh = scratch(MPI_COMM_WORLD, "views");
    check_views(fh);
    check_refused_accesses(fh);
    OK(MPI_File_close(&fh));
    check_overlapping_view();
    check_no_litter();
    return MPI_Finalize();
}
