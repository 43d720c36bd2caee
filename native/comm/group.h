/* An ordered set of processes, never changed once built: a stride within one job, or a list. */
#ifndef PLAIT_COMM_GROUP_H
#define PLAIT_COMM_GROUP_H

#include "base/name.h"
#include "base/object.h"

struct plait_peer;

struct plait_group {
    struct plait_object object;
    int size;
    int rank;                  /* this process's, or PLAIT_UNDEFINED */
    struct plait_peer **peers; /* p2p's cache by rank: NULL, or a block to free() with the group */
    struct plait_name *names;  /* NULL for a stride */
    struct plait_name first;
    int64_t stride;
};

PLAIT_INLINE struct plait_name plait_group_name(const struct plait_group *group, int rank)
{
    if (group->names)
        return group->names[rank];
    return (struct plait_name){group->first.job, group->first.rank + rank * group->stride};
}

#endif
