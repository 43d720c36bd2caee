#include "runtime/launch/host.h"

#include <errno.h>
#include <ifaddrs.h>
#include <netdb.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include <hwloc/glibc-sched.h>

#include "base/error.h"
#include "runtime/launch/options.h"

enum { MAX_PROCESSORS = 16384 };

static bool is_own_address(const char *name)
{
    struct ifaddrs *all;
    if (getifaddrs(&all) != 0)
        return false;
    bool found = false;
    for (const struct ifaddrs *one = all; one && !found; one = one->ifa_next) {
        char text[NI_MAXHOST];
        found = one->ifa_addr && one->ifa_addr->sa_family == AF_INET &&
                getnameinfo(one->ifa_addr, sizeof(struct sockaddr_in), text, sizeof text, NULL, 0,
                            NI_NUMERICHOST) == 0 &&
                strcmp(text, name) == 0;
    }
    freeifaddrs(all);
    return found;
}

/* Either name may lack the other's domain. No name server is asked, for it may take seconds. */
static bool is_same_name(const char *a, const char *b)
{
    size_t length = strlen(a) < strlen(b) ? strlen(a) : strlen(b);
    return strncasecmp(a, b, length) == 0 && (!a[length] || a[length] == '.') &&
           (!b[length] || b[length] == '.');
}

static int count_entry(char *entry, int *slots, bool *stated)
{
    const char *name = strsep(&entry, ":");
    struct utsname host;
    uname(&host);
    if (!is_same_name(name, host.nodename) && !is_same_name(name, "localhost") &&
        strcmp(name, "127.0.0.1") != 0 && !is_own_address(name))
        return plait_fail(PLAIT_ERR_ARG,
                          "--host names '%.100s', but this version runs jobs only on this host, "
                          "%s or localhost",
                          name, host.nodename);
    *slots = 1;
    *stated |= entry != NULL;
    return entry ? plait_options_number("the slot count in --host", entry, 1,
                                        PLAIT_MAX_RANKS_PER_HOST, slots)
                 : PLAIT_OK;
}

int plait_host_count_slots(const struct plait_words *lists, int *out)
{
    int total = 0, error = PLAIT_OK;
    bool stated = false;
    for (size_t i = 0; i < lists->count && !error; i++) {
        char *copy = plait_must(strdup(lists->items[i]));
        for (char *rest = copy; rest && !error;) {
            int slots = 0;
            error = count_entry(strsep(&rest, ","), &slots, &stated);
            total =
                total + slots < PLAIT_MAX_RANKS_PER_HOST ? total + slots : PLAIT_MAX_RANKS_PER_HOST;
        }
        free(copy);
    }
    /* A name alone says where to run, not how many may run there. */
    if (!error)
        *out = stated || total > 1 ? total : 0;
    return error;
}

static int load_topology(hwloc_topology_t topology, const cpu_set_t *allowed, size_t size)
{
    hwloc_topology_set_all_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_NONE);
    hwloc_topology_set_type_filter(topology, HWLOC_OBJ_CORE, HWLOC_TYPE_FILTER_KEEP_ALL);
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
    hwloc_bitmap_t set = plait_must(hwloc_bitmap_alloc());
    hwloc_cpuset_from_glibc_sched_affinity(topology, set, allowed, size);
    int result = hwloc_topology_restrict(topology, set, 0);
    hwloc_bitmap_free(set);
    return result;
}

int plait_host_discover(struct plait_host *host, bool with_topology)
{
    cpu_set_t allowed[MAX_PROCESSORS / CPU_SETSIZE];
    if (sched_getaffinity(0, sizeof allowed, allowed) != 0)
        return plait_fail(PLAIT_ERR_OTHER, "cannot tell which processors the job may use: %s",
                          strerror(errno));
    host->processors = CPU_COUNT_S(sizeof allowed, allowed);
    if (!with_topology)
        return PLAIT_OK;

    /* The plugins find devices, and load OpenCL and X11 to do so. The ranks' environment has been
     * copied by now. */
    setenv("HWLOC_PLUGINS_PATH", "", 0);
    if (hwloc_topology_init(&host->topology) != 0 ||
        load_topology(host->topology, allowed, sizeof allowed) != 0)
        return plait_fail(PLAIT_ERR_OTHER,
                          "hwloc cannot find this host's cores (%s); give -n and --bind-to none",
                          strerror(errno));
    return PLAIT_OK;
}
