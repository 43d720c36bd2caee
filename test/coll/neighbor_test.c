/* test: ranks=1,2,4,6 sources=model.c
 * Neighbourhood collectives on each kind of topology, with repeated edges and loops. */
#include "../check.h"
#include "model.h"

static void run(struct stage *stage, uint64_t seed)
{
    sweep(stage, NEIGHBOR_ALLGATHER, NEIGHBOR_ALLTOALLW, seed);
    MPI_Comm_free(&stage->comm);
}

/* On few ranks, dimensions have a size of 1 or 2: both neighbours are then one rank. */
static void check_grid(int size, const int periods[3])
{
    MPI_Comm grid;
    int dims[3] = {0};
    MPI_Dims_create(size, 3, dims);
    MPI_Cart_create(MPI_COMM_WORLD, 3, dims, periods, 0, &grid);
    struct stage stage = stage_of(grid, 0);
    stage.indegree = stage.outdegree = 6;
    for (int i = 0; i < 6; i += 2) {
        MPI_Cart_shift(grid, i / 2, 1, &stage.sources[i], &stage.sources[i + 1]);
        stage.slots[i] = i + 1;
        stage.slots[i + 1] = i;
    }
    run(&stage, 100);
}

/* The number of edges from one rank to another. The last rank of several has none. */
static int edges(int from, int to, int size, bool symmetric)
{
    if (size > 2 && (from == size - 1 || to == size - 1))
        return 0;
    return (symmetric ? from + to + 2 : 2 * from + to + 2) % 3;
}

/* A rank lists its destinations in rising order, and its sources likewise. */
static int list_destinations(int from, int size, bool symmetric, int *list)
{
    int count = 0;
    for (int to = 0; to < size; to++)
        for (int k = 0; k < edges(from, to, size, symmetric); k++)
            list[count++] = to;
    return count;
}

static void check_graph(int rank, int size, bool symmetric)
{
    struct stage stage = stage_of(MPI_COMM_WORLD, 0);
    int lists[MOST_BLOCKS * MOST_BLOCKS], ends[MOST_BLOCKS], own[MOST_BLOCKS], total = 0;
    for (int from = 0; from < size; from++) {
        int count = list_destinations(from, size, symmetric, lists + total);
        for (int slot = 0; slot < count; slot++) {
            if (lists[total + slot] == rank) {
                stage.sources[stage.indegree] = from;
                stage.slots[stage.indegree++] = slot;
            }
        }
        ends[from] = total += count;
    }
    stage.outdegree = list_destinations(rank, size, symmetric, own);
    if (symmetric)
        MPI_Graph_create(MPI_COMM_WORLD, size, ends, lists, 0, &stage.comm);
    else
        MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, stage.indegree, stage.sources,
                                       MPI_UNWEIGHTED, stage.outdegree, own, MPI_UNWEIGHTED,
                                       MPI_INFO_NULL, 0, &stage.comm);
    run(&stage, 200);
}

/* Absolute addresses, as halo exchanges use them. */
static void check_bottom(int rank, int size)
{
    MPI_Comm ring;
    MPI_Cart_create(MPI_COMM_WORLD, 1, &size, (int[]){1}, 0, &ring);
    int cells[4] = {-1, 2 * rank, 2 * rank + 1, -1}, counts[2] = {1, 1};
    MPI_Aint from[2], to[2];
    MPI_Datatype types[2] = {MPI_INT, MPI_INT};
    for (int i = 0; i < 2; i++) {
        MPI_Get_address(&cells[1 + i], &from[i]);
        MPI_Get_address(&cells[3 * i], &to[i]);
    }
    MPI_Neighbor_alltoallw(MPI_BOTTOM, counts, from, types, MPI_BOTTOM, counts, to, types, ring);
    CHECK_EQUAL(cells[0], (2 * rank + 2 * size - 1) % (2 * size));
    CHECK_EQUAL(cells[3], (2 * rank + 2) % (2 * size));
    MPI_Comm_free(&ring);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    struct stage world = stage_of(MPI_COMM_WORLD, 0);
    check_grid(world.size, (int[]){1, 1, 1});
    check_grid(world.size, (int[]){0, 1, 0});
    check_graph(world.rank, world.size, true);
    check_graph(world.rank, world.size, false);
    check_bottom(world.rank, world.size);
    MPI_Finalize();
    return 0;
}
