/* The shared pointer, nonblocking collectives and atomic mode: where ranks depend on each other.
 * test: ranks=4 flags=-pthread */
#include <pthread.h>
#include <sched.h>
#include <sys/stat.h>

#include "files.h"

enum { RECORDS = 40, RANKS = 4 };

static MPI_Offset shared_position(MPI_File fh)
{
    MPI_Offset position;
    OK(MPI_File_get_position_shared(fh, &position));
    MPI_Barrier(MPI_COMM_WORLD);
    return position;
}

static void write_record(MPI_File fh, int i)
{
    int value = rank * RECORDS + i;
    MPI_Request request = MPI_REQUEST_NULL;
    OK(i % 4 == 0   ? MPI_File_write_shared(fh, &value, 1, MPI_INT, MPI_STATUS_IGNORE)
       : i % 4 == 1 ? MPI_File_write_shared_c(fh, &value, 1, MPI_INT, MPI_STATUS_IGNORE)
       : i % 4 == 2 ? MPI_File_iwrite_shared(fh, &value, 1, MPI_INT, &request)
                    : MPI_File_iwrite_shared_c(fh, &value, 1, MPI_INT, &request));
    OK(MPI_Wait(&request, MPI_STATUS_IGNORE));
}

static int read_record(MPI_File fh, int i)
{
    int value = -1;
    MPI_Request request = MPI_REQUEST_NULL;
    OK(i % 4 == 0   ? MPI_File_read_shared(fh, &value, 1, MPI_INT, MPI_STATUS_IGNORE)
       : i % 4 == 1 ? MPI_File_read_shared_c(fh, &value, 1, MPI_INT, MPI_STATUS_IGNORE)
       : i % 4 == 2 ? MPI_File_iread_shared(fh, &value, 1, MPI_INT, &request)
                    : MPI_File_iread_shared_c(fh, &value, 1, MPI_INT, &request));
    OK(MPI_Wait(&request, MPI_STATUS_IGNORE));
    return value;
}

