/* Joining two groups into an intercommunicator, and merging its sides. */
#include "coll/coll.h"
#include "comm/argument.h"
#include "construct/construct.h"
#include "construct/context.h"
#include "p2p/p2p.h"

/* The leaders' line to each other. */
struct bridge {
    struct plait_comm *comm;
    int leader, tag;
    bool speaks_first; /* a blocking send may wait for its receive, so they take turns */
};

/* What one leader tells the other, and then its own group. */
struct greeting {
    uint64_t context;
    int size;
    int error; /* so that a leader's fault does not leave its group waiting */
};

static int open_bridge(struct bridge *bridge, const struct plait_comm *local_comm)
{
    const struct plait_comm *peer = bridge->comm;
    if (!peer)
        return plait_fail(PLAIT_ERR_COMM, "peer_comm is no communicator; at the local leader it "
                                          "must be one that reaches the remote leader");
    if (bridge->leader < 0 || bridge->leader >= peer->peer_count)
        return plait_fail(PLAIT_ERR_RANK, "remote_leader is %d; %s has ranks 0 to %d",
                          bridge->leader, plait_comm_label(peer), peer->peer_count - 1);
    struct plait_name other = plait_group_name(peer->peers, bridge->leader);
    if (plait_group_rank_of(local_comm->group, other) != PLAIT_UNDEFINED)
        return plait_fail(PLAIT_ERR_RANK,
                          "remote_leader is %d, which is in local_comm; the two groups must have "
                          "no process in common",
                          bridge->leader);
    bridge->speaks_first =
        plait_name_precedes(plait_group_name(local_comm->group, local_comm->rank), other);
    return plait_context_check_tag(bridge->tag);
}

static int trade(const struct bridge *bridge, struct plait_view ours, struct plait_view theirs)
{
    const enum plait_channel channel = PLAIT_CHANNEL_LEADERS;
    int error = PLAIT_OK;
    if (bridge->speaks_first)
        error = plait_p2p_send_on(channel, &ours, bridge->leader, bridge->tag, bridge->comm);
    if (!error)
        error = plait_p2p_recv_on(channel, &theirs, bridge->leader, bridge->tag, bridge->comm);
    if (!error && !bridge->speaks_first)
        error = plait_p2p_send_on(channel, &ours, bridge->leader, bridge->tag, bridge->comm);
    return error;
}

static struct plait_view view_of_names(const struct plait_name *names, int count)
{
    return plait_view_of_bytes(names, count * (int64_t)sizeof *names);
}

/* The leader's part. `*names` gets the remote group; the caller frees it, after a fault too. */
static int meet(struct bridge *bridge, const struct plait_comm *local_comm, struct greeting *theirs,
                struct plait_name **names)
{
    struct greeting ours = {plait_comm_mint_context(), local_comm->size, PLAIT_OK};
    int error = open_bridge(bridge, local_comm);
    if (!error)
        error = trade(bridge, plait_view_of_bytes(&ours, sizeof ours),
                      plait_view_of_bytes(theirs, sizeof ours));
    if (error)
        return error;
    if (bridge->speaks_first)
        theirs->context = ours.context;
    *names = plait_allocate((int64_t)theirs->size + ours.size, sizeof **names, "a remote group");
    if (!*names)
        return PLAIT_ERR_NO_MEM;
    struct plait_name *own_names = *names + theirs->size;
    for (int rank = 0; rank < ours.size; rank++)
        own_names[rank] = plait_group_name(local_comm->group, rank);
    return trade(bridge, view_of_names(own_names, ours.size), view_of_names(*names, theirs->size));
}

