/* In costs, n is the size of the whole operand. */
#include <inttypes.h>
#include <stdlib.h>

#include "coll/check.h"
#include "coll/decide.h"
#include "coll/steps.h"

/* This rank's own block, which is the result if it is alone. */
static struct plait_view begin_sum(struct plait_schedule *schedule,
                                   const struct plait_split *blocks,
                                   const struct plait_view *result, const struct plait_team *team)
{
    struct plait_view sum = plait_split_block(blocks, team->rank);
    if (team->size == 1 && (sum.base != result->base || sum.memory != result->memory))
        plait_schedule_copy(schedule, &sum, result);

    /* An empty listed block has no datatype of its own. */
    return sum.count ? sum : *result;
}

/* One round of the pairwise algorithm. Either rank may be PLAIT_PROC_NULL. */
static void trade(struct plait_schedule *schedule, const struct plait_split *blocks,
                  struct plait_view *sum, const struct plait_view *result, int dest, int source,
                  bool message_is_left)
{
    if (dest != PLAIT_PROC_NULL)
        plait_coll_send_block(schedule, blocks, dest, dest);
    if (source != PLAIT_PROC_NULL) {
        plait_schedule_recv_reduce(schedule, sum, result, source, message_is_left);
        *sum = *result;
    }
    plait_schedule_fence(schedule);
}

/* p - 1 rounds; n bytes. An operation that does not commute takes twice the rounds: the sum grows
 * from this rank to the left, and then to the right. */
void plait_coll_reduce_scatter_pairwise(struct plait_schedule *schedule,
                                        const struct plait_split *blocks,
                                        const struct plait_view *result,
                                        const struct plait_team *team)
{
    int rank = team->rank, size = team->size;
    bool commutative = !team->keeps_order;
    struct plait_view sum = begin_sum(schedule, blocks, result, team);
    for (int pass = 0; pass < (commutative ? 1 : 2); pass++) {
        for (int distance = 1; distance < size; distance++) {
            int after = plait_ring_after(rank, distance, size);
            int before = plait_ring_before(rank, distance, size);
            if (!commutative && after < rank)
                after = PLAIT_PROC_NULL;
            if (!commutative && before > rank)
                before = PLAIT_PROC_NULL;
            if (pass == 0)
                trade(schedule, blocks, &sum, result, after, before, true);
            else
                trade(schedule, blocks, &sum, result, before, after, false);
        }
    }
}

/* n bytes. All blocks are offered at once, so a rank waits for no other to receive, and reduces
 * straight from the memory of those that lend theirs. The sum grows to the left, then the right. */
void plait_coll_reduce_scatter_direct(struct plait_schedule *schedule,
                                      const struct plait_split *blocks,
                                      const struct plait_view *result,
                                      const struct plait_team *team)
{
    int rank = team->rank, size = team->size;
    for (int distance = 1; distance < size; distance++) {
        int dest = plait_ring_after(rank, distance, size);
        struct plait_view block = plait_split_block(blocks, dest);
        plait_schedule_send_ahead(schedule, &block, dest);
    }
    struct plait_view sum = begin_sum(schedule, blocks, result, team);
    for (int step = 1; step < size; step++)
        trade(schedule, blocks, &sum, result, PLAIT_PROC_NULL, step <= rank ? rank - step : step,
              step <= rank);
}

/* In place, the result goes where the first ranks' blocks are still being sent from. */
static void block_by_block(struct plait_schedule *schedule, bool pairwise,
                           const struct plait_split *blocks, const struct plait_view *result,
                           bool in_place, const struct plait_team *team)
{
    bool displaced = in_place && team->rank != 0;
    struct plait_view sum =
        displaced ? plait_schedule_scratch(schedule, result->count, result->type) : *result;
    (pairwise ? plait_coll_reduce_scatter_pairwise
              : plait_coll_reduce_scatter_direct)(schedule, blocks, &sum, team);
    plait_schedule_settle(schedule);
    if (displaced)
        plait_schedule_copy(schedule, &sum, result);
}

/* A binomial reduction and a flat scatter: log p + 1 rounds; n (log p + 1) bytes. */
static void through_leader(struct plait_schedule *schedule, const struct plait_view *whole,
                           const struct plait_split *blocks, const struct plait_view *result,
                           const struct plait_comm *comm)
{
    struct plait_view sum;
    if (comm->is_inter) {
        sum = plait_schedule_scratch(schedule, comm->rank == 0 ? whole->count : 0, whole->type);
        plait_coll_reduce_across(schedule, whole, &sum, comm);
    } else {
        sum = plait_coll_reduce_to_leader(schedule, whole, comm);
    }
    struct plait_split sums = *blocks;
    sums.view.base = sum.base;
    sums.view.memory = sum.memory;
    struct plait_team team = plait_team_of(comm);
    plait_coll_scatter_flat(schedule, &sums, result, 0, &team);
}

