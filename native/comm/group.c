/* How groups are stored, and what can be asked of one. */
#include "comm/group.h"

#include "comm/argument.h"
#include "runtime/client/client.h"

static struct plait_group empty = {.rank = PLAIT_UNDEFINED, .stride = 1};

__attribute__((constructor)) static void predefine_empty_group(void)
{
    plait_object_predefine(&empty.object, PLAIT_KIND_GROUP, PLAIT_GROUP_EMPTY);
}

/* The slot that holds the process, or the free one where it belongs. */
static int *find_slot(const struct plait_group *group, struct plait_name name)
{
    uint64_t slot = ((name.job + (uint64_t)name.rank) * UINT64_C(0x9e3779b97f4a7c15)) >> 32;
    for (;; slot++) {
        int *entry = &group->slots[slot & group->slot_mask];
        if (!*entry || plait_name_equal(group->names[*entry - 1], name))
            return entry;
    }
}

int plait_group_rank_of(const struct plait_group *group, struct plait_name name)
{
    if (group->names) {
        int entry = *find_slot(group, name);
        return entry ? entry - 1 : PLAIT_UNDEFINED;
    }
    int64_t distance = name.rank - group->first.rank, rank = distance / group->stride;
    if (name.job != group->first.job || distance % group->stride || rank < 0 || rank >= group->size)
        return PLAIT_UNDEFINED;
    return (int)rank;
}

bool plait_group_has_guests(const struct plait_group *group)
{
    uint64_t job = plait_client_job()->self.name.job;
    for (int rank = 0; rank < group->size && (group->names || rank == 0); rank++)
        if (plait_group_name(group, rank).job != job)
            return true;
    return false;
}

static void destroy_group(struct plait_object *object)
{
    struct plait_group *group = plait_container_of(object, struct plait_group, object);
    if (group->origin)
        plait_object_release(&group->origin->object);
    free(group->peers);
    free(group->hosts);
    free(group);
}

static int register_group(struct plait_group *group, struct plait_group **out)
{
    group->rank = plait_group_rank_of(group, plait_client_job()->self.name);
    int error = plait_object_register(&group->object, PLAIT_KIND_GROUP, destroy_group);
    if (error) {
        free(group);
        return error;
    }
    *out = group;
    return PLAIT_OK;
}

static int refer_to(struct plait_group *group, struct plait_group **out)
{
    *out = plait_group_origin(group);
    plait_object_retain(&(*out)->object);
    return PLAIT_OK;
}

int plait_group_from_stride(struct plait_name first, int64_t stride, int size,
                            struct plait_group **out)
{
    struct plait_group *group = plait_allocate(1, sizeof *group, "a group");
    if (!group)
        return PLAIT_ERR_NO_MEM;
    *group = (struct plait_group){.size = size, .first = first, .stride = stride};
    return register_group(group, out);
}

int plait_group_copy_for_strand(struct plait_group *group, unsigned strand,
                                struct plait_group **out)
{
    struct plait_group *copy = plait_allocate(1, sizeof *copy, "a group");
    if (!copy)
        return PLAIT_ERR_NO_MEM;
    *copy = (struct plait_group){.size = group->size,
                                 .session = group->session,
                                 .origin = group,
                                 .names = group->names,
                                 .first = group->first,
                                 .stride = group->stride,
                                 .slots = group->slots,
                                 .slot_mask = group->slot_mask};
    int error = register_group(copy, out);
    if (error)
        return error;
    copy->object.strand = (uint8_t)strand;
    plait_object_retain(&group->object);
    return PLAIT_OK;
}

/* 0 if the names form no stride. */
static int64_t find_stride(const struct plait_name *names, int size)
{
    int64_t stride = size > 1 ? names[1].rank - names[0].rank : 1;
    for (int i = 1; i < size; i++)
        if (names[i].job != names[0].job || names[i].rank - names[i - 1].rank != stride)
            return 0;
    return stride;
}

int plait_group_from_names(const struct plait_name *names, int size, struct plait_group **out)
{
    if (size == 0)
        return refer_to(&empty, out);
    int64_t stride = find_stride(names, size);
    if (stride)
        return plait_group_from_stride(names[0], stride, size, out);

    size_t slot_count = 4, name_bytes = (size_t)size * sizeof *names;
    while (slot_count < 2 * (size_t)size)
        slot_count *= 2;
    struct plait_group *group =
        plait_allocate(1, sizeof *group + name_bytes + slot_count * sizeof(int), "a group");
    if (!group)
        return PLAIT_ERR_NO_MEM;
    group->size = size;
    group->names = memcpy(group + 1, names, name_bytes);
    group->slots = (int *)(group->names + size);
    group->slot_mask = slot_count - 1;
    for (int rank = 0; rank < size; rank++)
        *find_slot(group, names[rank]) = rank + 1;
    return register_group(group, out);
}

void plait_group_derive(struct plait_group *made, const struct plait_group *source)
{
    if (made != &empty && source->session)
        made->session = source->session;
}

int plait_group_select(struct plait_group *group, int n, const int *ranks, struct plait_group **out)
{
    int unmoved = 0;
    while (unmoved < n && ranks[unmoved] == unmoved)
        unmoved++;
    if (unmoved == group->size)
        return refer_to(group, out);

    struct plait_name *names = plait_allocate(n, sizeof *names, "a group");
    if (!names)
        return PLAIT_ERR_NO_MEM;
    for (int i = 0; i < n; i++)
        names[i] = plait_group_name(group, ranks[i]);
    int error = plait_group_from_names(names, n, out);
    if (!error)
        plait_group_derive(*out, group);
    free(names);
    return error;
}

struct plait_group *plait_group_share(struct plait_group *group)
{
    group = plait_group_origin(group);
    plait_object_retain(&group->object);
    plait_object_give(&group->object);
    return group;
}

int plait_group_free(struct plait_group **group)
{
    int error = *group == &empty ? PLAIT_OK : plait_object_free_handle(&(*group)->object, "group");
    if (!error)
        *group = NULL;
    return error;
}

int plait_group_size(struct plait_group *group, int *size)
{
    *size = group->size;
    return PLAIT_OK;
}

int plait_group_rank(struct plait_group *group, int *rank)
{
    *rank = group->rank;
    return PLAIT_OK;
}

int plait_group_compare(struct plait_group *group1, struct plait_group *group2, int *result)
{
    *result = group1->size == group2->size ? PLAIT_IDENT : PLAIT_UNEQUAL;
    for (int i = 0; group1 != group2 && i < group1->size && *result != PLAIT_UNEQUAL; i++) {
        int rank = plait_group_rank_of(group2, plait_group_name(group1, i));
        if (rank != i)
            *result = rank == PLAIT_UNDEFINED ? PLAIT_UNEQUAL : PLAIT_SIMILAR;
    }
    return PLAIT_OK;
}
