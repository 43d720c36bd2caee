#include "runtime/place/site.h"

#include <stdlib.h>

#include "base/error.h"
#include "runtime/place/textfile.h"
#include "runtime/process/words.h"

static enum plait_level cpu_level(const struct plait_wishes *wishes)
{
    return wishes->hwthreads ? PLAIT_LEVEL_HWTHREAD : PLAIT_LEVEL_CORE;
}

static void open_tally(const struct plait_site *site, enum plait_level level,
                       struct plait_tally *tally)
{
    tally->parts = plait_parts_list(site->host->topology, site->usable, level);
    tally->load = plait_must(calloc(tally->parts.count + 1, sizeof(int)));
    tally->capacity = plait_must(calloc(tally->parts.count + 1, sizeof(int)));
    hwloc_const_cpuset_t bound = site->host->bound;
    for (int i = 0; i < tally->parts.count; i++) {
        tally->capacity[i] = plait_parts_count_in(&site->cpus, tally->parts.sets[i]);
        tally->load[i] = bound && hwloc_bitmap_intersects(bound, tally->parts.sets[i]);
    }
}

static void close_tally(struct plait_tally *tally)
{
    plait_parts_release(&tally->parts);
    free(tally->load);
    free(tally->capacity);
}

int plait_site_refuse_level(const struct plait_site *site, enum plait_level level)
{
    return plait_fail(PLAIT_ERR_ARG, "hwloc finds no %s on %s; name another part, such as package",
                      plait_level_name(level), site->host->name);
}

int plait_site_open(struct plait_site *site, const struct plait_host *host,
                    const struct plait_wishes *wishes)
{
    site->host = host;
    site->cpu_count = host->processors;
    if (!host->topology)
        return PLAIT_OK;
    if (wishes->cpu_list) {
        struct plait_numbering numbering = {host->topology, cpu_level(wishes), false};
        if (plait_cpu_list_read(wishes->cpu_list, &numbering, &site->listed))
            return plait_fail(PLAIT_ERR_ARG, "--cpu-list on %s: %s", host->name,
                              plait_error_text());
        site->usable = plait_parts_join(&site->listed);
    } else {
        site->usable =
            plait_must(hwloc_bitmap_dup(hwloc_topology_get_topology_cpuset(host->topology)));
    }
    site->cpus = plait_parts_list(host->topology, site->usable, cpu_level(wishes));
    site->cpu_count = site->cpus.count;
    if (!plait_wishes_name_parts(wishes))
        return PLAIT_OK;

    bool binds = wishes->binding == PLAIT_BIND_PART;
    if (binds && wishes->bind_level == PLAIT_LEVEL_HWTHREAD && !wishes->hwthreads) {
        open_tally(site, PLAIT_LEVEL_CORE, &site->cores);
        plait_parts_release(&site->cpus);
        site->cpus = plait_parts_list(host->topology, site->usable, PLAIT_LEVEL_HWTHREAD);
    }
    open_tally(site, wishes->map_level, &site->homes);
    if (!site->homes.parts.count)
        return plait_site_refuse_level(site, wishes->map_level);
    if (binds)
        open_tally(site, wishes->bind_level, &site->targets);
    if (binds && !site->targets.parts.count && !wishes->if_supported)
        return plait_site_refuse_level(site, wishes->bind_level);
    return PLAIT_OK;
}

void plait_site_close(struct plait_site *site)
{
    hwloc_bitmap_free(site->usable);
    plait_parts_release(&site->listed);
    plait_parts_release(&site->cpus);
    close_tally(&site->homes);
    close_tally(&site->targets);
    close_tally(&site->cores);
}

/* Ranks go round the parts, and pass over those that are full while others are not. */
static int choose_home(struct plait_site *site, const struct plait_wishes *wishes)
{
    struct plait_tally *homes = &site->homes;
    if (wishes->pattern && wishes->pattern_level)
        return site->ranks / wishes->pattern % homes->parts.count;
    int best = 0, width = wishes->width ? wishes->width : 1;
    bool best_full = true;
    for (int i = 0; i < homes->parts.count; i++) {
        bool full = (homes->load[i] + 1) * width > homes->capacity[i];
        if (full != best_full ? best_full : homes->load[i] < homes->load[best]) {
            best = i;
            best_full = full;
        }
    }
    homes->load[best]++;
    return best;
}

/* The count of ranks on the core around a hardware thread, where cores are tallied. */
static int *core_load(const struct plait_site *site, hwloc_const_cpuset_t thread)
{
    for (int i = 0; i < site->cores.parts.count; i++)
        if (hwloc_bitmap_intersects(site->cores.parts.sets[i], thread))
            return &site->cores.load[i];
    return NULL;
}

