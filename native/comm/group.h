/* An ordered set of processes, never changed once built: a stride within one job, or a list. */
#ifndef PLAIT_COMM_GROUP_H
#define PLAIT_COMM_GROUP_H

#include "base/name.h"
#include "base/object.h"

struct plait_peer;

struct plait_group {
    struct plait_object object;
    int size;
    int rank;                   /* this process's, or PLAIT_UNDEFINED */
    int session;                /* the handle of the one that it derives from, or 0 */
    struct plait_peer **peers;  /* p2p's cache by rank: NULL, or a block to free() with the group */
    void *_Atomic hosts;        /* the same, for where collectives find its members */
    struct plait_name *names;   /* NULL for a stride */
    struct plait_group *origin; /* of a copy for a strand from 1 on, whose names it shares */
    struct plait_name first;
    int64_t stride;
    int *slots; /* with `names`: a hash table of ranks plus one */
    uint64_t slot_mask;
};

PLAIT_INLINE struct plait_name plait_group_name(const struct plait_group *group, int rank)
{
    if (group->names)
        return group->names[rank];
    return (struct plait_name){group->first.job, group->first.rank + rank * group->stride};
}

int plait_group_size(struct plait_group *group, int *size);
int plait_group_rank(struct plait_group *group, int *rank);
int plait_group_translate_ranks(struct plait_group *group1, int n, const int *ranks1,
                                struct plait_group *group2, int *ranks2);
int plait_group_compare(struct plait_group *group1, struct plait_group *group2, int *result);
int plait_group_union(struct plait_group *group1, struct plait_group *group2,
                      struct plait_group **newgroup);
int plait_group_intersection(struct plait_group *group1, struct plait_group *group2,
                             struct plait_group **newgroup);
int plait_group_difference(struct plait_group *group1, struct plait_group *group2,
                           struct plait_group **newgroup);
int plait_group_incl(struct plait_group *group, int n, const int *ranks,
                     struct plait_group **newgroup);
int plait_group_excl(struct plait_group *group, int n, const int *ranks,
                     struct plait_group **newgroup);

/* `ranges` holds n triples: first, last and stride. */
int plait_group_range_incl(struct plait_group *group, int n, const int *ranges,
                           struct plait_group **newgroup);
int plait_group_range_excl(struct plait_group *group, int n, const int *ranges,
                           struct plait_group **newgroup);

/* Accepts MPI_GROUP_EMPTY, since the constructors return it. */
int plait_group_free(struct plait_group **group);

/* The rank of a process in the group, or PLAIT_UNDEFINED. It takes constant time. */
int plait_group_rank_of(const struct plait_group *group, struct plait_name name);

/* Whether some member is of another job than this process. */
bool plait_group_has_guests(const struct plait_group *group);

/* These give a reference that is not yet a handle. Members must be distinct, and ranks valid. */
int plait_group_from_stride(struct plait_name first, int64_t stride, int size,
                            struct plait_group **out);
int plait_group_from_names(const struct plait_name *names, int size, struct plait_group **out);
int plait_group_select(struct plait_group *group, int n, const int *ranks,
                       struct plait_group **out);

/* Marks a group that was just made from `source` as being of the same session. */
void plait_group_derive(struct plait_group *made, const struct plait_group *source);

/* A copy with its own cache of peers. No handle ever names it. */
int plait_group_copy_for_strand(struct plait_group *group, unsigned strand,
                                struct plait_group **out);

PLAIT_INLINE struct plait_group *plait_group_origin(struct plait_group *group)
{
    return group->origin ? group->origin : group;
}

/* Gives the program another handle to the group. */
struct plait_group *plait_group_share(struct plait_group *group);

#endif
