#include "runtime/place/place.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

static const char *const binding_names[] = {"none", "core", "hwthread"};

bool plait_place_needs_topology(const struct plait_wishes *wishes)
{
    bool needed = wishes->binding != PLAIT_BIND_NONE;
    for (int i = 0; i < wishes->app_count; i++)
        needed |= wishes->counts[i] == 0;
    return needed;
}

/* Where the system tells of no cores, each hardware thread is one. */
static int core_depth(hwloc_topology_t topology)
{
    return hwloc_get_type_or_below_depth(topology, HWLOC_OBJ_CORE);
}

static int count_cores(const struct plait_host *host)
{
    return (int)hwloc_get_nbobjs_by_depth(host->topology, core_depth(host->topology));
}

static int room_of(const struct plait_host *host, const struct plait_wishes *wishes)
{
    if (host->slots)
        return host->slots;
    return wishes->hwthreads || !host->topology ? host->processors : count_cores(host);
}

/* Gives the job's size, and in `*rest` the count of the program that has none of its own. */
static int count_ranks(const struct plait_hosts *hosts, const struct plait_wishes *wishes,
                       int *size, int *rest)
{
    long long total = 0, room = 0;
    int open = 0;
    bool limited = true;
    for (int i = 0; i < hosts->count; i++) {
        room += room_of(&hosts->members[i], wishes);
        limited &= hosts->members[i].slots > 0;
    }
    for (int i = 0; i < wishes->app_count; i++) {
        total += wishes->counts[i];
        open += wishes->counts[i] == 0;
    }
    if (open > 1)
        return plait_fail(PLAIT_ERR_ARG, "%d programs have no -n; at most one may leave it out",
                          open);
    if (open) {
        if (total >= room)
            return plait_fail(PLAIT_ERR_ARG,
                              "the other programs take all %lld slots; give each program its -n",
                              room);
        *rest = (int)(room - total);
        total = room;
    }
    if (total < 1 || total > PLAIT_MAX_RANKS ||
        total > (long long)PLAIT_MAX_RANKS_PER_HOST * hosts->count)
        return plait_fail(PLAIT_ERR_ARG, "the job has %lld ranks; a host takes 1 to %d", total,
                          PLAIT_MAX_RANKS_PER_HOST);
    if (limited && total > room && !wishes->oversubscribe)
        return plait_fail(PLAIT_ERR_ARG,
                          "the job has %lld ranks, but --host gives %lld slot%s; raise the count "
                          "or add --oversubscribe",
                          total, room, room == 1 ? "" : "s");
    *size = (int)total;
    return PLAIT_OK;
}

/* Binds the first ranks, each to an object of its own, and returns how many. Hardware threads
 * are dealt out core by core, so that two ranks share a core only when all cores are taken. */
static int bind_apart(const struct plait_host *host, bool threads, struct plait_map *map)
{
    int cores = count_cores(host), bound = 0;
    for (int round = 0; round < (threads ? host->processors : 1) && bound < map->size; round++) {
        for (int i = 0; i < cores && bound < map->size; i++) {
            hwloc_obj_t object =
                hwloc_get_obj_by_depth(host->topology, core_depth(host->topology), i);
            if (threads)
                object = hwloc_get_obj_inside_cpuset_by_type(host->topology, object->cpuset,
                                                             HWLOC_OBJ_PU, round);
            if (object)
                map->seats[bound++].bound_to = object;
        }
    }
    return bound;
}

