#include "coll/check.h"
#include "coll/decide.h"
#include "coll/leaders.h"
#include "coll/tree.h"

void plait_coll_reduce_arrivals(struct plait_schedule *schedule, const struct plait_view *operand,
                                const struct plait_view *result, const struct plait_team *team)
{
    /* The sum starts as the last rank's operand, and grows to the left. */
    int last = team->size - 1;
    bool displaced = operand == result && team->rank != last;
    struct plait_view sum =
        displaced ? plait_schedule_scratch(schedule, result->count, result->type) : *result;
    struct plait_split packed = plait_coll_scratch_blocks(schedule, last, plait_view_bytes(result));
    for (int rank = 0; rank < last; rank++)
        if (rank != team->rank)
            plait_coll_recv_block(schedule, &packed, rank, rank);
    if (team->rank != last)
        plait_schedule_recv(schedule, &sum, last);
    else if (operand != result)
        plait_schedule_copy(schedule, operand, &sum);
    plait_schedule_fence(schedule);

    bool dense = result->type->dense;
    struct plait_view term = {NULL, result->count, result->type, NULL};
    if (!dense)
        term = plait_schedule_scratch(schedule, result->count, result->type);
    for (int rank = last - 1; rank >= 0; rank--) {
        struct plait_view arrived = plait_split_block(&packed, rank);
        if (dense)
            term.base = arrived.base;
        else if (rank != team->rank)
            plait_schedule_copy(schedule, &arrived, &term);
        plait_schedule_reduce(schedule, rank == team->rank ? operand : &term, &sum);
    }
    if (displaced)
        plait_schedule_copy(schedule, &sum, result);
}

/* One round; (p - 1) n bytes, and as much scratch memory at the root. */
void plait_coll_reduce_flat(struct plait_schedule *schedule, const struct plait_view *operand,
                            const struct plait_view *result, int root,
                            const struct plait_team *team)
{
    if (team->rank == root)
        plait_coll_reduce_arrivals(schedule, operand, result, team);
    else
        plait_schedule_send(schedule, operand, root);
}

/* log p rounds; n log p bytes. The result has the same bits whichever rank is the root. */
static void binomial(struct plait_schedule *schedule, const struct plait_view *operand,
                     const struct plait_view *result, int root, const struct plait_team *team)
{
    struct plait_tree tree;
    struct plait_view partial;
    plait_tree_find(team, root, &tree);
    if (team->rank != root && tree.child_count > 0) {
        partial = plait_schedule_scratch(schedule, operand->count, operand->type);
        result = &partial;
    }
    for (int i = 0; i < tree.child_count; i++) {
        int child = tree.children[i].root;
        plait_schedule_recv_reduce(schedule, operand, result, child, child < team->rank);
        plait_schedule_fence(schedule);
        operand = result;
    }
    if (team->rank != root)
        plait_schedule_send(schedule, operand, tree.parent);
    else if (operand != result)
        plait_schedule_copy(schedule, operand, result);
}

/* A reduce-scatter and a gather: 2n bytes; p rounds if pairwise, and otherwise two. */
static void scatter_gather(struct plait_schedule *schedule, bool pairwise,
                           const struct plait_view *operand, const struct plait_view *result,
                           int root, const struct plait_team *team)
{
    bool is_root = team->rank == root;
    struct plait_split operands = plait_split_evenly(operand, team->size);
    struct plait_split results = is_root ? plait_split_evenly(result, team->size) : operands;
    struct plait_view own = plait_split_block(&results, team->rank);
    if (!is_root)
        own = plait_schedule_scratch(schedule, own.count, own.type);
    (pairwise ? plait_coll_reduce_scatter_pairwise
              : plait_coll_reduce_scatter_direct)(schedule, &operands, &own, team);

    /* In place too: a rank has read its block of the root's operand before it sends the result. */
    plait_coll_gather_flat(schedule, is_root ? NULL : &own, &results, root, team);
    plait_schedule_settle(schedule);
}

