/* The parts of a host (packages, caches, cores) as sets of processors, and lists that name them. */
#ifndef PLAIT_RUNTIME_PLACE_PARTS_H
#define PLAIT_RUNTIME_PLACE_PARTS_H

#include <hwloc.h>
#include <stdbool.h>

enum { PLAIT_MAX_PROCESSORS = 16384 };

enum plait_level {
    PLAIT_LEVEL_HOST,
    PLAIT_LEVEL_PACKAGE,
    PLAIT_LEVEL_NUMA,
    PLAIT_LEVEL_L3,
    PLAIT_LEVEL_L2,
    PLAIT_LEVEL_L1,
    PLAIT_LEVEL_CORE,
    PLAIT_LEVEL_HWTHREAD,
    PLAIT_LEVELS
};

struct plait_parts {
    hwloc_bitmap_t *sets;
    int count;
};

const char *plait_level_name(enum plait_level level);

/* The parts at a level that have processors `within`, cut down to those, in logical order. */
struct plait_parts plait_parts_list(hwloc_topology_t topology, hwloc_const_cpuset_t within,
                                    enum plait_level level);
void plait_parts_release(struct plait_parts *parts);

/* How many of them have a processor in `set`. */
int plait_parts_count_in(const struct plait_parts *parts, hwloc_const_cpuset_t set);

/* How to read a list such as "0,2-3", "1:0-2" (package:cores), "0:1:0" (and threads) or "0:*;1:0".
 */
struct plait_numbering {
    hwloc_topology_t topology;
    enum plait_level level; /* that a number alone counts: cores or hardware threads */
    bool physical;          /* a number alone is the system's, for a processor of that part */
};

int plait_cpu_list_check(const char *text);

/* Gives the parts that the list names, in its order. Release `out` after a failure too. */
int plait_cpu_list_read(const char *text, const struct plait_numbering *numbering,
                        struct plait_parts *out);

/* A new set with all their processors. */
hwloc_bitmap_t plait_parts_join(const struct plait_parts *parts);

#endif
