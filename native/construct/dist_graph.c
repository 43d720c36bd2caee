/* Distributed graphs: each process keeps only the edges that it is an end of. */
#include <limits.h>

#include "coll/coll.h"
#include "comm/argument.h"
#include "comm/topology_data.h"
#include "construct/context.h"
#include "construct/topology.h"

/* What a procedure calls the parts of a plait_edges, for messages. */
struct edge_names {
    const char *degree, *ranks, *weights;
};

static int check_edges(const struct plait_comm *comm, const struct plait_edges *edges,
                       struct edge_names names)
{
    bool weighted = edges->weights != PLAIT_NO_WEIGHTS;
    int error = plait_argument_check_array(edges->ranks, names.ranks, edges->degree, names.degree);
    if (error)
        return error;
    if (edges->degree > 0 && (!edges->weights || edges->weights == PLAIT_EMPTY_WEIGHTS))
        return plait_fail(PLAIT_ERR_ARG, "%s is %s; it must hold %d weights, or be MPI_UNWEIGHTED",
                          names.weights, edges->weights ? "MPI_WEIGHTS_EMPTY" : "NULL",
                          edges->degree);
    for (int i = 0; i < edges->degree; i++) {
        if (edges->ranks[i] < 0 || edges->ranks[i] >= comm->size)
            return plait_fail(PLAIT_ERR_RANK, "%s[%d] is %d; %s has ranks 0 to %d", names.ranks, i,
                              edges->ranks[i], plait_comm_label(comm), comm->size - 1);
        if (weighted && edges->weights[i] < 0)
            return plait_fail(PLAIT_ERR_ARG, "%s[%d] is %d; it must be 0 or more", names.weights, i,
                              edges->weights[i]);
    }
    return plait_comm_check_intra(comm, "comm_old");
}

static int make_graph(struct plait_comm *comm, const struct plait_edges *in,
                      const struct plait_edges *out, struct plait_info *info,
                      struct plait_comm **newcomm)
{
    struct plait_comm *made;
    int error = plait_context_make_comm(comm, comm->group, &made);
    if (!error)
        error = plait_dist_graph_attach(made, in, out);
    if (!error)
        error = plait_comm_set_info(made, info);
    return plait_context_deliver(error, made, newcomm);
}

int plait_dist_graph_create_adjacent(struct plait_comm *comm_old, int indegree, const int *sources,
                                     const int *sourceweights, int outdegree,
                                     const int *destinations, const int *destweights,
                                     struct plait_info *info, int reorder,
                                     struct plait_comm **comm_dist_graph)
{
    (void)reorder;
    struct plait_edges in = {indegree, sources, sourceweights};
    struct plait_edges out = {outdegree, destinations, destweights};
    int error =
        check_edges(comm_old, &in, (struct edge_names){"indegree", "sources", "sourceweights"});
    if (!error)
        error = check_edges(comm_old, &out,
                            (struct edge_names){"outdegree", "destinations", "destweights"});
    return error ? error : make_graph(comm_old, &in, &out, info, comm_dist_graph);
}

/* An edge, as it is told to the process at one of its ends. It travels as an MPI_2INT. */
struct edge_end {
    int other, weight;
};

/* One direction of an all-to-all of edge ends. */
struct parcels {
    int *counts, *starts;
    struct edge_end *ends;
};

static int allocate_ends(struct parcels *parcels, int size, int *total)
{
    int64_t sum = 0;
    for (int rank = 0; rank < size; sum += parcels->counts[rank++])
        parcels->starts[rank] = (int)sum;
    if (sum > INT_MAX)
        return plait_fail(PLAIT_ERR_ARG, "%lld edges meet at this process; at most %d may",
                          (long long)sum, INT_MAX);
    *total = (int)sum;
    parcels->ends = plait_allocate(sum, sizeof *parcels->ends, "a graph's edges");
    return parcels->ends ? PLAIT_OK : PLAIT_ERR_NO_MEM;
}

static struct plait_blocks blocks_of(const struct parcels *parcels)
{
    return (struct plait_blocks){.view = plait_view_make(parcels->ends, 0, PLAIT_2INT),
                                 .counts = plait_ints_of(parcels->counts),
                                 .displacements = plait_ints_of(parcels->starts)};
}

/* Tells process `owners[i]` of edge i of `far`, and receives `*degree` ends into `recv`. They stay
 * in the order given, so that both ends of parallel edges list them alike. */
