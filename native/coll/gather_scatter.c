/* A scatter is a gather run backwards, so the two are written as one. */
#include <string.h>

#include "coll/check.h"
#include "coll/decide.h"
#include "coll/leaders.h"
#include "coll/tree.h"

/* The longest listed block that goes through a tree. */
#define SLOT 64

struct direction {
    enum plait_collective repeated, listed;
    const struct plait_split_names *own_names, *repeated_names, *listed_names;

    /* What a rank does with data that it trades with its parent, and with a child. */
    void (*with_parent)(struct plait_schedule *, const struct plait_view *, int rank);
    void (*with_child)(struct plait_schedule *, const struct plait_view *, int rank);
};

static const struct direction gathering = {
    PLAIT_COLL_GATHER,       PLAIT_COLL_GATHERV,  &plait_coll_send_names, &plait_coll_recv_names,
    &plait_coll_recvv_names, plait_schedule_send, plait_schedule_recv,
};
static const struct direction scattering = {
    PLAIT_COLL_SCATTER,      PLAIT_COLL_SCATTERV, &plait_coll_recv_names, &plait_coll_send_names,
    &plait_coll_sendv_names, plait_schedule_recv, plait_schedule_send,
};

static void copy_own(struct plait_schedule *schedule, const struct direction *direction,
                     const struct plait_view *own, const struct plait_split *blocks, int index)
{
    if (!own)
        return;
    struct plait_view block = plait_split_block(blocks, index);
    if (direction == &gathering)
        plait_schedule_copy(schedule, own, &block);
    else
        plait_schedule_copy(schedule, &block, own);
}

/* The root's part of the flat algorithm. `self` is no rank on an intercommunicator. */
static void serve(struct plait_schedule *schedule, const struct direction *direction,
                  const struct plait_split *blocks, int count, int self)
{
    for (int rank = 0; rank < count; rank++) {
        if (rank == self)
            continue;
        struct plait_view block = plait_split_block(blocks, rank);
        direction->with_child(schedule, &block, rank);
    }
}

/* One round of p - 1 messages; (p - 1) n bytes for blocks of n. */
static void flat(struct plait_schedule *schedule, const struct direction *direction,
                 const struct plait_view *own, const struct plait_split *blocks, int root,
                 const struct plait_team *team)
{
    if (team->rank != root) {
        direction->with_parent(schedule, own, root);
        return;
    }
    serve(schedule, direction, blocks, team->size, root);
    copy_own(schedule, direction, own, blocks, root);
}

void plait_coll_gather_flat(struct plait_schedule *schedule, const struct plait_view *own,
                            const struct plait_split *blocks, int root,
                            const struct plait_team *team)
{
    flat(schedule, &gathering, own, blocks, root, team);
}

void plait_coll_scatter_flat(struct plait_schedule *schedule, const struct plait_split *blocks,
                             const struct plait_view *own, int root, const struct plait_team *team)
{
    flat(schedule, &scattering, own, blocks, root, team);
}

/* `blocks` are those of this rank's subtree. */
static void serve_children(struct plait_schedule *schedule, const struct direction *direction,
                           const struct plait_view *own, const struct plait_split *blocks,
                           const struct plait_tree *tree)
{
    for (int i = tree->child_count - 1; i >= 0; i--) {
        const struct plait_subtree *child = &tree->children[i];
        struct plait_view range =
            plait_split_range(blocks, child->first - tree->own.first, child->count);
        direction->with_child(schedule, &range, child->root);
    }
    copy_own(schedule, direction, own, blocks, tree->own.root - tree->own.first);
}

/* log p rounds of one message; (p - 1) n bytes. Inner ranks hold their subtree's blocks packed. */
static void binomial(struct plait_schedule *schedule, const struct direction *direction,
                     const struct plait_view *own, const struct plait_split *blocks, int root,
                     const struct plait_team *team)
{
    struct plait_tree tree;
    plait_tree_find(team, root, &tree);
    if (team->rank == root) {
        serve_children(schedule, direction, own, blocks, &tree);
        return;
    }
    if (tree.child_count == 0) {
        direction->with_parent(schedule, own, tree.parent);
        return;
    }
    struct plait_split held =
        plait_coll_scratch_blocks(schedule, tree.own.count, plait_view_bytes(own));
    struct plait_view all = plait_split_range(&held, 0, tree.own.count);
    if (direction == &gathering) {
        serve_children(schedule, direction, own, &held, &tree);
        plait_schedule_fence(schedule);
        plait_schedule_send(schedule, &all, tree.parent);
    } else {
        plait_schedule_recv(schedule, &all, tree.parent);
        plait_schedule_fence(schedule);
        serve_children(schedule, direction, own, &held, &tree);
    }
}

/* Fills a slot from its block, or the other way round, if the block is short enough. */
static void copy_slot(struct plait_schedule *schedule, bool fills, const struct plait_view *block,
                      const struct plait_split *slots, int index)
{
    struct plait_view slot = plait_split_block(slots, index);
    slot.count = plait_view_bytes(block);
    if (slot.count <= SLOT)
        plait_schedule_copy(schedule, fills ? block : &slot, fills ? &slot : block);
}

