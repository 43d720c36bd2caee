/* Mutates each text that placement reads. Whatever comes of it is refused with a reason, or gives
 * a map that keeps the promises of place.h, on a host that the job may use only some of.
 * test: engine flags=-lhwloc
 * test: sources=../../runtime/place/batch.c,../../runtime/place/directory.c
 * test: sources=../../runtime/place/discover.c,../../runtime/place/hosts.c
 * test: sources=../../runtime/place/order.c,../../runtime/place/parts.c
 * test: sources=../../runtime/place/place.c,../../runtime/place/rankfile.c
 * test: sources=../../runtime/place/report.c,../../runtime/place/roster.c
 * test: sources=../../runtime/place/site.c,../../runtime/place/textfile.c
 * test: sources=../../runtime/place/wishes.c,../../runtime/launch/options.c
 * test: sources=../../runtime/launch/appfile.c,../../runtime/process/words.c */
#include <sys/mman.h>
#include <unistd.h>

#include "base/error.h"
#include "base/param.h"
#include "check.h"
#include "mutate.h"
#include "runtime/launch/options.h"
#include "runtime/place/wishes.h"

enum { ROUNDS = 2500, TOPOLOGIES = 8 };

/* `target` is an option that takes the text or a file with it (FILE), or a variable ($). */
static const struct sample {
    const char *target, *text;
} samples[] = {
    {"--hostfile FILE", "\357\273\277a slots = 2 max_slots=4 # c\r\nme@b:3\n\n[fd00::1]:2\nc\n^c"},
    {"--rankfile FILE", "rank 1=+n1 slot=0:0,1\r\nrank 0 = a slot=0-1;0:0:0 # c\nrank 2=b slot=*"},
    {"--app FILE", "-n 1 -H a ./x 'y z' # c\r\n-np 2 -x A=1 y : -n 1 z\n"},
    {"--host", "a:2,me@b,+n0:1,+e:1,^c"},
    {"--map-by", "ppr:1:package:PE=2,span"},
    {"--map-by", "l2cache:span:hwtcpus"},
    {"--rank-by", "numa:span"},
    {"--bind-to", "core:if-supported"},
    {"--cpu-list", "0,1-2"},
    {"$SLURM_JOB_NODELIST", "r[1,03]n[8-9],a"},
    {"$SLURM_TASKS_PER_NODE", "2(x2),1,3(x2)"},
    {"$LSB_MCPU_HOSTS", "a 2 b 3 a 1"},
    {"$PE_HOSTFILE FILE", "a 2 q@a UNDEFINED\nb 3 q@b 0,1\n"},
    {"$PBS_NODEFILE FILE", "a\na\nb.x\n"},
};

static hwloc_topology_t topologies[TOPOLOGIES];
static int file;

static void make_topologies(void)
{
    hwloc_bitmap_t allowed = hwloc_bitmap_alloc();
    for (hwloc_topology_t *one = topologies; one < topologies + TOPOLOGIES; one++) {
        CHECK_EQUAL(hwloc_topology_init(one), 0);
        CHECK_EQUAL(hwloc_topology_set_synthetic(*one, "pack:2 numa:2 l2:2 core:2 pu:2"), 0);
        CHECK_EQUAL(hwloc_topology_load(*one), 0);
        hwloc_bitmap_from_ulong(allowed, (unsigned long)check_random() | 1);
        CHECK_EQUAL(hwloc_topology_restrict(*one, allowed, 0), 0);
    }
    hwloc_bitmap_free(allowed);
}

static void check_host(const struct plait_hosts *hosts, int index, const struct plait_map *map)
{
    const struct plait_host *host = &hosts->members[index];
    const struct plait_wishes *wishes = hosts->wishes;
    CHECK(*host->name && *host->name != '-' && !strstr(host->name, "@-"));
    CHECK(!strpbrk(host->name, " \t\r\n\"'\\;&|<>()$`*?[]{}#~!=,/"));
    bool by_lines = wishes->mapping >= PLAIT_MAP_SEQUENCE;
    bool exclusive = wishes->binding == PLAIT_BIND_PART && !wishes->overload && !by_lines &&
                     wishes->bind_level >= PLAIT_LEVEL_CORE + wishes->hwthreads;
    hwloc_bitmap_t taken = hwloc_bitmap_alloc();
    int count = 0;
    for (const struct plait_seat *seat = map->seats; seat < map->seats + map->size; seat++) {
        if (seat->host != index)
            continue;
        CHECK_EQUAL(seat->local_rank, count++);
        CHECK(seat->cpuset || !exclusive);
        if (!seat->cpuset)
            continue;
        CHECK(!hwloc_bitmap_iszero(seat->cpuset));
        CHECK(hwloc_bitmap_isincluded(seat->cpuset,
                                      hwloc_topology_get_topology_cpuset(host->topology)));
        CHECK(!exclusive || (!seat->crowded && !hwloc_bitmap_intersects(seat->cpuset, taken)));
        hwloc_bitmap_or(taken, taken, seat->cpuset);
    }
    hwloc_bitmap_free(taken);
    CHECK(!host->firm || by_lines || count <= host->slots);
    CHECK(!host->max_slots || count <= host->max_slots);
}

