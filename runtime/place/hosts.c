/* The job's hosts, as its options, files and batch system give them. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/param.h"
#include "runtime/place/directory.h"
#include "runtime/place/rankfile.h"
#include "runtime/place/report.h"

static const struct plait_selection nothing;

struct listing {
    const struct plait_program *programs;
    struct plait_wishes *wishes;
    struct plait_directory directory;
    struct plait_selection allocation;
};

static int select_allocation(struct listing *listing, enum plait_batch *batch)
{
    struct plait_roster roster = {0};
    int error = plait_roster_read_allocation(&roster, batch);
    if (!error && roster.count)
        error = plait_directory_select(&listing->directory, &roster, PLAIT_LIST_FILE, &nothing,
                                       NULL, &listing->allocation);
    plait_roster_release(&roster);
    return error;
}

/* Takes over `roster`. */
static int extend_allocation(struct listing *listing, int error, struct plait_roster *roster,
                             enum plait_list_kind kind)
{
    struct plait_selection more = {0};
    if (!error && roster->count)
        error = plait_directory_select(&listing->directory, roster, kind, &nothing, NULL, &more);
    if (!error)
        plait_selection_extend(&listing->allocation, &more);
    plait_selection_release(&more);
    plait_roster_release(roster);
    return error;
}

static int add_hosts(struct listing *listing, const struct plait_words *lists,
                     enum plait_list_kind kind, const char *path)
{
    struct plait_roster roster = {0};
    int error = PLAIT_OK;
    for (size_t i = 0; i < lists->count && !error; i++)
        error = plait_roster_add_list(&roster, lists->items[i]);
    error = extend_allocation(listing, error, &roster, kind);
    if (!error && path)
        error = plait_roster_read_hostfile(&roster, path, false);
    return extend_allocation(listing, error, &roster, PLAIT_LIST_FILE);
}

static int select_lease(struct listing *listing, const struct plait_lease *lease)
{
    const struct plait_hosts *pool = lease->pool;
    for (int i = 0; i < pool->count; i++)
        if (!pool->members[i].lost)
            plait_directory_adopt(&listing->directory, &pool->members[i], &listing->allocation);
    /* Where nothing has set the hosts, any may be named. A fault is found again later. */
    for (int i = 0; pool->implied && i < listing->wishes->program_count; i++)
        add_hosts(listing, &listing->programs[i].hosts, PLAIT_LIST_RANKS,
                  listing->programs[i].hostfile);
    if (add_hosts(listing, &lease->added, PLAIT_LIST_FILE, lease->added_hostfile))
        return PLAIT_ERR_ARG;
    return listing->allocation.count ? PLAIT_OK
                                     : plait_fail(PLAIT_ERR_ARG, "all hosts have been lost");
}

/* NULL if there is none, or an allocation takes its place. */
static const char *default_hostfile(const struct listing *listing)
{
    const char *path = plait_param_text(PLAIT_PARAM_orte_default_hostfile);
    return *path && strcmp(path, "none") != 0 && !listing->allocation.count ? path : NULL;
}

static int select_file(struct listing *listing, const char *path, struct plait_selection *out)
{
    struct plait_roster roster = {0};
    /* Open MPI installs a default hostfile that is all comments. */
    int error = plait_roster_read_hostfile(&roster, path, path == default_hostfile(listing));
    if (!error && roster.count)
        error = plait_directory_select(&listing->directory, &roster, PLAIT_LIST_FILE,
                                       &listing->allocation, "the allocation", out);
    plait_roster_release(&roster);
    return error;
}

static bool needs_base(const struct plait_roster *roster)
{
    bool named = false;
    for (int i = 0; i < roster->count; i++) {
        if (roster->mentions[i].kind >= PLAIT_MENTION_NTH)
            return true;
        named |= roster->mentions[i].kind == PLAIT_MENTION_NAME;
    }
    return !named;
}

/* --host picks from the program's hostfile, else from the job's, else from the allocation. */
static int select_named(struct listing *listing, const struct plait_program *program,
                        const struct plait_selection *job_file, struct plait_selection *out)
{
    struct plait_roster roster = {0};
    struct plait_selection own_file = {0};
    int error = PLAIT_OK;
    for (size_t i = 0; i < program->hosts.count && !error; i++)
        error = plait_roster_add_list(&roster, program->hosts.items[i]);
    const char *path = program == listing->programs ? NULL : program->hostfile;
    if (!path && !job_file->count && needs_base(&roster))
        path = default_hostfile(listing);
    if (!error && path)
        error = select_file(listing, path, &own_file);
    const struct plait_selection *file = path ? &own_file : job_file;
    if (!error)
        error = plait_directory_select(&listing->directory, &roster, PLAIT_LIST_OPTION,
                                       file->count ? file : &listing->allocation,
                                       file->count ? "the hostfile" : "the allocation", out);
    plait_selection_release(&own_file);
    plait_roster_release(&roster);
    return error;
}