static void copy_slots(struct plait_schedule *schedule, bool fills, const struct plait_view *own,
                       const struct plait_split *blocks, const struct plait_split *slots, int root,
                       const struct plait_team *team)
{
    if (team->rank != root)
        copy_slot(schedule, fills, own, slots, 0);
    for (int rank = 0; team->rank == root && rank < team->size; rank++) {
        struct plait_view block = plait_split_block(blocks, rank);
        if (rank != root)
            copy_slot(schedule, fills, &block, slots, rank);
    }
}

/* Only the root and its owner know the size of a listed block. So every rank has a slot of one size
 * in the binomial algorithm, and a block that is too long for it goes straight. */
static void binomial_listed(struct plait_schedule *schedule, const struct direction *direction,
                            const struct plait_view *own, const struct plait_split *blocks,
                            int root, const struct plait_team *team)
{
    bool is_root = team->rank == root, fills = is_root == (direction == &scattering);
    int count = is_root ? team->size : 1;
    struct plait_split slots = plait_coll_scratch_blocks(schedule, count, SLOT);
    if (!slots.view.base)
        return;
    memset(slots.view.base, 0, (size_t)count * SLOT);
    if (fills)
        copy_slots(schedule, fills, own, blocks, &slots, root, team);
    binomial(schedule, direction, is_root ? NULL : &slots.view, &slots, root, team);

    if (is_root)
        copy_own(schedule, direction, own, blocks, root);
    else if (plait_view_bytes(own) > SLOT)
        direction->with_parent(schedule, own, root);
    for (int rank = 0; is_root && rank < team->size; rank++) {
        struct plait_view block = plait_split_block(blocks, rank);
        if (rank != root && plait_view_bytes(&block) > SLOT)
            direction->with_child(schedule, &block, rank);
    }
    plait_schedule_fence(schedule);
    if (!fills)
        copy_slots(schedule, fills, own, blocks, &slots, root, team);
}

static int check(const struct direction *direction, const struct plait_view *own,
                 const struct plait_split *blocks, int root, const struct plait_comm *comm)
{
    int error = plait_coll_check_root(root, comm);
    if (error || root == PLAIT_PROC_NULL)
        return error;
    if (!plait_coll_is_root(root, comm))
        return plait_view_check(own, &direction->own_names->view);

    error = plait_coll_check_split(blocks, comm->peer_count,
                                   blocks->listed ? direction->listed_names
                                                  : direction->repeated_names);
    if (error || comm->is_inter || plait_view_is_in_place(own))
        return error;
    struct plait_view block = plait_split_block(blocks, root);
    error = plait_view_check(own, &direction->own_names->view);
    return error ? error : plait_coll_check_own_block(own, &block);
}

static void within_group(struct plait_schedule *schedule, const struct direction *direction,
                         const struct plait_view *own, const struct plait_split *blocks, int root,
                         const struct plait_comm *comm)
{
    struct plait_team team = plait_team_of(comm);
    enum plait_algorithm algorithm =
        blocks->listed
            ? plait_coll_decide(direction->listed, &team, 0)
            : plait_coll_decide(direction->repeated, &team,
                                plait_view_bytes(comm->rank == root ? &blocks->view : own));
    if (team.rank == root && plait_view_is_in_place(own))
        own = NULL;
    if (algorithm == PLAIT_ALGORITHM_FLAT)
        flat(schedule, direction, own, blocks, root, &team);
    else if (algorithm == PLAIT_ALGORITHM_BINOMIAL)
        (blocks->listed ? binomial_listed : binomial)(schedule, direction, own, blocks, root,
                                                      &team);
    else if (direction == &gathering)
        plait_coll_gather_by_leaders(schedule, own, blocks, root, &team);
    else
        plait_coll_scatter_by_leaders(schedule, blocks, own, root, &team);
}

static int run(const struct direction *direction, const struct plait_view *own,
               struct plait_split blocks, int root, struct plait_comm *comm, enum plait_form form,
               int *request)
{
    int error = check(direction, own, &blocks, root, comm);
    if (error)
        return error;

    struct plait_schedule *schedule = plait_schedule_begin(comm, NULL, form);
    if (!schedule)
        return PLAIT_ERR_NO_MEM;
    plait_schedule_set_exact(schedule, !blocks.listed);
    if (!comm->is_inter)
        within_group(schedule, direction, own, &blocks, root, comm);
    else if (root == PLAIT_ROOT)
        serve(schedule, direction, &blocks, comm->peer_count, PLAIT_PROC_NULL);
    else if (root != PLAIT_PROC_NULL)
        direction->with_parent(schedule, own, root);
    return plait_schedule_run(schedule, request);
}

int plait_coll_gather(const struct plait_view *send, const struct plait_view *recv, int root,
                      struct plait_comm *comm, enum plait_form form, int *request)
{
    return run(&gathering, send, plait_split_repeated(recv), root, comm, form, request);
}

int plait_coll_gatherv(const struct plait_view *send, const struct plait_blocks *recv, int root,
                       struct plait_comm *comm, enum plait_form form, int *request)
{
    return run(&gathering, send, plait_split_listed(recv), root, comm, form, request);
}

int plait_coll_scatter(const struct plait_view *send, const struct plait_view *recv, int root,
                       struct plait_comm *comm, enum plait_form form, int *request)
{
    return run(&scattering, recv, plait_split_repeated(send), root, comm, form, request);
}

int plait_coll_scatterv(const struct plait_blocks *send, const struct plait_view *recv, int root,
                        struct plait_comm *comm, enum plait_form form, int *request)
{
    return run(&scattering, recv, plait_split_listed(send), root, comm, form, request);
}
