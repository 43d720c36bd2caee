#include "construct/context.h"

#include "coll/coll.h"
#include "p2p/p2p.h"

bool plait_context_is_ours(const struct plait_comm *comm)
{
    return !plait_name_precedes(plait_group_name(comm->peers, 0), plait_group_name(comm->group, 0));
}

void plait_context_add_share(struct plait_schedule *schedule, const struct plait_comm *comm,
                             uint64_t *context)
{
    struct plait_view view = plait_view_of_bytes(context, sizeof *context);
    *context = plait_comm_mint_context();
    if (comm->is_inter) {
        if (comm->rank == 0 && plait_context_is_ours(comm))
            plait_schedule_send(schedule, &view, 0);
        else if (comm->rank == 0)
            plait_schedule_recv(schedule, &view, 0);
        plait_schedule_fence(schedule);
        plait_schedule_set_local(schedule, true);
    }
    plait_coll_add_bcast(schedule, &view, 0, comm);
}

int plait_context_share(struct plait_comm *comm, uint64_t *context)
{
    if (!comm->is_inter) {
        struct plait_view view = plait_view_of_bytes(context, sizeof *context);
        *context = plait_comm_mint_context();
        return plait_coll_bcast(&view, 0, comm, PLAIT_FORM_BLOCKING, NULL);
    }
    struct plait_schedule *schedule = plait_schedule_begin(comm, NULL, PLAIT_FORM_BLOCKING);
    if (!schedule)
        return PLAIT_ERR_NO_MEM;
    plait_context_add_share(schedule, comm, context);
    return plait_schedule_run(schedule, NULL);
}

/* Across an intercommunicator each side hears only of the other, so it takes a second round. */
static int agree(struct plait_comm *comm, uint8_t *consent)
{
    int error = PLAIT_OK;
    for (int round = 0; round <= comm->is_inter && !error; round++) {
        uint8_t own = *consent;
        struct plait_view send = plait_view_of_bytes(&own, 1);
        struct plait_view recv = plait_view_of_bytes(consent, 1);
        error = plait_coll_allreduce(&send, &recv, plait_object_find(PLAIT_BAND, PLAIT_KIND_OP),
                                     comm, PLAIT_FORM_BLOCKING, NULL);
        *consent &= own;
    }
    return error;
}

int plait_context_make_stranded(const struct plait_comm *parent, struct plait_group *group,
                                struct plait_group *remote, uint64_t context,
                                struct plait_comm **out)
{
    struct plait_comm *comm;
    int error = plait_comm_make(parent, group, remote, context, &comm);
    if (error)
        return error;
    unsigned strand = plait_comm_proposed_strand(comm);
    if (plait_unlikely(strand) && !comm->spans_jobs) {
        uint8_t consent = plait_p2p_open_strand(strand);
        error = agree(comm, &consent);
        if (!error && consent)
            error = plait_comm_move_to_strand(comm, strand);
    }
    return plait_context_deliver(error, comm, out);
}

int plait_context_make_comm(struct plait_comm *comm, struct plait_group *group,
                            struct plait_comm **newcomm)
{
    uint64_t context;
    int error = plait_context_share(comm, &context);
    *newcomm = NULL;
    if (error || group->rank == PLAIT_UNDEFINED)
        return error;
    return plait_context_make_stranded(comm, group, NULL, context, newcomm);
}

int plait_context_deliver(int error, struct plait_comm *made, struct plait_comm **newcomm)
{
    if (error && made)
        plait_object_release(&made->object);
    *newcomm = error ? NULL : made;
    return error;
}

int plait_context_check_tag(int tag)
{
    if (tag < 0)
        return plait_fail(PLAIT_ERR_TAG, "tag is %d; it must be 0 to %d", tag, PLAIT_LARGEST_TAG);
    return PLAIT_OK;
}
