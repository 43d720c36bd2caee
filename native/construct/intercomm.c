/* Joining two groups into an intercommunicator, and merging its sides. */
#include "coll/coll.h"
#include "construct/construct.h"
#include "construct/context.h"
#include "construct/introduce.h"
#include "p2p/p2p.h"

/* The leaders' line to each other. */
struct bridge {
    struct plait_line line;
    struct plait_comm *comm;
    int leader, tag;
    bool speaks_first; /* a blocking send may wait for its receive, so they take turns */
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

static int trade(struct plait_line *line, const void *ours, size_t our_size, void *theirs,
                 size_t their_size)
{
    const struct bridge *bridge = plait_container_of(line, struct bridge, line);
    const enum plait_channel channel = PLAIT_CHANNEL_LEADERS;
    struct plait_view out = plait_view_of_bytes(ours, (int64_t)our_size);
    struct plait_view in = plait_view_of_bytes(theirs, (int64_t)their_size);
    int error = PLAIT_OK;
    if (bridge->speaks_first)
        error = plait_p2p_send_on(channel, &out, bridge->leader, bridge->tag, bridge->comm);
    if (!error)
        error = plait_p2p_recv_on(channel, &in, bridge->leader, bridge->tag, bridge->comm);
    if (!error && !bridge->speaks_first)
        error = plait_p2p_send_on(channel, &out, bridge->leader, bridge->tag, bridge->comm);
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
    struct bridge bridge = {.line = {.trade = trade, .refuses_overlap = true},
                            .comm = peer_comm,
                            .leader = remote_leader,
                            .tag = tag};
    if (local_comm->rank == local_leader)
        bridge.line.error = open_bridge(&bridge, local_comm);
    return plait_introduce(local_comm, local_leader, &bridge.line, newintercomm);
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
    error = plait_context_make_stranded(intercomm, merged, NULL, context, newintracomm);
    plait_group_free(&merged);
    return error;
}