static int bind_ranks(const struct plait_host *host, const struct plait_wishes *wishes,
                      struct plait_map *map)
{
    int places = bind_apart(host, wishes->binding == PLAIT_BIND_HWTHREAD, map);
    const char *name = binding_names[wishes->binding];
    if (places == 0 || (places < map->size && !wishes->overload && !wishes->oversubscribe))
        return plait_fail(PLAIT_ERR_ARG,
                          "cannot bind %d ranks to a %s each: the job may use %d; give "
                          "--bind-to %s:overload-allowed or --bind-to none",
                          map->size, name, places, name);
    bool crowded = false;
    for (int rank = places; rank < map->size; rank++) {
        hwloc_obj_t shared = map->seats[rank % places].bound_to;
        map->seats[rank].bound_to = shared;
        crowded |= rank / places >= hwloc_bitmap_weight(shared->cpuset);
    }
    for (int rank = 0; rank < map->size; rank++) {
        map->seats[rank].cpuset = map->seats[rank].bound_to->cpuset;
        map->seats[rank].crowded |= crowded;
    }
    return PLAIT_OK;
}

static int fill_hosts(const struct plait_hosts *hosts, const struct plait_wishes *wishes,
                      struct plait_map *map)
{
    int extra = map->size, first = 0, error = PLAIT_OK;
    for (int i = 0; i < hosts->count && extra > 0; i++)
        extra -= room_of(&hosts->members[i], wishes);
    for (int i = 0; i < hosts->count && !error; i++) {
        const struct plait_host *host = &hosts->members[i];
        struct plait_map part = {.size = room_of(host, wishes), .seats = map->seats + first};
        if (extra > 0)
            part.size += extra / hosts->count + (i < extra % hosts->count);
        if (part.size > map->size - first)
            part.size = map->size - first;
        for (int k = 0; k < part.size; k++) {
            part.seats[k].host = i;
            part.seats[k].local_rank = k;
            part.seats[k].crowded = part.size > host->processors;
        }
        if (part.size && wishes->binding != PLAIT_BIND_NONE)
            error = bind_ranks(host, wishes, &part);
        first += part.size;
        map->universe_size += host->slots ? host->slots : host->processors;
    }
    if (map->universe_size < map->size)
        map->universe_size = map->size;
    return error;
}

int plait_place_ranks(const struct plait_hosts *hosts, const struct plait_wishes *wishes,
                      struct plait_map *out)
{
    struct plait_map map = {0};
    int rest = 0;
    int error = count_ranks(hosts, wishes, &map.size, &rest);
    if (error)
        return error;
    map.seats = calloc(map.size, sizeof *map.seats);
    if (!map.seats)
        return plait_fail(PLAIT_ERR_NO_MEM, "no memory for a map of %d ranks", map.size);

    for (int app = 0, rank = 0; app < wishes->app_count; app++)
        for (int left = wishes->counts[app] ? wishes->counts[app] : rest; left > 0; left--)
            map.seats[rank++].app = app;
    error = fill_hosts(hosts, wishes, &map);
    if (error) {
        free(map.seats);
        return error;
    }
    *out = map;
    return PLAIT_OK;
}

void plait_place_release_map(struct plait_map *map)
{
    free(map->seats);
}

bool plait_place_parse_binding(const char *text, struct plait_wishes *wishes)
{
    size_t length = strcspn(text, ":");
    bool overload = strcasecmp(text + length, ":overload-allowed") == 0;
    for (size_t i = 0; i < plait_countof(binding_names) && (overload || !text[length]); i++) {
        if (strlen(binding_names[i]) == length && !strncasecmp(text, binding_names[i], length)) {
            wishes->binding = (enum plait_binding)i;
            wishes->overload = overload;
            return true;
        }
    }
    return false;
}

void plait_place_describe(const struct plait_seat *seat, char *out, size_t size)
{
    hwloc_obj_t object = seat->bound_to;
    if (!object) {
        snprintf(out, size, "not bound");
        return;
    }
    char list[128];
    hwloc_bitmap_list_snprintf(list, sizeof list, object->cpuset);
    snprintf(out, size, "bound to %s %u (processor%s %s)",
             object->type == HWLOC_OBJ_CORE ? "core" : "hwthread", object->logical_index,
             hwloc_bitmap_weight(object->cpuset) == 1 ? "" : "s", list);
}
