/* One round, with a message for each neighbour. */
#include "coll/check.h"
#include "coll/steps.h"
#include "comm/topology.h"

/* An allgather sends the `same` block to all. */
static int run(bool same, struct plait_split send, struct plait_split recv, struct plait_comm *comm,
               enum plait_form form, int *request)
{
    struct plait_neighbors neighbors;
    int error = plait_topology_neighbors(comm, &neighbors);
    if (!error)
        error = plait_coll_check_send_blocks(&send,
                                             same ? neighbors.outdegree > 0 : neighbors.outdegree);
    if (!error)
        error = same && recv.listed
                    ? plait_coll_check_split(&recv, neighbors.indegree, &plait_coll_recvv_names)
                    : plait_coll_check_recv_blocks(&recv, neighbors.indegree);
    if (error)
        return error;

    struct plait_schedule *schedule = plait_schedule_begin(comm, NULL, form);
    if (!schedule)
        return PLAIT_ERR_NO_MEM;
    for (int i = 0; i < neighbors.outdegree; i++)
        plait_coll_send_block(schedule, &send, same ? 0 : i, neighbors.destinations[i]);

    /* In a periodic dimension of 1 or 2, both neighbours are one rank. Its first message went
     * down, so it comes from above. */
    for (int i = 0; i < neighbors.indegree; i++) {
        int index = neighbors.is_cartesian ? i ^ 1 : i;
        plait_coll_recv_block(schedule, &recv, index, neighbors.sources[index]);
    }
    return plait_schedule_run(schedule, request);
}

int plait_coll_neighbor_allgather(const struct plait_view *send, const struct plait_view *recv,
                                  struct plait_comm *comm, enum plait_form form, int *request)
{
    return run(true, plait_split_repeated(send), plait_split_repeated(recv), comm, form, request);
}

int plait_coll_neighbor_allgatherv(const struct plait_view *send, const struct plait_blocks *recv,
                                   struct plait_comm *comm, enum plait_form form, int *request)
{
    return run(true, plait_split_repeated(send), plait_split_listed(recv), comm, form, request);
}

int plait_coll_neighbor_alltoall(const struct plait_view *send, const struct plait_view *recv,
                                 struct plait_comm *comm, enum plait_form form, int *request)
{
    return run(false, plait_split_repeated(send), plait_split_repeated(recv), comm, form, request);
}

int plait_coll_neighbor_alltoallv(const struct plait_blocks *send, const struct plait_blocks *recv,
                                  struct plait_comm *comm, enum plait_form form, int *request)
{
    return run(false, plait_split_listed(send), plait_split_listed(recv), comm, form, request);
}

int plait_coll_neighbor_alltoallw(const struct plait_blocks *send, const struct plait_blocks *recv,
                                  struct plait_comm *comm, enum plait_form form, int *request)
{
    return run(false, plait_split_typed(send), plait_split_typed(recv), comm, form, request);
}
