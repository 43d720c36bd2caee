/* Splitting by what processes share: a part of the hardware, or a process set. */
#include "construct/split_type.h"

#include <strings.h>

#include "base/hash.h"
#include "base/plugin.h"
#include "coll/coll.h"
#include "comm/argument.h"
#include "comm/info.h"
#include "config.h"
#include "construct/construct.h"
#include "construct/hardware.h"
#include "construct/pset.h"
#include "runtime/client/client.h"

#define SCHEME "hwloc://"
#define RESOURCE_KEY "mpi_hw_resource_type"

enum { NO_COLOR = 0 };

static const struct {
    const char *name, *synonyms[2];
} levels[PLAIT_LEVEL_COUNT] = {
    [PLAIT_LEVEL_MACHINE] = {SCHEME "Machine", {"mpi_shared_memory", "host"}},
    [PLAIT_LEVEL_PACKAGE] = {SCHEME "Package", {"socket"}},
    [PLAIT_LEVEL_NUMA] = {SCHEME "NUMANode", {"numa"}},
    [PLAIT_LEVEL_L3] = {SCHEME "L3Cache", {"l3"}},
    [PLAIT_LEVEL_L2] = {SCHEME "L2Cache", {"l2"}},
    [PLAIT_LEVEL_L1] = {SCHEME "L1Cache", {"l1", "l1dcache"}},
    [PLAIT_LEVEL_CORE] = {SCHEME "Core", {NULL}},
    [PLAIT_LEVEL_PU] = {SCHEME "PU", {"hwthread"}},
};

/* PLAIT_LEVEL_COUNT if there is none of that name. */
static enum plait_level level_named(const char *name)
{
    const size_t skip = strlen(SCHEME);
    if (strncasecmp(name, SCHEME, skip) == 0)
        name += skip;
    for (enum plait_level level = 0; level < PLAIT_LEVEL_COUNT; level++) {
        const char *names[] = {levels[level].name + skip, levels[level].synonyms[0],
                               levels[level].synonyms[1]};
        for (size_t i = 0; i < plait_countof(names); i++)
            if (names[i] && strcasecmp(name, names[i]) == 0)
                return level;
    }
    return PLAIT_LEVEL_COUNT;
}

#ifdef PLAIT_DISABLE_DLOPEN
static const void *hardware = &plait_hardware_hwloc;
#else
static const void *hardware;
#endif

static int locate(int places[PLAIT_LEVEL_COUNT])
{
    int error = hardware ? PLAIT_OK : plait_plugin_open("hardware", "hwloc", &hardware);
    if (error)
        return error;
    if (!hardware)
        return plait_fail(PLAIT_ERR_OTHER,
                          "plait/plait_hardware_hwloc.so is not beside the library; install Plait "
                          "again");
    return ((const struct plait_hardware *)hardware)->locate(places);
}

static uint64_t color_of(enum plait_level level, int place)
{
    uint64_t host = plait_client_job()->self.host;
    return place < 0 ? NO_COLOR : plait_hash_add(plait_hash_add(host, level), (uint64_t)place) | 1;
}

/* The host is known without hwloc. */
static int find_color(enum plait_level level, uint64_t *color)
{
    int places[PLAIT_LEVEL_COUNT] = {0};
    int error = level == PLAIT_LEVEL_MACHINE ? PLAIT_OK : locate(places);
    *color = error ? NO_COLOR : color_of(level, places[level]);
    return error;
}

/* The standard gives no communicator for a resource that is not recognised. */
static int find_guided_color(const struct plait_comm *comm, int split_type, struct plait_info *info,
                             uint64_t *color)
{
    const char *resource = plait_info_lookup(info, RESOURCE_KEY);
    const char *pset = plait_info_lookup(info, "mpi_pset_name");
    if (resource && level_named(resource) != PLAIT_LEVEL_COUNT)
        return find_color(level_named(resource), color);
    if (!resource && pset && split_type == PLAIT_COMM_TYPE_RESOURCE_GUIDED &&
        comm->group->session && plait_pset_named(pset) != PLAIT_PSET_COUNT)
        *color = plait_pset_color(plait_pset_named(pset)) | 1;
    return PLAIT_OK;
}

