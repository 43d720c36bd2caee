/* Mapping: how many ranks of each program every host gets. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "runtime/place/site.h"
#include "runtime/process/words.h"

struct job {
    const struct plait_hosts *hosts;
    const struct plait_wishes *wishes;
    struct plait_site *sites;
    struct plait_draft *drafts;
    struct plait_map map;
    int lines_used; /* of the job's own sequence of hosts */
};

/* What one host can give one program. */
struct offer {
    struct plait_site *site;
    int vacant; /* without oversubscribing */
    int limit;  /* with as much of that as is allowed */
    int given;
};

static int least(int a, int b)
{
    return a < b ? a : b;
}

static const struct plait_selection *hosts_of(const struct plait_wishes *wishes, int program)
{
    return wishes->programs[program].own.count ? &wishes->programs[program].own : &wishes->common;
}

bool plait_place_needs_topology(const struct plait_hosts *hosts, const struct plait_wishes *wishes)
{
    if (plait_wishes_name_parts(wishes))
        return true;
    bool uncounted = false, open = false;
    for (int i = 0; i < hosts->count; i++)
        uncounted |= !hosts->members[i].slots;
    for (int i = 0; i < wishes->program_count; i++)
        open |= !wishes->programs[i].count;
    if (!uncounted || wishes->hwthreads || wishes->mapping == PLAIT_MAP_SEQUENCE)
        return false;
    return wishes->strict || (!wishes->pattern && (open || hosts->count > 1));
}

static struct offer make_offer(const struct job *job, const struct plait_share *share)
{
    const struct plait_wishes *wishes = job->wishes;
    struct plait_site *site = &job->sites[share->host];
    const struct plait_host *host = site->host;
    int slots = host->slots ? host->slots : site->cpu_count;
    int room = slots - host->taken;
    if (wishes->width > 1) {
        int cpus = site->cores.parts.count ? site->cpus.count : site->cpu_count;
        room = least(room, cpus < wishes->width ? 1 : cpus / wishes->width);
    }
    int limit = host->max_slots ? host->max_slots : PLAIT_MAX_RANKS_PER_HOST;
    if (wishes->strict || (host->firm && !wishes->oversubscribe))
        limit = least(limit, slots);
    limit -= host->taken;
    if (wishes->pattern) {
        int64_t parts = wishes->pattern_level ? site->homes.parts.count : 1;
        room = parts * wishes->pattern > PLAIT_MAX_RANKS ? PLAIT_MAX_RANKS
                                                         : (int)parts * wishes->pattern;
    }
    struct offer offer = {.site = site, .vacant = room - site->ranks, .limit = limit - site->ranks};
    if (share->slots && !wishes->pattern)
        offer.vacant = least(offer.vacant, share->slots);
    if (share->slots && (wishes->strict || (share->firm && !wishes->oversubscribe)))
        offer.limit = least(offer.limit, share->slots);
    if (offer.limit < 0)
        offer.limit = 0;
    if (!wishes->pattern)
        offer.vacant = least(offer.vacant, offer.limit);
    if (offer.vacant < 0)
        offer.vacant = 0;
    return offer;
}

/* Goes round the hosts until `left` ranks are given out, and returns how many found no room. */
static int deal(struct offer *offers, int count, int left, bool beyond, bool by_parts)
{
    int *open = plait_must(calloc(count, sizeof *open));
    for (int i = 0; i < count; i++)
        open[i] = i;
    while (left && count) {
        int kept = 0;
        for (int i = 0; i < count && left; i++) {
            struct offer *offer = &offers[open[i]];
            int room = (beyond ? offer->limit : offer->vacant) - offer->given;
            int parts = offer->site->homes.parts.count;
            int step = least(least(by_parts && parts ? parts : 1, room), left);
            offer->given += step;
            left -= step;
            if (step < room)
                open[kept++] = open[i];
        }
        count = kept;
    }
    free(open);
    return left;
}

static const char *subject(const struct job *job)
{
    return job->wishes->program_count == 1 ? "the job" : "a program";
}

static int check_pattern(const struct job *job, const struct offer *offers, int count, int ranks,
                         int left)
{
    const struct plait_wishes *wishes = job->wishes;
    if (left)
        return plait_fail(PLAIT_ERR_ARG,
                          "%s has %d ranks, but %d for each %s leaves room for %d; lower -n or "
                          "add hosts",
                          subject(job), ranks, wishes->pattern,
                          plait_level_name(wishes->pattern_level), ranks - left);
    for (const struct offer *offer = offers; offer < offers + count; offer++)
        if (offer->given > offer->limit)
            return plait_fail(PLAIT_ERR_ARG,
                              "%d for each %s puts %d ranks on %s, which has slots for %d; raise "
                              "the slots or add --oversubscribe",
                              wishes->pattern, plait_level_name(wishes->pattern_level),
                              offer->given, offer->site->host->name, offer->limit);
    return PLAIT_OK;
}

