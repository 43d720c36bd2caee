/* In costs, n is the size of the whole result. */
#include "coll/check.h"
#include "coll/decide.h"
#include "coll/leaders.h"

/* Adds the first round's local copy. It follows the transfers, so that they start first. */
static void place_own(struct plait_schedule *schedule, const struct plait_view *own,
                      const struct plait_split *blocks, const struct plait_team *team)
{
    if (!own)
        return;
    struct plait_view block = plait_split_block(blocks, team->rank);
    plait_schedule_copy(schedule, own, &block);
}

static void exchange(struct plait_schedule *schedule, const struct plait_view *block,
                     const struct plait_split *blocks, const struct plait_team *team)
{
    plait_coll_send_to_others(schedule, block, team);
    for (int distance = 1; distance < team->size; distance++) {
        int source = plait_ring_before(team->rank, distance, team->size);
        plait_coll_recv_block(schedule, blocks, source, source);
    }
}

/* One round of p - 1 messages; n bytes. */
void plait_coll_allgather_direct(struct plait_schedule *schedule, const struct plait_view *own,
                                 const struct plait_split *blocks, const struct plait_team *team)
{
    struct plait_view block = own ? *own : plait_split_block(blocks, team->rank);
    exchange(schedule, &block, blocks, team);
    place_own(schedule, own, blocks, team);
}

/* p - 1 rounds, between neighbours only; n bytes. */
void plait_coll_allgather_ring(struct plait_schedule *schedule, const struct plait_view *own,
                               const struct plait_split *blocks, int complete,
                               const struct plait_team *team)
{
    int rank = team->rank, size = team->size;
    int next = plait_ring_after(rank, 1, size), previous = plait_ring_before(rank, 1, size);
    place_own(schedule, own, blocks, team);
    for (int step = 0; step < size - 1; step++) {
        if (step > 0)
            plait_schedule_fence(schedule);
        if (next != complete)
            plait_coll_send_block(schedule, blocks, plait_ring_before(rank, step, size), next);
        if (rank != complete)
            plait_coll_recv_block(schedule, blocks, plait_ring_before(previous, step, size),
                                  previous);
    }
}

/* Transfers `count` blocks from block `first`: as two messages if they wrap around. */
static void
transfer_cyclic(struct plait_schedule *schedule,
                void (*transfer)(struct plait_schedule *, const struct plait_view *, int),
                const struct plait_split *blocks, int first, int count, int peer, int size)
{
    int before_end = count < size - first ? count : size - first;
    struct plait_view range = plait_split_range(blocks, first, before_end);
    transfer(schedule, &range, peer);
    if (before_end < count) {
        range = plait_split_range(blocks, 0, count - before_end);
        transfer(schedule, &range, peer);
    }
}

/* ceil(log p) rounds; n bytes. The blocks that a rank has double in each round, and arrive where
 * they belong, so nothing is rotated afterwards. */
static void bruck(struct plait_schedule *schedule, const struct plait_view *own,
                  const struct plait_split *blocks, const struct plait_team *team)
{
    int rank = team->rank, size = team->size;
    place_own(schedule, own, blocks, team);
    for (int have = 1, count; have < size; have += count) {
        count = have < size - have ? have : size - have;
        int source = plait_ring_after(rank, have, size);
        if (have > 1)
            plait_schedule_fence(schedule);
        transfer_cyclic(schedule, plait_schedule_send, blocks, rank, count,
                        plait_ring_before(rank, have, size), size);
        transfer_cyclic(schedule, plait_schedule_recv, blocks, source, count, source, size);
    }
}

/* Listed blocks may lie anywhere, so they travel packed. */
static void bruck_packed(struct plait_schedule *schedule, const struct plait_view *own,
                         const struct plait_split *blocks, const struct plait_team *team)
{
    struct plait_split packed = plait_coll_scratch_packed(schedule, blocks, NULL, team->size);
    if (!packed.starts)
        return;
    struct plait_view block = own ? *own : plait_split_block(blocks, team->rank);
    bruck(schedule, &block, &packed, team);
    plait_schedule_fence(schedule);
    for (int rank = 0; rank < team->size; rank++)
        plait_coll_copy_block(schedule, &packed, rank, blocks, rank);
}