struct plait_view plait_coll_reduce_to_leader(struct plait_schedule *schedule,
                                              const struct plait_view *operand,
                                              const struct plait_comm *comm)
{
    struct plait_view sum =
        plait_schedule_scratch(schedule, comm->rank == 0 ? operand->count : 0, operand->type);
    if (comm->is_inter)
        plait_schedule_set_local(schedule, true);
    struct plait_team team = plait_team_of(comm);
    binomial(schedule, operand, &sum, 0, &team);
    plait_schedule_fence(schedule);
    return sum;
}

void plait_coll_reduce_across(struct plait_schedule *schedule, const struct plait_view *operand,
                              const struct plait_view *result, const struct plait_comm *comm)
{
    struct plait_view sum = plait_coll_reduce_to_leader(schedule, operand, comm);
    if (comm->rank != 0)
        return;
    plait_schedule_set_local(schedule, false);
    plait_schedule_send(schedule, &sum, 0);
    plait_schedule_recv(schedule, result, 0);
    plait_schedule_fence(schedule);
    plait_schedule_set_local(schedule, true);
}

void plait_coll_reduce_within(struct plait_schedule *schedule, const struct plait_view *operand,
                              const struct plait_view *result, int root,
                              const struct plait_team *team)
{
    enum plait_algorithm algorithm =
        plait_coll_decide(PLAIT_COLL_REDUCE, team, plait_view_bytes(operand));
    if (algorithm == PLAIT_ALGORITHM_BINOMIAL)
        binomial(schedule, operand, result, root, team);
    else if (algorithm == PLAIT_ALGORITHM_FLAT)
        plait_coll_reduce_flat(schedule, operand, result, root, team);
    else if (algorithm == PLAIT_ALGORITHM_LEADERS)
        plait_coll_reduce_by_leaders(schedule, operand, result, root, team);
    else
        scatter_gather(schedule, algorithm == PLAIT_ALGORITHM_PAIRWISE, operand, result, root,
                       team);
}

/* The group without the root reduces to its leader, which sends the result on. */
static void send_across(struct plait_schedule *schedule, const struct plait_view *operand, int root,
                        const struct plait_comm *comm)
{
    struct plait_view sum = plait_coll_reduce_to_leader(schedule, operand, comm);
    plait_schedule_set_local(schedule, false);
    if (comm->rank == 0)
        plait_schedule_send(schedule, &sum, root);
}

static int check(const struct plait_view *send, const struct plait_view *recv,
                 const struct plait_op *op, int root, const struct plait_comm *comm)
{
    int error = plait_coll_check_root(root, comm);
    if (error || root == PLAIT_PROC_NULL)
        return error;
    if (plait_coll_is_root(root, comm))
        return plait_coll_check_reduction(comm->is_inter ? recv : send, recv, op);
    error = plait_view_check(send, &plait_coll_operand_names);
    return error ? error : plait_coll_check_op(op, send->type);
}

int plait_coll_reduce(const struct plait_view *send, const struct plait_view *recv,
                      struct plait_op *op, int root, struct plait_comm *comm, enum plait_form form,
                      int *request)
{
    if (root == comm->rank && plait_coll_is_in_place(send, comm))
        send = recv;
    int error = check(send, recv, op, root, comm);
    if (error)
        return error;

    struct plait_schedule *schedule = plait_schedule_begin(comm, op, form);
    if (!schedule)
        return PLAIT_ERR_NO_MEM;
    if (!comm->is_inter) {
        struct plait_team team = plait_team_reducing(comm, op);
        plait_coll_reduce_within(schedule, send, recv, root, &team);
    } else if (root == PLAIT_ROOT) {
        plait_schedule_recv(schedule, recv, 0);
    } else if (root != PLAIT_PROC_NULL) {
        send_across(schedule, send, root, comm);
    }
    return plait_schedule_run(schedule, request);
}
