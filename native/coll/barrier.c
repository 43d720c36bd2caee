#include "coll/decide.h"
#include "coll/steps.h"

/* ceil(log p) rounds of one message. */
PLAIT_INLINE void dissemination(struct plait_schedule *schedule, const struct plait_view *nothing,
                                const struct plait_comm *comm)
{
    int rank = comm->rank, size = comm->size;
    if (size == 2) {
        plait_schedule_send(schedule, nothing, 1 - rank);
        plait_schedule_recv(schedule, nothing, 1 - rank);
        return;
    }
    for (int64_t distance = 1; distance < size; distance *= 2) {
        if (distance > 1)
            plait_schedule_fence(schedule);
        plait_schedule_send(schedule, nothing, plait_ring_after(rank, (int)distance, size));
        plait_schedule_recv(schedule, nothing, plait_ring_before(rank, (int)distance, size));
    }
}

static void hear_from_others(struct plait_schedule *schedule, const struct plait_view *nothing,
                             const struct plait_comm *comm)
{
    for (int distance = 1; distance < comm->size; distance++)
        plait_schedule_recv(schedule, nothing, plait_ring_before(comm->rank, distance, comm->size));
}

/* One round of p - 1 messages. */
static void direct(struct plait_schedule *schedule, const struct plait_view *nothing,
                   const struct plait_comm *comm)
{
    plait_coll_send_to_others(schedule, nothing, comm);
    hear_from_others(schedule, nothing, comm);
}

/* Two rounds, with p - 1 messages at rank 0 and one elsewhere. */
static void flat(struct plait_schedule *schedule, const struct plait_view *nothing,
                 const struct plait_comm *comm)
{
    if (comm->rank == 0) {
        hear_from_others(schedule, nothing, comm);
        plait_schedule_fence(schedule);
    } else {
        plait_schedule_send(schedule, nothing, 0);
    }
    plait_coll_bcast_flat(schedule, nothing, 0, comm);
}

/* A group's leader learns that the other group is complete, and tells its own. */
static void across(struct plait_schedule *schedule, const struct plait_view *nothing,
                   const struct plait_comm *comm)
{
    if (comm->rank == 0) {
        plait_schedule_fence(schedule);
        plait_schedule_set_local(schedule, false);
        plait_schedule_send(schedule, nothing, 0);
        plait_schedule_recv(schedule, nothing, 0);
        plait_schedule_set_local(schedule, true);
    }
    plait_schedule_fence(schedule);
    plait_coll_add_bcast(schedule, nothing, 0, comm);
}

int plait_coll_barrier(struct plait_comm *comm, enum plait_form form, int *request)
{
    struct plait_schedule *schedule = plait_schedule_begin(comm, NULL, form);
    if (!schedule)
        return PLAIT_ERR_NO_MEM;
    if (comm->is_inter)
        plait_schedule_set_local(schedule, true);

    struct plait_view nothing = plait_coll_bytes(NULL, 0);
    enum plait_algorithm algorithm = plait_coll_decide(PLAIT_COLL_BARRIER, comm, 0);
    if (algorithm == PLAIT_ALGORITHM_DISSEMINATION)
        dissemination(schedule, &nothing, comm);
    else if (algorithm == PLAIT_ALGORITHM_DIRECT)
        direct(schedule, &nothing, comm);
    else
        flat(schedule, &nothing, comm);

    if (comm->is_inter)
        across(schedule, &nothing, comm);
    return plait_schedule_run(schedule, request);
}
