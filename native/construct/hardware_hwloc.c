#include <errno.h>
#include <hwloc.h>
#include <string.h>

#include "base/error.h"
#include "construct/hardware.h"

static const hwloc_obj_type_t types[PLAIT_LEVEL_COUNT] = {
    [PLAIT_LEVEL_MACHINE] = HWLOC_OBJ_MACHINE, [PLAIT_LEVEL_PACKAGE] = HWLOC_OBJ_PACKAGE,
    [PLAIT_LEVEL_NUMA] = HWLOC_OBJ_NUMANODE,   [PLAIT_LEVEL_L3] = HWLOC_OBJ_L3CACHE,
    [PLAIT_LEVEL_L2] = HWLOC_OBJ_L2CACHE,      [PLAIT_LEVEL_L1] = HWLOC_OBJ_L1CACHE,
    [PLAIT_LEVEL_CORE] = HWLOC_OBJ_CORE,       [PLAIT_LEVEL_PU] = HWLOC_OBJ_PU,
};

/* Loaded once and kept. The binding is asked for each time, since the program may change it. It is
 * the calling thread's, which the library's own threads need not share. */
static hwloc_topology_t topology;

static int refuse(const char *what)
{
    return plait_fail(PLAIT_ERR_OTHER, "hwloc cannot find %s: %s", what, strerror(errno));
}

static int load(void)
{
    hwloc_topology_t made;
    if (hwloc_topology_init(&made) != 0)
        return refuse("this host's hardware");
    /* With the parts that this process may not use, so that all ranks number them alike. */
    hwloc_topology_set_flags(made, HWLOC_TOPOLOGY_FLAG_WHOLE_SYSTEM);
    if (hwloc_topology_load(made) != 0) {
        int error = refuse("this host's hardware");
        hwloc_topology_destroy(made);
        return error;
    }
    topology = made;
    return PLAIT_OK;
}

static int place_in(hwloc_obj_type_t type, hwloc_const_bitmap_t binding)
{
    int place = PLAIT_PLACE_ABSENT;
    for (hwloc_obj_t part = NULL; (part = hwloc_get_next_obj_by_type(topology, type, part));) {
        if (hwloc_bitmap_isincluded(binding, part->cpuset))
            return hwloc_bitmap_first(part->cpuset);
        place = PLAIT_PLACE_SEVERAL;
    }
    return place;
}

static int locate(int places[PLAIT_LEVEL_COUNT])
{
    int error = topology ? PLAIT_OK : load();
    if (error)
        return error;
    hwloc_bitmap_t binding = hwloc_bitmap_alloc();
    if (!binding || hwloc_get_cpubind(topology, binding, HWLOC_CPUBIND_THREAD) != 0)
        error = refuse("this thread's binding");
    else
        hwloc_bitmap_and(binding, binding, hwloc_topology_get_topology_cpuset(topology));
    for (int level = 0; level < PLAIT_LEVEL_COUNT && !error; level++)
        places[level] = place_in(types[level], binding);
    hwloc_bitmap_free(binding);
    return error;
}

const struct plait_hardware plait_hardware_hwloc = {locate};
