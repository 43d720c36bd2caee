#include "coll/decide.h"
#include "coll/leaders.h"

/* ceil(log p) rounds of one message. */
PLAIT_INLINE void dissemination(struct plait_schedule *schedule, const struct plait_view *nothing,
                                const struct plait_team *team)
{
    int rank = team->rank, size = team->size;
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
                             const struct plait_team *team)
{
    for (int distance = 1; distance < team->size; distance++)
        plait_schedule_recv(schedule, nothing, plait_ring_before(team->rank, distance, team->size));
}

/* One round of p - 1 messages. */
static void direct(struct plait_schedule *schedule, const struct plait_view *nothing,
                   const struct plait_team *team)
{
    plait_coll_send_to_others(schedule, nothing, team);
    hear_from_others(schedule, nothing, team);
}

/* Two rounds, with p - 1 messages at rank 0 and one elsewhere. */
static void flat(struct plait_schedule *schedule, const struct plait_view *nothing,
                 const struct plait_team *team)
{
    if (team->rank == 0) {
        hear_from_others(schedule, nothing, team);
        plait_schedule_fence(schedule);
    } else {
        plait_schedule_send(schedule, nothing, 0);
    }
    plait_coll_bcast_flat(schedule, nothing, 0, team);
}

PLAIT_INLINE void within(struct plait_schedule *schedule, const struct plait_view *nothing,
                         const struct plait_team *team)
{
    enum plait_algorithm algorithm = plait_coll_decide(PLAIT_COLL_BARRIER, team, 0);
    if (algorithm == PLAIT_ALGORITHM_DISSEMINATION)
        dissemination(schedule, nothing, team);
    else if (algorithm == PLAIT_ALGORITHM_DIRECT)
        direct(schedule, nothing, team);
    else if (algorithm == PLAIT_ALGORITHM_FLAT)
        flat(schedule, nothing, team);
    else
        plait_coll_barrier_by_leaders(schedule, team);
}

void plait_coll_barrier_within(struct plait_schedule *schedule, const struct plait_team *team)
{
    struct plait_view nothing = plait_coll_bytes(NULL, 0);
    within(schedule, &nothing, team);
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
    struct plait_team team = plait_team_of(comm);
    within(schedule, &nothing, &team);
    if (comm->is_inter)
        across(schedule, &nothing, comm);
    return plait_schedule_run(schedule, request);
}
