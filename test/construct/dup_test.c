/* test: ranks=1,2,5 */
#include "construct/members.h"

enum { LIVE = 20000, PENDING = 8 };

static int rank, size;

/* The same source and tag on every communicator: only contexts keep the messages apart. */
static void check_separate(MPI_Comm *comms, int count)
{
    int *numbers = malloc((size_t)count * sizeof *numbers);
    MPI_Request *requests = malloc((size_t)count * sizeof(MPI_Request));
    CHECK(numbers && requests);
    for (int i = count - 1; i >= 0; i--)
        MPI_Irecv(&numbers[i], 1, MPI_INT, (rank + size - 1) % size, 0, comms[i], &requests[i]);
    for (int i = 0; i < count; i++) {
        MPI_Send(&i, 1, MPI_INT, (rank + 1) % size, 0, comms[i]);
        MPI_Comm_free(&comms[i]);
    }
    MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
    for (int i = 0; i < count; i++)
        CHECK_EQUAL(numbers[i], i);
    free(requests);
    free(numbers);
}

static void test_many(void)
{
    static MPI_Comm comms[LIVE];
    for (int i = 0; i < LIVE; i++)
        MPI_Comm_dup(i % 2 ? comms[i / 2] : MPI_COMM_WORLD, &comms[i]);
    CHECK_EQUAL(compare(comms[0], comms[0]), MPI_IDENT);
    CHECK_EQUAL(compare(comms[0], comms[LIVE - 1]), MPI_CONGRUENT);
    check_separate(comms, LIVE);
}

/* Ranks start the duplicates of two parents in opposite orders. */
static void test_nonblocking(void)
{
    MPI_Comm parents[2], comms[PENDING];
    MPI_Request requests[PENDING];
    MPI_Comm_dup(MPI_COMM_WORLD, &parents[0]);
    MPI_Comm_dup(MPI_COMM_WORLD, &parents[1]);
    for (int turn = 0; turn < PENDING; turn++) {
        int i = turn ^ (rank % 2);
        MPI_Comm_idup(parents[i % 2], &comms[i], &requests[i]);
    }
    MPI_Comm_free(&parents[0]);
    MPI_Comm_free(&parents[1]);
    MPI_Waitall(PENDING, requests, MPI_STATUSES_IGNORE);
    check_separate(comms, PENDING);
}

static void check_hint(MPI_Comm comm, const char *want)
{
    MPI_Info used;
    MPI_Comm_get_info(comm, &used);
    CHECK_TEXT(value_of(used, "mpi_assert_no_any_tag"), want);
    CHECK(!value_of(used, "unheard_of"));
    MPI_Info_free(&used);
}

static void check_name(MPI_Comm comm, const char *want)
{
    char name[MPI_MAX_OBJECT_NAME];
    int length;
    MPI_Comm_get_name(comm, name, &length);
    CHECK_TEXT(name, want);
    CHECK_EQUAL(length, strlen(want));
}

static void test_names_and_hints(void)
{
    MPI_Info info;
    MPI_Comm comm, twin;
    MPI_Info_create(&info);
    MPI_Info_set(info, "mpi_assert_no_any_tag", "true");
    MPI_Info_set(info, "unheard_of", "true");
    MPI_Comm_dup_with_info(MPI_COMM_WORLD, info, &comm);
    MPI_Comm_set_name(comm, " rows  ");
    MPI_Comm_dup(comm, &twin);
    check_hint(comm, "true");
    check_hint(twin, "false");
    MPI_Comm_set_info(twin, info);
    check_hint(twin, "true");
    check_name(MPI_COMM_WORLD, "MPI_COMM_WORLD");
    check_name(comm, " rows");
    check_name(twin, "");

    char long_name[MPI_MAX_OBJECT_NAME + 10] = "";
    memset(long_name, 'n', sizeof long_name - 1);
    MPI_Comm_set_name(twin, long_name);
    check_name(twin, long_name + 10);
    MPI_Info_free(&info);
    check_and_free(twin, members_from(0, 1, size));

    return_faults();
    MPI_Comm world = MPI_COMM_WORLD, stale = comm;
    MPI_Comm_free(&comm);
    CHECK_FAULT(MPI_Comm_dup(stale, &twin), MPI_ERR_COMM, "freed");
    CHECK_FAULT(MPI_Comm_free(&world), MPI_ERR_COMM, "comm is MPI_COMM_WORLD");
}

int main(void)
{
    MPI_Init(NULL, NULL);
    rank = rank_in(MPI_COMM_WORLD);
    size = size_of(MPI_COMM_WORLD);
    test_many();
    test_nonblocking();
    test_names_and_hints();
    return MPI_Finalize();
}
