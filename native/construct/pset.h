/* The named sets of processes that a session starts from. */
#ifndef PLAIT_CONSTRUCT_PSET_H
#define PLAIT_CONSTRUCT_PSET_H

#include "comm/group.h"

enum plait_pset { PLAIT_PSET_WORLD, PLAIT_PSET_SELF, PLAIT_PSET_SHARED, PLAIT_PSET_COUNT };

const char *plait_pset_name(enum plait_pset pset);

/* Ignores case. PLAIT_PSET_COUNT if there is no such set. */
enum plait_pset plait_pset_named(const char *name);

/* A new group, as a reference that is not yet a handle. */
int plait_pset_members(enum plait_pset pset, struct plait_group **out);

/* A number that just the members of this process's set have in common. */
uint64_t plait_pset_color(enum plait_pset pset);

#endif
