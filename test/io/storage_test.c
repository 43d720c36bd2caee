/* What reaches the system, and what comes of its failures. This program's own pread and pwrite
 * stand in for a disk that is slow, fills up or breaks.
 * test: ranks=3 flags="-D_GNU_SOURCE -rdynamic -pthread" */

#include <errno.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "files.h"

enum { COUNT = 1000, LONG = 300000 };

static struct {
    int cause;     /* with which it fails */
    int64_t limit; /* from this offset */
    bool stutters; /* it is interrupted, and moves a few bytes at a time */
    bool discards; /* it only notes how far writing has come */
    int64_t reached;
    atomic_int calls;
    atomic_bool stalled;
} disk;

static ssize_t serve(long call, int descriptor, const void *data, size_t bytes, off_t offset)
{
    while (disk.stalled)
        sched_yield();
    int calls = ++disk.calls;
    errno = disk.stutters && calls % 2 ? EINTR : offset >= disk.limit ? disk.cause : 0;
    if (errno)
        return -1;
    if (disk.cause && offset + (off_t)bytes > disk.limit)
        bytes = (size_t)(disk.limit - offset);
    if (!disk.discards)
        return syscall(call, descriptor, data, disk.stutters && bytes > 101 ? 101 : bytes, offset);
    CHECK_EQUAL(offset, disk.reached);
    disk.reached += (int64_t)bytes;
    return (ssize_t)bytes;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the system's are reserved */
ssize_t pwrite(int descriptor, const void *data, size_t bytes, off_t offset)
{
    return serve(SYS_pwrite64, descriptor, data, bytes, offset);
}

ssize_t pread(int descriptor, void *data, size_t bytes, off_t offset)
{
    return serve(SYS_pread64, descriptor, data, bytes, offset);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static int values[LONG], back[LONG];

/* By all ranks, since it was last asked. */
static int count_calls(void)
{
    int calls = atomic_exchange(&disk.calls, 0);
    MPI_Allreduce(MPI_IN_PLACE, &calls, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    return calls;
}

static void read_back(MPI_File fh, int count, bool together)
{
    MPI_Status status;
    memset(back, 0, sizeof back);
    OK((together ? MPI_File_read_at_all : MPI_File_read_at)(fh, 0, back, count + 9, MPI_INT,
                                                            &status));
    CHECK_EQUAL(count_of(&status, MPI_INT), count);
    CHECK(memcmp(back, values, (size_t)count * sizeof *back) == 0);
}

static void check_calls(MPI_File fh)
{
    count_calls();
    OK(MPI_File_write_at_all(fh, 0, values, COUNT, MPI_INT, MPI_STATUS_IGNORE));
    CHECK_EQUAL(count_calls(), 1);
    OK(MPI_File_read_at_all(fh, 0, back, COUNT, MPI_INT, MPI_STATUS_IGNORE));
    CHECK_EQUAL(count_calls(), 1);
    OK(MPI_File_read_at(fh, 0, back, COUNT, MPI_INT, MPI_STATUS_IGNORE));
    CHECK_EQUAL(count_calls(), size);
    hint(fh, "collective_buffering", "false");
    OK(MPI_File_write_at_all(fh, 0, values, COUNT, MPI_INT, MPI_STATUS_IGNORE));
    CHECK_EQUAL(count_calls(), size * COUNT);
    hint(fh, "collective_buffering", "true");

    OK(MPI_File_set_size(fh, 0));
    disk.stutters = true;
    OK(MPI_File_write_at_all(fh, 0, values, COUNT, MPI_INT, MPI_STATUS_IGNORE));
    read_back(fh, COUNT, true);
    read_back(fh, COUNT, false);
    disk.stutters = false;
}

/* Only rank 0 touches the disk, but all lose data. */
static void check_failing_aggregator(MPI_File fh)
{
    enum { KEPT = 250 };
    MPI_Status status;
    MPI_Request request;
    hint(fh, "cb_nodes", "1");
    hint(fh, "cb_buffer_size", "1024");
    disk.limit = (int64_t)sizeof(int) * size * KEPT;
    disk.cause = rank == 0 ? EDQUOT : 0;
    REFUSED(MPI_File_write_at_all(fh, 0, values, COUNT, MPI_INT, &status), MPI_ERR_QUOTA,
            "\"disk\"");
    CHECK_EQUAL(count_of(&status, MPI_INT), KEPT);
    disk.cause = rank == 0 ? EIO : 0;
    OK(MPI_File_iread_at_all(fh, 0, back, COUNT, MPI_INT, &request));
    REFUSED(MPI_Wait(&request, &status), MPI_ERR_IO, "\"disk\"");
    CHECK_EQUAL(count_of(&status, MPI_INT), KEPT);
    disk.cause = ENOSPC;
    REFUSED(MPI_File_write_at(fh, 0, values, COUNT, MPI_INT, &status), MPI_ERR_NO_SPACE,
            "\"disk\"");
    CHECK_EQUAL(count_of(&status, MPI_INT), KEPT);
    disk.cause = 0;
    read_back(fh, COUNT, true);
}

/* Rounds between pieces that lie a terabyte apart cost nothing. */
static void check_sparse(MPI_File fh)
{
    OK(MPI_File_set_view(fh, 0, MPI_BYTE, MPI_BYTE, "native", MPI_INFO_NULL));
    hint(fh, "romio_cb_write", "enable");
    MPI_Offset offset = (MPI_Offset)rank << 39;
    OK(MPI_File_write_at_all(fh, offset, values, 1, MPI_INT, MPI_STATUS_IGNORE));
    CHECK_EQUAL(peek("disk", offset, back, sizeof *back), sizeof *back);
    CHECK_EQUAL(back[0], values[0]);
}

static int faults;

static void count_fault(MPI_File *fh, int *code, ...)
{
    faults += *fh != MPI_FILE_NULL && *code != MPI_SUCCESS;
}

static void check_background(MPI_File fh)
{
    MPI_Request request;
    MPI_Status status;
    int done;
    disk.stalled = true;
    OK(MPI_File_iwrite_at(fh, 0, values, LONG, MPI_INT, &request));
    OK(MPI_Test(&request, &done, &status));
    CHECK(!done);
    disk.stalled = false;
    OK(MPI_Wait(&request, &status));
    CHECK_EQUAL(count_of(&status, MPI_INT), LONG);
    read_back(fh, LONG, false);

    /* A strided buffer is gathered, not written piece by piece. */
    MPI_Datatype strided;
    MPI_Type_vector(LONG / 2, 1, 2, MPI_INT, &strided);
    MPI_Type_commit(&strided);
    disk.calls = 0;
    OK(MPI_File_iwrite_at(fh, 0, values, 1, strided, &request));
    OK(MPI_Request_free(&request));
    OK(MPI_File_sync(fh));
    CHECK_EQUAL(disk.calls, 2);
    memset(back, 0, sizeof back);
    OK(MPI_File_read_at(fh, 0, back, 1, strided, &status));
    for (int i = 0; i < LONG; i++)
        CHECK_EQUAL(back[i], i % 2 ? 0 : values[i]);
    MPI_Type_free(&strided);

    MPI_Errhandler handler;
    MPI_File_create_errhandler(count_fault, &handler);
    MPI_File_set_errhandler(fh, handler);
    MPI_Errhandler_free(&handler);
    disk.cause = EROFS;
    OK(MPI_File_iwrite_at(fh, 0, values, LONG, MPI_INT, &request));
    REFUSED(MPI_Wait(&request, &status), MPI_ERR_READ_ONLY, "\"own");
    CHECK_EQUAL(count_of(&status, MPI_BYTE), disk.limit);
    CHECK_EQUAL(faults, 1);
    disk.cause = 0;
}

static void check_large_count(MPI_File fh)
{
    const MPI_Count count = (INT64_C(1) << 32) + 5;
    void *untouched =
        mmap(NULL, (size_t)count, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    CHECK(untouched != MAP_FAILED);
    MPI_Status status;
    MPI_Offset position;
    disk.discards = true;
    OK(MPI_File_write_c(fh, untouched, count, MPI_BYTE, &status));
    CHECK_EQUAL(count_of(&status, MPI_BYTE), count);
    OK(MPI_File_read_all_c(fh, untouched, count, MPI_BYTE, &status));
    CHECK_EQUAL(count_of(&status, MPI_BYTE), count);
    OK(MPI_File_get_position(fh, &position));
    CHECK(position == 2 * count && disk.reached == 2 * count);
    disk.discards = false;
    munmap(untouched, (size_t)count);
}

static void check_full_device(void)
{
    MPI_File fh;
    OK(MPI_File_open(MPI_COMM_WORLD, "/dev/full", MPI_MODE_WRONLY, MPI_INFO_NULL, &fh));
    interleave(fh, "external32");
    OK(MPI_File_write_all_begin(fh, values, COUNT, MPI_INT));
    REFUSED(MPI_File_write_all_end(fh, values, MPI_STATUS_IGNORE), MPI_ERR_NO_SPACE, "/dev/full");
    OK(MPI_File_close(&fh));
}

int main(void)
{
    start(MPI_THREAD_SINGLE);
    for (int i = 0; i < LONG; i++)
        values[i] = i * size + rank + 1;
    MPI_File fh = scratch(MPI_COMM_WORLD, "disk");
    interleave(fh, "native");
    check_calls(fh);
    check_failing_aggregator(fh);
    check_sparse(fh);
    OK(MPI_File_close(&fh));

    char name[16];
    snprintf(name, sizeof name, "own%d", rank);
    fh = scratch(MPI_COMM_SELF, name);
    check_background(fh);
    check_large_count(fh);
    OK(MPI_File_close(&fh));
    check_full_device();
    return MPI_Finalize();
}
