/* What a window says of itself, shared memory, and the large-count forms.
 * test: ranks=3 */
#include <limits.h>
#include <sys/mman.h>

#include "windows.h"

static int rank, size;

static void check_hint(MPI_Win win, const char *key, const char *want)
{
    MPI_Info info;
    char value[32];
    int length = sizeof value, flag;
    MPI_Win_get_info(win, &info);
    MPI_Info_get_string(info, key, &length, value, &flag);
    CHECK(flag);
    CHECK_TEXT(value, want);
    MPI_Info_free(&info);
}

static void *attribute(MPI_Win win, int key)
{
    void *value;
    int flag;
    MPI_Win_get_attr(win, key, &value, &flag);
    CHECK(flag);
    return value;
}

static void description(void)
{
    MPI_Win win;
    MPI_Info info;
    char *base, name[MPI_MAX_OBJECT_NAME];
    int length;
    MPI_Info_create(&info);
    MPI_Info_set(info, "accumulate_ordering", "rar,waw");
    MPI_Info_set(info, "accumulate_ops", "same_op");
    MPI_Info_set(info, "mpi_minimum_memory_alignment", "1048576");
    MPI_Win_allocate_c(100 + rank, 4, info, MPI_COMM_WORLD, &base, &win);
    CHECK_EQUAL((uintptr_t)base % 1048576, 0);
    CHECK(attribute(win, MPI_WIN_BASE) == base);
    CHECK_EQUAL(*(MPI_Aint *)attribute(win, MPI_WIN_SIZE), 100 + rank);
    CHECK_EQUAL(*(int *)attribute(win, MPI_WIN_DISP_UNIT), 4);
    CHECK_EQUAL(*(int *)attribute(win, MPI_WIN_CREATE_FLAVOR), MPI_WIN_FLAVOR_ALLOCATE);
    CHECK_EQUAL(*(int *)attribute(win, MPI_WIN_MODEL), MPI_WIN_UNIFIED);
    MPI_Win_fence(0, win);
    MPI_Put(&rank, 1, MPI_INT, (rank + 1) % size, 24, 1, MPI_INT, win);
    MPI_Win_fence(0, win);
    CHECK_EQUAL(((int *)(void *)base)[24], (rank + size - 1) % size);

    MPI_Info_set(info, "accumulate_ordering", "rar,");
    MPI_Info_set(info, "same_disp_unit", "true");
    MPI_Win_set_info(win, info);
    check_hint(win, "accumulate_ordering", "rar,waw");
    check_hint(win, "accumulate_ops", "same_op");
    check_hint(win, "same_disp_unit", "true");
    check_hint(win, "no_locks", "false");
    MPI_Info_free(&info);

    MPI_Win_get_name(win, name, &length);
    CHECK_TEXT(name, "");
    MPI_Win_set_name(win, "halo  ");
    MPI_Win_get_name(win, name, &length);
    CHECK_TEXT(name, "halo");
    CHECK_EQUAL(length, 4);
    MPI_Win_free(&win);
    MPI_Win_get_name(win, name, &length);
    CHECK_TEXT(name, "MPI_WIN_NULL");
}

/* Rank r has r ints. This works whatever the transports are. */
static void shared_memory(const char *has_gaps)
{
    MPI_Comm host;
    MPI_Info info;
    MPI_Win win;
    MPI_Aint bytes, unit;
    int own, count, *base, *first, *other;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    MPI_Comm_rank(host, &own);
    MPI_Comm_size(host, &count);
    MPI_Info_create(&info);
    MPI_Info_set(info, "alloc_shared_noncontig", has_gaps);
    MPI_Win_allocate_shared_c(own * (MPI_Aint)sizeof(int), 1 + own, info, host, &base, &win);
    check_hint(win, "alloc_shared_noncontig", has_gaps);
    for (int i = 0; i < own; i++)
        base[i] = 100 * own + i;
    MPI_Win_fence(0, win);
    /* Rank 0's part is empty. */
    MPI_Win_shared_query_c(win, 0, &bytes, &unit, &other);
    CHECK(bytes == 0 && unit == 1);
    CHECK_EQUAL(other == NULL, strcmp(has_gaps, "true") == 0);
    MPI_Win_shared_query_c(win, MPI_PROC_NULL, &bytes, &unit, &first);
    CHECK_EQUAL(bytes, count > 1 ? sizeof(int) : 0);
    for (int r = 1; r < count; r++) {
        MPI_Win_shared_query_c(win, r, &bytes, &unit, &other);
        CHECK(bytes == r * (MPI_Aint)sizeof(int) && unit == 1 + r);
        CHECK_EQUAL(other[r - 1], 101 * r - 1);
        CHECK_EQUAL(other == first + r * (r - 1) / 2, r == 1 || strcmp(has_gaps, "false") == 0);
    }
    MPI_Win_free(&win);
    if (count < size) {
        MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
        CHECK_CLASS(MPI_Win_allocate_shared(4, 1, info, MPI_COMM_WORLD, &base, &win),
                    MPI_ERR_RMA_SHARED);
        MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
    }
    MPI_Info_free(&info);
    MPI_Comm_free(&host);
}

