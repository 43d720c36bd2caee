#include "coll/leaders.h"

/* Begins a tier's part once the one before has ended. */
static const struct plait_team *turn_to(struct plait_schedule *schedule,
                                        const struct plait_team *team)
{
    plait_schedule_fence(schedule);
    plait_schedule_set_team(schedule, team);
    return team;
}

/* The last part of several algorithms. */
static void tell_host(struct plait_schedule *schedule, const struct plait_view *view,
                      const struct plait_tiers *tiers)
{
    plait_coll_bcast_within(schedule, view, tiers->local_root, turn_to(schedule, &tiers->local));
    plait_schedule_set_team(schedule, NULL);
}

void plait_coll_barrier_by_leaders(struct plait_schedule *schedule, const struct plait_team *team)
{
    struct plait_tiers tiers;
    plait_tiers_find(team, 0, &tiers);
    struct plait_view nothing = plait_coll_bytes(NULL, 0);
    struct plait_split nothings = plait_split_repeated(&nothing);
    plait_coll_gather_flat(schedule, &nothing, &nothings, 0, turn_to(schedule, &tiers.local));
    if (tiers.leads)
        plait_coll_barrier_within(schedule, turn_to(schedule, &tiers.leaders));
    tell_host(schedule, &nothing, &tiers);
}

void plait_coll_bcast_by_leaders(struct plait_schedule *schedule, const struct plait_view *view,
                                 int root, const struct plait_team *team)
{
    struct plait_tiers tiers;
    plait_tiers_find(team, root, &tiers);
    if (tiers.leads)
        plait_coll_bcast_within(schedule, view, tiers.root_host, turn_to(schedule, &tiers.leaders));
    tell_host(schedule, view, &tiers);
}

void plait_coll_reduce_by_leaders(struct plait_schedule *schedule, const struct plait_view *operand,
                                  const struct plait_view *result, int root,
                                  const struct plait_team *team)
{
    struct plait_tiers tiers;
    struct plait_view partial;
    plait_tiers_find(team, root, &tiers);
    tiers.local.keeps_order = tiers.leaders.keeps_order = team->keeps_order;
    if (tiers.leads && team->rank != root) {
        partial = plait_schedule_scratch(schedule, operand->count, operand->type);
        result = &partial;
    }
    plait_coll_reduce_within(schedule, operand, result, tiers.local_root,
                             turn_to(schedule, &tiers.local));
    if (tiers.leads)
        plait_coll_reduce_within(schedule, result, result, tiers.root_host,
                                 turn_to(schedule, &tiers.leaders));
    plait_schedule_set_team(schedule, NULL);
}

void plait_coll_allreduce_by_leaders(struct plait_schedule *schedule,
                                     const struct plait_view *operand,
                                     const struct plait_view *result, const struct plait_team *team)
{
    struct plait_tiers tiers;
    plait_tiers_find(team, 0, &tiers);
    tiers.local.keeps_order = tiers.leaders.keeps_order = team->keeps_order;
    plait_coll_reduce_within(schedule, operand, result, 0, turn_to(schedule, &tiers.local));
    if (tiers.leads)
        plait_coll_allreduce_within(schedule, result, result, turn_to(schedule, &tiers.leaders));
    tell_host(schedule, result, &tiers);
}

/* Packed blocks, cut for the ranks of this host and for the leaders. */
struct cuts {
    struct plait_split local, hosts;
};

static bool cut(struct plait_schedule *schedule, const struct plait_split *packed,
                const struct plait_tiers *tiers, struct cuts *cuts)
{
    const struct plait_hosts *hosts = tiers->hosts;
    int64_t *starts = plait_coll_scratch_starts(schedule, hosts->count);
    if (!starts || !packed->starts)
        return false;
    for (int host = 0; host <= hosts->count; host++)
        starts[host] = packed->starts[hosts->starts[host]];
    cuts->local = cuts->hosts = *packed;
    cuts->local.starts += hosts->starts[tiers->leaders.rank];
    cuts->hosts.starts = starts;
    return true;
}

