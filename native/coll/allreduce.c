/* All ranks get the same bits: either one rank computes an element and passes it on, or all apply
 * the operation to the same operands in the same order. */
#include "coll/check.h"
#include "coll/decide.h"
#include "coll/leaders.h"
#include "p2p/loan.h"

/* Bounds the length of a schedule; segments grow instead. */
#define MOST_SEGMENTS 256

/* Recursive algorithms need a power of two of ranks, the core. The first 2 * `pairs` ranks pair up,
 * and the odd one of each stands in the core for both. */
struct core {
    int levels, pairs;
    int rank; /* in the core */
    bool paired;
};

PLAIT_INLINE struct core find_core(const struct plait_team *team)
{
    int levels = plait_bit_length(team->size) - 1, pairs = team->size - (1 << levels);
    bool paired = team->rank < 2 * pairs;
    return (struct core){levels, pairs, paired ? team->rank >> 1 : team->rank - pairs, paired};
}

PLAIT_INLINE int find_partner(const struct core *core, int level)
{
    int partner = core->rank ^ (1 << level);
    return partner < core->pairs ? 2 * partner + 1 : partner + core->pairs;
}

/* If this rank is outside the core, adds its whole part and returns true. */
PLAIT_INLINE bool delegate(struct plait_schedule *schedule, const struct plait_view *operand,
                           const struct plait_view *result, const struct core *core, int rank)
{
    if (!core->paired || (rank & 1))
        return false;
    plait_schedule_send(schedule, operand, rank + 1);
    plait_schedule_fence(schedule);
    plait_schedule_recv(schedule, result, rank + 1);
    return true;
}

static void report_to_pair(struct plait_schedule *schedule, const struct plait_view *result,
                           int rank)
{
    plait_schedule_fence(schedule);
    plait_schedule_send(schedule, result, rank - 1);
}

/* log p rounds, and two more unless p is a power of two; n log p bytes. */
static void recursive_doubling(struct plait_schedule *schedule, const struct plait_view *operand,
                               const struct plait_view *result, const struct plait_team *team)
{
    int rank = team->rank;
    struct core core = find_core(team);
    if (delegate(schedule, operand, result, &core, rank))
        return;

    if (core.paired) {
        plait_schedule_recv_reduce(schedule, operand, result, rank - 1, true);
        operand = result;
    }
    /* What has left at once can be extended in place, with no spare buffer. */
    int level = 0;
    for (; level < core.levels; level++, operand = result) {
        int partner = find_partner(&core, level);
        if (!plait_schedule_try_exchange(schedule, operand, result, partner, partner < rank))
            break;
    }
    if (level < core.levels && (level > 0 || core.paired))
        plait_schedule_fence(schedule);

    struct plait_relay relay;
    plait_relay_begin(&relay, schedule, operand, result, core.levels - level);
    for (int first = level; level < core.levels; level++) {
        int partner = find_partner(&core, level);
        if (level > first)
            plait_schedule_fence(schedule);
        plait_schedule_send(schedule, relay.current, partner);
        plait_relay_extend(&relay, schedule, partner, partner < rank);
    }
    if (core.paired)
        report_to_pair(schedule, result, rank);
}

static struct plait_view half(const struct plait_view *view, bool upper)
{
    int64_t lower = view->count / 2;
    return upper ? plait_view_part(view, lower, view->count - lower)
                 : plait_view_part(view, 0, lower);
}

/* A reduce-scatter by halving and an allgather by doubling: 2 log p rounds; 2n bytes, and 2n more
 * unless p is a power of two. Nearest ranks meet first, which keeps the order of operands. */
