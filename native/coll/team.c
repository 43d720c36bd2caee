#include "coll/team.h"
#include <stdatomic.h>
#include <stdlib.h>

#include "base/error.h"
#include "p2p/peer.h"
#include "runtime/client/client.h"

struct seat {
    uint64_t key; /* the host's identity, and later its lowest rank */
    int rank;
};

static int compare_seats(const void *left, const void *right)
{
    const struct seat *a = left, *b = right;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return a->rank - b->rank;
}

/* This rank would choose another algorithm than the rest, and all would wait for ever. */
static PLAIT_COLD _Noreturn void give_up(void)
{
    plait_peer_end_job("cannot find the hosts of a communicator");
}

static void *allocate(size_t size)
{
    void *memory = malloc(size);
    if (memory)
        return memory;
    plait_error_describe(PLAIT_ERR_NO_MEM, "no memory for %zu bytes", size);
    give_up();
}

/* Puts the ranks in the order of struct plait_hosts, and gives the number of hosts. */
static int seat_ranks(const struct plait_group *group, struct seat *seats)
{
    for (int rank = 0; rank < group->size; rank++) {
        struct plait_name name = plait_group_name(group, rank);
        struct plait_place place;
        if (name.job != plait_client_job()->self.name.job)
            return 0;
        if (plait_client_locate(name, &place) != PLAIT_OK)
            give_up();
        seats[rank] = (struct seat){place.host, rank};
    }
    qsort(seats, (size_t)group->size, sizeof *seats, compare_seats);
    int count = 0;
    struct seat leader = {0};
    for (int i = 0; i < group->size; i++) {
        if (i == 0 || seats[i].key != leader.key) {
            leader = seats[i];
            count++;
        }
        seats[i].key = (uint64_t)leader.rank;
    }
    qsort(seats, (size_t)group->size, sizeof *seats, compare_seats);
    return count;
}

static struct plait_hosts *map_hosts(const struct plait_group *group)
{
    struct seat *seats = allocate((size_t)group->size * sizeof *seats);
    int count = seat_ranks(group, seats), size = count ? group->size : 0;
    struct plait_hosts *hosts =
        allocate(sizeof *hosts + (2 * ((size_t)size + (size_t)count) + 1) * sizeof(int));
    int *ranks = (int *)(hosts + 1), *places = ranks + size;
    int *leaders = places + size, *starts = leaders + count;
    *hosts = (struct plait_hosts){count, true, ranks, starts, leaders, places};
    for (int i = 0, host = 0; i < size; i++) {
        int rank = seats[i].rank;
        ranks[i] = rank;
        places[rank] = i;
        hosts->contiguous &= rank == i;
        if (seats[i].key == (uint64_t)rank) {
            leaders[host] = rank;
            starts[host++] = i;
        }
    }
    starts[count] = size;
    free(seats);
    return hosts;
}

const struct plait_hosts *plait_hosts_of(struct plait_group *group)
{
    void *known = atomic_load_explicit(&group->hosts, memory_order_acquire);
    if (known)
        return known;
    /* Communicators of one group may be in the hands of different threads. */
    plait_lock_common(); /* for the runtime client */
    struct plait_hosts *hosts = map_hosts(group);
    plait_unlock_common();
    if (atomic_compare_exchange_strong(&group->hosts, &known, hosts))
        return hosts;
    free(hosts);
    return known;
}

static int host_of(const struct plait_hosts *hosts, int rank)
{
    int low = 0, high = hosts->count - 1;
    while (low < high) {
        int middle = high - (high - low) / 2;
        if (hosts->starts[middle] <= hosts->places[rank])
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

void plait_tiers_find(const struct plait_team *whole, int root, struct plait_tiers *tiers)
{
    const struct plait_hosts *hosts = plait_hosts_of(whole->comm->group);
    int host = host_of(hosts, whole->rank), start = hosts->starts[host];
    tiers->hosts = hosts;
    tiers->root_host = host_of(hosts, root);
    tiers->local_root = host == tiers->root_host ? hosts->places[root] - start : 0;
    tiers->local = (struct plait_team){.comm = whole->comm,
                                       .rank = hosts->places[whole->rank] - start,
                                       .size = hosts->starts[host + 1] - start,
                                       .members = &hosts->ranks[start],
                                       .replaced = PLAIT_PROC_NULL,
                                       .on_one_host = true};
    tiers->leaders = (struct plait_team){.comm = whole->comm,
                                         .rank = host,
                                         .size = hosts->count,
                                         .members = hosts->leaders,
                                         .replaced = hosts->leaders[tiers->root_host],
                                         .stand_in = root};
    tiers->leads = tiers->local.rank == tiers->local_root;
}