/* The first and last ranks stay outside MPI until the others have written. */
static void check_records(void)
{
    MPI_File fh = scratch(MPI_COMM_WORLD, "log");
    OK(MPI_File_set_view(fh, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL));
    for (struct stat about = {0};
         rank % (RANKS - 1) == 0 && about.st_size < (off_t)sizeof(int) * 2 * RECORDS; sched_yield())
        CHECK(stat("log", &about) == 0);
    for (int i = 0; i < RECORDS; i++)
        write_record(fh, i);
    OK(MPI_File_seek_shared(fh, -1, MPI_SEEK_CUR));
    CHECK_EQUAL(shared_position(fh), RANKS * RECORDS - 1);
    REFUSED(MPI_File_seek_shared(fh, rank, MPI_SEEK_SET), MPI_ERR_NOT_SAME, "offset");
    OK(MPI_File_seek_shared(fh, -(MPI_Offset)RANKS * RECORDS, MPI_SEEK_END));

    int seen[RANKS * RECORDS] = {0};
    for (int i = 0; i < RECORDS; i++) {
        int value = read_record(fh, i);
        CHECK(value >= 0 && value < RANKS * RECORDS);
        seen[value]++;
    }
    MPI_Allreduce(MPI_IN_PLACE, seen, RANKS * RECORDS, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    for (int i = 0; i < RANKS * RECORDS; i++)
        CHECK_EQUAL(seen[i], 1);
    OK(MPI_File_close(&fh));
}

static void check_ordered(void)
{
    MPI_File fh;
    MPI_Status status;
    char own[RANKS], all[32] = {0}, back[4][RANKS] = {0};
    memset(own, '0' + rank, sizeof own);
    OK(MPI_File_open(MPI_COMM_WORLD, "ordered",
                     MPI_MODE_WRONLY | MPI_MODE_CREATE | MPI_MODE_SEQUENTIAL, MPI_INFO_NULL, &fh));
    REFUSED(MPI_File_write(fh, own, 1, MPI_CHAR, &status), MPI_ERR_UNSUPPORTED_OPERATION,
            "ordered");
    OK(MPI_File_write_ordered(fh, own, rank, MPI_CHAR, &status));
    OK(MPI_File_write_ordered_c(fh, own, 1, MPI_CHAR, &status));
    OK(MPI_File_set_view(fh, MPI_DISPLACEMENT_CURRENT, MPI_CHAR, MPI_CHAR, "native",
                         MPI_INFO_NULL));
    CHECK_EQUAL(shared_position(fh), 0);
    OK(MPI_File_write_ordered_begin(fh, own, rank % 2, MPI_CHAR));
    OK(MPI_File_write_ordered_end(fh, own, &status));
    CHECK_EQUAL(count_of(&status, MPI_CHAR), rank % 2);
    OK(MPI_File_write_ordered_begin_c(fh, own, rank < 3 ? 2 : 0, MPI_CHAR));
    OK(MPI_File_write_ordered_end(fh, own, &status));
    OK(MPI_File_close(&fh));
    peek("ordered", 0, all, sizeof all - 1);
    CHECK_TEXT(all, "122333012313001122");

    OK(MPI_File_open(MPI_COMM_WORLD, "ordered", MPI_MODE_RDONLY | MPI_MODE_DELETE_ON_CLOSE,
                     MPI_INFO_NULL, &fh));
    OK(MPI_File_read_ordered(fh, back[0], rank, MPI_CHAR, &status));
    OK(MPI_File_read_ordered_c(fh, back[1], 1, MPI_CHAR, &status));
    OK(MPI_File_read_ordered_begin(fh, back[2], rank % 2, MPI_CHAR));
    OK(MPI_File_read_ordered_end(fh, back[2], &status));
    OK(MPI_File_read_ordered_begin_c(fh, back[3], 2, MPI_CHAR));
    OK(MPI_File_read_ordered_end(fh, back[3], &status));
    CHECK_EQUAL(count_of(&status, MPI_CHAR), rank < 3 ? 2 : 0);
    const int counts[] = {rank, 1, rank % 2, rank < 3 ? 2 : 0};
    for (int i = 0; i < 4; i++)
        CHECK(memcmp(back[i], own, (size_t)counts[i]) == 0 && back[i][counts[i]] == 0);
    OK(MPI_File_close(&fh));
}

/* Each rank starts only when the one before has started all, and they complete in reverse. */
static void check_nonblocking_collectives(void)
{
    enum { CALLS = 4, COUNT = 300 };
    MPI_File fh = scratch(MPI_COMM_WORLD, "pending");
    MPI_Request requests[CALLS];
    int values[CALLS * COUNT], all[RANKS * CALLS * COUNT];
    interleave(fh, "native");
    hint(fh, "cb_buffer_size", "512");
    for (int i = 0; i < CALLS * COUNT; i++)
        values[i] = i * RANKS + rank;
    if (rank > 0)
        MPI_Recv(NULL, 0, MPI_INT, rank - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (int64_t i = 0; i < CALLS; i++)
        OK(MPI_File_iwrite_all(fh, values + i * COUNT, COUNT, MPI_INT, &requests[i]));
    if (rank < RANKS - 1)
        MPI_Ssend(NULL, 0, MPI_INT, rank + 1, 0, MPI_COMM_WORLD);
    for (int i = CALLS - 1, done = 0; i >= 0; i -= done)
        OK(MPI_Test(&requests[i], &done, MPI_STATUS_IGNORE));
    CHECK_EQUAL(peek("pending", 0, all, sizeof all), sizeof all);
    for (int i = 0; i < RANKS * CALLS * COUNT; i++)
        CHECK_EQUAL(all[i], i);

    /* Ranks do their part while they wait for something else. */
    OK(MPI_File_iread_at_all(fh, 0, all, COUNT, MPI_INT, requests));
    if (rank > 0)
        MPI_Recv(NULL, 0, MPI_INT, 0, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    OK(MPI_Wait(requests, MPI_STATUS_IGNORE));
    for (int other = 1; rank == 0 && other < RANKS; other++)
        MPI_Send(NULL, 0, MPI_INT, other, 1, MPI_COMM_WORLD);
    CHECK(memcmp(all, values, COUNT * sizeof *all) == 0);
    OK(MPI_File_close(&fh));
}

struct writer {
    MPI_File fh;
    int mark;
};

/* Everyone rewrites the same scattered ints, and must never read a mixture. */
static void *rewrite(void *state)
{
    enum { PIECES = 50, TURNS = 30 };
    const struct writer *writer = state;
    for (int turn = 0; turn < TURNS; turn++) {
        int values[PIECES];
        for (int i = 0; i < PIECES; i++)
            values[i] = writer->mark * TURNS + turn;
        OK(MPI_File_write_at(writer->fh, 0, values, PIECES, MPI_INT, MPI_STATUS_IGNORE));
        OK(MPI_File_read_at(writer->fh, 0, values, PIECES, MPI_INT, MPI_STATUS_IGNORE));
        for (int i = 1; i < PIECES; i++)
            CHECK_EQUAL(values[i], values[0]);
    }
    return NULL;
}

static void check_atomic_mode(void)
{
    MPI_File fh = scratch(MPI_COMM_WORLD, "atomic");
    MPI_Datatype spaced;
    int flag;
    MPI_Type_create_resized(MPI_INT, 0, 8, &spaced);
    MPI_Type_commit(&spaced);
    OK(MPI_File_set_view(fh, 0, MPI_INT, spaced, "native", MPI_INFO_NULL));
    MPI_Type_free(&spaced);
    REFUSED(MPI_File_set_atomicity(fh, rank), MPI_ERR_NOT_SAME, "flag");
    OK(MPI_File_get_atomicity(fh, &flag));
    CHECK(!flag);
    OK(MPI_File_set_atomicity(fh, 1));
    OK(MPI_File_get_atomicity(fh, &flag));
    CHECK(flag);
    pthread_t thread;
    struct writer other = {fh, RANKS + rank};
    CHECK(pthread_create(&thread, NULL, rewrite, &other) == 0);
    rewrite(&(struct writer){fh, rank});
    pthread_join(thread, NULL);
    OK(MPI_File_close(&fh));
}

int main(void)
{
    start(MPI_THREAD_MULTIPLE);
    CHECK_EQUAL(size, RANKS);
    check_records();
    check_ordered();
    check_nonblocking_collectives();
    check_atomic_mode();
    return MPI_Finalize();
}
