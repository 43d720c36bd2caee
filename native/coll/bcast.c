#include "coll/check.h"
#include "coll/decide.h"
#include "coll/leaders.h"
#include "coll/tree.h"

/* One round; (p - 1) n bytes. */
void plait_coll_bcast_flat(struct plait_schedule *schedule, const struct plait_view *view, int root,
                           const struct plait_team *team)
{
    if (team->rank == root)
        plait_coll_send_to_others(schedule, view, team);
    else
        plait_schedule_recv(schedule, view, root);
}

/* log p rounds; n log p bytes. */
static void binomial(struct plait_schedule *schedule, const struct plait_view *view, int root,
                     const struct plait_team *team)
{
    struct plait_tree tree;
    plait_tree_find(team, root, &tree);
    if (team->rank != root) {
        plait_schedule_recv(schedule, view, tree.parent);
        plait_schedule_fence(schedule);
    }
    for (int i = tree.child_count - 1; i >= 0; i--)
        plait_schedule_send(schedule, view, tree.children[i].root);
}

/* p rounds; 2n bytes. Ranks may use different datatypes, so the blocks are cut from the stream of
 * bytes, and data with gaps pass through scratch memory. */
static void scatter_allgather(struct plait_schedule *schedule, const struct plait_view *view,
                              int root, const struct plait_team *team)
{
    bool staged = !view->type->dense, is_root = team->rank == root;
    struct plait_view stream = plait_coll_bytes(view->base, plait_view_bytes(view));
    stream.memory = view->memory;
    if (staged)
        stream = plait_coll_scratch_bytes(schedule, stream.count);
    if (staged && is_root)
        plait_schedule_copy(schedule, view, &stream);

    struct plait_split blocks = plait_split_evenly(&stream, team->size);
    struct plait_view own = plait_split_block(&blocks, team->rank);
    plait_coll_scatter_flat(schedule, &blocks, is_root ? NULL : &own, root, team);
    plait_schedule_fence(schedule);
    plait_coll_allgather_ring(schedule, NULL, &blocks, root, team);

    if (staged && !is_root) {
        plait_schedule_fence(schedule);
        plait_schedule_copy(schedule, &stream, view);
    }
}

/* One round; the root copies n bytes into shared memory, and each other rank out of it. */
static void shared(struct plait_schedule *schedule, const struct plait_view *view, int root,
                   const struct plait_team *team)
{
    struct plait_view data = team->rank == root ? plait_coll_stage(schedule, view) : *view;
    plait_coll_bcast_flat(schedule, &data, root, team);
}

void plait_coll_bcast_within(struct plait_schedule *schedule, const struct plait_view *view,
                             int root, const struct plait_team *team)
{
    enum plait_algorithm algorithm =
        plait_coll_decide(PLAIT_COLL_BCAST, team, plait_view_bytes(view));
    if (algorithm == PLAIT_ALGORITHM_FLAT)
        plait_coll_bcast_flat(schedule, view, root, team);
    else if (algorithm == PLAIT_ALGORITHM_BINOMIAL)
        binomial(schedule, view, root, team);
    else if (algorithm == PLAIT_ALGORITHM_SHARED)
        shared(schedule, view, root, team);
    else if (algorithm == PLAIT_ALGORITHM_LEADERS)
        plait_coll_bcast_by_leaders(schedule, view, root, team);
    else
        scatter_allgather(schedule, view, root, team);
}

static void within_group(struct plait_schedule *schedule, const struct plait_view *view, int root,
                         const struct plait_comm *comm)
{
    struct plait_team team = plait_team_of(comm);
    plait_coll_bcast_within(schedule, view, root, &team);
}

void plait_coll_add_bcast(struct plait_schedule *schedule, const struct plait_view *view, int root,
                          const struct plait_comm *comm)
{
    within_group(schedule, view, root, comm);
    plait_schedule_fence(schedule);
}

/* The root sends to the other group's leader, which broadcasts. */
static void across(struct plait_schedule *schedule, const struct plait_view *view, int root,
                   const struct plait_comm *comm)
{
    if (root == PLAIT_ROOT) {
        plait_schedule_send(schedule, view, 0);
        return;
    }
    if (comm->rank == 0) {
        plait_schedule_recv(schedule, view, root);
        plait_schedule_fence(schedule);
    }
    plait_schedule_set_local(schedule, true);
    within_group(schedule, view, 0, comm);
}

int plait_coll_bcast(const struct plait_view *view, int root, struct plait_comm *comm,
                     enum plait_form form, int *request)
{
    static const struct plait_view_names names = {"buffer", "count", "datatype"};
    int error = plait_coll_check_root(root, comm);
    if (!error && root != PLAIT_PROC_NULL)
        error = plait_view_check(view, &names);
    if (error)
        return error;

    struct plait_schedule *schedule = plait_schedule_begin(comm, NULL, form);
    if (!schedule)
        return PLAIT_ERR_NO_MEM;
    plait_schedule_set_exact(schedule, true);
    if (!comm->is_inter)
        within_group(schedule, view, root, comm);
    else if (root != PLAIT_PROC_NULL)
        across(schedule, view, root, comm);
    return plait_schedule_run(schedule, request);
}