static char *reserve(MPI_Aint bytes)
{
    char *memory = mmap(NULL, (size_t)bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    CHECK(memory != MAP_FAILED);
    madvise(memory, (size_t)bytes, MADV_HUGEPAGE); /* for fewer faults, where that is to be had */
    return memory;
}

/* Cut to 32 bits, the count of `nothing` would be negative. */
static void large_forms(MPI_Win win, MPI_Aint at)
{
    const MPI_Count many = (MPI_Count)INT_MAX + 2;
    MPI_Datatype nothing, kind;
    MPI_Request requests[4];
    MPI_Type_contiguous(0, MPI_INT, &nothing);
    MPI_Type_commit(&nothing);
    MPI_Type_create_f90_integer(9, &kind);
    int one = 1, got[4];
    MPI_Put_c(&one, many, nothing, 1, at, many, nothing, win);
    MPI_Rput_c(&one, 1, MPI_INT, 1, at, 1, MPI_INT, win, &requests[0]);
    MPI_Win_flush(1, win);
    MPI_Accumulate_c(&one, 1, kind, 1, at, 1, kind, MPI_SUM, win);
    MPI_Raccumulate_c(&one, 1, MPI_INT, 1, at, 1, MPI_INT, MPI_SUM, win, &requests[1]);
    MPI_Get_accumulate_c(&one, 1, MPI_INT, &got[0], 1, MPI_INT, 1, at, 1, MPI_INT, MPI_SUM, win);
    MPI_Rget_accumulate_c(NULL, 0, MPI_DATATYPE_NULL, &got[1], 1, MPI_INT, 1, at, 1, MPI_INT,
                          MPI_NO_OP, win, &requests[2]);
    MPI_Win_flush(1, win);
    MPI_Get_c(&got[2], 1, MPI_INT, 1, at, 1, MPI_INT, win);
    MPI_Rget_c(&got[3], 1, MPI_INT, 1, at, 1, MPI_INT, win, &requests[3]);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    MPI_Win_flush_local(1, win);
    CHECK(got[0] == 3 && got[1] == 4 && got[2] == 4 && got[3] == 4);
    MPI_Type_free(&nothing);
}

/* To touch little memory, the target's blocks all lie in one place, where the last must remain. */
static void large_put(MPI_Win win, char *source, MPI_Aint at)
{
    const MPI_Count block = 65536, count = (MPI_Count)INT_MAX + 1 + block;
    MPI_Datatype stack;
    char last = 0;
    MPI_Type_create_hvector_c(count / block, block, 0, MPI_CHAR, &stack);
    MPI_Type_commit(&stack);
    source[count - 1] = 7;
    MPI_Put_c(source, count, MPI_CHAR, 1, at, 1, stack, win);
    MPI_Type_free(&stack);
    MPI_Win_flush(1, win);
    MPI_Get(&last, 1, MPI_CHAR, 1, at + block - 1, 1, MPI_CHAR, win);
    MPI_Win_flush(1, win);
    CHECK_EQUAL(last, 7);
}

static void large(void)
{
    const MPI_Aint bytes = (MPI_Aint)5 << 30, far = bytes - (1 << 20);
    MPI_Win win;
    char *memory = reserve(bytes);
    MPI_Win_create_c(memory, bytes, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    if (rank == 0) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, win);
        large_forms(win, far - 4);
        large_put(win, memory, far);
        MPI_Win_unlock(1, win);
    }
    MPI_Win_free(&win);
    CHECK_EQUAL(*(int *)(void *)(memory + far - 4), rank == 1 ? 4 : 0);
    munmap(memory, (size_t)bytes);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    description();
    shared_memory("false");
    shared_memory("true");
    large();
    return MPI_Finalize();
}
