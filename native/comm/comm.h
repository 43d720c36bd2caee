/* Communicators, and what can be done with one without talking to its other members. */
#ifndef PLAIT_COMM_COMM_H
#define PLAIT_COMM_COMM_H

#include <stdbool.h>
#include <stdint.h>

#include "base/constants.h"
#include "base/object.h"
#include "comm/group.h"

/* Kinds of traffic that never match each other. A message's context is its communicator's plus
 * one of these. */
enum plait_channel {
    PLAIT_CHANNEL_USER,
    PLAIT_CHANNEL_COLL,
    PLAIT_CHANNEL_COLL_LOCAL, /* within one side of an intercommunicator */
    PLAIT_CHANNEL_GROUP,      /* MPI_Comm_create_group */
    PLAIT_CHANNEL_LEADERS,    /* MPI_Intercomm_create */
    PLAIT_CHANNEL_COUNT = 8,
};

struct plait_attribute;
struct plait_errhandler;
struct plait_topology;

struct plait_comm {
    struct plait_object object;
    uint64_t context; /* a multiple of PLAIT_CHANNEL_COUNT */
    int rank, size;
    int peer_count;            /* the size of `peers` */
    uint32_t collective_count; /* started so far; it tags the next one */
    bool is_inter;
    struct plait_group *group;
    struct plait_group *peers; /* whom ranks name: `group`, or the remote group */
    struct plait_errhandler *errhandler;
    struct plait_attribute *attributes;
    struct plait_topology *topology;
    char name[PLAIT_MAX_OBJECT_NAME];
};

/* For messages: the communicator's name, or "the communicator" if it has none. */
const char *plait_comm_label(const struct plait_comm *comm);

#endif
