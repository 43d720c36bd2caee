/* The algorithms scan over the ranks from `first` on. An exclusive scan is an inclusive one from
 * rank 1, after every operand has moved up by one rank. */
#include "coll/check.h"
#include "coll/decide.h"
#include "coll/steps.h"

/* p - 1 rounds; n bytes, and the least work in all. */
static void chain(struct plait_schedule *schedule, const struct plait_view *operand,
                  const struct plait_view *result, int first, const struct plait_comm *comm)
{
    int rank = comm->rank;
    if (rank > first) {
        plait_schedule_recv_reduce(schedule, operand, result, rank - 1, true);
        plait_schedule_fence(schedule);
        operand = result;
    }
    if (rank < comm->size - 1)
        plait_schedule_send(schedule, operand, rank + 1);
    if (operand != result)
        plait_schedule_copy(schedule, operand, result);
}

/* ceil(log p) rounds; n log p bytes. */
static void recursive_doubling(struct plait_schedule *schedule, const struct plait_view *operand,
                               const struct plait_view *result, int first,
                               const struct plait_comm *comm)
{
    int rank = comm->rank, below = rank - first, above = comm->size - 1 - rank;
    struct plait_relay relay;
    plait_relay_begin(&relay, schedule, operand, result, below ? plait_bit_length(below) : 0);
    for (int64_t distance = 1; distance <= below || distance <= above; distance *= 2) {
        if (distance <= above)
            plait_schedule_send(schedule, relay.current, rank + (int)distance);
        if (distance <= below) {
            plait_relay_extend(&relay, schedule, rank - (int)distance, true);
            plait_schedule_fence(schedule);
        }
    }
}

static int check(const struct plait_view *send, const struct plait_view *recv,
                 const struct plait_op *op, int first, const struct plait_comm *comm)
{
    if (comm->is_inter)
        return plait_fail(PLAIT_ERR_COMM,
                          "comm is an intercommunicator; a scan needs an intracommunicator");
    if (comm->rank >= first || send == recv)
        return plait_coll_check_reduction(send, recv, op);

    /* Rank 0 of an exclusive scan gets no result. It refuses an alias all the same, as the other
     * ranks will, so that it does not go on alone. */
    int error = plait_view_check(send, &plait_coll_operand_names);
    if (!error)
        error = plait_coll_check_distinct(send, recv);
    return error ? error : plait_coll_check_op(op, send->type);
}

static int run(const struct plait_view *send, const struct plait_view *recv, struct plait_op *op,
               int first, struct plait_comm *comm, enum plait_form form, int *request)
{
    if (plait_view_is_in_place(send))
        send = recv;
    int error = check(send, recv, op, first, comm);
    if (error)
        return error;

    struct plait_schedule *schedule = plait_schedule_begin(comm, op, form);
    if (!schedule)
        return PLAIT_ERR_NO_MEM;
    struct plait_team team = plait_team_of(comm);
    enum plait_algorithm algorithm =
        plait_coll_decide(PLAIT_COLL_SCAN, &team, plait_view_bytes(send));

    struct plait_view moved;
    if (first == 1 && comm->rank < comm->size - 1)
        plait_schedule_send(schedule, send, comm->rank + 1);
    if (first == 1 && comm->rank > 0) {
        if (send == recv)
            moved = plait_schedule_scratch(schedule, recv->count, recv->type);
        send = send == recv ? &moved : recv;
        plait_schedule_recv(schedule, send, comm->rank - 1);
        plait_schedule_fence(schedule);
    }
    if (comm->rank >= first)
        (algorithm == PLAIT_ALGORITHM_CHAIN ? chain : recursive_doubling)(schedule, send, recv,
                                                                          first, comm);
    return plait_schedule_run(schedule, request);
}

int plait_coll_scan(const struct plait_view *send, const struct plait_view *recv,
                    struct plait_op *op, struct plait_comm *comm, enum plait_form form,
                    int *request)
{
    return run(send, recv, op, 0, comm, form, request);
}

int plait_coll_exscan(const struct plait_view *send, const struct plait_view *recv,
                      struct plait_op *op, struct plait_comm *comm, enum plait_form form,
                      int *request)
{
    return run(send, recv, op, 1, comm, form, request);
}
