#include "runtime/place/parts.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "runtime/place/roster.h"
#include "runtime/place/textfile.h"
#include "runtime/process/words.h"

enum { EVERY = -1, MAX_DEPTH = 3 };

static const struct {
    const char *name;
    hwloc_obj_type_t type;
} levels[PLAIT_LEVELS] = {
    {"node", HWLOC_OBJ_MACHINE},    {"package", HWLOC_OBJ_PACKAGE}, {"numa", HWLOC_OBJ_NUMANODE},
    {"l3cache", HWLOC_OBJ_L3CACHE}, {"l2cache", HWLOC_OBJ_L2CACHE}, {"l1cache", HWLOC_OBJ_L1CACHE},
    {"core", HWLOC_OBJ_CORE},       {"hwthread", HWLOC_OBJ_PU},
};

const char *plait_level_name(enum plait_level level)
{
    return levels[level].name;
}

static void add_part(struct plait_parts *parts, hwloc_const_cpuset_t set)
{
    parts->sets = plait_grow(parts->sets, parts->count, sizeof(hwloc_bitmap_t));
    parts->sets[parts->count++] = plait_must(hwloc_bitmap_dup(set));
}

struct plait_parts plait_parts_list(hwloc_topology_t topology, hwloc_const_cpuset_t within,
                                    enum plait_level level)
{
    /* Where the system tells of no cores, each thread is one; of no packages, the host is one. */
    hwloc_obj_type_t type = levels[level].type;
    if (level == PLAIT_LEVEL_CORE && !hwloc_get_nbobjs_by_type(topology, type))
        type = HWLOC_OBJ_PU;
    if (level == PLAIT_LEVEL_PACKAGE && !hwloc_get_nbobjs_by_type(topology, type))
        type = HWLOC_OBJ_MACHINE;

    /* A processor is in one part only, though two kinds of memory may both be near it. */
    struct plait_parts parts = {0};
    hwloc_bitmap_t left = plait_must(hwloc_bitmap_dup(within));
    for (hwloc_obj_t object = NULL;
         (object = hwloc_get_next_obj_by_type(topology, type, object));) {
        if (!hwloc_bitmap_intersects(object->cpuset, left))
            continue;
        add_part(&parts, object->cpuset);
        hwloc_bitmap_and(parts.sets[parts.count - 1], object->cpuset, left);
        hwloc_bitmap_andnot(left, left, object->cpuset);
    }
    hwloc_bitmap_free(left);
    return parts;
}

void plait_parts_release(struct plait_parts *parts)
{
    for (int i = 0; i < parts->count; i++)
        hwloc_bitmap_free(parts->sets[i]);
    free(parts->sets);
    *parts = (struct plait_parts){0};
}

int plait_parts_count_in(const struct plait_parts *parts, hwloc_const_cpuset_t set)
{
    int count = 0;
    for (int i = 0; i < parts->count; i++)
        count += hwloc_bitmap_intersects(parts->sets[i], set);
    return count;
}

hwloc_bitmap_t plait_parts_join(const struct plait_parts *parts)
{
    hwloc_bitmap_t set = plait_must(hwloc_bitmap_alloc());
    for (int i = 0; i < parts->count; i++)
        hwloc_bitmap_or(set, set, parts->sets[i]);
    return set;
}

/* One entry of a list: ranges from the outermost part inwards. */
struct path {
    struct range {
        int first, last;
    } ranges[MAX_DEPTH];
    int depth;
};

static bool scan_range(const char **text, struct range *range)
{
    if (**text == '*') {
        ++*text;
        *range = (struct range){0, EVERY};
        return true;
    }
    if (!plait_scan_number(text, &range->first))
        return false;
    range->last = range->first;
    if (**text != '-')
        return true;
    ++*text;
    return plait_scan_number(text, &range->last) && range->first <= range->last;
}

/* After a comma, an entry without a colon stays in the package of the one before: "0:1,3". */
static bool scan_path(const char **text, struct path *path)
{
    struct path read = {0};
    for (;; ++*text) {
        if (read.depth == MAX_DEPTH || !scan_range(text, &read.ranges[read.depth++]))
            return false;
        if (**text != ':')
            break;
    }
    if (read.depth == 1 && path->depth > 1)
        path->ranges[path->depth - 1] = read.ranges[0];
    else
        *path = read;
    return !**text || **text == ',' || **text == ';';
}

static int add_physical(const struct plait_parts *all, struct range range, struct plait_parts *out)
{
    for (int number = range.first; number <= range.last; number++) {
        int i = 0;
        while (i < all->count && !hwloc_bitmap_isset(all->sets[i], number))
            i++;
        if (i == all->count)
            return plait_fail(PLAIT_ERR_ARG, "the job may not use processor %d", number);
        add_part(out, all->sets[i]);
    }
    return PLAIT_OK;
}

/* NOLINTNEXTLINE(misc-no-recursion): MAX_DEPTH deep at most */
static int add_path(const struct plait_numbering *numbering, const struct path *path, int step,
                    hwloc_const_cpuset_t within, struct plait_parts *out)
{
    enum plait_level level = step == 2 ? PLAIT_LEVEL_HWTHREAD : numbering->level;
    if (step < path->depth - 1)
        level = step ? PLAIT_LEVEL_CORE : PLAIT_LEVEL_PACKAGE;
    struct plait_parts all = plait_parts_list(numbering->topology, within, level);
    struct range range = path->ranges[step];
    int error = PLAIT_OK, last = range.last == EVERY ? all.count - 1 : range.last;
    if (numbering->physical && path->depth == 1 && range.last != EVERY) {
        error = add_physical(&all, range, out);
    } else if (last >= all.count) {
        error = plait_fail(PLAIT_ERR_ARG, "there is no %s %d; the job may use 0 to %d%s",
                           plait_level_name(level), last, all.count - 1, step ? " in there" : "");
    } else {
        for (int i = range.first; i <= last && !error; i++) {
            if (step + 1 < path->depth)
                error = add_path(numbering, path, step + 1, all.sets[i], out);
            else
                add_part(out, all.sets[i]);
        }
    }
    plait_parts_release(&all);
    return error;
}

int plait_cpu_list_read(const char *text, const struct plait_numbering *numbering,
                        struct plait_parts *out)
{
    struct path path = {0};
    const char *next = text;
    do {
        if (!scan_path(&next, &path))
            return plait_fail(PLAIT_ERR_ARG,
                              "cannot read '%.100s'; write cores as in 0,2-3, or a package and "
                              "its cores as in 1:0-2",
                              text);
        if (numbering && add_path(numbering, &path, 0,
                                  hwloc_topology_get_topology_cpuset(numbering->topology), out))
            return PLAIT_ERR_ARG;
        if (numbering && out->count > PLAIT_MAX_RANKS_PER_HOST)
            return plait_fail(PLAIT_ERR_ARG, "a list names at most %d cpus",
                              PLAIT_MAX_RANKS_PER_HOST);
        if (*next == ';')
            path.depth = 0;
    } while (*next++);
    return PLAIT_OK;
}

int plait_cpu_list_check(const char *text)
{
    return plait_cpu_list_read(text, NULL, NULL);
}
