#include "construct/pset.h"

#include <strings.h>

#include "base/hash.h"
#include "comm/argument.h"
#include "runtime/client/client.h"

static const char *const names[PLAIT_PSET_COUNT] = {
    [PLAIT_PSET_WORLD] = "mpi://WORLD",
    [PLAIT_PSET_SELF] = "mpi://SELF",
    [PLAIT_PSET_SHARED] = "mpix://SHARED",
};

const char *plait_pset_name(enum plait_pset pset)
{
    return names[pset];
}

enum plait_pset plait_pset_named(const char *name)
{
    enum plait_pset pset = 0;
    while (pset < PLAIT_PSET_COUNT && strcasecmp(name, names[pset]) != 0)
        pset++;
    return pset;
}

static int find_neighbours(const struct plait_job *job, struct plait_group **out)
{
    struct plait_name *members = plait_allocate(job->local_size, sizeof *members, "a group");
    if (!members)
        return PLAIT_ERR_NO_MEM;
    int count = 0, error = PLAIT_OK;
    for (int rank = 0; rank < job->size && count < job->local_size && !error; rank++) {
        struct plait_place place;
        error = plait_client_locate((struct plait_name){job->self.name.job, rank}, &place);
        if (!error && place.host == job->self.host)
            members[count++] = place.name;
    }
    if (!error)
        error = plait_group_from_names(members, count, out);
    free(members);
    return error;
}

int plait_pset_members(enum plait_pset pset, struct plait_group **out)
{
    const struct plait_job *job = plait_client_job();
    if (pset == PLAIT_PSET_SHARED)
        return find_neighbours(job, out);
    if (pset == PLAIT_PSET_SELF)
        return plait_group_from_stride(job->self.name, 1, 1, out);
    return plait_group_from_stride((struct plait_name){job->self.name.job, 0}, 1, job->size, out);
}

uint64_t plait_pset_color(enum plait_pset pset)
{
    const struct plait_place *self = &plait_client_job()->self;
    uint64_t color = plait_hash_add(self->name.job, pset);
    if (pset == PLAIT_PSET_WORLD)
        return color;
    return plait_hash_add(color, pset == PLAIT_PSET_SELF ? (uint64_t)self->name.rank : self->host);
}
