/* Starting at each thread level, and finalizing.
 * test: ranks=0,3 env=LEVEL=0 env=LEVEL=1 env=LEVEL=2 env=LEVEL=3 */
#include "comm/faults.h"

static int farewells;

static void check_phase(int want_initialized, int want_finalized)
{
    int initialized, finalized;
    MPI_Initialized(&initialized);
    MPI_Finalized(&finalized);
    CHECK_EQUAL(initialized, want_initialized);
    CHECK_EQUAL(finalized, want_finalized);
}

/* Libraries clean up this way, and need all of MPI for it. `value` is the turn expected. */
static int farewell(MPI_Comm comm, int keyval, void *value, void *extra)
{
    (void)keyval, (void)extra;
    CHECK(comm == MPI_COMM_SELF);
    CHECK_EQUAL(farewells++, *(int *)value);
    check_phase(1, 0);
    int count = 1;
    CHECK_OK(MPI_Allreduce(MPI_IN_PLACE, &count, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD));
    CHECK_EQUAL(count, size_of(MPI_COMM_WORLD));
    CHECK_FAULT(MPI_Finalize(), MPI_ERR_OTHER, "already being finalized");
    return MPI_SUCCESS;
}

int main(void)
{
    const int levels[] = {MPI_THREAD_SINGLE, MPI_THREAD_FUNNELED, MPI_THREAD_SERIALIZED,
                          MPI_THREAD_MULTIPLE};
    const char *choice = getenv("LEVEL");
    CHECK(choice);
    int required = levels[choice[0] - '0'], provided, queried, is_main;
    check_phase(0, 0);
    MPI_Init_thread(NULL, NULL, required, &provided);
    check_phase(1, 0);
    MPI_Query_thread(&queried);
    MPI_Is_thread_main(&is_main);
    CHECK(provided == required && queried == required && is_main);
    CHECK(rank_in(MPI_COMM_SELF) == 0 && size_of(MPI_COMM_SELF) == 1);
    MPI_Comm parent = MPI_COMM_WORLD;
    MPI_Comm_get_parent(&parent);
    CHECK(parent == MPI_COMM_NULL);

    return_faults();
    CHECK_FAULT(MPI_Init(NULL, NULL), MPI_ERR_OTHER, "MPI_Init: MPI was already initialized");
    int turns[] = {2, 1, 0};
    for (int i = 0; i < 3; i++) {
        int key;
        MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, farewell, &key, NULL);
        MPI_Comm_set_attr(MPI_COMM_SELF, key, &turns[i]);
        MPI_Comm_free_keyval(&key);
    }
    CHECK_OK(MPI_Finalize());
    CHECK_EQUAL(farewells, 3);
    check_phase(1, 1);
    return 0;
}
