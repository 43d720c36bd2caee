#include "coll/check.h"
#include "coll/decide.h"
#include "coll/steps.h"
#include "coll/tree.h"

void plait_coll_reduce_arrivals(struct plait_schedule *schedule, const struct plait_view *operand,
                                const struct plait_view *result, const struct plait_comm *comm)
{
    /* The sum starts as the last rank's operand, and grows to the left. */
    int last = comm->size - 1;
    bool displaced = operand == result && comm->rank != last;
    struct plait_view sum =
        displaced ? plait_schedule_scratch(schedule, result->count, result->type) : *result;
    struct plait_split packed = plait_coll_scratch_blocks(schedule, last, plait_view_bytes(result));
    for (int rank = 0; rank < last; rank++)
        if (rank != comm->rank)
            plait_coll_recv_block(schedule, &packed, rank, rank);
    if (comm->rank != last)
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
        else if (rank != comm->rank)
            plait_schedule_copy(schedule, &arrived, &term);
        plait_schedule_reduce(schedule, rank == comm->rank ? operand : &term, &sum);
    }
    if (displaced)
        plait_schedule_copy(schedule, &sum, result);
}

/* One round; (p - 1) n bytes, and as much scratch memory at the root. */
void plait_coll_reduce_flat(struct plait_schedule *schedule, const struct plait_view *operand,
                            const struct plait_view *result, int root,
                            const struct plait_comm *comm)
{
    if (comm->rank == root)
        plait_coll_reduce_arrivals(schedule, operand, result, comm);
    else
        plait_schedule_send(schedule, operand, root);
}

/* log p rounds; n log p bytes. The result has the same bits whichever rank is the root. */
static void binomial(struct plait_schedule *schedule, const struct plait_view *operand,
                     const struct plait_view *result, int root, const struct plait_comm *comm)
{
    struct plait_tree tree;
    struct plait_view partial;
    plait_tree_find(comm, root, &tree);
    if (comm->rank != root && tree.child_count > 0) {
        partial = plait_schedule_scratch(schedule, operand->count, operand->type);
        result = &partial;
    }
    for (int i = 0; i < tree.child_count; i++) {
        int child = tree.children[i].root;
        plait_schedule_recv_reduce(schedule, operand, result, child, child < comm->rank);
        plait_schedule_fence(schedule);
        operand = result;
    }
    if (comm->rank != root)
        plait_schedule_send(schedule, operand, tree.parent);
    else if (operand != result)
        plait_schedule_copy(schedule, operand, result);
}

/* A reduce-scatter and a gather: p rounds; 2n bytes. */
static void pairwise(struct plait_schedule *schedule, const struct plait_view *operand,
                     const struct plait_view *result, bool commutative, int root,
                     const struct plait_comm *comm)
{
    bool is_root = comm->rank == root;
    struct plait_split operands = plait_split_evenly(operand, comm->size);
    struct plait_split results = is_root ? plait_split_evenly(result, comm->size) : operands;
    struct plait_view own = plait_split_block(&results, comm->rank);
    if (!is_root)
        own = plait_schedule_scratch(schedule, own.count, own.type);
    plait_coll_reduce_scatter_pairwise(schedule, &operands, &own, commutative, comm);
    plait_coll_gather_flat(schedule, is_root ? NULL : &own, &results, root, comm);
}

struct plait_view plait_coll_reduce_to_leader(struct plait_schedule *schedule,
                                              const struct plait_view *operand,
                                              const struct plait_comm *comm)
{
    struct plait_view sum =
        plait_schedule_scratch(schedule, comm->rank == 0 ? operand->count : 0, operand->type);
    if (comm->is_inter)
        plait_schedule_set_local(schedule, true);
    binomial(schedule, operand, &sum, 0, comm);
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

static void within_group(struct plait_schedule *schedule, const struct plait_view *operand,
                         const struct plait_view *result, const struct plait_op *op, int root,
                         const struct plait_comm *comm)
{
    enum plait_algorithm algorithm =
        plait_coll_decide(PLAIT_COLL_REDUCE, comm, plait_view_bytes(operand));
    if (algorithm == PLAIT_ALGORITHM_BINOMIAL)
        binomial(schedule, operand, result, root, comm);
    else if (algorithm == PLAIT_ALGORITHM_FLAT)
        plait_coll_reduce_flat(schedule, operand, result, root, comm);
    else
        pairwise(schedule, operand, result, op->commutative, root, comm);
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
    if (!comm->is_inter)
        within_group(schedule, send, recv, op, root, comm);
    else if (root == PLAIT_ROOT)
        plait_schedule_recv(schedule, recv, 0);
    else if (root != PLAIT_PROC_NULL)
        send_across(schedule, send, root, comm);
    return plait_schedule_run(schedule, request);
}
