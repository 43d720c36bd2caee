/* Sections and movable arrays as the buffers of file accesses, in each kind of representation.
 * test: engine ranks=2 */
#include <mpi.h>

#include "../layout/buffers.h"
#include "base/lock.h"
#include "files.h"
#include "io/io.h"
#include "p2p/complete.h"

enum { COUNT = 700, BYTES = COUNT * sizeof(int) };

/* A representation that inverts every bit. */
static void invert(int *to, const int *from, int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        to[i] = ~from[i];
}

static int read_inverted(void *state, void *userbuf, struct plait_datatype *type, int64_t count,
                         void *filebuf, int64_t position)
{
    CHECK(!state && type->size == sizeof(int));
    invert((int *)userbuf + position, filebuf, count);
    return PLAIT_OK;
}

static int write_inverted(void *state, void *userbuf, struct plait_datatype *type, int64_t count,
                          void *filebuf, int64_t position)
{
    CHECK(!state && type->size == sizeof(int));
    invert(filebuf, (int *)userbuf + position, count);
    return PLAIT_OK;
}

static int native_extent(void *state, struct plait_datatype *type, int64_t *extent)
{
    CHECK(!state);
    *extent = type->size;
    return PLAIT_OK;
}

static void move(MPI_File fh, int how, struct buffer *buffer)
{
    struct plait_view view = plait_view_make(NULL, COUNT, PLAIT_INT);
    view.memory = &buffer->section.memory;
    view.memory->references = 1;
    int request;
    bool locked = plait_enter();
    OK(plait_file_start(plait_object_find((intptr_t)fh, PLAIT_KIND_FILE), how, 0, &view, &request));
    CHECK_EQUAL(view.memory->references, 2);
    OK(plait_request_wait(&request, NULL));
    plait_leave(locked);
    CHECK_EQUAL(view.memory->references, 1);
}

static void check_round_trip(MPI_File fh, enum buffer_kind kind, int how)
{
    struct buffer from, to;
    unsigned char plain[BYTES];
    create_buffer(&from, kind, BYTES);
    create_buffer(&to, kind, BYTES);
    move(fh, PLAIT_FILE_WRITE | how, &from);
    OK(MPI_File_read_at(fh, 0, plain, COUNT, MPI_INT, MPI_STATUS_IGNORE));
    move(fh, PLAIT_FILE_READ | how, &to);
    for (int64_t i = 0; i < BYTES; i++) {
        CHECK_EQUAL(plain[i], from.block[locate(&from, i)]);
        CHECK_EQUAL(plain[i], to.block[locate(&to, i)]);
    }
    free(from.block);
    free(to.block);
}

int main(void)
{
    start(MPI_THREAD_SINGLE);
    check_seed((uint64_t)rank);
    OK(plait_datarep_register("inverted",
                              &(struct plait_datarep_callbacks){read_inverted, write_inverted,
                                                                native_extent, NULL, NULL}));
    MPI_File fh = scratch(MPI_COMM_WORLD, "memory");
    hint(fh, "cb_buffer_size", "999");
    const char *datareps[] = {"native", "external32", "inverted"};
    for (size_t i = 0; i < plait_countof(datareps); i++) {
        interleave(fh, datareps[i]);
        for (enum buffer_kind kind = SECTION; kind <= MOVABLE; kind++) {
            check_round_trip(fh, kind, PLAIT_FILE_AT);
            check_round_trip(fh, kind, PLAIT_FILE_AT | PLAIT_FILE_ALL);
        }
    }
    OK(MPI_File_close(&fh));
    return MPI_Finalize();
}