static void recursive_halving(struct plait_schedule *schedule, const struct plait_view *operand,
                              const struct plait_view *result, const struct plait_team *team)
{
    int rank = team->rank;
    struct core core = find_core(team);
    if (delegate(schedule, operand, result, &core, rank))
        return;
    if (core.paired) {
        plait_schedule_recv_reduce(schedule, operand, result, rank - 1, true);
        plait_schedule_fence(schedule);
        operand = result;
    }

    struct plait_view shares[32]; /* the part of the result that is this rank's, by level */
    shares[0] = *result;
    int level = 0;
    for (; level < core.levels; level++) {
        int partner = find_partner(&core, level);
        bool upper = partner < rank;
        struct plait_view given = half(operand, !upper), kept = half(operand, upper);
        shares[level + 1] = half(&shares[level], upper);
        plait_schedule_send(schedule, &given, partner);
        plait_schedule_recv_reduce(schedule, &kept, &shares[level + 1], partner, upper);
        plait_schedule_fence(schedule);
        operand = &shares[level + 1];
    }
    while (level-- > 0) {
        int partner = find_partner(&core, level);
        struct plait_view missing = half(&shares[level], partner > rank);
        plait_schedule_send(schedule, &shares[level + 1], partner);
        plait_schedule_recv(schedule, &missing, partner);
        if (level > 0)
            plait_schedule_fence(schedule);
    }
    if (core.paired)
        report_to_pair(schedule, result, rank);
}

/* A pairwise reduce-scatter and a direct allgather: p rounds; 2n bytes for any p. */
static void pairwise(struct plait_schedule *schedule, const struct plait_view *operand,
                     const struct plait_view *result, const struct plait_team *team)
{
    struct plait_split operands = plait_split_evenly(operand, team->size);
    struct plait_split results = plait_split_evenly(result, team->size);
    struct plait_view own = plait_split_block(&results, team->rank);
    plait_coll_reduce_scatter_pairwise(schedule, &operands, &own, team);
    plait_coll_allgather_direct(schedule, NULL, &results, team);
}

/* The same in two rounds. Each rank reduces its block in shared memory, where the others read it.
 * A rank sends its block only when it has read the operands, so this works in place. */
static void shared(struct plait_schedule *schedule, const struct plait_view *operand,
                   const struct plait_view *result, struct plait_view *room,
                   const struct plait_team *team)
{
    struct plait_split operands = plait_split_evenly(operand, team->size);
    struct plait_split results = plait_split_evenly(result, team->size);
    struct plait_view own = plait_split_block(&results, team->rank);
    bool displaced = plait_loan_would_gain(&own) && own.type->dense;
    if (displaced && !room->type)
        *room = plait_schedule_scratch(schedule, own.count, own.type);
    if (displaced)
        own = plait_view_part(room, 0, own.count);
    plait_coll_reduce_scatter_direct(schedule, &operands, &own, team);
    plait_coll_allgather_direct(schedule, displaced ? &own : NULL, &results, team);
    plait_schedule_settle(schedule);
}

/* Finishes one segment after another, so that a reduced block is sent while it is in the cache. */
static void in_segments(struct plait_schedule *schedule, enum plait_algorithm algorithm,
                        const struct plait_view *operand, const struct plait_view *result,
                        const struct plait_team *team)
{
    int64_t count = (plait_view_bytes(result) / team->size - 1) / plait_coll_segment_size + 1;
    count = count < MOST_SEGMENTS ? count : MOST_SEGMENTS;
    count = count < result->count ? count : result->count;
    if (count < 1)
        count = 1;

    struct plait_split operands = plait_split_evenly(operand, (int)count);
    struct plait_split results = plait_split_evenly(result, (int)count);
    struct plait_view room = {0}; /* the first segment is the longest */
    for (int i = 0; i < count; i++) {
        struct plait_view in = plait_split_block(&operands, i);
        struct plait_view out = plait_split_block(&results, i);
        if (algorithm == PLAIT_ALGORITHM_PAIRWISE)
            pairwise(schedule, &in, &out, team);
        else if (algorithm == PLAIT_ALGORITHM_SHARED)
            shared(schedule, &in, &out, &room, team);
        else
            recursive_halving(schedule, &in, &out, team);
    }
}

/* One round; (p - 1) n bytes, and every rank does the whole reduction. */
static void direct(struct plait_schedule *schedule, const struct plait_view *operand,
                   const struct plait_view *result, const struct plait_team *team)
{
    plait_coll_send_to_others(schedule, operand, team);
    plait_coll_reduce_arrivals(schedule, operand, result, team);
}

