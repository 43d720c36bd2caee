/* Random graphs with loops and parallel edges, made in all three ways. test: ranks=1,2,6 */
#include "construct/members.h"

enum { MOST_EDGES = 24 };

/* Edge i has weight i, and `teller` gives it to MPI_Dist_graph_create. Tellers rise. */
static struct {
    int from, to, teller;
} edges[MOST_EDGES];
static int edge_count, rank, size;

struct ends {
    int count, ranks[MOST_EDGES], weights[MOST_EDGES];
};

static struct ends ends_at(int node, int outgoing)
{
    struct ends ends = {0};
    for (int i = 0; i < edge_count; i++) {
        if ((outgoing ? edges[i].from : edges[i].to) == node) {
            ends.ranks[ends.count] = outgoing ? edges[i].to : edges[i].from;
            ends.weights[ends.count++] = i;
        }
    }
    return ends;
}

static void check_ends(const struct ends *got, struct ends want, int weighted)
{
    CHECK_EQUAL(got->count, want.count);
    for (int i = 0; i < want.count; i++) {
        CHECK_EQUAL(got->ranks[i], want.ranks[i]);
        CHECK_EQUAL(got->weights[i], weighted ? want.weights[i] : 0);
    }
}

static void check_distributed(MPI_Comm graph, int weighted)
{
    struct ends in = {0}, out = {0};
    int kind, has_weights;
    MPI_Topo_test(graph, &kind);
    MPI_Dist_graph_neighbors_count(graph, &in.count, &out.count, &has_weights);
    CHECK(kind == MPI_DIST_GRAPH && has_weights == weighted);
    MPI_Dist_graph_neighbors(graph, MOST_EDGES, in.ranks, in.weights, MOST_EDGES, out.ranks,
                             out.weights);
    check_ends(&in, ends_at(rank, 0), weighted);
    check_ends(&out, ends_at(rank, 1), weighted);
    check_and_free(graph, members_from(0, 1, size));
}

static const int *weights_of(const struct ends *ends, int weighted)
{
    if (!weighted)
        return MPI_UNWEIGHTED;
    return ends->count ? ends->weights : MPI_WEIGHTS_EMPTY;
}

static void test_distributed(int weighted)
{
    MPI_Comm graph;
    struct ends in = ends_at(rank, 0), out = ends_at(rank, 1), told = {0};
    MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, in.count, in.ranks, weights_of(&in, weighted),
                                   out.count, out.ranks, weights_of(&out, weighted), MPI_INFO_NULL,
                                   0, &graph);
    check_distributed(graph, weighted);

    int n = 0, sources[MOST_EDGES] = {0}, degrees[MOST_EDGES] = {0};
    for (int i = 0; i < edge_count; i++) {
        if (edges[i].teller != rank)
            continue;
        if (n == 0 || sources[n - 1] != edges[i].from)
            sources[n++] = edges[i].from;
        degrees[n - 1]++;
        told.ranks[told.count] = edges[i].to;
        told.weights[told.count++] = i;
    }
    MPI_Dist_graph_create(MPI_COMM_WORLD, n, sources, degrees, told.ranks,
                          weights_of(&told, weighted), MPI_INFO_NULL, 0, &graph);
    check_distributed(graph, weighted);
}

static void test_whole(void)
{
    int index[MOST_RANKS] = {0}, targets[MOST_EDGES] = {0}, nnodes, nedges = 0;
    for (int node = 0; node < size; node++) {
        struct ends out = ends_at(node, 1);
        memcpy(targets + nedges, out.ranks, (size_t)out.count * sizeof(int));
        index[node] = nedges += out.count;
    }
    MPI_Comm graph;
    MPI_Graph_create(MPI_COMM_WORLD, size, index, targets, 0, &graph);
    MPI_Graphdims_get(graph, &nnodes, &nedges);
    CHECK(nnodes == size && nedges == edge_count);
    int got_index[MOST_RANKS] = {0}, got_targets[MOST_EDGES] = {0};
    MPI_Graph_get(graph, MOST_RANKS, MOST_EDGES, got_index, got_targets);
    CHECK(!memcmp(got_index, index, sizeof index) && !memcmp(got_targets, targets, sizeof targets));
    for (int node = 0; node < size; node++) {
        struct ends out = {0};
        MPI_Graph_neighbors_count(graph, node, &out.count);
        MPI_Graph_neighbors(graph, node, out.count, out.ranks);
        check_ends(&out, ends_at(node, 1), 0);
    }
    MPI_Comm_free(&graph);
}

static void test_faults(void)
{
    MPI_Comm graph, world = MPI_COMM_WORLD;
    int zero = 0, one = 1, negative = -1, mapped;
    return_faults();
    CHECK_OK(MPI_Graph_create(world, 0, NULL, NULL, 0, &graph));
    CHECK(graph == MPI_COMM_NULL);
    CHECK_OK(MPI_Graph_map(world, 1, &one, &zero, &mapped));
    CHECK_EQUAL(mapped, rank ? MPI_UNDEFINED : 0);
    CHECK_FAULT(MPI_Graph_create(world, 1, &one, &one, 0, &graph), MPI_ERR_RANK, "edges[0] is 1");
    CHECK_FAULT(MPI_Graph_create(world, 1, &negative, &one, 0, &graph), MPI_ERR_ARG, "index[0]");
    CHECK_FAULT(MPI_Dist_graph_create(world, 1, &zero, &one, &size, &one, MPI_INFO_NULL, 0, &graph),
                MPI_ERR_RANK, "destinations[0]");
    CHECK_FAULT(
        MPI_Dist_graph_create(world, 1, &zero, &one, &zero, &negative, MPI_INFO_NULL, 0, &graph),
        MPI_ERR_ARG, "weights[0] is -1");
}

int main(void)
{
    MPI_Init(NULL, NULL);
    rank = rank_in(MPI_COMM_WORLD);
    size = size_of(MPI_COMM_WORLD);
    check_seed(8);
    for (edge_count = 0; edge_count <= MOST_EDGES; edge_count++) {
        for (int i = 0; i < edge_count; i++) {
            edges[i].from = (int)check_below(size);
            edges[i].to = (int)check_below(size);
            edges[i].teller = i * size / edge_count;
        }
        test_distributed(0);
        test_distributed(1);
        test_whole();
    }
    test_faults();
    return MPI_Finalize();
}
