/* In costs, n is the size of one block. */
#include "coll/check.h"
#include "coll/decide.h"
#include "coll/steps.h"

/* Partners in one round of the pairwise algorithm: enough to hide a slow one. */
#define PAIRWISE_WINDOW 4

/* The longest buffer that an all-to-all in place copies whole. */
#define MOST_COPIED (1 << 20)

/* Empty blocks are left out, so a sparse exchange costs only what it sends. */
static void send_unless_empty(struct plait_schedule *schedule, const struct plait_split *send,
                              int rank)
{
    struct plait_view block = plait_split_block(send, rank);
    if (plait_view_bytes(&block) > 0)
        plait_schedule_send(schedule, &block, rank);
}

static void recv_unless_empty(struct plait_schedule *schedule, const struct plait_split *recv,
                              int rank)
{
    struct plait_view block = plait_split_block(recv, rank);
    if (plait_view_bytes(&block) > 0)
        plait_schedule_recv(schedule, &block, rank);
}

/* (p - 1) / window rounds; (p - 1) n bytes. With a window of p it is the direct algorithm. */
static void pairwise(struct plait_schedule *schedule, const struct plait_split *send,
                     const struct plait_split *recv, int window, const struct plait_comm *comm)
{
    int rank = comm->rank, size = comm->size;
    for (int first = 1, end; first < size; first = end) {
        end = window < size - first ? first + window : size;
        if (first > 1)
            plait_schedule_fence(schedule);
        for (int distance = first; distance < end; distance++)
            send_unless_empty(schedule, send, plait_ring_after(rank, distance, size));
        for (int distance = first; distance < end; distance++)
            recv_unless_empty(schedule, recv, plait_ring_before(rank, distance, size));
    }
    struct plait_view from = plait_split_block(send, rank), to = plait_split_block(recv, rank);
    plait_schedule_copy(schedule, &from, &to);
}

/* p rounds, in which pairs swap a block; (p - 1) n bytes, and scratch memory for one block. */
static void swap_in_place(struct plait_schedule *schedule, const struct plait_split *blocks,
                          const struct plait_comm *comm)
{
    int64_t largest = 0;
    for (int rank = 0; rank < comm->size; rank++) {
        struct plait_view block = plait_split_block(blocks, rank);
        if (rank != comm->rank && plait_view_bytes(&block) > largest)
            largest = plait_view_bytes(&block);
    }
    struct plait_view saved = plait_coll_scratch_bytes(schedule, largest);

    for (int sum = 0; sum < comm->size; sum++) {
        int partner = plait_ring_before(sum, comm->rank, comm->size);
        struct plait_view block = plait_split_block(blocks, partner);
        saved.count = plait_view_bytes(&block);
        if (partner == comm->rank || saved.count == 0)
            continue;
        plait_schedule_copy(schedule, &block, &saved);
        plait_schedule_send(schedule, &saved, partner);
        plait_schedule_recv(schedule, &block, partner);
        plait_schedule_fence(schedule);
    }
}

/* ceil(log p) rounds; (p / 2) n log p bytes. A block moves on in the rounds that are the binary
 * digits of its distance. Between moves, the block with distance d waits where the one from d ranks
 * back will end up. */
static void bruck(struct plait_schedule *schedule, const struct plait_split *send,
                  const struct plait_split *recv, const struct plait_comm *comm)
{
    int rank = comm->rank, size = comm->size;
    int64_t bytes = plait_view_bytes(&recv->view);
    struct plait_split out = plait_coll_scratch_blocks(schedule, size / 2, bytes);
    struct plait_split in = plait_coll_scratch_blocks(schedule, size / 2, bytes);

    plait_coll_copy_block(schedule, send, rank, recv, rank);
    for (int64_t digit = 1; digit < size; digit *= 2) {
        int count = 0;
        for (int distance = 1; distance < size; distance++) {
            if (!(distance & digit))
                continue;
            if (distance & (digit - 1))
                plait_coll_copy_block(schedule, recv, plait_ring_before(rank, distance, size), &out,
                                      count++);
            else
                plait_coll_copy_block(schedule, send, plait_ring_after(rank, distance, size), &out,
                                      count++);
        }
        struct plait_view leaving = plait_split_range(&out, 0, count);
        struct plait_view arriving = plait_split_range(&in, 0, count);
        plait_schedule_send(schedule, &leaving, plait_ring_after(rank, (int)digit, size));
        plait_schedule_recv(schedule, &arriving, plait_ring_before(rank, (int)digit, size));
        plait_schedule_fence(schedule);

        count = 0;
        for (int distance = 1; distance < size; distance++)
            if (distance & digit)
                plait_coll_copy_block(schedule, &in, count++, recv,
                                      plait_ring_before(rank, distance, size));
    }
}