static int exchange(struct plait_comm *comm, const int *owners, const struct plait_edges *far,
                    struct parcels *send, struct parcels *recv, int *degree)
{
    for (int i = 0; i < far->degree; i++)
        send->counts[owners[i]]++;
    struct plait_view send_counts = plait_view_make(send->counts, 1, PLAIT_INT);
    struct plait_view recv_counts = plait_view_make(recv->counts, 1, PLAIT_INT);
    int sent;
    int error = plait_coll_alltoall(&send_counts, &recv_counts, comm, PLAIT_FORM_BLOCKING, NULL);
    if (!error)
        error = allocate_ends(send, comm->size, &sent);
    if (!error)
        error = allocate_ends(recv, comm->size, degree);
    if (error)
        return error;
    memset(send->counts, 0, (size_t)comm->size * sizeof(int));
    for (int i = 0; i < far->degree; i++)
        send->ends[send->starts[owners[i]] + send->counts[owners[i]]++] = (struct edge_end){
            far->ranks[i], far->weights == PLAIT_NO_WEIGHTS ? 0 : far->weights[i]};
    struct plait_blocks from = blocks_of(send), to = blocks_of(recv);
    return plait_coll_alltoallv(&from, &to, comm, PLAIT_FORM_BLOCKING, NULL);
}

/* Gives `own` the edges that all processes address to this one. The caller frees `*storage`. */
static int route(struct plait_comm *comm, const int *owners, const struct plait_edges *far,
                 struct plait_edges *own, int **storage)
{
    ptrdiff_t size = comm->size;
    int *table = plait_allocate(4 * size, sizeof *table, "a graph's edges");
    if (!table)
        return PLAIT_ERR_NO_MEM;
    struct parcels send = {table, table + size, NULL};
    struct parcels recv = {table + 2 * size, table + 3 * size, NULL};
    int degree = 0, error = exchange(comm, owners, far, &send, &recv, &degree);
    int *ranks = error ? NULL : plait_allocate(degree, sizeof *recv.ends, "a graph's edges");
    if (ranks) {
        int *weights = ranks + degree;
        for (int i = 0; i < degree; i++) {
            ranks[i] = recv.ends[i].other;
            weights[i] = recv.ends[i].weight;
        }
        *own = (struct plait_edges){degree, ranks,
                                    far->weights == PLAIT_NO_WEIGHTS ? PLAIT_NO_WEIGHTS : weights};
    } else if (!error) {
        error = PLAIT_ERR_NO_MEM;
    }
    *storage = ranks;
    free(recv.ends);
    free(send.ends);
    free(table);
    return error;
}

static int count_edges(int n, const int *degrees, int *count)
{
    int error = plait_argument_check_array(degrees, "degrees", n, "n");
    *count = 0;
    for (int i = 0; i < n && !error; i++)
        if (degrees[i] < 0 || __builtin_add_overflow(*count, degrees[i], count))
            return plait_fail(PLAIT_ERR_ARG,
                              "degrees[%d] is %d; each must be 0 or more, and their sum at most %d",
                              i, degrees[i], INT_MAX);
    return error;
}

int plait_dist_graph_create(struct plait_comm *comm_old, int n, const int *sources,
                            const int *degrees, const int *destinations, const int *weights,
                            struct plait_info *info, int reorder,
                            struct plait_comm **comm_dist_graph)
{
    (void)reorder;
    struct plait_edges nodes = {n, sources, PLAIT_NO_WEIGHTS}, heads = {0, destinations, weights};
    int error = check_edges(comm_old, &nodes, (struct edge_names){"n", "sources", ""});
    if (!error)
        error = count_edges(n, degrees, &heads.degree);
    if (!error)
        error = check_edges(comm_old, &heads,
                            (struct edge_names){"the sum of degrees", "destinations", "weights"});
    if (error)
        return error;

    int *origins = plait_allocate(heads.degree, sizeof *origins, "a graph's edges");
    if (!origins)
        return PLAIT_ERR_NO_MEM;
    for (int i = 0, edge = 0; i < n; i++)
        for (int j = 0; j < degrees[i]; j++)
            origins[edge++] = sources[i];
    struct plait_edges tails = {heads.degree, origins, weights}, in, out;
    int *in_storage = NULL, *out_storage = NULL;
    error = route(comm_old, destinations, &tails, &in, &in_storage);
    if (!error)
        error = route(comm_old, origins, &heads, &out, &out_storage);
    if (!error)
        error = make_graph(comm_old, &in, &out, info, comm_dist_graph);
    free(out_storage);
    free(in_storage);
    free(origins);
    return error;
}