void plait_coll_allgather_by_leaders(struct plait_schedule *schedule, const struct plait_view *own,
                                     const struct plait_split *blocks,
                                     const struct plait_team *team)
{
    struct plait_tiers tiers;
    struct cuts cuts;
    plait_tiers_find(team, 0, &tiers);
    const int *order = tiers.hosts->ranks;
    struct plait_split packed = plait_coll_scratch_packed(schedule, blocks, order, team->size);
    if (!cut(schedule, &packed, &tiers, &cuts))
        return;

    struct plait_view block = own ? *own : plait_split_block(blocks, team->rank);
    plait_coll_gather_flat(schedule, &block, &cuts.local, 0, turn_to(schedule, &tiers.local));
    if (tiers.leads)
        plait_coll_allgather_within(schedule, NULL, &cuts.hosts, turn_to(schedule, &tiers.leaders));
    struct plait_view all = plait_split_range(&packed, 0, team->size);
    tell_host(schedule, &all, &tiers);
    plait_schedule_fence(schedule);
    for (int i = 0; i < team->size; i++)
        plait_coll_copy_block(schedule, &packed, i, blocks, order[i]);
}

/* What a rank of a gather or a scatter holds: the root all blocks, another leader its host's. */
struct holding {
    struct plait_tiers tiers;
    struct plait_split packed;
    struct cuts cuts;
    struct plait_view own, host;
};

static bool hold(struct plait_schedule *schedule, const struct plait_view *own,
                 const struct plait_split *blocks, int root, const struct plait_team *team,
                 struct holding *held)
{
    *held = (struct holding){.own = own ? *own : plait_split_block(blocks, root)};
    struct plait_tiers *tiers = &held->tiers;
    plait_tiers_find(team, root, tiers);
    if (team->rank == root) {
        held->packed = plait_coll_scratch_packed(schedule, blocks, NULL, team->size);
        return cut(schedule, &held->packed, tiers, &held->cuts);
    }
    if (tiers->leads) {
        held->cuts.local =
            plait_coll_scratch_blocks(schedule, tiers->local.size, plait_view_bytes(&held->own));
        held->host = plait_split_range(&held->cuts.local, 0, tiers->local.size);
    }
    return true;
}

void plait_coll_gather_by_leaders(struct plait_schedule *schedule, const struct plait_view *own,
                                  const struct plait_split *blocks, int root,
                                  const struct plait_team *team)
{
    struct holding held;
    if (!hold(schedule, own, blocks, root, team, &held))
        return;
    const struct plait_tiers *tiers = &held.tiers;
    bool is_root = team->rank == root;
    plait_coll_gather_flat(schedule, &held.own, &held.cuts.local, tiers->local_root,
                           turn_to(schedule, &tiers->local));
    if (tiers->leads)
        plait_coll_gather_flat(schedule, is_root ? NULL : &held.host, &held.cuts.hosts,
                               tiers->root_host, turn_to(schedule, &tiers->leaders));
    turn_to(schedule, NULL);
    for (int i = 0; is_root && i < team->size; i++)
        plait_coll_copy_block(schedule, &held.packed, i, blocks, tiers->hosts->ranks[i]);
}

void plait_coll_scatter_by_leaders(struct plait_schedule *schedule,
                                   const struct plait_split *blocks, const struct plait_view *own,
                                   int root, const struct plait_team *team)
{
    struct holding held;
    if (!hold(schedule, own, blocks, root, team, &held))
        return;
    const struct plait_tiers *tiers = &held.tiers;
    bool is_root = team->rank == root;
    for (int i = 0; is_root && i < team->size; i++)
        plait_coll_copy_block(schedule, blocks, tiers->hosts->ranks[i], &held.packed, i);
    if (tiers->leads)
        plait_coll_scatter_flat(schedule, &held.cuts.hosts, is_root ? NULL : &held.host,
                                tiers->root_host, turn_to(schedule, &tiers->leaders));
    plait_coll_scatter_flat(schedule, &held.cuts.local, own, tiers->local_root,
                            turn_to(schedule, &tiers->local));
    plait_schedule_set_team(schedule, NULL);
}
