/* Communicators for a group that the program gives. */
#include "construct/construct.h"
#include "construct/context.h"
#include "p2p/p2p.h"

static int rank_in_comm(const struct plait_comm *comm, const struct plait_group *group, int rank)
{
    return plait_group_rank_of(comm->group, plait_group_name(group, rank));
}

static int check_subset(const struct plait_comm *comm, const struct plait_group *group)
{
    for (int rank = 0; group != comm->group && rank < group->size; rank++)
        if (rank_in_comm(comm, group, rank) == PLAIT_UNDEFINED)
            return plait_fail(PLAIT_ERR_GROUP,
                              "group must be part of the group of %s; its rank %d is not",
                              plait_comm_label(comm), rank);
    return PLAIT_OK;
}

int plait_comm_create(struct plait_comm *comm, struct plait_group *group,
                      struct plait_comm **newcomm)
{
    int error = check_subset(comm, group);
    if (error)
        return error;
    if (comm->is_inter) /* neither side knows the other's group */
        return plait_comm_split(comm, group->rank == PLAIT_UNDEFINED ? PLAIT_UNDEFINED : 0,
                                group->rank, newcomm);
    return plait_context_make_comm(comm, group, newcomm);
}

/* Passes the context down a binomial tree of the group's members; the others take no part. */
static int spread_context(struct plait_comm *comm, const struct plait_group *group, int tag,
                          uint64_t *context)
{
    struct plait_view view = plait_view_of_bytes(context, sizeof *context);
    int rank = group->rank, error = PLAIT_OK;
    int64_t span = 1;
    while (span < group->size && !(rank & span))
        span *= 2;
    if (rank > 0)
        error = plait_p2p_recv_on(PLAIT_CHANNEL_GROUP, &view,
                                  rank_in_comm(comm, group, (int)(rank - span)), tag, comm);
    /* A member of another job may have died. Those below it get 0, which is never minted. */
    if (error)
        *context = 0;
    else if (!*context)
        error = plait_fail(PLAIT_ERR_PROC_ABORTED, "a member of group has ended");
    while ((span /= 2) > 0) {
        if (rank + span >= group->size)
            continue;
        int fault = plait_p2p_send_on(PLAIT_CHANNEL_GROUP, &view,
                                      rank_in_comm(comm, group, (int)(rank + span)), tag, comm);
        error = fault ? fault : error;
    }
    return error;
}

int plait_comm_create_group(struct plait_comm *comm, struct plait_group *group, int tag,
                            struct plait_comm **newcomm)
{
    int error = plait_comm_check_intra(comm, "comm");
    if (!error)
        error = plait_context_check_tag(tag);
    if (!error)
        error = check_subset(comm, group);
    *newcomm = NULL;
    if (error || group->rank == PLAIT_UNDEFINED)
        return error;
    uint64_t context = plait_comm_mint_context();
    error = spread_context(comm, group, tag, &context);
    return error ? error : plait_context_make_stranded(comm, group, NULL, context, newcomm);
}