/* Hosts get a topology only if it is asked for, as in a real job. */
static int place(const struct plait_options *options)
{
    struct plait_hosts hosts = {0};
    struct plait_map map = {0};
    int error = plait_place_list_hosts(options->programs, options->program_count, &hosts);
    for (int i = 0; i < hosts.count; i++) {
        hwloc_topology_t topology = topologies[check_below(TOPOLOGIES)];
        hosts.members[i].processors = hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_PU);
        hosts.members[i].topology = hosts.needs_topology ? topology : NULL;
    }
    if (!error)
        error = plait_place_ranks(&hosts, hosts.wishes, &map);
    CHECK(error || (map.size > 0 && map.universe_size >= map.size));
    for (int i = 0; i < hosts.count; i++) {
        if (!error && i < 8)
            check_host(&hosts, i, &map);
        hosts.members[i].topology = NULL;
    }
    plait_place_release_map(&map);
    plait_place_release_hosts(&hosts);
    return error;
}

static void choose_policies(void)
{
    static const char *const parts[] = {"hwthread", "core", "l2cache", "numa", "package"};
    static const char *const maps[] = {"slot", "node", "numa", "core:span", "package:PE=2", "seq"};
    CHECK(!plait_param_set("rmaps_base_mapping_policy", maps[check_below(plait_countof(maps))]));
    CHECK(!plait_param_set("rmaps_base_ranking_policy", parts[check_below(plait_countof(parts))]));
    CHECK(!plait_param_set("hwloc_base_binding_policy",
                           check_below(3) ? parts[check_below(3)] : "none"));
    CHECK(!plait_param_set("rmaps_rank_file_path", ""));
    CHECK(!plait_param_set("hwloc_base_cpu_list", ""));
}

static int try_text(const struct sample *sample, char *text, size_t length)
{
    char name[32], path[32], *value = text;
    snprintf(name, sizeof name, "%.*s", (int)strcspn(sample->target, " "), sample->target);
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    if (strstr(sample->target, "FILE") && strchr(sample->target, ' ')) {
        CHECK(ftruncate(file, 0) == 0 && pwrite(file, text, length, 0) == (ssize_t)length);
        value = path;
    }
    CHECK_EQUAL(clearenv(), 0);
    char *words[] = {name, value, strcmp(name, "--app") == 0 ? NULL : "x", NULL};
    if (*name != '$') {
        if (strcmp(name, "--hostfile") != 0)
            setenv("LSB_MCPU_HOSTS", "a 3 b 2 c 4", 1);
    } else {
        if (strstr(name, "TASKS"))
            setenv("SLURM_NODELIST", "n[1-5]", 1);
        setenv(name + 1, value, 1);
    }
    choose_policies();
    struct plait_options options;
    int error = plait_options_parse(words + (*name == '$' ? 2 : 0), &options);
    if (!error)
        error = place(&options);
    plait_options_release(&options);
    return error;
}

int main(void)
{
    check_seed(1);
    make_topologies();
    file = memfd_create("fuzzed", 0);
    CHECK(file >= 0);
    for (const struct sample *sample = samples; sample < samples + plait_countof(samples);
         sample++) {
        int refused = 0;
        for (int round = 0; round < ROUNDS; round++) {
            char text[MUTATE_ROOM + 1];
            size_t length = (size_t)snprintf(text, sizeof text, "%s", sample->text);
            for (int64_t edits = check_below(4); edits > 0; edits--)
                length = mutate(text, length, "=#\"' \t\r\n\302\240:,;-*^+@[]()0129");
            text[length] = '\0';
            plait_error_describe(PLAIT_OK, "%s", "");
            if (try_text(sample, text, length)) {
                CHECK(*plait_error_text());
                refused++;
            }
        }
        CHECK(refused > ROUNDS / 10 && refused < ROUNDS * 9 / 10);
    }
    for (int i = 0; i < TOPOLOGIES; i++)
        hwloc_topology_destroy(topologies[i]);
    return 0;
}
