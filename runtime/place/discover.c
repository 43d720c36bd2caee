/* What this host offers a job. */
#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include <hwloc/glibc-sched.h>

#include "base/error.h"
#include "base/param.h"
#include "runtime/place/parts.h"
#include "runtime/place/place.h"
#include "runtime/process/words.h"

int plait_place_init_topology(hwloc_topology_t *out)
{
    /* The plugins find devices, and load OpenCL and X11 to do so. Ranks must not see the setting.
     */
    static const char plugins[] = "HWLOC_PLUGINS_PATH";
    bool hidden = !getenv(plugins) && setenv(plugins, "", 0) == 0;
    int result = hwloc_topology_init(out);
    if (hidden)
        unsetenv(plugins);
    return result ? plait_fail(PLAIT_ERR_NO_MEM, "no memory for a topology") : PLAIT_OK;
}

static int load_topology(struct plait_host *host, const cpu_set_t *allowed, size_t size)
{
    hwloc_topology_t topology = host->topology;
    hwloc_topology_set_all_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_NONE);
    hwloc_topology_set_type_filter(topology, HWLOC_OBJ_CORE, HWLOC_TYPE_FILTER_KEEP_ALL);
    static const hwloc_obj_type_t others[] = {HWLOC_OBJ_PACKAGE, HWLOC_OBJ_L3CACHE,
                                              HWLOC_OBJ_L2CACHE, HWLOC_OBJ_L1CACHE};
    for (size_t i = 0; i < plait_countof(others) && !host->cores_suffice; i++)
        hwloc_topology_set_type_filter(topology, others[i], HWLOC_TYPE_FILTER_KEEP_ALL);
    /* The affinity has the cgroup's cpuset in it, so hwloc need not look that up. */
    unsigned long flags = HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED;
#if HWLOC_API_VERSION >= 0x00020800
    flags |= HWLOC_TOPOLOGY_FLAG_NO_DISTANCES | HWLOC_TOPOLOGY_FLAG_NO_MEMATTRS |
             HWLOC_TOPOLOGY_FLAG_NO_CPUKINDS;
#endif
    hwloc_topology_set_flags(topology, flags);
    /* That component visits every processor, only to add details to what Linux tells. */
    hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
    if (hwloc_topology_load(topology) != 0)
        return -1;
    /* A dry run may be about another machine, which HWLOC_XMLFILE or HWLOC_SYNTHETIC describes. */
    if (!hwloc_topology_is_thissystem(topology) &&
        plait_param_number(PLAIT_PARAM_rmaps_base_dry_run)) {
        host->processors = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_PU);
        return 0;
    }
    hwloc_bitmap_t set = plait_must(hwloc_bitmap_alloc());
    hwloc_cpuset_from_glibc_sched_affinity(topology, set, allowed, size);
    int result = hwloc_topology_restrict(topology, set, 0);
    hwloc_bitmap_free(set);
    return result;
}

int plait_place_discover(struct plait_host *host, bool with_topology)
{
    cpu_set_t allowed[PLAIT_MAX_PROCESSORS / CPU_SETSIZE];
    if (sched_getaffinity(0, sizeof allowed, allowed) != 0)
        return plait_fail(PLAIT_ERR_OTHER, "cannot tell which processors the job may use: %s",
                          strerror(errno));
    host->processors = CPU_COUNT_S(sizeof allowed, allowed);
    if (!with_topology)
        return PLAIT_OK;

    if (plait_place_init_topology(&host->topology) ||
        load_topology(host, allowed, sizeof allowed) != 0)
        return plait_fail(PLAIT_ERR_OTHER,
                          "hwloc cannot find this host's cores (%s); give -n and --bind-to none",
                          strerror(errno));
    return PLAIT_OK;
}
