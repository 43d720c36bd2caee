#include "p2p/guest.h"

#include <inttypes.h>

#include "comm/argument.h"
#include "p2p/failure.h"
#include "p2p/match.h"
#include "p2p/selection.h"

struct guest {
    struct plait_entry entry;
    int holds;
    uint64_t epoch, other_epoch;
    struct plait_peer *peer; /* NULL until it is connected */
    bool is_met;
};

static bool sweep_task(struct plait_task *task);

static struct plait_table guests;
static struct plait_task sweeper = {.run = sweep_task};
static uint64_t epochs;

static struct guest *find(struct plait_name name)
{
    struct plait_entry *entry = plait_table_find(&guests, plait_peer_key(name));
    return entry ? plait_container_of(entry, struct guest, entry) : NULL;
}

/* ---- Holding ---- */

static void release_first(const struct plait_group *group, int count)
{
    for (int rank = 0; rank < count && guests.count; rank++) {
        struct guest *guest = find(plait_group_name(group, rank));
        /* This may run within a handler, whose transport must not lose an endpoint. */
        if (guest && --guest->holds == 0)
            plait_progress_defer(&sweeper);
    }
}

void plait_guests_release(const struct plait_group *group)
{
    release_first(group, group->size);
}

static struct guest *add(struct plait_name name)
{
    struct guest *guest = plait_allocate(1, sizeof *guest, "a process of another job");
    if (!guest)
        return NULL;
    guest->entry.key = plait_peer_key(name);
    guest->epoch = epochs;
    plait_table_add(&guests, &guest->entry);
    return guest;
}

int plait_guests_hold(const struct plait_group *group)
{
    epochs++;
    for (int rank = 0; rank < group->size; rank++) {
        struct plait_name name = plait_group_name(group, rank);
        if (!plait_peer_is_guest(name))
            continue;
        struct guest *guest = find(name);
        guest = guest ? guest : add(name);
        if (!guest) {
            release_first(group, rank);
            return PLAIT_ERR_NO_MEM;
        }
        guest->holds++;
    }
    return PLAIT_OK;
}

static struct plait_peer *find_dead(const struct plait_comm *comm)
{
    struct plait_peer *peer = plait_failure_find_dead(comm->peers);
    return peer || !comm->is_inter ? peer : plait_failure_find_dead(comm->group);
}

static int hold_members(struct plait_comm *comm)
{
    int error = plait_guests_hold(comm->group);
    if (!error && comm->is_inter && (error = plait_guests_hold(comm->peers)))
        plait_guests_release(comm->group);
    comm->is_broken = plait_failed_peers && find_dead(comm);
    return error;
}

static void release_members(struct plait_comm *comm)
{
    plait_guests_release(comm->group);
    if (comm->is_inter)
        plait_guests_release(comm->peers);
}

int plait_guests_describe_loss(const struct plait_comm *comm)
{
    struct plait_peer *peer = find_dead(comm);
    if (peer)
        return plait_peer_describe(peer);
    return plait_fail(PLAIT_ERR_PROC_ABORTED, "%s has lost a process of another job",
                      plait_comm_label(comm));
}

struct inquiry {
    uint64_t job;
    bool is_held;
};

static void inquire(struct plait_entry *entry, void *state)
{
    struct inquiry *inquiry = state;
    inquiry->is_held |=
        entry->key.high == inquiry->job && plait_container_of(entry, struct guest, entry)->holds;
}

bool plait_job_is_connected(uint64_t job)
{
    struct inquiry inquiry = {job, false};
    plait_table_each(&guests, inquire, &inquiry);
    return inquiry.is_held;
}

/* ---- Forgetting ---- */

static bool is_unheld(const struct guest *guest)
{
    return guest && !guest->holds;
}

/* A group can outlast its communicators. */
static void clear_caches(void)
{
    for (int64_t index = PLAIT_FIRST_DYNAMIC_INDEX; (uint64_t)index < plait_objects.size; index++) {
        struct plait_group *group = plait_object_find(index, PLAIT_KIND_GROUP);
        if (!group || !group->peers || !plait_group_has_guests(group))
            continue;
        for (int rank = 0; rank < group->size; rank++)
            if (is_unheld(find(plait_group_name(group, rank))))
                group->peers[rank] = NULL;
    }
}