struct colors {
    uint64_t at[PLAIT_LEVEL_COUNT];
};

/* The largest level that tells some of the members apart, or PLAIT_LEVEL_COUNT. */
static int find_dividing_level(struct plait_comm *comm, const struct colors *own,
                               enum plait_level *out)
{
    struct colors *all = plait_allocate(comm->size, sizeof *all, "splitting a communicator");
    if (!all)
        return PLAIT_ERR_NO_MEM;
    struct plait_view send = plait_view_of_bytes(own, sizeof *own);
    struct plait_view recv = plait_view_of_bytes(all, sizeof *own);
    int error = plait_coll_allgather(&send, &recv, comm, PLAIT_FORM_BLOCKING, NULL);
    *out = PLAIT_LEVEL_COUNT;
    for (int rank = 0; rank < comm->size && !error; rank++)
        for (enum plait_level level = 0; level < *out; level++)
            if (all[rank].at[level] != own->at[level])
                *out = level;
    free(all);
    return error;
}

/* Replaces `*comm`, whose members all asked for this, with a part of it. */
static int split_unguided(struct plait_comm **comm, const int *places, struct plait_info *info)
{
    struct plait_comm *whole = *comm;
    struct colors own;
    for (enum plait_level level = 0; level < PLAIT_LEVEL_COUNT; level++)
        own.at[level] = color_of(level, places[level]);
    enum plait_level level = PLAIT_LEVEL_COUNT;
    *comm = NULL;
    int error = find_dividing_level(whole, &own, &level);
    if (!error && level != PLAIT_LEVEL_COUNT)
        error = plait_comm_split_by(whole, own.at[level] != NO_COLOR, own.at[level], 0, comm);
    if (!error && *comm && info && !plait_object_is_predefined(&info->object))
        error = plait_info_set(info, RESOURCE_KEY, levels[level].name);
    plait_comm_free(&whole);
    return error;
}

int plait_comm_split_type(struct plait_comm *comm, int split_type, int key, struct plait_info *info,
                          struct plait_comm **newcomm)
{
    uint64_t color = NO_COLOR;
    int places[PLAIT_LEVEL_COUNT] = {0}, fault = PLAIT_OK;
    bool is_unguided = split_type == PLAIT_COMM_TYPE_HW_UNGUIDED;
    if (split_type == PLAIT_COMM_TYPE_SHARED) {
        fault = find_color(PLAIT_LEVEL_MACHINE, &color);
    } else if (split_type == PLAIT_COMM_TYPE_HW_GUIDED ||
               split_type == PLAIT_COMM_TYPE_RESOURCE_GUIDED) {
        fault = find_guided_color(comm, split_type, info, &color);
    } else if (is_unguided) {
        fault = locate(places);
        color = !fault && !comm->is_inter;
    } else if (split_type != PLAIT_UNDEFINED) {
        return plait_fail(
            PLAIT_ERR_ARG,
            "split_type is %d; it must be an MPI_COMM_TYPE_ constant or MPI_UNDEFINED", split_type);
    }
    /* A rank that cannot see its hardware still takes part, so that the others do not wait. */
    int error = plait_comm_split_by(comm, color != NO_COLOR, color, key, newcomm);
    if (!error && *newcomm && is_unguided)
        error = split_unguided(newcomm, places, info);
    if (!error && *newcomm)
        error = plait_comm_set_info(*newcomm, info);
    return error ? error : fault;
}

int plait_hardware_get_info(struct plait_info **hw_info)
{
    int places[PLAIT_LEVEL_COUNT], count = 0;
    int error = locate(places);
    if (error)
        return error;
    const char *pairs[PLAIT_LEVEL_COUNT][2];
    for (enum plait_level level = 0; level < PLAIT_LEVEL_COUNT; level++) {
        pairs[count][0] = levels[level].name;
        pairs[count][1] = places[level] >= 0 ? "true" : "false";
        count += places[level] != PLAIT_PLACE_ABSENT;
    }
    return plait_info_from_pairs(pairs, count, hw_info);
}