static void within_group(struct plait_schedule *schedule, const struct plait_split *send,
                         const struct plait_split *recv, const struct plait_comm *comm)
{
    struct plait_team team = plait_team_of(comm);
    enum plait_algorithm algorithm =
        recv->listed ? plait_coll_decide(PLAIT_COLL_ALLTOALLV, &team, 0)
                     : plait_coll_decide(PLAIT_COLL_ALLTOALL, &team, plait_view_bytes(&recv->view));
    if (algorithm == PLAIT_ALGORITHM_BRUCK)
        bruck(schedule, send, recv, comm);
    else
        pairwise(schedule, send, recv,
                 algorithm == PLAIT_ALGORITHM_DIRECT ? comm->size : PAIRWISE_WINDOW, comm);
}

/* Small blocks are worth a copy of them all, which lets the other algorithms send from it. */
static void in_place(struct plait_schedule *schedule, const struct plait_split *blocks,
                     const struct plait_comm *comm)
{
    if (blocks->listed || plait_split_bytes(blocks, comm->size) > MOST_COPIED) {
        swap_in_place(schedule, blocks, comm);
        return;
    }
    struct plait_split saved =
        plait_coll_scratch_blocks(schedule, comm->size, plait_view_bytes(&blocks->view));
    struct plait_view from = plait_split_range(blocks, 0, comm->size);
    struct plait_view to = plait_split_range(&saved, 0, comm->size);
    plait_schedule_copy(schedule, &from, &to);
    within_group(schedule, &saved, blocks, comm);
}

/* One round, with a message for each rank of the other group. */
static void across(struct plait_schedule *schedule, const struct plait_split *send,
                   const struct plait_split *recv, const struct plait_comm *comm)
{
    for (int rank = 0; rank < comm->peer_count; rank++)
        send_unless_empty(schedule, send, rank);
    for (int rank = 0; rank < comm->peer_count; rank++)
        recv_unless_empty(schedule, recv, rank);
}

static int check(const struct plait_split *send, const struct plait_split *recv,
                 const struct plait_comm *comm)
{
    int error = plait_coll_check_recv_blocks(recv, comm->peer_count);
    if (error || plait_coll_is_in_place(&send->view, comm))
        return error;
    error = plait_coll_check_send_blocks(send, comm->peer_count);
    if (error || comm->is_inter)
        return error;
    struct plait_view from = plait_split_block(send, comm->rank);
    struct plait_view to = plait_split_block(recv, comm->rank);
    return plait_coll_check_distinct(&from, &to);
}

static int run(struct plait_split send, struct plait_split recv, struct plait_comm *comm,
               enum plait_form form, int *request)
{
    int error = check(&send, &recv, comm);
    if (error)
        return error;

    struct plait_schedule *schedule = plait_schedule_begin(comm, NULL, form);
    if (!schedule)
        return PLAIT_ERR_NO_MEM;
    plait_schedule_set_exact(schedule, !recv.listed);
    if (comm->is_inter)
        across(schedule, &send, &recv, comm);
    else if (plait_view_is_in_place(&send.view))
        in_place(schedule, &recv, comm);
    else
        within_group(schedule, &send, &recv, comm);
    return plait_schedule_run(schedule, request);
}

int plait_coll_alltoall(const struct plait_view *send, const struct plait_view *recv,
                        struct plait_comm *comm, enum plait_form form, int *request)
{
    return run(plait_split_repeated(send), plait_split_repeated(recv), comm, form, request);
}

int plait_coll_alltoallv(const struct plait_blocks *send, const struct plait_blocks *recv,
                         struct plait_comm *comm, enum plait_form form, int *request)
{
    return run(plait_split_listed(send), plait_split_listed(recv), comm, form, request);
}

int plait_coll_alltoallw(const struct plait_blocks *send, const struct plait_blocks *recv,
                         struct plait_comm *comm, enum plait_form form, int *request)
{
    return run(plait_split_typed(send), plait_split_typed(recv), comm, form, request);
}
