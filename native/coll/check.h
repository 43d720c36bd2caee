/* The rules for arguments that several collectives share. */
#ifndef PLAIT_COLL_CHECK_H
#define PLAIT_COLL_CHECK_H

#include "coll/split.h"

struct plait_split_names {
    struct plait_view_names view;
    const char *displacements;
};

/* sendbuf, sendcount, sendtype; and their like for the receiving side. */
extern const struct plait_split_names plait_coll_send_names, plait_coll_recv_names;

/* The v forms with one array of displacements, displs. */
extern const struct plait_split_names plait_coll_sendv_names, plait_coll_recvv_names;

/* The views of a reduction. */
extern const struct plait_view_names plait_coll_operand_names, plait_coll_result_names;

int plait_coll_refuse_root(int root, const struct plait_comm *comm) PLAIT_COLD;
int plait_coll_refuse_alias(void) PLAIT_COLD;

PLAIT_INLINE int plait_coll_check_root(int root, const struct plait_comm *comm)
{
    if (plait_likely(root >= 0 && root < comm->peer_count) ||
        (comm->is_inter && (root == PLAIT_ROOT || root == PLAIT_PROC_NULL)))
        return PLAIT_OK;
    return plait_coll_refuse_root(root, comm);
}

PLAIT_INLINE bool plait_coll_is_root(int root, const struct plait_comm *comm)
{
    return root == (comm->is_inter ? PLAIT_ROOT : comm->rank);
}

/* On an intercommunicator MPI_IN_PLACE means nothing, and the view's check refuses it. */
PLAIT_INLINE bool plait_coll_is_in_place(const struct plait_view *view,
                                         const struct plait_comm *comm)
{
    return plait_view_is_in_place(view) && !comm->is_inter;
}

/* Refuses two checked views whose data start at the same byte. */
PLAIT_INLINE int plait_coll_check_distinct(const struct plait_view *send,
                                           const struct plait_view *recv)
{
    if (plait_likely(send->base != recv->base) || send->memory != recv->memory ||
        send->type->true_lb != recv->type->true_lb || plait_view_bytes(send) == 0 ||
        plait_view_bytes(recv) == 0)
        return PLAIT_OK;
    return plait_coll_refuse_alias();
}

/* Programs written for Open MPI pass a rank's own block in place of MPI_IN_PLACE. That is safe if
 * it is exactly that block. */
PLAIT_INLINE int plait_coll_check_own_block(const struct plait_view *own,
                                            const struct plait_view *block)
{
    return plait_view_equal(own, block) ? PLAIT_OK : plait_coll_check_distinct(own, block);
}

PLAIT_INLINE int plait_coll_check_op(const struct plait_op *op, const struct plait_datatype *type)
{
    if (plait_unlikely(!op))
        return plait_fail(PLAIT_ERR_OP, "op is not an operation; it must be one on this rank");
    return plait_op_check(op, type);
}

/* For a rank that gives an operand and gets a result. `send` is `recv` itself if in place. */
PLAIT_INLINE int plait_coll_check_reduction(const struct plait_view *send,
                                            const struct plait_view *recv,
                                            const struct plait_op *op)
{
    int error = plait_view_check(recv, &plait_coll_result_names);

    /* The views share their count and datatype, so another plain address needs no more checks. */
    bool is_sound = !error && plait_view_is_plain(recv) && !send->memory &&
                    (uintptr_t)send->base > (uintptr_t)PLAIT_IN_PLACE && send->base != recv->base;
    if (plait_unlikely(!is_sound) && !error && send != recv) {
        error = plait_view_check(send, &plait_coll_operand_names);
        if (!error)
            error = plait_coll_check_distinct(send, recv);
    }
    return error ? error : plait_coll_check_op(op, recv->type);
}

/* Checks the first `count` blocks, and the arrays that describe them. */
int plait_coll_check_split(const struct plait_split *split, int count,
                           const struct plait_split_names *names);

/* The same for the two buffers of an all-to-all, in any of its forms. */
int plait_coll_check_send_blocks(const struct plait_split *send, int count);
int plait_coll_check_recv_blocks(const struct plait_split *recv, int count);

/* Refuses a null array or a negative entry, and gives the sum. */
int plait_coll_check_counts(struct plait_ints counts, int length, const char *name, int64_t *sum);

#endif