/* Two rounds; 2 (p - 1) n bytes at rank 0, and 2n elsewhere. */
static void flat(struct plait_schedule *schedule, const struct plait_view *operand,
                 const struct plait_view *result, const struct plait_team *team)
{
    plait_coll_reduce_flat(schedule, operand, result, 0, team);
    if (operand == result)
        plait_schedule_fence(schedule);
    plait_coll_bcast_flat(schedule, result, 0, team);
}

/* Out of line, so that the exchange of two ranks does not pay for its registers and stack. */
static PLAIT_NOINLINE void add_algorithm(struct plait_schedule *schedule,
                                         enum plait_algorithm algorithm,
                                         const struct plait_view *operand,
                                         const struct plait_view *result,
                                         const struct plait_team *team)
{
    if (algorithm == PLAIT_ALGORITHM_RECURSIVE_DOUBLING || team->size == 1)
        recursive_doubling(schedule, operand, result, team);
    else if (algorithm == PLAIT_ALGORITHM_DIRECT)
        direct(schedule, operand, result, team);
    else if (algorithm == PLAIT_ALGORITHM_FLAT)
        flat(schedule, operand, result, team);
    else if (algorithm == PLAIT_ALGORITHM_LEADERS)
        plait_coll_allreduce_by_leaders(schedule, operand, result, team);
    else
        in_segments(schedule, algorithm, operand, result, team);
}

PLAIT_INLINE void within(struct plait_schedule *schedule, const struct plait_view *operand,
                         const struct plait_view *result, const struct plait_team *team)
{
    enum plait_algorithm algorithm =
        plait_coll_decide(PLAIT_COLL_ALLREDUCE, team, plait_view_bytes(result));
    /* What recursive doubling comes to on two ranks. */
    bool is_exchange = algorithm == PLAIT_ALGORITHM_RECURSIVE_DOUBLING && team->size == 2;
    int partner = 1 - team->rank;
    if (is_exchange &&
        plait_schedule_try_exchange(schedule, operand, result, partner, partner == 0))
        return;
    if (!is_exchange || operand == result) {
        add_algorithm(schedule, algorithm, operand, result, team);
        return;
    }
    plait_schedule_send(schedule, operand, partner);
    plait_schedule_recv_reduce(schedule, operand, result, partner, partner == 0);
}

void plait_coll_allreduce_within(struct plait_schedule *schedule, const struct plait_view *operand,
                                 const struct plait_view *result, const struct plait_team *team)
{
    within(schedule, operand, result, team);
}

PLAIT_INLINE void add(struct plait_schedule *schedule, const struct plait_view *send,
                      const struct plait_view *recv, const struct plait_op *op,
                      struct plait_comm *comm)
{
    if (comm->is_inter) {
        plait_coll_reduce_across(schedule, send, recv, comm);
        plait_coll_add_bcast(schedule, recv, 0, comm);
    } else {
        struct plait_team team = plait_team_reducing(comm, op);
        within(schedule, send, recv, &team);
    }
}

void plait_coll_add_allreduce(struct plait_schedule *schedule, const struct plait_view *send,
                              const struct plait_view *recv, const struct plait_op *op,
                              struct plait_comm *comm)
{
    plait_schedule_set_local(schedule, false);
    add(schedule, send, recv, op, comm);
    plait_schedule_fence(schedule);
}

int plait_coll_allreduce(const struct plait_view *send, const struct plait_view *recv,
                         struct plait_op *op, struct plait_comm *comm, enum plait_form form,
                         int *request)
{
    if (plait_coll_is_in_place(send, comm))
        send = recv;
    int error = plait_coll_check_reduction(send, recv, op);
    if (error)
        return error;

    struct plait_schedule *schedule = plait_schedule_begin(comm, op, form);
    if (!schedule)
        return PLAIT_ERR_NO_MEM;
    add(schedule, send, recv, op, comm);
    return plait_schedule_run(schedule, request);
}