static int tell_group(struct plait_comm *local_comm, int leader, struct greeting *theirs,
                      struct plait_name **names)
{
    struct plait_view view = plait_view_of_bytes(theirs, sizeof *theirs);
    int error = plait_coll_bcast(&view, leader, local_comm, PLAIT_FORM_BLOCKING, NULL);
    if (error)
        return error;
    if (theirs->error && local_comm->rank != leader)
        return plait_fail(theirs->error,
                          "the local leader, rank %d, could not reach the remote one; check its "
                          "peer_comm, remote_leader and tag",
                          leader);
    if (theirs->error)
        return theirs->error;
    if (!*names)
        *names = plait_allocate(theirs->size, sizeof **names, "a remote group");
    if (!*names)
        return PLAIT_ERR_NO_MEM;
    view = view_of_names(*names, theirs->size);
    return plait_coll_bcast(&view, leader, local_comm, PLAIT_FORM_BLOCKING, NULL);
}

static int make_intercomm(struct plait_comm *local_comm, const struct greeting *theirs,
                          const struct plait_name *names, struct plait_comm **newintercomm)
{
    for (int i = 0; i < theirs->size; i++) {
        int rank = plait_group_rank_of(local_comm->group, names[i]);
        if (rank != PLAIT_UNDEFINED)
            return plait_fail(PLAIT_ERR_COMM,
                              "rank %d of local_comm is in the remote group too; the two groups "
                              "must have no process in common",
                              rank);
    }
    struct plait_group *remote;
    int error = plait_group_from_names(names, theirs->size, &remote);
    if (error)
        return error;
    error = plait_comm_make(local_comm, local_comm->group, remote, theirs->context, newintercomm);
    plait_object_release(&remote->object);
    return error;
}

int plait_intercomm_create(struct plait_comm *local_comm, int local_leader,
                           struct plait_comm *peer_comm, int remote_leader, int tag,
                           struct plait_comm **newintercomm)
{
    int error = plait_comm_check_intra(local_comm, "local_comm");
    if (!error)
        error = plait_comm_check_rank(local_comm, local_leader, "local_leader");
    if (error)
        return error;
    struct bridge bridge = {.comm = peer_comm, .leader = remote_leader, .tag = tag};
    struct greeting theirs = {0};
    struct plait_name *names = NULL;
    if (local_comm->rank == local_leader)
        theirs.error = meet(&bridge, local_comm, &theirs, &names);
    error = tell_group(local_comm, local_leader, &theirs, &names);
    if (!error)
        error = make_intercomm(local_comm, &theirs, names, newintercomm);
    free(names);
    return error;
}

/* Learns the context, and `high` as rank 0 of each side gave it: first ours, then theirs. */
static int agree_on_merge(struct plait_comm *intercomm, int highs[2], uint64_t *context)
{
    struct plait_schedule *schedule = plait_schedule_begin(intercomm, NULL, PLAIT_FORM_BLOCKING);
    if (!schedule)
        return PLAIT_ERR_NO_MEM;
    struct plait_view both = plait_view_of_bytes(highs, 2 * sizeof *highs);
    if (intercomm->rank == 0) {
        struct plait_view ours = plait_view_of_bytes(&highs[0], sizeof *highs);
        struct plait_view theirs = plait_view_of_bytes(&highs[1], sizeof *highs);
        plait_schedule_recv(schedule, &theirs, 0);
        plait_schedule_send(schedule, &ours, 0);
    }
    plait_context_add_share(schedule, intercomm, context);
    plait_coll_add_bcast(schedule, &both, 0, intercomm);
    return plait_schedule_run(schedule, NULL);
}

int plait_intercomm_merge(struct plait_comm *intercomm, int high, struct plait_comm **newintracomm)
{
    int highs[2] = {high != 0};
    uint64_t context;
    int error = plait_comm_check_inter(intercomm, "intercomm");
    if (!error)
        error = agree_on_merge(intercomm, highs, &context);
    if (error)
        return error;
    bool ours_first = highs[0] == highs[1] ? plait_context_is_ours(intercomm) : !highs[0];
    struct plait_group *ours = intercomm->group, *theirs = intercomm->peers, *merged;
    error = ours_first ? plait_group_union(ours, theirs, &merged)
                       : plait_group_union(theirs, ours, &merged);
    if (error)
        return error;
    error = plait_comm_make(intercomm, merged, NULL, context, newintracomm);
    plait_group_free(&merged);
    return error;
}
