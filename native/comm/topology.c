/* What all kinds of topology have in common. */
#include "comm/argument.h"
#include "comm/topology_data.h"

struct plait_topology *plait_topology_attach(struct plait_comm *comm, int kind, int64_t count)
{
    struct plait_topology *topology =
        plait_allocate(1, sizeof *topology + (size_t)count * sizeof(int), "a topology");
    if (topology) {
        topology->references = 1;
        topology->kind = kind;
    }
    comm->topology = topology;
    return topology;
}

struct plait_topology *plait_topology_share(struct plait_topology *topology)
{
    if (topology)
        topology->references++;
    return topology;
}

void plait_topology_release(struct plait_topology *topology)
{
    if (topology && --topology->references == 0)
        free(topology);
}

static const char *describe(int kind)
{
    if (kind == PLAIT_CART)
        return "a Cartesian";
    return kind == PLAIT_GRAPH ? "a graph" : "a distributed graph";
}

int plait_topology_check(const struct plait_comm *comm, int kind)
{
    if (comm->topology && comm->topology->kind == kind)
        return PLAIT_OK;
    return plait_fail(PLAIT_ERR_TOPOLOGY, "comm must have %s topology; %s has %s topology",
                      describe(kind), plait_comm_label(comm),
                      comm->topology ? describe(comm->topology->kind) : "no");
}

int plait_topology_export(const int *from, int count, int *to, const char *name, int room,
                          const char *room_name)
{
    if (count > room)
        count = room;
    int error = count ? plait_argument_check_array(to, name, room, room_name) : PLAIT_OK;
    for (int i = 0; i < count && !error; i++)
        to[i] = from[i];
    return error;
}

int plait_topology_neighbors(const struct plait_comm *comm, struct plait_neighbors *out)
{
    if (!comm->topology)
        return plait_fail(PLAIT_ERR_TOPOLOGY,
                          "%s has no topology; use one from MPI_Cart_create, MPI_Graph_create or "
                          "MPI_Dist_graph_create",
                          plait_comm_label(comm));
    *out = comm->topology->neighbors;
    return PLAIT_OK;
}

int plait_topology_test(struct plait_comm *comm, int *status)
{
    *status = comm->topology ? comm->topology->kind : PLAIT_UNDEFINED;
    return PLAIT_OK;
}