static int share_out(const struct job *job, struct offer *offers, int count, int ranks)
{
    const struct plait_wishes *wishes = job->wishes;
    bool by_parts = wishes->mapping == PLAIT_MAP_SPAN;
    int left = ranks;
    if (wishes->mapping != PLAIT_MAP_FILL)
        left = deal(offers, count, left, false, by_parts);
    for (int i = 0; i < count && wishes->mapping == PLAIT_MAP_FILL; i++) {
        offers[i].given = least(offers[i].vacant, left);
        left -= offers[i].given;
    }
    if (wishes->pattern)
        return check_pattern(job, offers, count, ranks, left);
    left = deal(offers, count, left, true, by_parts);
    if (!left)
        return PLAIT_OK;
    int slots = ranks - left;
    bool packed = true, shared = false;
    for (int i = 0; i < count; i++) {
        packed &= offers[i].site->ranks + offers[i].given == PLAIT_MAX_RANKS_PER_HOST;
        shared |= offers[i].site->host->taken > 0;
    }
    if (packed)
        return plait_fail(PLAIT_ERR_ARG, "the job has %d ranks; a host takes 1 to %d",
                          job->map.size + ranks, PLAIT_MAX_RANKS_PER_HOST);
    return plait_fail(PLAIT_ERR_ARG, "%s has %d rank%s, but its hosts have %d slot%s%s; %s",
                      subject(job), ranks, ranks == 1 ? "" : "s", slots, slots == 1 ? "" : "s",
                      job->map.size || shared ? " left" : "",
                      wishes->oversubscribe ? "raise max_slots or add hosts"
                                            : "lower -n, add slots or add --oversubscribe");
}

/* Gives the program's count of ranks, and makes room for them. One without -n gets what is
 * `available`, less what later programs on the same hosts ask for. */
static int count_ranks(struct job *job, int program, int64_t available, int *out)
{
    const struct plait_wishes *wishes = job->wishes;
    int64_t count = wishes->programs[program].count;
    if (!count) {
        count = available;
        for (int later = program + 1; later < wishes->program_count; later++) {
            if (wishes->programs[later].own.count && wishes->mapping != PLAIT_MAP_RANKFILE)
                continue;
            if (!wishes->programs[later].count)
                return plait_fail(PLAIT_ERR_ARG, "2 programs have no -n; on the same hosts at most "
                                                 "one may leave it out");
            count -= wishes->programs[later].count;
        }
    }
    if (count < 1)
        return plait_fail(PLAIT_ERR_ARG,
                          "the other programs take all %lld slots; give each program its -n",
                          (long long)(available + job->map.size));
    if (count > PLAIT_MAX_RANKS - job->map.size)
        return plait_fail(PLAIT_ERR_ARG, "the job has %lld ranks; the limit is %d",
                          (long long)(count + job->map.size), PLAIT_MAX_RANKS);
    job->drafts = plait_must(reallocarray(job->drafts, job->map.size + count, sizeof *job->drafts));
    *out = (int)count;
    return PLAIT_OK;
}

static struct plait_draft *add_draft(struct job *job, int host, int turn)
{
    job->drafts[job->map.size] = (struct plait_draft){.host = host, .turn = turn};
    return &job->drafts[job->map.size++];
}

static int map_by_slots(struct job *job, int program)
{
    const struct plait_selection *hosts = hosts_of(job->wishes, program);
    struct offer *offers = plait_must(calloc(hosts->count, sizeof *offers));
    int64_t vacant = 0;
    for (int i = 0; i < hosts->count; i++) {
        offers[i] = make_offer(job, &hosts->shares[i]);
        vacant += offers[i].vacant;
    }
    int count = 0, first = job->map.size, error = count_ranks(job, program, vacant, &count);
    if (!error)
        error = share_out(job, offers, hosts->count, count);
    for (int i = 0; i < hosts->count && !error; i++) {
        int total = offers[i].site->ranks + offers[i].given;
        for (int turn = 0; turn < offers[i].given && !error; turn++)
            error = plait_site_seat(offers[i].site, job->wishes, total,
                                    add_draft(job, hosts->shares[i].host, turn));
    }
    free(offers);
    return error ? error : plait_drafts_order(job->drafts + first, count, job->sites, job->wishes);
}

