/* The ranks that an algorithm runs on: a communicator's local group, or a part of it. */
#ifndef PLAIT_COLL_TEAM_H
#define PLAIT_COLL_TEAM_H

#include "comm/comm.h"

/* Where a group's ranks are. Hosts are numbered in the order of their lowest ranks. */
struct plait_hosts {
    int count;          /* 0 if the ranks are of several jobs, which know nothing of each other's */
    bool contiguous;    /* each host has one range of ranks */
    const int *ranks;   /* all of them: by host, then rising */
    const int *starts;  /* of each host in `ranks`, and the end of the last */
    const int *leaders; /* each host's lowest rank */
    const int *places;  /* each rank's index in `ranks` */
};

/* Made at the first call, without communication, and kept with the group. */
const struct plait_hosts *plait_hosts_of(struct plait_group *group);

struct plait_team {
    const struct plait_comm *comm;
    int rank, size;
    bool keeps_order; /* it applies an operation that does not commute */

    /* Of a part: its ranks in the group, except that `stand_in` takes the place of `replaced`. */
    const int *members;
    int replaced, stand_in;
    bool on_one_host;
};

PLAIT_INLINE struct plait_team plait_team_of(const struct plait_comm *comm)
{
    return (struct plait_team){.comm = comm, .rank = comm->rank, .size = comm->size};
}

/* A rank of a part, as a rank of the group. */
PLAIT_INLINE int plait_team_member(const struct plait_team *team, int rank)
{
    return team->members[rank] == team->replaced ? team->stand_in : team->members[rank];
}

/* A group in two tiers: the ranks of this host, and one leader from each host. */
struct plait_tiers {
    const struct plait_hosts *hosts;
    struct plait_team local, leaders; /* `leaders.rank` is this host's number */
    int local_root, root_host;        /* the leader in `local`, and the root in `leaders` */
    bool leads;
};

/* `root` leads its host, and the lowest rank each other one. */
void plait_tiers_find(const struct plait_team *whole, int root, struct plait_tiers *tiers);

#endif
