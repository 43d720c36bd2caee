/* A window of every kind, behind one interface. */
#ifndef PLAIT_TEST_RMA_WINDOWS_H
#define PLAIT_TEST_RMA_WINDOWS_H

#include <mpi.h>

#include "check.h"

/* In MIXED only the even ranks' memory is from MPI_Alloc_mem, so from three ranks on a target has
 * both direct and distant origins. */
enum kind { CREATED, LENT, MIXED, ALLOCATED, SHARED, DYNAMIC, KINDS };

enum { MOST_RANKS = 8 };

struct window {
    MPI_Win win;
    MPI_Comm comm;
    enum kind kind;
    int rank, size;
    char *base;
    MPI_Aint starts[MOST_RANKS]; /* the displacement of each rank's first byte */
};

static inline int window_is_lent(const struct window *window)
{
    return window->kind == LENT || (window->kind == MIXED && window->rank % 2 == 0);
}

/* Zeroed, with a disp_unit of 1. */
static inline struct window window_open(enum kind kind, MPI_Aint bytes, MPI_Comm comm)
{
    struct window window = {.kind = kind};
    if (kind == SHARED)
        MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &window.comm);
    else
        MPI_Comm_dup(comm, &window.comm);
    MPI_Comm_rank(window.comm, &window.rank);
    MPI_Comm_size(window.comm, &window.size);
    CHECK(window.size <= MOST_RANKS);

    /* Only a block of a page or more can be shared. */
    if (window_is_lent(&window))
        MPI_Alloc_mem(bytes + 65536, MPI_INFO_NULL, &window.base);
    else if (kind != ALLOCATED && kind != SHARED)
        window.base = malloc((size_t)bytes);
    if (kind == ALLOCATED) {
        MPI_Win_allocate(bytes, 1, MPI_INFO_NULL, window.comm, &window.base, &window.win);
    } else if (kind == SHARED) {
        MPI_Win_allocate_shared(bytes, 1, MPI_INFO_NULL, window.comm, &window.base, &window.win);
    } else if (kind == DYNAMIC) {
        MPI_Aint own;
        MPI_Win_create_dynamic(MPI_INFO_NULL, window.comm, &window.win);
        MPI_Win_attach(window.win, window.base, bytes);
        MPI_Get_address(window.base, &own);
        MPI_Allgather(&own, 1, MPI_AINT, window.starts, 1, MPI_AINT, window.comm);
    } else {
        window.base += window_is_lent(&window) ? 5008 : 0;
        MPI_Win_create(window.base, bytes, 1, MPI_INFO_NULL, window.comm, &window.win);
    }
    CHECK(window.base);
    /* A barrier alone does not order these stores before the work of the window's thread. */
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, window.rank, 0, window.win);
    memset(window.base, 0, (size_t)bytes);
    MPI_Win_unlock(window.rank, window.win);
    MPI_Barrier(window.comm);
    return window;
}

static inline void window_close(struct window *window)
{
    CHECK_EQUAL(MPI_Win_free(&window->win), MPI_SUCCESS);
    CHECK(window->win == MPI_WIN_NULL);
    if (window_is_lent(window))
        MPI_Free_mem(window->base - 5008);
    else if (window->kind != ALLOCATED && window->kind != SHARED)
        free(window->base);
    MPI_Comm_free(&window->comm);
}

#endif