static int map_by_lines(struct job *job, int program)
{
    const struct plait_wishes *wishes = job->wishes;
    const struct plait_selection *hosts = hosts_of(wishes, program);
    bool pinned = wishes->mapping == PLAIT_MAP_RANKFILE,
         common = pinned || hosts == &wishes->common;
    int first = common ? job->lines_used : 0, lines = pinned ? wishes->pin_count : hosts->length;
    int count = 0, error = count_ranks(job, program, lines - first, &count);
    if (!error && count > lines - first)
        return plait_fail(PLAIT_ERR_ARG, "%s has no line for rank %d; add one or lower -n",
                          wishes->file ? wishes->file : "the list of hosts",
                          job->map.size + lines - first);
    for (int line = first; line < first + count && !error; line++) {
        int host = pinned ? wishes->pins[line].host : hosts->sequence[line];
        struct plait_site *site = &job->sites[host];
        int limit = site->host->max_slots ? site->host->max_slots : PLAIT_MAX_RANKS_PER_HOST;
        if (site->ranks == limit)
            return plait_fail(PLAIT_ERR_ARG, "rank %d is one too many for %s, which takes %d",
                              job->map.size, site->host->name, limit);
        struct plait_draft *draft = add_draft(job, host, 0);
        error = pinned ? plait_site_pin(site, wishes, &wishes->pins[line], draft)
                       : plait_site_seat(site, wishes, site->ranks + 1, draft);
    }
    job->lines_used += common ? count : 0;
    return error;
}

/* A bound rank is taken to spread its work evenly over its processors. */
static void find_crowds(const struct job *job, bool *crowded)
{
    double **loads = plait_must(calloc((unsigned)job->hosts->count, sizeof *loads));
    for (const struct plait_draft *draft = job->drafts; draft < job->drafts + job->map.size;
         draft++) {
        const struct plait_site *site = &job->sites[draft->host];
        crowded[draft->host] |= site->ranks + site->host->taken > site->host->processors;
        if (!draft->cpuset)
            continue;
        int last = hwloc_bitmap_last(hwloc_topology_get_topology_cpuset(site->host->topology));
        if (!loads[draft->host])
            loads[draft->host] = plait_must(calloc(last + 1, sizeof(double)));
        double part = 1.0 / hwloc_bitmap_weight(draft->cpuset);
        for (int i = -1; (i = hwloc_bitmap_next(draft->cpuset, i)) >= 0;) {
            loads[draft->host][i] += part;
            crowded[draft->host] |= loads[draft->host][i] > 1.000001;
        }
    }
    for (int i = 0; i < job->hosts->count; i++)
        free(loads[i]);
    free(loads);
}

/* `ends` has, for each program, the rank after its last. */
static void write_seats(struct job *job, const int *ends)
{
    struct plait_map *map = &job->map;
    bool *crowded = plait_must(calloc((unsigned)job->hosts->count, sizeof *crowded));
    find_crowds(job, crowded);
    int64_t universe = 0;
    for (int i = 0; i < job->hosts->count; i++) {
        const struct plait_host *host = &job->hosts->members[i];
        universe += host->slots ? host->slots : host->processors;
        job->sites[i].ranks = 0;
    }
    for (int i = 0; i < job->hosts->spare; i++)
        universe += job->hosts->members[job->hosts->count + i].slots;
    map->universe_size = universe > PLAIT_MAX_RANKS ? PLAIT_MAX_RANKS : (int)universe;
    if (map->universe_size < map->size)
        map->universe_size = map->size;
    map->seats = plait_must(calloc(map->size + 1, sizeof *map->seats));
    map->cpusets = plait_must(calloc(map->size + 1, sizeof(hwloc_bitmap_t)));
    for (int rank = 0, program = 0; rank < map->size; rank++) {
        struct plait_draft *draft = &job->drafts[rank];
        program += rank == ends[program];
        map->seats[rank] = (struct plait_seat){.app = program,
                                               .host = draft->host,
                                               .local_rank = job->sites[draft->host].ranks++,
                                               .cpuset = draft->cpuset,
                                               .crowded = crowded[draft->host]};
        map->cpusets[rank] = draft->cpuset;
        draft->cpuset = NULL;
    }
    free(crowded);
}

int plait_place_ranks(const struct plait_hosts *hosts, const struct plait_wishes *wishes,
                      struct plait_map *out)
{
    struct job job = {.hosts = hosts,
                      .wishes = wishes,
                      .sites = plait_must(calloc(hosts->count, sizeof *job.sites))};
    int *ends = plait_must(calloc(wishes->program_count, sizeof *ends)), error = PLAIT_OK;
    for (int i = 0; i < hosts->count && !error; i++)
        error = plait_site_open(&job.sites[i], &hosts->members[i], wishes);
    for (int i = 0; i < wishes->program_count && !error; i++) {
        error =
            wishes->mapping >= PLAIT_MAP_SEQUENCE ? map_by_lines(&job, i) : map_by_slots(&job, i);
        ends[i] = job.map.size;
    }
    if (!error) {
        write_seats(&job, ends);
        *out = job.map;
    }
    for (int i = 0; i < job.map.size; i++)
        hwloc_bitmap_free(job.drafts[i].cpuset);
    for (int i = 0; i < hosts->count; i++)
        plait_site_close(&job.sites[i]);
    free(job.drafts);
    free(job.sites);
    free(ends);
    return error;
}

void plait_place_release_map(struct plait_map *map)
{
    for (int rank = 0; map->cpusets && rank < map->size; rank++)
        hwloc_bitmap_free(map->cpusets[rank]);
    free(map->cpusets);
    free(map->seats);
}