/* The least used target that touches `home` and is not in `taken`, or -1. */
static int choose_target(const struct plait_site *site, hwloc_const_cpuset_t home,
                         hwloc_const_cpuset_t taken, bool apart)
{
    const struct plait_tally *targets = &site->targets;
    int best = -1;
    int64_t best_cost = INT64_MAX;
    for (int i = 0; i < targets->parts.count; i++) {
        hwloc_const_cpuset_t set = targets->parts.sets[i];
        int64_t full = targets->load[i] >= targets->capacity[i];
        int64_t cost = full << 48 | (int64_t)targets->load[i] << 24;
        if (cost >= best_cost || !hwloc_bitmap_intersects(set, home) ||
            hwloc_bitmap_intersects(set, taken))
            continue;
        const int *around = apart ? core_load(site, set) : NULL;
        cost += around ? *around : 0;
        if (cost < best_cost) {
            best = i;
            best_cost = cost;
        }
    }
    return best;
}

static int refuse_overload(const struct plait_site *site, const struct plait_wishes *wishes,
                           int total, hwloc_const_cpuset_t home)
{
    const char *name = plait_level_name(wishes->bind_level);
    int width = wishes->width ? wishes->width : 1;
    if ((int64_t)total * width > site->cpus.count)
        home = site->usable;
    char *where = hwloc_bitmap_isequal(home, site->usable)
                      ? plait_format("%s", "")
                      : plait_format(" in one %s", plait_level_name(wishes->map_level));
    int cpus = plait_parts_count_in(&site->cpus, home);
    plait_error_describe(PLAIT_ERR_ARG,
                         "cannot bind %d rank%s on %s to %d %s%s each: the job may use %d cpu%s%s; "
                         "give --bind-to %s:overload-allowed or --bind-to none",
                         total, total == 1 ? "" : "s", site->host->name, width, name,
                         width == 1 ? "" : "s", cpus, cpus == 1 ? "" : "s", where, name);
    free(where);
    return PLAIT_ERR_ARG;
}

static int bind_to_parts(struct plait_site *site, const struct plait_wishes *wishes, int total,
                         struct plait_draft *draft)
{
    struct plait_tally *targets = &site->targets;
    int width = wishes->width ? wishes->width : 1;
    /* As in core:PE=2, a rank may be wider than the parts that it is mapped by. */
    bool too_wide = width > 1 && wishes->map_level >= PLAIT_LEVEL_L2 &&
                    plait_parts_count_in(&targets->parts, draft->home) < width;
    hwloc_const_cpuset_t home = too_wide ? site->usable : draft->home;
    draft->cpuset = plait_must(hwloc_bitmap_alloc());
    for (int taken = 0; taken < width; taken++) {
        int i = choose_target(site, home, draft->cpuset, wishes->apart);
        if (i < 0 || targets->load[i] >= (width > 1 ? 1 : targets->capacity[i])) {
            if (!wishes->overload && !wishes->oversubscribe)
                return refuse_overload(site, wishes, total, home);
            if (i < 0)
                break;
        }
        targets->load[i]++;
        int *around = core_load(site, targets->parts.sets[i]);
        if (around)
            ++*around;
        hwloc_bitmap_or(draft->cpuset, draft->cpuset, targets->parts.sets[i]);
    }
    return PLAIT_OK;
}

int plait_site_seat(struct plait_site *site, const struct plait_wishes *wishes, int total,
                    struct plait_draft *draft)
{
    if (site->homes.parts.count)
        draft->home = site->homes.parts.sets[choose_home(site, wishes)];
    int turn = site->ranks++;
    if (site->targets.parts.count)
        return bind_to_parts(site, wishes, total, draft);
    if (!site->listed.count)
        return PLAIT_OK;
    bool ordered = wishes->binding == PLAIT_BIND_LIST;
    if (ordered && turn >= site->listed.count && !wishes->overload && !wishes->oversubscribe)
        return plait_fail(PLAIT_ERR_ARG,
                          "%s has %d ranks, but --cpu-list names %d; name more, or give "
                          "--bind-to cpu-list:overload-allowed",
                          site->host->name, total, site->listed.count);
    draft->cpuset = plait_must(
        hwloc_bitmap_dup(ordered ? site->listed.sets[turn % site->listed.count] : site->usable));
    return PLAIT_OK;
}

int plait_site_pin(struct plait_site *site, const struct plait_wishes *wishes,
                   const struct plait_pin *pin, struct plait_draft *draft)
{
    if (!pin->slots)
        return plait_site_seat(site, wishes, site->ranks + 1, draft);
    site->ranks++;
    struct plait_numbering numbering = {site->host->topology, cpu_level(wishes), wishes->physical};
    struct plait_parts parts = {0};
    int error = plait_cpu_list_read(pin->slots, &numbering, &parts);
    draft->cpuset = plait_parts_join(&parts);
    plait_parts_release(&parts);
    if (!error)
        return PLAIT_OK;
    plait_error_describe(error, "on %s, %s", site->host->name, plait_error_text());
    return plait_textfile_blame(wishes->file, pin->line);
}