static void drop_messages(void)
{
    plait_list_each (link, &plait_matchings[0].arrivals) {
        struct plait_message *message = plait_container_of(link, struct plait_message, arrival);
        if (is_unheld(find(message->peer->name)))
            plait_message_drop(message);
    }
}

static void forget(struct plait_entry *entry, void *unused)
{
    (void)unused;
    plait_table_remove(&guests, entry);
    free(plait_container_of(entry, struct guest, entry));
}

static void forget_if_unheld(struct plait_entry *entry, void *unused)
{
    struct guest *guest = plait_container_of(entry, struct guest, entry);
    if (guest->holds)
        return;
    /* It may be waiting for an answer that there was no room for. */
    if (guest->peer && guest->peer->push.queued) {
        plait_progress_defer(&sweeper);
        return;
    }
    if (guest->peer)
        plait_peer_destroy(guest->peer);
    forget(entry, unused);
}

void plait_guests_sweep(void)
{
    clear_caches();
    drop_messages();
    plait_table_each(&guests, forget_if_unheld, NULL);
}

static void let_go(struct plait_entry *entry, void *unused)
{
    (void)unused;
    plait_container_of(entry, struct guest, entry)->holds = 0;
}

void plait_guests_dismiss(void)
{
    if (!guests.count)
        return;
    plait_table_each(&guests, let_go, NULL);
    plait_guests_sweep();
}

static bool sweep_task(struct plait_task *task)
{
    (void)task;
    bool locked = plait_enter(); /* to walk the table of objects */
    plait_guests_sweep();
    plait_leave(locked);
    return false;
}

/* ---- Connecting ---- */

uint64_t plait_guest_epoch(struct plait_name name)
{
    return find(name)->epoch;
}

static uint64_t pairing_of(uint64_t epoch, uint64_t other)
{
    uint64_t low = epoch < other ? epoch : other, high = epoch ^ other ^ low;
    return (low * UINT64_C(0x9e3779b97f4a7c15) + high) << 1 | 1;
}

/* Whether the guest has let go of a link on which something may still be coming. */
static bool is_draining(const struct guest *guest, uint64_t epoch)
{
    return epoch > guest->other_epoch && guest->peer &&
           (guest->peer->error ? guest->peer->push.queued : guest->is_met);
}

int plait_guest_connect(const struct plait_card *card, uint64_t epoch, int64_t window)
{
    struct guest *guest = find(card->place.name);
    for (struct plait_waiter waiter = {0}; is_draining(guest, epoch);)
        plait_progress_wait(&waiter);
    if (guest->peer && epoch <= guest->other_epoch)
        return guest->peer->error ? plait_peer_describe(guest->peer) : PLAIT_OK;

    int error = plait_peer_connect_guest(card, pairing_of(guest->epoch, epoch), &guest->peer);
    if (error)
        return error;
    guest->peer->credit = window;
    guest->other_epoch = epoch;
    guest->is_met = false;
    return PLAIT_OK;
}

int plait_guest_meet(struct plait_name name, bool *met)
{
    struct guest *guest = find(name);
    struct plait_peer *peer = guest->peer;
    int error = PLAIT_OK;
    if (!guest->is_met && peer->error)
        error = plait_peer_describe(peer);
    else if (!guest->is_met && (error = peer->transport->meet(peer->endpoint, &guest->is_met)))
        plait_peer_fail(peer, error);
    *met = guest->is_met;
    return error;
}

int plait_guests_start(void)
{
    static const struct plait_comm_host host = {hold_members, release_members};
    plait_comm_host = &host;
    sweeper.queued = false;
    return plait_table_create(&guests);
}

void plait_guests_stop(void)
{
    plait_table_each(&guests, forget, NULL);
    plait_table_destroy(&guests);
}
