/* Placement as options and parameters ask for it, and what this host offers a job. */
#include <errno.h>
#include <ifaddrs.h>
#include <netdb.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include <hwloc/glibc-sched.h>

#include "base/error.h"
#include "base/param.h"
#include "runtime/launch/options.h"
#include "runtime/place/place.h"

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

static bool is_local(const char *name)
{
    struct utsname host;
    uname(&host);
    return is_same_name(name, host.nodename) || is_same_name(name, "localhost") ||
           strcmp(name, "127.0.0.1") == 0 || is_own_address(name);
}

static struct plait_host *find_or_add(struct plait_hosts *hosts, const char *name)
{
    bool local = is_local(name);
    for (struct plait_host *host = hosts->members; host < hosts->members + hosts->count; host++)
        if (local ? host->local : strcasecmp(host->name, name) == 0)
            return host;
    hosts->members =
        plait_must(reallocarray(hosts->members, hosts->count + 1, sizeof *hosts->members));
    hosts->members[hosts->count] =
        (struct plait_host){.name = plait_must(strdup(name)), .local = local};
    return &hosts->members[hosts->count++];
}

static int add_entry(char *entry, struct plait_hosts *hosts, bool *stated)
{
    const char *name = strsep(&entry, ":");
    if (!*name || *name == '-')
        return plait_fail(PLAIT_ERR_ARG, "--host names '%.100s', which is no host's name", name);
    int slots = 1;
    *stated |= entry != NULL || hosts->count > 0;
    if (entry && plait_options_number("the slot count in --host", entry, 1,
                                      PLAIT_MAX_RANKS_PER_HOST, &slots))
        return PLAIT_ERR_ARG;
    struct plait_host *host = find_or_add(hosts, name);
    slots += host->slots;
    host->slots = slots < PLAIT_MAX_RANKS_PER_HOST ? slots : PLAIT_MAX_RANKS_PER_HOST;
    return PLAIT_OK;
}

/* The caller frees `*counts`, after a failure too. */
static int read_wishes(const struct plait_options *options, struct plait_wishes *wishes,
                       int **counts)
{
    *counts = plait_must(calloc(options->program_count, sizeof **counts));
    for (int i = 0; i < options->program_count; i++)
        (*counts)[i] = options->programs[i].count;
    *wishes = (struct plait_wishes){
        .app_count = options->program_count,
        .counts = *counts,
        .oversubscribe = plait_param_number(PLAIT_PARAM_rmaps_base_oversubscribe),
        .hwthreads = plait_param_number(PLAIT_PARAM_hwloc_base_use_hwthreads_as_cpus),
    };
    if (!plait_place_parse_binding(plait_param_text(PLAIT_PARAM_hwloc_base_binding_policy), wishes))
        return plait_param_reject(PLAIT_PARAM_hwloc_base_binding_policy,
                                  "--bind-to takes none, core or hwthread, which "
                                  ":overload-allowed may follow");
    return PLAIT_OK;
}

int plait_place_list_hosts(const struct plait_options *options, struct plait_hosts *out)
{
    struct plait_wishes wishes;
    int *counts, error = read_wishes(options, &wishes, &counts);
    out->needs_topology = plait_place_needs_topology(&wishes);
    free(counts);
    bool stated = false;
    for (size_t i = 0; i < options->hosts.count && !error; i++) {
        char *copy = plait_must(strdup(options->hosts.items[i]));
        for (char *rest = copy; rest && !error;)
            error = add_entry(strsep(&rest, ","), out, &stated);
        free(copy);
    }
    /* A name alone says where to run, not how many may run there. */
    if (!stated)
        (out->count ? out->members : find_or_add(out, "localhost"))->slots = 0;
    return error;
}

void plait_place_release_hosts(struct plait_hosts *hosts)
{
    for (int i = 0; i < hosts->count; i++) {
        free(hosts->members[i].name);
        if (hosts->members[i].topology)
            hwloc_topology_destroy(hosts->members[i].topology);
    }
    free(hosts->members);
}

int plait_place_job(const struct plait_options *options, const struct plait_hosts *hosts,
                    struct plait_map *out)
{
    struct plait_wishes wishes;
    int *counts, error = read_wishes(options, &wishes, &counts);
    if (!error)
        error = plait_place_ranks(hosts, &wishes, out);
    free(counts);
    if (error || !plait_param_number(PLAIT_PARAM_hwloc_base_report_bindings))
        return error;
    for (int rank = 0; rank < out->size; rank++) {
        char text[256];
        plait_place_describe(&out->seats[rank], text, sizeof text);
        fprintf(stderr, "mpirun: rank %d is %s\n", rank, text);
    }
    return PLAIT_OK;
}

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

int plait_place_discover(struct plait_host *host, bool with_topology)
{
    cpu_set_t allowed[MAX_PROCESSORS / CPU_SETSIZE];
    if (sched_getaffinity(0, sizeof allowed, allowed) != 0)
        return plait_fail(PLAIT_ERR_OTHER, "cannot tell which processors the job may use: %s",
                          strerror(errno));
    host->processors = CPU_COUNT_S(sizeof allowed, allowed);
    if (!with_topology)
        return PLAIT_OK;

    if (plait_place_init_topology(&host->topology) ||
        load_topology(host->topology, allowed, sizeof allowed) != 0)
        return plait_fail(PLAIT_ERR_OTHER,
                          "hwloc cannot find this host's cores (%s); give -n and --bind-to none",
                          strerror(errno));
    return PLAIT_OK;
}