/* The first program's hostfile is the job's. */
static int select_programs(struct listing *listing)
{
    const struct plait_program *programs = listing->programs;
    struct plait_wishes *wishes = listing->wishes;
    const char *job_file = programs[0].hostfile;
    if (wishes->mapping == PLAIT_MAP_SEQUENCE && wishes->file)
        job_file = wishes->file;
    int error = job_file ? select_file(listing, job_file, &wishes->common) : PLAIT_OK;
    for (int i = 0; i < wishes->program_count && !error; i++) {
        const char *path = programs[i].hostfile;
        if (programs[i].hosts.count)
            error = select_named(listing, &programs[i], &wishes->common, &wishes->programs[i].own);
        else if (path && (!job_file || strcmp(path, job_file) != 0))
            error = select_file(listing, path, &wishes->programs[i].own);
    }
    if (error || wishes->common.count)
        return error;
    if (listing->allocation.count) {
        wishes->common = listing->allocation;
        listing->allocation = nothing;
        return PLAIT_OK;
    }
    plait_directory_unite(&listing->directory, wishes);
    if (!wishes->common.count && default_hostfile(listing))
        return select_file(listing, default_hostfile(listing), &wishes->common);
    return PLAIT_OK;
}

static int select_this_host(struct listing *listing)
{
    struct plait_roster roster = {0};
    int error = plait_roster_add_name(&roster, "localhost", 0);
    if (!error)
        error = plait_directory_select(&listing->directory, &roster, PLAIT_LIST_FILE, &nothing,
                                       NULL, &listing->wishes->common);
    plait_roster_release(&roster);
    return error;
}

/* The hosts of the rankfile become the job's. */
static int select_pinned(struct listing *listing)
{
    struct plait_wishes *wishes = listing->wishes;
    const struct plait_selection *base = &wishes->common;
    if (wishes->program_count == 1 && wishes->programs[0].own.count)
        base = &wishes->programs[0].own;
    struct plait_roster roster = {0};
    struct plait_selection pinned = {0};
    int error = plait_rankfile_read(wishes, &roster);
    if (!error)
        error = plait_directory_select(&listing->directory, &roster, PLAIT_LIST_RANKS, base,
                                       "the job's list of hosts", &pinned);
    for (int i = 0; i < wishes->pin_count && !error; i++)
        wishes->pins[i].host = pinned.sequence[wishes->pins[i].host];
    for (int i = 0; i < wishes->program_count; i++)
        plait_selection_release(&wishes->programs[i].own);
    plait_selection_release(&wishes->common);
    wishes->common = pinned;
    plait_roster_release(&roster);
    return error;
}

static int enlist(struct listing *listing, struct plait_selection *selection,
                  struct plait_hosts *hosts)
{
    struct plait_directory *directory = &listing->directory;
    int count = selection->count;
    if (listing->wishes->no_local)
        plait_directory_drop_local(directory, selection);
    if (!selection->count)
        return plait_fail(PLAIT_ERR_ARG, "--nolocal leaves no host to run on; name another");
    if (selection->count < count && listing->wishes->pin_count)
        return plait_fail(PLAIT_ERR_ARG, "%s names this host; leave out --nolocal",
                          listing->wishes->file);
    for (int i = 0; i < selection->count; i++)
        selection->shares[i].host =
            plait_directory_enlist(directory, selection->shares[i].host, hosts);
    for (int i = 0; i < selection->length; i++)
        selection->sequence[i] = plait_directory_enlist(directory, selection->sequence[i], hosts);
    return PLAIT_OK;
}

/* Keeps only the hosts that some program may run on, and numbers them anew. */
static int enlist_all(struct listing *listing, struct plait_hosts *hosts)
{
    struct plait_wishes *wishes = listing->wishes;
    bool common = false;
    int error = PLAIT_OK;
    for (int i = 0; i < wishes->program_count && !error; i++) {
        struct plait_selection *own = &wishes->programs[i].own;
        if (own->count || !common) {
            common |= !own->count;
            error = enlist(listing, own->count ? own : &wishes->common, hosts);
        }
    }
    for (int i = 0; i < wishes->pin_count && !error; i++)
        wishes->pins[i].host =
            plait_directory_enlist(&listing->directory, wishes->pins[i].host, hosts);
    if (common)
        return error;
    int count = hosts->count;
    if (wishes->no_local)
        plait_directory_drop_local(&listing->directory, &wishes->common);
    for (int i = 0; i < wishes->common.count; i++)
        plait_directory_enlist(&listing->directory, wishes->common.shares[i].host, hosts);
    hosts->spare = hosts->count - count;
    hosts->count = count;
    plait_selection_release(&wishes->common);
    return error;
}

