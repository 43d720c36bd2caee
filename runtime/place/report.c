#include "runtime/place/report.h"

#include <stdio.h>
#include <stdlib.h>

#include "runtime/place/wishes.h"

static const char *plural(int count)
{
    return count == 1 ? "" : "s";
}

static char *name_set(const char *noun, hwloc_const_bitmap_t set)
{
    char *list = NULL;
    hwloc_bitmap_list_asprintf(&list, set);
    char *text =
        plait_format("%s%s %s", noun, plural(hwloc_bitmap_weight(set)), (char *)plait_must(list));
    free(list);
    return text;
}

/* "cores 0-1", by the numbers that a rankfile has for them; NULL if `set` splits one. */
static char *name_parts(hwloc_topology_t topology, enum plait_level level, hwloc_const_cpuset_t set)
{
    struct plait_parts parts =
        plait_parts_list(topology, hwloc_topology_get_topology_cpuset(topology), level);
    hwloc_bitmap_t numbers = plait_must(hwloc_bitmap_alloc());
    for (int i = 0; i < parts.count; i++)
        if (hwloc_bitmap_isincluded(parts.sets[i], set))
            hwloc_bitmap_set(numbers, i);
    bool whole = hwloc_bitmap_weight(numbers) == plait_parts_count_in(&parts, set);
    char *text = whole ? name_set(plait_level_name(level), numbers) : NULL;
    hwloc_bitmap_free(numbers);
    plait_parts_release(&parts);
    return text;
}

static char *describe_binding(const struct plait_hosts *hosts, const struct plait_seat *seat)
{
    if (!seat->cpuset)
        return plait_format("not bound");
    hwloc_topology_t topology = hosts->members[seat->host].topology;
    char *parts = name_parts(topology, PLAIT_LEVEL_CORE, seat->cpuset);
    if (!parts)
        parts = name_parts(topology, PLAIT_LEVEL_HWTHREAD, seat->cpuset);
    char *processors = name_set("processor", seat->cpuset);
    char *text = plait_format("bound to %s (%s)", parts, processors);
    free(parts);
    free(processors);
    return text;
}

void plait_report_hosts(const struct plait_hosts *hosts)
{
    static const char *const sources[] = {
        [PLAIT_BATCH_NONE] = "",
        [PLAIT_BATCH_SLURM] = " from Slurm",
        [PLAIT_BATCH_GRID_ENGINE] = " from Grid Engine",
        [PLAIT_BATCH_PBS] = " from PBS",
        [PLAIT_BATCH_LSF] = " from LSF",
    };
    printf("Allocation: %d host%s%s\n", hosts->count, plural(hosts->count), sources[hosts->batch]);
    for (const struct plait_host *host = hosts->members; host < hosts->members + hosts->count;
         host++) {
        printf("  %s", host->name);
        if (host->slots)
            printf(" slots=%d", host->slots);
        if (host->max_slots)
            printf(" max_slots=%d", host->max_slots);
        puts(host->local ? "  # this host" : "");
    }
    fflush(stdout);
}

void plait_report_map(const struct plait_hosts *hosts, const struct plait_map *map)
{
    int used = 0;
    bool assumed = false;
    for (int rank = 0; rank < map->size; rank++) {
        used += map->seats[rank].local_rank == 0;
        assumed |= map->dry_run && !hosts->members[map->seats[rank].host].local;
    }
    printf("Map: %d rank%s on %d host%s%s\n", map->size, plural(map->size), used, plural(used),
           assumed ? ", if the other hosts are like this one" : "");
    for (int rank = 0; rank < map->size; rank++) {
        const struct plait_seat *seat = &map->seats[rank];
        char *binding = describe_binding(hosts, seat);
        printf("  rank %d on %s: %s, %s\n", rank, hosts->members[seat->host].name,
               hosts->wishes->programs[seat->app].name, binding);
        free(binding);
    }
    fflush(stdout);
}

void plait_report_bindings(const struct plait_hosts *hosts, const struct plait_map *map)
{
    for (int rank = 0; rank < map->size; rank++) {
        const struct plait_host *host = &hosts->members[map->seats[rank].host];
        bool named = hosts->count > 1 || !host->local;
        char *binding = describe_binding(hosts, &map->seats[rank]);
        fprintf(stderr, "mpirun: rank %d%s%s is %s\n", rank, named ? " on " : "",
                named ? host->name : "", binding);
        free(binding);
    }
}