/* The arguments of either procedure, with the counts filled in. */
struct arguments {
    struct plait_view whole; /* the operand: sendbuf, or recvbuf if in place */
    struct plait_view result;
    bool in_place;
    const char *whole_count_name, *result_count_name;
};

static struct arguments gather_arguments(const struct plait_view *send,
                                         const struct plait_view *recv, int64_t total, int64_t own,
                                         const struct plait_comm *comm)
{
    struct arguments arguments = {.in_place = plait_coll_is_in_place(send, comm), .result = *recv};
    arguments.whole = arguments.in_place ? *recv : *send;
    if (recv->type) {
        arguments.whole.count = total;
        arguments.result.count = own;
    }
    return arguments;
}

static int check(const struct arguments *arguments, const struct plait_op *op)
{
    struct plait_view_names result_names = {"recvbuf", arguments->result_count_name, "datatype"};
    struct plait_view_names whole_names = {arguments->in_place ? "recvbuf" : "sendbuf",
                                           arguments->whole_count_name, "datatype"};
    int error = plait_view_check(&arguments->result, &result_names);
    if (!error)
        error = plait_view_check(&arguments->whole, &whole_names);
    if (!error && !arguments->in_place)
        error = plait_coll_check_distinct(&arguments->whole, &arguments->result);
    return error ? error : plait_coll_check_op(op, arguments->result.type);
}

static int run(const struct arguments *arguments, struct plait_split blocks, struct plait_op *op,
               struct plait_comm *comm, enum plait_form form, int *request)
{
    struct plait_schedule *schedule = plait_schedule_begin(comm, op, form);
    if (!schedule)
        return PLAIT_ERR_NO_MEM;
    struct plait_team team = plait_team_reducing(comm, op);
    enum plait_algorithm algorithm = comm->is_inter
                                         ? PLAIT_ALGORITHM_BINOMIAL
                                         : plait_coll_decide(PLAIT_COLL_REDUCE_SCATTER, &team,
                                                             plait_view_bytes(&arguments->whole));
    if (algorithm == PLAIT_ALGORITHM_BINOMIAL)
        through_leader(schedule, &arguments->whole, &blocks, &arguments->result, comm);
    else
        block_by_block(schedule, algorithm == PLAIT_ALGORITHM_PAIRWISE, &blocks, &arguments->result,
                       arguments->in_place, &team);
    return plait_schedule_run(schedule, request);
}

int plait_coll_reduce_scatter_block(const struct plait_view *send, const struct plait_view *recv,
                                    struct plait_op *op, struct plait_comm *comm,
                                    enum plait_form form, int *request)
{
    int64_t total;
    if (__builtin_mul_overflow(recv->count, comm->size, &total) && recv->type)
        return plait_fail(PLAIT_ERR_COUNT,
                          "recvcount is %" PRId64 "; %d such blocks must have 0 to 2^63 - 1 items",
                          recv->count, comm->size);

    struct arguments arguments = gather_arguments(send, recv, total, recv->count, comm);
    arguments.whole_count_name = "recvcount times the number of ranks";
    arguments.result_count_name = "recvcount";
    int error = check(&arguments, op);
    if (error)
        return error;
    struct plait_view first = plait_view_part(&arguments.whole, 0, recv->count);
    return run(&arguments, plait_split_repeated(&first), op, comm, form, request);
}

int plait_coll_reduce_scatter(const struct plait_view *send, const struct plait_view *recv,
                              struct plait_ints recvcounts, struct plait_op *op,
                              struct plait_comm *comm, enum plait_form form, int *request)
{
    int64_t total;
    int error = plait_coll_check_counts(recvcounts, comm->size, "recvcounts", &total);
    if (error)
        return error;

    struct arguments arguments =
        gather_arguments(send, recv, total, plait_ints_at(recvcounts, comm->rank), comm);
    arguments.whole_count_name = "the sum of recvcounts";
    arguments.result_count_name = "this rank's entry of recvcounts";
    error = check(&arguments, op);
    if (error)
        return error;

    int64_t *starts = malloc((size_t)comm->size * sizeof *starts);
    if (!starts)
        return plait_fail(PLAIT_ERR_NO_MEM, "no memory for the places of %d blocks", comm->size);
    starts[0] = 0;
    for (int rank = 1; rank < comm->size; rank++)
        starts[rank] = starts[rank - 1] + plait_ints_at(recvcounts, rank - 1);
    struct plait_blocks blocks = {
        .view = arguments.whole, .counts = recvcounts, .displacements = plait_ints_of(starts)};
    error = run(&arguments, plait_split_listed(&blocks), op, comm, form, request);
    free(starts);
    return error;
}
