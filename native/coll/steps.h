/* Pieces from which the algorithms are put together.
 *
 * Costs are given for p ranks and n bytes: rounds are steps that wait for one another, and bytes
 * are those that the busiest rank sends or receives.
 *
 * Where a piece takes an operand and a result, they are the same pointer to work in place. No piece
 * ends with a fence unless it says so. */
#ifndef PLAIT_COLL_STEPS_H
#define PLAIT_COLL_STEPS_H

#include "coll/split.h"

/* Not made from plait_team_of: GCC would copy the result with wide loads, which stall. */
PLAIT_INLINE struct plait_team plait_team_reducing(const struct plait_comm *comm,
                                                   const struct plait_op *op)
{
    return (struct plait_team){
        .comm = comm, .rank = comm->rank, .size = comm->size, .keeps_order = !op->commutative};
}

/* The rank `distance` places after or before `rank` in a ring; `distance` is 0 to `size`. */
PLAIT_INLINE int plait_ring_after(int rank, int distance, int size)
{
    return rank < size - distance ? rank + distance : rank - (size - distance);
}

PLAIT_INLINE int plait_ring_before(int rank, int distance, int size)
{
    return rank >= distance ? rank - distance : rank + (size - distance);
}

/* The number of binary digits in a positive number. */
PLAIT_INLINE int plait_bit_length(int number)
{
    return 32 - __builtin_clz((unsigned)number);
}

PLAIT_INLINE struct plait_view plait_coll_scratch_bytes(struct plait_schedule *schedule,
                                                        int64_t bytes)
{
    return plait_schedule_scratch(schedule, bytes, plait_datatype_find(PLAIT_BYTE));
}

/* Room for `count` blocks, each of `bytes` packed bytes. */
PLAIT_INLINE struct plait_split plait_coll_scratch_blocks(struct plait_schedule *schedule,
                                                          int count, int64_t bytes)
{
    int64_t total;
    if (__builtin_mul_overflow(bytes, count, &total)) {
        total = INT64_MAX; /* the schedule refuses it */
        bytes = 0;
    }
    struct plait_split blocks = {.view = plait_coll_scratch_bytes(schedule, total)};
    blocks.view.count = bytes;
    return blocks;
}

/* An array for the `starts` of `count` blocks. NULL without memory, which fails the schedule. */
int64_t *plait_coll_scratch_starts(struct plait_schedule *schedule, int count);

/* Room for the packed bytes of `count` blocks of one datatype, in the given order if there is one.
 * Without memory its `starts` are NULL. */
struct plait_split plait_coll_scratch_packed(struct plait_schedule *schedule,
                                             const struct plait_split *blocks, const int *order,
                                             int count);

void plait_coll_copy_block(struct plait_schedule *schedule, const struct plait_split *from,
                           int from_index, const struct plait_split *to, int to_index);

/* For data that several ranks of this host will receive: a copy in shared memory, which they all
 * read, or the view itself where that gains nothing. The others cannot tell which. */
struct plait_view plait_coll_stage(struct plait_schedule *schedule, const struct plait_view *view);

PLAIT_INLINE void plait_coll_send_block(struct plait_schedule *schedule,
                                        const struct plait_split *split, int index, int rank)
{
    struct plait_view block = plait_split_block(split, index);
    plait_schedule_send(schedule, &block, rank);
}

PLAIT_INLINE void plait_coll_recv_block(struct plait_schedule *schedule,
                                        const struct plait_split *split, int index, int rank)
{
    struct plait_view block = plait_split_block(split, index);
    plait_schedule_recv(schedule, &block, rank);
}

PLAIT_INLINE void plait_coll_send_to_others(struct plait_schedule *schedule,
                                            const struct plait_view *view,
                                            const struct plait_team *team)
{
    for (int distance = 1; distance < team->size; distance++)
        plait_schedule_send(schedule, view, plait_ring_after(team->rank, distance, team->size));
}

/* A partial result that is sent and extended in the same round cannot be extended in place. It
 * passes between the result buffer and a spare one, so as to end in the first. */
struct plait_relay {
    const struct plait_view *current, *result;
    struct plait_view spare;
    int steps_left;
};

