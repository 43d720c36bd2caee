/* Where in its host's hardware this process may run. */
#ifndef PLAIT_CONSTRUCT_HARDWARE_H
#define PLAIT_CONSTRUCT_HARDWARE_H

#include <stdint.h>

/* From the largest to the smallest. */
enum plait_level {
    PLAIT_LEVEL_MACHINE,
    PLAIT_LEVEL_PACKAGE,
    PLAIT_LEVEL_NUMA,
    PLAIT_LEVEL_L3,
    PLAIT_LEVEL_L2,
    PLAIT_LEVEL_L1,
    PLAIT_LEVEL_CORE,
    PLAIT_LEVEL_PU,
    PLAIT_LEVEL_COUNT,
};

/* The host has nothing of that level; or the process is bound to no single one. */
enum { PLAIT_PLACE_ABSENT = -2, PLAIT_PLACE_SEVERAL = -1 };

/* A module, since loading hwloc takes longer than all the rest of a rank's start. */
struct plait_hardware {
    /* For each level, the number of the first processor of the part that holds the process. */
    int (*locate)(int places[PLAIT_LEVEL_COUNT]);
};

extern const struct plait_hardware plait_hardware_hwloc;

#endif
