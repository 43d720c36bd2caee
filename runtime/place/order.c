/* --rank-by: the order in which mapped ranks get their numbers. */
#include <stdlib.h>

#include "base/error.h"
#include "runtime/place/site.h"
#include "runtime/process/words.h"

static void set_key(struct plait_draft *draft, int first, int second, int third)
{
    draft->key[0] = first;
    draft->key[1] = second;
    draft->key[2] = third;
}

/* Where a rank is: the part that it is mapped to, or its binding if that lies inside. */
static hwloc_const_cpuset_t location(const struct plait_draft *draft)
{
    return draft->cpuset && hwloc_bitmap_isincluded(draft->cpuset, draft->home) ? draft->cpuset
                                                                                : draft->home;
}

static int first_part(const struct plait_parts *parts, hwloc_const_cpuset_t set)
{
    int i = 0;
    while (i < parts->count - 1 && !hwloc_bitmap_intersects(parts->sets[i], set))
        i++;
    return i;
}

/* `place` is the host's among the program's hosts. */
static int key_by_parts(struct plait_draft *drafts, int count, int place,
                        const struct plait_site *site, const struct plait_wishes *wishes)
{
    struct plait_parts parts =
        plait_parts_list(site->host->topology, site->usable, wishes->rank_level);
    if (!parts.count)
        return plait_site_refuse_level(site, wishes->rank_level);
    int *seen = plait_must(calloc(parts.count, sizeof *seen));
    for (struct plait_draft *draft = drafts; draft < drafts + count; draft++) {
        int part = first_part(&parts, location(draft)), round = seen[part]++;
        /* Ranks that each cover several parts have room side by side, so they need no rounds. */
        bool wide = !hwloc_bitmap_isincluded(location(draft), parts.sets[part]);
        if (wishes->ranking == PLAIT_RANK_SPAN)
            set_key(draft, round, place, part);
        else if (wishes->ranking == PLAIT_RANK_FILL || wide)
            set_key(draft, place, 0, part);
        else
            set_key(draft, place, round, part);
    }
    free(seen);
    plait_parts_release(&parts);
    return PLAIT_OK;
}

static int compare_drafts(const void *left, const void *right)
{
    const struct plait_draft *a = left, *b = right;
    for (size_t i = 0; i < plait_countof(a->key); i++)
        if (a->key[i] != b->key[i])
            return a->key[i] - b->key[i];
    return a->turn - b->turn;
}

int plait_drafts_order(struct plait_draft *drafts, int count, const struct plait_site *sites,
                       const struct plait_wishes *wishes)
{
    if (wishes->ranking == PLAIT_RANK_SLOT)
        return PLAIT_OK;
    bool across = wishes->ranking == PLAIT_RANK_NODE || wishes->ranking == PLAIT_RANK_SPAN;
    for (int first = 0, end = 0; first < count; first = end) {
        for (; end < count && drafts[end].host == drafts[first].host; end++)
            set_key(&drafts[end], across ? drafts[end].turn : 0, first, 0);
        if (wishes->ranking != PLAIT_RANK_NODE && drafts[first].home &&
            key_by_parts(drafts + first, end - first, first, &sites[drafts[first].host], wishes))
            return PLAIT_ERR_ARG;
    }
    qsort(drafts, count, sizeof *drafts, compare_drafts);
    return PLAIT_OK;
}
