/* Wrong arguments, ranges and epochs are refused, and change nothing.
 * test: ranks=2,3 */
#include "refusal.h"
#include "windows.h"

enum { COUNT = 40000, BYTES = COUNT * sizeof(int) };

static int data[COUNT + 1], got[COUNT + 1];
static int rank, size, next;

static void idle(void *in, void *inout, int *count, MPI_Datatype *type)
{
    (void)in, (void)inout, (void)count, (void)type;
}

static void wrong_arguments(MPI_Win win, MPI_Aint at)
{
    MPI_Datatype pair;
    MPI_Op own;
    MPI_Type_contiguous(2, MPI_INT, &pair);
    MPI_Op_create(idle, 1, &own);
    CHECK_REFUSED(MPI_Win_lock(7, next, 0, win), MPI_ERR_LOCKTYPE, "lock_type is 7");
    CHECK_REFUSED(MPI_Win_lock(MPI_LOCK_SHARED, size, 0, win), MPI_ERR_RANK, "has ranks 0 to");
    CHECK_REFUSED(MPI_Win_lock_all(MPI_MODE_NOPUT, win), MPI_ERR_ASSERT, "MPI_MODE_NOCHECK");
    CHECK_REFUSED(MPI_Win_fence(MPI_MODE_NOCHECK, win), MPI_ERR_ASSERT, "MPI_MODE_NOSTORE");

    MPI_Win_lock_all(0, win);
    CHECK_REFUSED(MPI_Put(data, 1, MPI_INT, -9, at, 1, MPI_INT, win), MPI_ERR_RANK, "is -9");
    CHECK_REFUSED(MPI_Put(NULL, 1, MPI_INT, next, at, 1, MPI_INT, win), MPI_ERR_BUFFER, "origin_");
    CHECK_REFUSED(MPI_Put(data, 1, MPI_INT, next, at, -1, MPI_INT, win), MPI_ERR_COUNT, "target_");
    CHECK_REFUSED(MPI_Put(data, 2, MPI_INT, next, at, 1, pair, win), MPI_ERR_TYPE, "not committed");
    CHECK_REFUSED(MPI_Put(data, 2, MPI_INT, next, at, 1, MPI_INT, win), MPI_ERR_TRUNCATE, "for 4");
    CHECK_REFUSED(MPI_Get(got, 1, MPI_INT, next, at, 2, MPI_INT, win), MPI_ERR_TRUNCATE, "for 4");
    CHECK_REFUSED(MPI_Accumulate(data, 1, MPI_INT, next, at, 1, MPI_FLOAT, MPI_SUM, win),
                  MPI_ERR_TYPE, "MPI_FLOAT");
    CHECK_REFUSED(MPI_Accumulate(data, 1, MPI_FLOAT, next, at, 1, MPI_FLOAT, MPI_BOR, win),
                  MPI_ERR_OP, "MPI_BOR");
    CHECK_EQUAL(MPI_Accumulate(data, 0, MPI_BYTE, next, at, 0, MPI_BYTE, MPI_SUM, win),
                MPI_SUCCESS);
    CHECK_EQUAL(MPI_Get_accumulate(data, 0, MPI_BYTE, got, 0, MPI_BYTE, next, at, 0, MPI_BYTE,
                                   MPI_SUM, win),
                MPI_SUCCESS);
    CHECK_REFUSED(MPI_Accumulate(data, 1, MPI_INT, next, at, 1, MPI_INT, own, win), MPI_ERR_OP,
                  "MPI_Op_create");
    CHECK_REFUSED(MPI_Accumulate(data, 1, MPI_INT, next, at, 1, MPI_INT, MPI_NO_OP, win),
                  MPI_ERR_OP, "MPI_NO_OP");
    CHECK_REFUSED(MPI_Compare_and_swap(data, data, got, MPI_FLOAT, next, at, win), MPI_ERR_TYPE,
                  "MPI_FLOAT");
    MPI_Type_commit(&pair);
    CHECK_REFUSED(MPI_Fetch_and_op(data, got, pair, next, at, MPI_SUM, win), MPI_ERR_TYPE,
                  "predefined");
    CHECK_EQUAL(MPI_Put(data, 1, MPI_INT, MPI_PROC_NULL, -1, 1, MPI_INT, win), MPI_SUCCESS);
    MPI_Win_unlock_all(win);
    MPI_Op_free(&own);
    MPI_Type_free(&pair);
}

#define CHECK_SYNC(call, part) CHECK_REFUSED(call, MPI_ERR_RMA_SYNC, part)