/* One round; each rank copies its block into shared memory once, and n bytes out of it. */
static void shared(struct plait_schedule *schedule, const struct plait_view *own,
                   const struct plait_split *blocks, const struct plait_team *team)
{
    struct plait_view block = own ? *own : plait_split_block(blocks, team->rank);
    block = plait_coll_stage(schedule, &block);
    exchange(schedule, &block, blocks, team);
    place_own(schedule, own, blocks, team);
}

void plait_coll_allgather_within(struct plait_schedule *schedule, const struct plait_view *own,
                                 const struct plait_split *blocks, const struct plait_team *team)
{
    enum plait_algorithm algorithm =
        plait_coll_decide(blocks->listed ? PLAIT_COLL_ALLGATHERV : PLAIT_COLL_ALLGATHER, team,
                          plait_split_bytes(blocks, team->size));
    if (algorithm == PLAIT_ALGORITHM_DIRECT)
        plait_coll_allgather_direct(schedule, own, blocks, team);
    else if (algorithm == PLAIT_ALGORITHM_BRUCK)
        (blocks->listed ? bruck_packed : bruck)(schedule, own, blocks, team);
    else if (algorithm == PLAIT_ALGORITHM_SHARED)
        shared(schedule, own, blocks, team);
    else if (algorithm == PLAIT_ALGORITHM_LEADERS)
        plait_coll_allgather_by_leaders(schedule, own, blocks, team);
    else
        plait_coll_allgather_ring(schedule, own, blocks, PLAIT_PROC_NULL, team);
}

static void within_group(struct plait_schedule *schedule, const struct plait_view *send,
                         const struct plait_split *blocks, const struct plait_comm *comm)
{
    struct plait_team team = plait_team_of(comm);
    plait_coll_allgather_within(schedule, plait_view_is_in_place(send) ? NULL : send, blocks,
                                &team);
}

void plait_coll_add_allgather(struct plait_schedule *schedule, const struct plait_view *send,
                              const struct plait_view *recv, const struct plait_comm *comm)
{
    struct plait_split blocks = plait_split_repeated(recv);
    within_group(schedule, send, &blocks, comm);
    plait_schedule_fence(schedule);
}

/* One round, with a message for each rank of the other group. */
static void across(struct plait_schedule *schedule, const struct plait_view *send,
                   const struct plait_split *blocks, const struct plait_comm *comm)
{
    for (int rank = 0; rank < comm->peer_count; rank++)
        plait_schedule_send(schedule, send, rank);
    for (int rank = 0; rank < comm->peer_count; rank++)
        plait_coll_recv_block(schedule, blocks, rank, rank);
}

static int check(const struct plait_view *send, const struct plait_split *blocks,
                 const struct plait_comm *comm)
{
    int error =
        plait_coll_check_split(blocks, comm->peer_count,
                               blocks->listed ? &plait_coll_recvv_names : &plait_coll_recv_names);
    if (error || plait_coll_is_in_place(send, comm))
        return error;
    error = plait_view_check(send, &plait_coll_send_names.view);
    if (error || comm->is_inter)
        return error;
    struct plait_view block = plait_split_block(blocks, comm->rank);
    return plait_coll_check_own_block(send, &block);
}

static int run(const struct plait_view *send, struct plait_split blocks, struct plait_comm *comm,
               enum plait_form form, int *request)
{
    int error = check(send, &blocks, comm);
    if (error)
        return error;

    struct plait_schedule *schedule = plait_schedule_begin(comm, NULL, form);
    if (!schedule)
        return PLAIT_ERR_NO_MEM;
    plait_schedule_set_exact(schedule, !blocks.listed);
    if (comm->is_inter)
        across(schedule, send, &blocks, comm);
    else
        within_group(schedule, send, &blocks, comm);
    return plait_schedule_run(schedule, request);
}

int plait_coll_allgather(const struct plait_view *send, const struct plait_view *recv,
                         struct plait_comm *comm, enum plait_form form, int *request)
{
    return run(send, plait_split_repeated(recv), comm, form, request);
}

int plait_coll_allgatherv(const struct plait_view *send, const struct plait_blocks *recv,
                          struct plait_comm *comm, enum plait_form form, int *request)
{
    return run(send, plait_split_listed(recv), comm, form, request);
}
