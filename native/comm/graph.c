/* Graphs that every process holds whole, and distributed ones. */
#include "comm/argument.h"
#include "comm/topology_data.h"

int plait_graph_check(const struct plait_comm *comm, int nnodes, const int *index, const int *edges)
{
    int error = plait_comm_check_intra(comm, "comm");
    if (!error)
        error = plait_argument_check_array(index, "index", nnodes, "nnodes");
    if (error)
        return error;
    if (nnodes > comm->size)
        return plait_fail(PLAIT_ERR_ARG, "nnodes is %d; %s has only %d processes", nnodes,
                          plait_comm_label(comm), comm->size);
    int nedges = 0;
    for (int i = 0; i < nnodes; nedges = index[i++])
        if (index[i] < nedges)
            return plait_fail(PLAIT_ERR_ARG,
                              "index[%d] is %d; it counts the edges so far, so must be %d or more",
                              i, index[i], nedges);
    error = plait_argument_check_array(edges, "edges", nedges, "the number of edges");
    for (int i = 0; i < nedges && !error; i++)
        if (edges[i] < 0 || edges[i] >= nnodes)
            return plait_fail(PLAIT_ERR_RANK, "edges[%d] is %d; the graph has nodes 0 to %d", i,
                              edges[i], nnodes - 1);
    return error;
}

/* Copies numbers to `*end`, moves that past them, and returns where they are. */
static const int *append(int **end, const int *numbers, int count)
{
    const int *start = *end;
    for (int i = 0; i < count; i++)
        *(*end)++ = numbers[i];
    return start;
}

int plait_graph_attach(struct plait_comm *comm, int nnodes, const int *index, const int *edges)
{
    int nedges = index[nnodes - 1];
    struct plait_topology *topology =
        plait_topology_attach(comm, PLAIT_GRAPH, 1 + (int64_t)nnodes + nedges);
    if (!topology)
        return PLAIT_ERR_NO_MEM;
    int *end = topology->numbers + 1;
    const int *starts = append(&end, index, nnodes) - 1;
    topology->graph.nnodes = nnodes;
    topology->graph.starts = starts;
    topology->graph.edges = append(&end, edges, nedges);
    int degree = starts[comm->rank + 1] - starts[comm->rank];
    const int *own = topology->graph.edges + starts[comm->rank];
    topology->neighbors = (struct plait_neighbors){degree, degree, own, own, false};
    return PLAIT_OK;
}

int plait_graph_dims_get(struct plait_comm *comm, int *nnodes, int *nedges)
{
    int error = plait_topology_check(comm, PLAIT_GRAPH);
    if (error)
        return error;
    *nedges = comm->topology->graph.starts[comm->topology->graph.nnodes];
    *nnodes = comm->topology->graph.nnodes;
    return PLAIT_OK;
}

int plait_graph_get(struct plait_comm *comm, int maxindex, int maxedges, int *index, int *edges)
{
    int nnodes, nedges, error = plait_graph_dims_get(comm, &nnodes, &nedges);
    if (!error)
        error = plait_topology_export(comm->topology->graph.starts + 1, nnodes, index, "index",
                                      maxindex, "maxindex");
    if (!error)
        error = plait_topology_export(comm->topology->graph.edges, nedges, edges, "edges", maxedges,
                                      "maxedges");
    return error;
}

int plait_graph_neighbors_count(struct plait_comm *comm, int rank, int *nneighbors)
{
    int error = plait_topology_check(comm, PLAIT_GRAPH);
    if (!error)
        error = plait_comm_check_rank(comm, rank, "rank");
    if (!error)
        *nneighbors = comm->topology->graph.starts[rank + 1] - comm->topology->graph.starts[rank];
    return error;
}

int plait_graph_neighbors(struct plait_comm *comm, int rank, int maxneighbors, int *neighbors)
{
    int count, error = plait_graph_neighbors_count(comm, rank, &count);
    if (error)
        return error;
    const int *own = comm->topology->graph.edges + comm->topology->graph.starts[rank];
    return plait_topology_export(own, count, neighbors, "neighbors", maxneighbors, "maxneighbors");
}

int plait_graph_map(struct plait_comm *comm, int nnodes, const int *index, const int *edges,
                    int *newrank)
{
    int error = plait_graph_check(comm, nnodes, index, edges);
    if (!error)
        *newrank = comm->rank < nnodes ? comm->rank : PLAIT_UNDEFINED;
    return error;
}

int plait_dist_graph_attach(struct plait_comm *comm, const struct plait_edges *in,
                            const struct plait_edges *out)
{
    bool weighted = in->weights != PLAIT_NO_WEIGHTS && out->weights != PLAIT_NO_WEIGHTS;
    struct plait_topology *topology = plait_topology_attach(
        comm, PLAIT_DIST_GRAPH, (weighted ? 2 : 1) * ((int64_t)in->degree + out->degree));
    if (!topology)
        return PLAIT_ERR_NO_MEM;
    int *end = topology->numbers;
    topology->neighbors.indegree = in->degree;
    topology->neighbors.outdegree = out->degree;
    topology->neighbors.sources = append(&end, in->ranks, in->degree);
    topology->neighbors.destinations = append(&end, out->ranks, out->degree);
    if (weighted) {
        topology->weights.sources = append(&end, in->weights, in->degree);
        topology->weights.destinations = append(&end, out->weights, out->degree);
    }
    return PLAIT_OK;
}

int plait_dist_graph_neighbors_count(struct plait_comm *comm, int *indegree, int *outdegree,
                                     int *weighted)
{
    int error = plait_topology_check(comm, PLAIT_DIST_GRAPH);
    if (error)
        return error;
    *indegree = comm->topology->neighbors.indegree;
    *outdegree = comm->topology->neighbors.outdegree;
    *weighted = comm->topology->weights.sources != NULL;
    return PLAIT_OK;
}

static int export_weights(const int *from, int count, int *to, const char *name, int room,
                          const char *room_name)
{
    if (!from || to == PLAIT_NO_WEIGHTS)
        return PLAIT_OK;
    return plait_topology_export(from, count, to == PLAIT_EMPTY_WEIGHTS ? NULL : to, name, room,
                                 room_name);
}

int plait_dist_graph_neighbors(struct plait_comm *comm, int maxindegree, int *sources,
                               int *sourceweights, int maxoutdegree, int *destinations,
                               int *destweights)
{
    int in, out, weighted, error = plait_dist_graph_neighbors_count(comm, &in, &out, &weighted);
    const struct plait_topology *topology = comm->topology;
    if (!error)
        error = plait_topology_export(topology->neighbors.sources, in, sources, "sources",
                                      maxindegree, "maxindegree");
    if (!error)
        error = plait_topology_export(topology->neighbors.destinations, out, destinations,
                                      "destinations", maxoutdegree, "maxoutdegree");
    if (!error)
        error = export_weights(topology->weights.sources, in, sourceweights, "sourceweights",
                               maxindegree, "maxindegree");
    if (!error)
        error = export_weights(topology->weights.destinations, out, destweights, "destweights",
                               maxoutdegree, "maxoutdegree");
    return error;
}
