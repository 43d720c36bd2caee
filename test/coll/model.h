/* Runs any collective with random arguments, and compares every byte of both buffers, gaps
 * included, with what the standard's definition gives. All ranks draw the same trials. */
#ifndef PLAIT_TEST_COLL_MODEL_H
#define PLAIT_TEST_COLL_MODEL_H

#include <mpi.h>
#include <stdbool.h>
#include <stdint.h>

enum procedure {
    BCAST,
    GATHER,
    GATHERV,
    SCATTER,
    SCATTERV,
    ALLGATHER,
    ALLGATHERV,
    ALLTOALL,
    ALLTOALLV,
    ALLTOALLW,
    REDUCE,
    ALLREDUCE,
    REDUCE_SCATTER_BLOCK,
    REDUCE_SCATTER,
    SCAN,
    EXSCAN,
    NEIGHBOR_ALLGATHER,
    NEIGHBOR_ALLGATHERV,
    NEIGHBOR_ALLTOALL,
    NEIGHBOR_ALLTOALLV,
    NEIGHBOR_ALLTOALLW,
};

enum form { BLOCKING, NONBLOCKING, PERSISTENT, FORM_COUNT };

#define MOST_BLOCKS 40

/* Where a trial runs. */
struct stage {
    MPI_Comm comm;
    int rank, size, peer_count;
    bool is_inter;
    int side; /* of an intercommunicator: 0 or 1 */

    /* Block i comes from rank sources[i], which sends it as its block slots[i]. */
    int indegree, outdegree, sources[MOST_BLOCKS], slots[MOST_BLOCKS];
};

struct trial;

struct stage stage_of(MPI_Comm comm, int side);

/* Each trial has datatypes and an operation of its own, and frees them as soon as it may. */
struct trial *trial_start(const struct stage *stage, enum procedure procedure, enum form form,
                          int count, uint64_t seed);

/* Completes, checks and frees a trial. A persistent one runs a second time, on other data. */
void trial_finish(struct trial *trial);

/* Runs the procedures from `first` to `last` in every form, with small and large counts. */
void sweep(const struct stage *stage, enum procedure first, enum procedure last, uint64_t seed);

/* That no rank leaves a barrier, in any form, before each of its peers has entered. */
void check_barrier(const struct stage *stage);

/* That an all-reduce gives every rank the same bits, in place too. */
void check_same_bits(const struct stage *stage);

#endif