PLAIT_INLINE void plait_relay_begin(struct plait_relay *relay, struct plait_schedule *schedule,
                                    const struct plait_view *operand,
                                    const struct plait_view *result, int steps)
{
    relay->current = operand;
    relay->result = result;
    relay->steps_left = steps;
    if (steps == 0 && operand != result)
        plait_schedule_copy(schedule, operand, result);

    bool first_collides = operand == result && (steps & 1);
    if (steps > 1 || first_collides)
        relay->spare = plait_schedule_scratch(schedule, result->count, result->type);
    if (first_collides) {
        plait_schedule_copy(schedule, operand, &relay->spare);
        relay->current = &relay->spare;
    }
}

PLAIT_INLINE void plait_relay_extend(struct plait_relay *relay, struct plait_schedule *schedule,
                                     int rank, bool message_is_left)
{
    const struct plait_view *next = (relay->steps_left-- & 1) ? relay->result : &relay->spare;
    plait_schedule_recv_reduce(schedule, relay->current, next, rank, message_is_left);
    relay->current = next;
}

/* These use the algorithm that the table picks. `result` matters only where it is delivered. */
void plait_coll_barrier_within(struct plait_schedule *schedule, const struct plait_team *team);
void plait_coll_bcast_within(struct plait_schedule *schedule, const struct plait_view *view,
                             int root, const struct plait_team *team);
void plait_coll_allgather_within(struct plait_schedule *schedule, const struct plait_view *own,
                                 const struct plait_split *blocks, const struct plait_team *team);
void plait_coll_reduce_within(struct plait_schedule *schedule, const struct plait_view *operand,
                              const struct plait_view *result, int root,
                              const struct plait_team *team);
void plait_coll_allreduce_within(struct plait_schedule *schedule, const struct plait_view *operand,
                                 const struct plait_view *result, const struct plait_team *team);

void plait_coll_bcast_flat(struct plait_schedule *schedule, const struct plait_view *view, int root,
                           const struct plait_team *team);

/* `blocks` matters at the root only, whose `own` is NULL if its block is in place. */
void plait_coll_gather_flat(struct plait_schedule *schedule, const struct plait_view *own,
                            const struct plait_split *blocks, int root,
                            const struct plait_team *team);
void plait_coll_scatter_flat(struct plait_schedule *schedule, const struct plait_split *blocks,
                             const struct plait_view *own, int root, const struct plait_team *team);

/* `own` is NULL if this rank's block is in place. Rank `complete`, unless it is PLAIT_PROC_NULL,
 * has all blocks already. */
void plait_coll_allgather_ring(struct plait_schedule *schedule, const struct plait_view *own,
                               const struct plait_split *blocks, int complete,
                               const struct plait_team *team);
void plait_coll_allgather_direct(struct plait_schedule *schedule, const struct plait_view *own,
                                 const struct plait_split *blocks, const struct plait_team *team);

/* Receives the operand of every other rank, and reduces them all in rank order. */
void plait_coll_reduce_arrivals(struct plait_schedule *schedule, const struct plait_view *operand,
                                const struct plait_view *result, const struct plait_team *team);

/* `result` matters at the root only. */
void plait_coll_reduce_flat(struct plait_schedule *schedule, const struct plait_view *operand,
                            const struct plait_view *result, int root,
                            const struct plait_team *team);

/* Reduces over the local group into scratch memory of rank 0, which is returned there, and fences.
 * On an intercommunicator the schedule is left local. */
struct plait_view plait_coll_reduce_to_leader(struct plait_schedule *schedule,
                                              const struct plait_view *operand,
                                              const struct plait_comm *comm);

/* Gives rank 0 of each group of an intercommunicator the reduction over the other group, in
 * `result`, and fences. The schedule is left local. */
void plait_coll_reduce_across(struct plait_schedule *schedule, const struct plait_view *operand,
                              const struct plait_view *result, const struct plait_comm *comm);

/* These reduce this rank's block of all ranks into `result`, which may be that block itself, and
 * end with a fence. The second sends ahead, so plait_schedule_settle must follow it. */
void plait_coll_reduce_scatter_pairwise(struct plait_schedule *schedule,
                                        const struct plait_split *blocks,
                                        const struct plait_view *result,
                                        const struct plait_team *team);
void plait_coll_reduce_scatter_direct(struct plait_schedule *schedule,
                                      const struct plait_split *blocks,
                                      const struct plait_view *result,
                                      const struct plait_team *team);

#endif