static void wrong_epochs(MPI_Win win, MPI_Aint at)
{
    MPI_Request request;
    int flag;
    CHECK_SYNC(MPI_Put(data, 1, MPI_INT, next, at, 1, MPI_INT, win), "no access epoch");
    CHECK_SYNC(MPI_Win_unlock(next, win), "not locked");
    CHECK_SYNC(MPI_Win_unlock_all(win), "MPI_Win_lock_all");
    CHECK_SYNC(MPI_Win_flush(next, win), "not locked");
    CHECK_SYNC(MPI_Win_flush_local_all(win), "no rank is locked");
    CHECK_SYNC(MPI_Win_complete(win), "MPI_Win_start");
    CHECK_SYNC(MPI_Win_wait(win), "MPI_Win_post");
    CHECK_SYNC(MPI_Win_test(win, &flag), "MPI_Win_post");

    MPI_Win_lock(MPI_LOCK_SHARED, rank, 0, win);
    CHECK_SYNC(MPI_Put(data, 1, MPI_INT, next, at, 1, MPI_INT, win), "not locked");
    CHECK_SYNC(MPI_Win_lock(MPI_LOCK_SHARED, rank, 0, win), "has locked");
    CHECK_SYNC(MPI_Win_lock_all(0, win), "MPI_Win_unlock first");
    CHECK_SYNC(MPI_Win_fence(0, win), "MPI_Win_unlock first");
    CHECK_SYNC(MPI_Win_free(&win), "MPI_Win_unlock first");
    MPI_Win_unlock(rank, win);

    MPI_Win_post(MPI_GROUP_EMPTY, 0, win);
    MPI_Win_start(MPI_GROUP_EMPTY, 0, win);
    CHECK_SYNC(MPI_Put(data, 1, MPI_INT, next, at, 1, MPI_INT, win), "not in the group");
    CHECK_SYNC(MPI_Win_post(MPI_GROUP_EMPTY, 0, win), "MPI_Win_wait first");
    CHECK_SYNC(MPI_Win_lock_all(0, win), "MPI_Win_complete first");
    MPI_Win_complete(win);
    MPI_Win_wait(win);

    MPI_Win_fence(0, win);
    CHECK_SYNC(MPI_Rget(got, 1, MPI_INT, next, at, 1, MPI_INT, win, &request), "with a request");
    MPI_Get(got, 1, MPI_INT, next, at, 1, MPI_INT, win);
    CHECK_SYNC(MPI_Win_lock_all(0, win), "MPI_Win_fence again");
    MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
    CHECK_SYNC(MPI_Put(data, 1, MPI_INT, next, at, 1, MPI_INT, win), "no access epoch");
}

/* The target of a dynamic window finds the fault, so the flush may be the one to report it. */
static void check_range(int code, const struct window *window)
{
    if (window->kind == DYNAMIC && code == MPI_SUCCESS)
        code = MPI_Win_flush(next, window->win);
    CHECK_REFUSED(code, MPI_ERR_RMA_RANGE, window->kind == DYNAMIC ? "attached" : "has 160000");
    CHECK_EQUAL(MPI_Win_flush(next, window->win), MPI_SUCCESS);
}

static void wrong_ranges(const struct window *w, MPI_Aint at)
{
    MPI_Win win = w->win;
    MPI_Datatype backwards;
    MPI_Type_vector(2, 1, -1, MPI_INT, &backwards);
    MPI_Type_commit(&backwards);
    MPI_Win_lock(MPI_LOCK_SHARED, next, 0, win);
    check_range(MPI_Put(data, 1, MPI_INT, next, at + BYTES - 3, 1, MPI_INT, win), w);
    check_range(MPI_Put(data, 1, MPI_INT, next, at - 1, 1, MPI_INT, win), w);
    check_range(MPI_Put(data, 1, MPI_INT, next, INT64_MAX, 1, MPI_INT, win), w);
    check_range(MPI_Put(data, 2, MPI_INT, next, at, 1, backwards, win), w);
    check_range(MPI_Put(data, COUNT + 1, MPI_INT, next, at, COUNT + 1, MPI_INT, win), w);
    check_range(MPI_Get(got, COUNT, MPI_INT, next, at + 4, COUNT, MPI_INT, win), w);
    check_range(MPI_Get_accumulate(data, COUNT, MPI_INT, got, COUNT, MPI_INT, next, at + 4, COUNT,
                                   MPI_INT, MPI_SUM, win),
                w);
    check_range(MPI_Compare_and_swap(data, &got[1], got, MPI_INT, next, at + BYTES, win), w);
    MPI_Win_unlock(next, win);
    MPI_Type_free(&backwards);
}

