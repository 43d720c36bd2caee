/* What the tests of files share. */
#ifndef PLAIT_TEST_FILES_H
#define PLAIT_TEST_FILES_H

#include <fcntl.h>
#include <mpi.h>
#include <unistd.h>

#include "check.h"

#define OK(call) check_ok(__FILE__, __LINE__, #call, call)

/* That a call fails with this class, and with a message that holds `part`. */
#define REFUSED(call, want, part) check_refused(__FILE__, __LINE__, #call, call, want, part)

static int rank, size;

static inline void check_refused(const char *file, int line, const char *what, int code, int want,
                                 const char *part)
{
    char text[MPI_MAX_ERROR_STRING];
    int length, class;
    MPI_Error_string(code, text, &length);
    MPI_Error_class(code, &class);
    if (class != want)
        fprintf(stderr, "%s\n", text);
    check_equal(file, line, what, class, want);
    check_text(file, line, what, text, part, 0);
}

static inline void check_ok(const char *file, int line, const char *what, int code)
{
    if (code != MPI_SUCCESS)
        check_refused(file, line, what, code, MPI_SUCCESS, "");
}

static inline void start(int level)
{
    MPI_Init_thread(NULL, NULL, level, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
}

/* A new file, which goes when it is closed. */
static inline MPI_File scratch(MPI_Comm comm, const char *name)
{
    MPI_File fh;
    OK(MPI_File_open(comm, name,
                     MPI_MODE_RDWR | MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_DELETE_ON_CLOSE,
                     MPI_INFO_NULL, &fh));
    return fh;
}

static inline void hint(MPI_File fh, const char *key, const char *value)
{
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, key, value);
    OK(MPI_File_set_info(fh, info));
    MPI_Info_free(&info);
}

static inline MPI_Count count_of(const MPI_Status *status, MPI_Datatype type)
{
    MPI_Count count;
    MPI_Get_elements_c(status, type, &count);
    return count;
}

/* Reads a file without MPI, and gives the bytes read. */
static inline int64_t peek(const char *name, int64_t offset, void *data, size_t room)
{
    int descriptor = open(name, O_RDONLY);
    CHECK(descriptor >= 0);
    int64_t bytes = pread(descriptor, data, room, offset);
    close(descriptor);
    return bytes;
}

/* A view of every `size`th int, from this rank's. */
static inline void interleave(MPI_File fh, const char *datarep)
{
    MPI_Datatype spaced;
    MPI_Type_create_resized(MPI_INT, 0, (MPI_Aint)sizeof(int) * size, &spaced);
    MPI_Type_commit(&spaced);
    OK(MPI_File_set_view(fh, (MPI_Offset)sizeof(int) * rank, MPI_INT, spaced, datarep,
                         MPI_INFO_NULL));
    MPI_Type_free(&spaced);
}

#endif
