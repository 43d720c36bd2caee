/* Checks who is in a communicator, by talking to them. */
#ifndef PLAIT_TEST_CONSTRUCT_MEMBERS_H
#define PLAIT_TEST_CONSTRUCT_MEMBERS_H

#include "comm/faults.h"

enum { MOST_RANKS = 16 };

/* World ranks, in order. */
struct members {
    int count, ranks[MOST_RANKS];
};

/* `count` world ranks from `first`, `step` apart. */
static inline struct members members_from(int first, int step, int count)
{
    struct members members = {count, {0}};
    for (int i = 0; i < count; i++)
        members.ranks[i] = first + i * step;
    return members;
}

/* Those of `members` that run on this rank's host. All ranks of the world call it. */
static inline struct members members_here(struct members members)
{
    static char hosts[MOST_RANKS][MPI_MAX_PROCESSOR_NAME], own[MPI_MAX_PROCESSOR_NAME];
    MPI_Get_processor_name(own, &(int){0});
    MPI_Allgather(own, sizeof own, MPI_CHAR, hosts, sizeof own, MPI_CHAR, MPI_COMM_WORLD);
    struct members here = {0};
    for (int i = 0; i < members.count; i++)
        if (strcmp(hosts[members.ranks[i]], own) == 0)
            here.ranks[here.count++] = members.ranks[i];
    return here;
}

/* Those whose color is `color`, by key and then by world rank. Keys are from -2 to 2. */
static inline struct members members_by_key(const int *colors, const int *keys, int color)
{
    struct members members = {0};
    for (int key = -2; key <= 2; key++)
        for (int rank = 0; rank < size_of(MPI_COMM_WORLD); rank++)
            if (colors[rank] == color && keys[rank] == key)
                members.ranks[members.count++] = rank;
    return members;
}

/* That `peers` are whom the ranks of `comm` name: on an intercommunicator, the remote group. */
static inline void check_peers(MPI_Comm comm, struct members peers)
{
    int own = rank_in(MPI_COMM_WORLD), inter, count = size_of(comm), heard[MOST_RANKS];
    MPI_Comm_test_inter(comm, &inter);
    if (inter)
        MPI_Comm_remote_size(comm, &count);
    CHECK_EQUAL(count, peers.count);
    CHECK_OK(MPI_Allgather(&own, 1, MPI_INT, heard, 1, MPI_INT, comm));
    for (int i = 0; i < count; i++)
        CHECK_EQUAL(heard[i], peers.ranks[i]);
}

static inline void check_and_free(MPI_Comm comm, struct members peers)
{
    check_peers(comm, peers);
    CHECK_OK(MPI_Comm_free(&comm));
    CHECK(comm == MPI_COMM_NULL);
}

static inline int compare(MPI_Comm a, MPI_Comm b)
{
    int result;
    CHECK_OK(MPI_Comm_compare(a, b, &result));
    return result;
}

/* The caller frees it. */
static inline MPI_Group group_of(struct members members)
{
    MPI_Group world, group;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_incl(world, members.count, members.ranks, &group);
    MPI_Group_free(&world);
    return group;
}

#endif