static void detached_memory(const struct window *window, MPI_Aint at)
{
    MPI_Win win = window->win;
    MPI_Request request;
    CHECK_REFUSED(MPI_Win_attach(win, window->base + 8, 4), MPI_ERR_RMA_ATTACH, "overlaps");
    CHECK_REFUSED(MPI_Win_detach(win, window->base + 8), MPI_ERR_RMA_ATTACH, "no memory is");
    MPI_Barrier(window->comm);
    CHECK_EQUAL(MPI_Win_detach(win, window->base), MPI_SUCCESS);
    MPI_Win_fence(0, win);
    MPI_Put(data, 1, MPI_INT, next, at, 1, MPI_INT, win);
    CHECK_REFUSED(MPI_Win_fence(0, win), MPI_ERR_RMA_RANGE, "attached");
    MPI_Win_lock_all(0, win);
    MPI_Rget(got, 1, MPI_INT, next, at, 1, MPI_INT, win, &request);
    CHECK_REFUSED(MPI_Wait(&request, MPI_STATUS_IGNORE), MPI_ERR_RMA_RANGE, "attached");
    CHECK_REFUSED(MPI_Win_unlock_all(win), MPI_ERR_RMA_RANGE, "attached");

    /* An operation may span pieces that touch. */
    MPI_Barrier(window->comm);
    MPI_Win_attach(win, window->base + 4, 4);
    MPI_Win_attach(win, window->base, 4);
    MPI_Win_attach(win, window->base + 12, 4);
    MPI_Win_fence(0, win);
    MPI_Get(got, 2, MPI_INT, next, at, 2, MPI_INT, win);
    CHECK_EQUAL(MPI_Win_fence(0, win), MPI_SUCCESS);

    /* A gap in its datatype need not be attached, but each element must. */
    MPI_Datatype ends;
    MPI_Type_vector(2, 1, 2, MPI_INT, &ends);
    MPI_Type_commit(&ends);
    CHECK_EQUAL(MPI_Get(got, 2, MPI_INT, rank, window->starts[rank] + 4, 1, ends, win),
                MPI_SUCCESS);
    MPI_Get(got + 2, 2, MPI_INT, next, at + 4, 1, ends, win);
    CHECK_EQUAL(MPI_Win_fence(0, win), MPI_SUCCESS);
    MPI_Put(data, 2, MPI_INT, next, at, 1, ends, win);
    CHECK_REFUSED(MPI_Win_fence(0, win), MPI_ERR_RMA_RANGE, "attached");
    MPI_Type_free(&ends);
}

/* One rank's fault reaches all, so that none is left waiting. */
static void wrong_creation(void)
{
    MPI_Win win;
    void *base;
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    CHECK_REFUSED(MPI_Win_create(data, rank ? 4 : -4, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win),
                  MPI_ERR_SIZE, rank ? "rank 0 could not" : "size is -4");
    CHECK_REFUSED(MPI_Win_create(NULL, 4, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win), MPI_ERR_BASE,
                  "base is NULL");
    CHECK_REFUSED(MPI_Win_allocate(4, rank, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win),
                  MPI_ERR_DISP, rank ? "rank 0 could not" : "disp_unit is 0");
    CHECK_CLASS(
        MPI_Win_allocate(rank ? INT64_MAX : 4, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win),
        MPI_ERR_NO_MEM);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    next = (rank + 1) % size;
    memset(data, 1, sizeof data);
    wrong_creation();
    const enum kind kinds[] = {CREATED, ALLOCATED, DYNAMIC};
    for (int i = 0; i < 3; i++) {
        struct window window = window_open(kinds[i], BYTES, MPI_COMM_WORLD);
        MPI_Win_set_errhandler(window.win, MPI_ERRORS_RETURN);
        wrong_arguments(window.win, window.starts[next]);
        wrong_epochs(window.win, window.starts[next]);
        wrong_ranges(&window, window.starts[next]);
        if (window.kind == DYNAMIC)
            detached_memory(&window, window.starts[next]);
        else
            CHECK_REFUSED(MPI_Win_attach(window.win, data, 4), MPI_ERR_RMA_FLAVOR, "dynamic");
        MPI_Barrier(MPI_COMM_WORLD);
        CHECK(window.base[0] == 0 && memcmp(window.base, window.base + 1, BYTES - 1) == 0);
        CHECK(got[0] == 0 && memcmp(got, window.base, BYTES) == 0);
        window_close(&window);
    }
    return MPI_Finalize();
}
