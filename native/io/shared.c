#include "io/shared.h"

#include <stdatomic.h>

#include "coll/coll.h"
#include "comm/argument.h"
#include "comm/region.h"
#include "io/file.h"
#include "rma/rma.h"

/* Its home is the last rank, which a scan tells the total. */
struct plait_shared_pointer {
    struct plait_comm *comm;
    _Atomic int64_t *counter; /* `own` or in `region`; NULL where the ranks share no memory */
    _Atomic int64_t own;
    struct plait_region region;
    struct plait_win *window;
};

static int home_of(const struct plait_comm *comm)
{
    return comm->size - 1;
}

static int tell_from_home(struct plait_comm *comm, void *data, int64_t bytes)
{
    struct plait_view view = plait_view_of_bytes(data, bytes);
    return plait_coll_bcast(&view, home_of(comm), comm, PLAIT_FORM_BLOCKING, NULL);
}

/* Whether every rank could map the counter. */
static bool share_memory(struct plait_shared_pointer *pointer)
{
    struct plait_comm *comm = pointer->comm;
    bool is_home = comm->rank == home_of(comm);
    bool near = plait_region_neighbours(comm->group, NULL) == comm->size;
    bool mapped = is_home && near && !plait_region_create(sizeof(int64_t), &pointer->region);
    struct plait_region_token token = pointer->region.token;
    if (!tell_from_home(comm, &token, sizeof token) && !is_home && near && token.size)
        mapped = !plait_region_attach(token, &pointer->region);
    if (!plait_file_agree(comm, PLAIT_OK, "sharing memory", mapped) && mapped)
        pointer->counter = pointer->region.base;
    return pointer->counter;
}

static int open_window(struct plait_shared_pointer *pointer)
{
    struct plait_comm *comm = pointer->comm;
    void *base;
    int error = plait_win_allocate(comm->rank == home_of(comm) ? sizeof(int64_t) : 0, 1, NULL, comm,
                                   &base, &pointer->window);
    return error ? error : plait_win_lock_all(PLAIT_MODE_NOCHECK, pointer->window);
}

int plait_shared_open(struct plait_comm *comm, struct plait_shared_pointer **out)
{
    struct plait_shared_pointer *pointer = plait_allocate(1, sizeof *pointer, "a file pointer");
    int error = plait_file_agree(comm, pointer ? PLAIT_OK : PLAIT_ERR_NO_MEM, "", 0);
    if (error || !pointer) {
        free(pointer);
        return error;
    }
    *out = pointer;
    pointer->comm = comm;
    if (comm->size == 1)
        pointer->counter = &pointer->own;
    return pointer->counter || share_memory(pointer) ? PLAIT_OK : open_window(pointer);
}

int plait_shared_close(struct plait_shared_pointer *pointer)
{
    int error = pointer->window ? plait_win_unlock_all(pointer->window) : PLAIT_OK;
    if (pointer->window && !error)
        error = plait_win_free(&pointer->window);
    plait_region_release(&pointer->region);
    free(pointer);
    return error;
}

static int update_window(struct plait_shared_pointer *pointer, int op, int64_t operand,
                         int64_t *before)
{
    struct plait_view origin = plait_view_make(&operand, 1, PLAIT_INT64_T);
    struct plait_view result = plait_view_make(before, 1, PLAIT_INT64_T);
    int home = home_of(pointer->comm);
    int error = plait_rma_fetch_and_op(&origin, &result, home, 0,
                                       plait_object_find(op, PLAIT_KIND_OP), pointer->window);
    return error ? error : plait_win_flush(home, pointer->window);
}

int plait_shared_advance(struct plait_shared_pointer *pointer, int64_t step, int64_t *before)
{
    if (!pointer->counter)
        return update_window(pointer, PLAIT_SUM, step, before);
    *before = atomic_fetch_add(pointer->counter, step);
    return PLAIT_OK;
}

int plait_shared_advance_in_order(struct plait_shared_pointer *pointer, int64_t step,
                                  int64_t *before)
{
    struct plait_comm *comm = pointer->comm;
    int64_t through = 0, start = 0;
    struct plait_view send = plait_view_make(&step, 1, PLAIT_INT64_T);
    struct plait_view recv = plait_view_make(&through, 1, PLAIT_INT64_T);
    int error = plait_coll_scan(&send, &recv, plait_object_find(PLAIT_SUM, PLAIT_KIND_OP), comm,
                                PLAIT_FORM_BLOCKING, NULL);
    if (!error && comm->rank == home_of(comm))
        error = plait_shared_advance(pointer, through, &start);
    if (!error)
        error = tell_from_home(comm, &start, sizeof start);
    if (!error && __builtin_add_overflow(start, through - step, before))
        *before = INT64_MAX;
    return error;
}

int plait_shared_set(struct plait_shared_pointer *pointer, int64_t value)
{
    struct plait_comm *comm = pointer->comm;
    int error = PLAIT_OK;
    if (comm->rank == home_of(comm) && pointer->counter)
        atomic_store(pointer->counter, value);
    else if (comm->rank == home_of(comm))
        error = update_window(pointer, PLAIT_REPLACE, value, &(int64_t){0});
    return plait_file_agree(comm, error, "", 0);
}
