/* Splitting: one all-gather of every process's wish, which carries the context too. */
#include "coll/coll.h"
#include "comm/argument.h"
#include "construct/construct.h"
#include "construct/context.h"
#include "construct/split_type.h"

struct wish {
    uint64_t context, color;
    int key;
    int rank; /* PLAIT_UNDEFINED to join nothing */
};

static int compare_wishes(const void *left, const void *right)
{
    const struct wish *a = left, *b = right;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return a->rank - b->rank;
}

/* The members of `group` that chose `color`, in the order of their keys. Reorders `wishes`. */
static int select_color(struct plait_group *group, struct wish *wishes, uint64_t color,
                        struct plait_group **out)
{
    int count = 0;
    for (int i = 0; i < group->size; i++)
        if (wishes[i].rank != PLAIT_UNDEFINED && wishes[i].color == color)
            wishes[count++] = wishes[i];
    qsort(wishes, (size_t)count, sizeof *wishes, compare_wishes);
    int *ranks = plait_allocate(count, sizeof *ranks, "a group");
    if (!ranks)
        return PLAIT_ERR_NO_MEM;
    for (int i = 0; i < count; i++)
        ranks[i] = wishes[i].rank;
    int error = plait_group_select(group, count, ranks, out);
    free(ranks);
    return error;
}

/* Fills in the local group's wishes, and after them any remote group's. */
static int gather_wishes(struct plait_comm *comm, const struct wish *own, struct wish *wishes)
{
    struct plait_view send = plait_view_of_bytes(own, sizeof *own);
    struct plait_view local = plait_view_of_bytes(wishes, sizeof *own);
    struct plait_view remote = plait_view_of_bytes(wishes + comm->size, sizeof *own);
    int error = plait_coll_allgather(&send, comm->is_inter ? &remote : &local, comm,
                                     PLAIT_FORM_BLOCKING, NULL);
    if (error || !comm->is_inter)
        return error;
    struct plait_schedule *schedule = plait_schedule_begin(comm, NULL, PLAIT_FORM_BLOCKING);
    if (!schedule)
        return PLAIT_ERR_NO_MEM;
    plait_schedule_set_local(schedule, true);
    plait_coll_add_allgather(schedule, &send, &local, comm);
    return plait_schedule_run(schedule, NULL);
}

static int grant(struct plait_comm *comm, struct wish *wishes, uint64_t color,
                 struct plait_comm **newcomm)
{
    uint64_t context = wishes[plait_context_is_ours(comm) ? 0 : comm->size].context;
    struct plait_group *local, *remote = NULL;
    int error = select_color(comm->group, wishes, color, &local);
    if (error)
        return error;
    if (comm->is_inter)
        error = select_color(comm->peers, wishes + comm->size, color, &remote);
    if (!error && (!remote || remote->size > 0))
        error = plait_context_make_stranded(comm, local, remote, context, newcomm);
    if (remote)
        plait_object_release(&remote->object);
    plait_object_release(&local->object);
    return error;
}

int plait_comm_split_by(struct plait_comm *comm, bool joins, uint64_t color, int key,
                        struct plait_comm **newcomm)
{
    struct wish own = {plait_comm_mint_context(), color, key, joins ? comm->rank : PLAIT_UNDEFINED};
    int64_t count = (int64_t)comm->size + (comm->is_inter ? comm->peer_count : 0);
    struct wish *wishes = plait_allocate(count, sizeof *wishes, "splitting a communicator");
    if (!wishes)
        return PLAIT_ERR_NO_MEM;
    *newcomm = NULL;
    int error = gather_wishes(comm, &own, wishes);
    if (!error && joins)
        error = grant(comm, wishes, color, newcomm);
    free(wishes);
    return error;
}

int plait_comm_split(struct plait_comm *comm, int color, int key, struct plait_comm **newcomm)
{
    if (color < 0 && color != PLAIT_UNDEFINED)
        return plait_fail(PLAIT_ERR_ARG, "color is %d; it must be 0 or more, or MPI_UNDEFINED",
                          color);
    return plait_comm_split_by(comm, color != PLAIT_UNDEFINED, (uint64_t)color, key, newcomm);
}