/* A dry run reaches no other host, and takes each to be like this one. */
static int stand_in_for_others(struct plait_hosts *hosts)
{
    struct plait_host model = {0};
    int error = plait_place_discover(&model, true);
    hosts->stand_in = model.topology;
    hosts->needs_topology = true;
    for (struct plait_host *host = hosts->members; host < hosts->members + hosts->count; host++) {
        if (!host->local) {
            host->processors = model.processors;
            host->topology = model.topology;
        }
    }
    return error;
}

bool plait_place_goes_by_slots(const struct plait_hosts *hosts)
{
    for (int i = 0; i < hosts->count; i++)
        if (!hosts->members[i].slots)
            return false;
    return !hosts->needs_topology;
}

int plait_place_spare_idle_hosts(struct plait_hosts *hosts)
{
    if (hosts->count == 1 || !plait_place_goes_by_slots(hosts))
        return PLAIT_OK;
    struct plait_map map;
    if (plait_place_ranks(hosts, hosts->wishes, &map))
        return PLAIT_ERR_ARG;
    for (int i = 0; i < hosts->count; i++)
        hosts->members[i].processors = hosts->members[i].slots;
    for (int rank = 0; rank < map.size; rank++)
        hosts->members[map.seats[rank].host].processors = 0;
    plait_place_release_map(&map);
    return PLAIT_OK;
}

int plait_place_list_leased(const struct plait_program *programs, int count,
                            const struct plait_lease *lease, struct plait_hosts *out)
{
    struct plait_wishes *wishes = out->wishes = plait_must(calloc(1, sizeof *wishes));
    wishes->programs = plait_must(calloc(count, sizeof *wishes->programs));
    wishes->program_count = count;
    for (int i = 0; i < count; i++) {
        wishes->programs[i].name = programs[i].arguments.items[0];
        wishes->programs[i].count = programs[i].count;
    }
    struct listing listing = {.programs = programs, .wishes = wishes};
    int error = lease && lease->spawned ? plait_wishes_read_spawned(wishes, lease->mapping)
                                        : plait_wishes_read(wishes);
    if (lease)
        out->batch = lease->pool->batch;
    if (!error)
        error = lease ? select_lease(&listing, lease) : select_allocation(&listing, &out->batch);
    if (!error)
        error = select_programs(&listing);
    if (!error && wishes->mapping == PLAIT_MAP_RANKFILE)
        error = select_pinned(&listing);
    out->implied = !wishes->common.count;
    if (!error && out->implied)
        error = select_this_host(&listing);
    if (!error)
        error = enlist_all(&listing, out);
    plait_selection_release(&listing.allocation);
    plait_directory_release(&listing.directory);
    if (error)
        return error;

    for (int i = 0; i < out->count; i++)
        out->members[i].cores_suffice = !plait_wishes_name_parts(wishes);
    out->needs_topology = plait_place_needs_topology(out, wishes);
    return plait_param_number(PLAIT_PARAM_rmaps_base_dry_run) ? stand_in_for_others(out) : PLAIT_OK;
}

int plait_place_list_hosts(const struct plait_program *programs, int count, struct plait_hosts *out)
{
    int error = plait_place_list_leased(programs, count, NULL, out);
    return error ? error : plait_place_spare_idle_hosts(out);
}

void plait_place_release_hosts(struct plait_hosts *hosts)
{
    for (int i = 0; i < hosts->count + hosts->spare; i++) {
        free(hosts->members[i].name);
        if (hosts->members[i].topology && hosts->members[i].topology != hosts->stand_in)
            hwloc_topology_destroy(hosts->members[i].topology);
    }
    if (hosts->stand_in)
        hwloc_topology_destroy(hosts->stand_in);
    if (hosts->wishes)
        plait_wishes_release(hosts->wishes);
    free(hosts->wishes);
    free(hosts->members);
}

int plait_place_job(const struct plait_hosts *hosts, struct plait_map *out)
{
    bool dry_run = plait_param_number(PLAIT_PARAM_rmaps_base_dry_run);
    if (plait_param_number(PLAIT_PARAM_orte_display_alloc))
        plait_report_hosts(hosts);
    if (plait_place_ranks(hosts, hosts->wishes, out))
        return PLAIT_ERR_ARG;
    out->dry_run = dry_run;
    if (dry_run || plait_param_number(PLAIT_PARAM_rmaps_base_display_map))
        plait_report_map(hosts, out);
    if (plait_param_number(PLAIT_PARAM_hwloc_base_report_bindings))
        plait_report_bindings(hosts, out);
    return PLAIT_OK;
}
