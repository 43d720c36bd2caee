/* Shared memory between the ranks of one host: one writer and one reader to a link, so neither
 * uses an atomic instruction or a fence.
 *
 * After a message the sender reads the receiver's `polled` and `asleep` flags, and may see an old
 * value while its own store is still on the way. The receiver makes up for it: it goes on polling a
 * link for a while after clearing `polled`, and its first sleep is short. */
#include "transport/shm/shm.h"

#include <stdlib.h>
#include <time.h>

#include "base/copy.h"
#include "base/error.h"
#include "base/lock.h"
#include "base/param.h"
#include "transport/shm/pair.h"

enum {
    BATCH = 64,          /* cells from one link before the next gets its turn */
    ALWAYS_POLLED = 8,   /* up to this many links, none is dropped from the poll */
    AGEING_POLLS = 1024, /* between looks for links that have gone quiet */
    CELLS_AHEAD = 3,     /* a sender claims cells early, or a burst would wait for each in turn */
    TAKE_SPINS = 48,
    PAGE = 4096,
    SHORT_LAP = 32 * 1024, /* of the ring, for short payloads that are taken as they come */
    SMALLEST_RING = 16 * 1024,
    RINGS_PER_RANK = 4 * 1024 * 1024, /* by default, for all of a rank's peers together */
    LARGEST_DEFAULT_RING = 512 * 1024,
};

struct endpoint {
    struct plait_endpoint base;
    struct plait_shm_inbox *inbox; /* the peer's */

    struct plait_shm_link *out;
    uint64_t cells_sent, cell_limit; /* the limits are as of the last look at the receiver */
    uint64_t data_sent, data_limit;
    uint64_t touched; /* bytes of the data ring, in whole pages */
    bool starved, broken;

    struct plait_shm_link *in;
    uint64_t cells_taken, cells_at_ageing;
    bool in_poll;
    int local_rank; /* -1 for a guest */
    unsigned strand;
};

/* A process of another job. Its link is always polled. */
struct guest {
    struct endpoint endpoint;
    struct plait_shm_pair pair;
    struct plait_list link; /* once it is met, and until it ends */
};

/* What one strand polls. Only the first has guests. */
static struct desk {
    alignas(PLAIT_SHM_APART) struct plait_shm_inbox *inbox;
    struct endpoint **polled;
    int polled_count, first_polled;
    unsigned polls;
    int guest_count;
    int next_swept;
    struct endpoint **endpoints; /* by local rank */
} desks[PLAIT_STRAND_LIMIT];

static struct {
    plait_handler *const *handlers;
    size_t ring_size;
    bool crowded;
    const struct plait_transport_host *host;
    struct plait_list guests;
    long listened_at; /* to the guests' sockets, in nanoseconds of a coarse clock's second */
} shm;

static struct guest *guest_at(struct plait_list *link)
{
    return plait_container_of(link, struct guest, link);
}

static PLAIT_COLD void ring_bell(struct endpoint *peer)
{
    if (peer->local_rank < 0)
        plait_shm_pair_ring(&((struct guest *)peer)->pair);
    else
        plait_shm_ring_bell(peer->inbox);
}

/* ---- Sending ---- */

static PLAIT_COLD bool create_link(struct endpoint *to)
{
    int error = plait_shm_link_create(to->local_rank, to->strand, shm.ring_size, &to->out);
    if (error) {
        to->broken = true;
        shm.host->fail(to->base.peer, error);
    }
    return !error;
}

PLAIT_INLINE bool has_room(const struct endpoint *to, uint64_t data_end)
{
    return to->cells_sent < to->cell_limit && data_end <= to->data_limit;
}

static PLAIT_NOINLINE bool find_room(struct endpoint *to, uint64_t data_end)
{
    if (plait_unlikely(!to->out) && (to->broken || !create_link(to)))
        return false;
    to->cell_limit =
        atomic_load_explicit(&to->out->cells_taken, memory_order_acquire) + PLAIT_SHM_CELLS;
    uint64_t data_limit =
        atomic_load_explicit(&to->out->data_taken, memory_order_acquire) + shm.ring_size;
    if (data_limit > to->data_limit)
        to->data_limit = data_limit;
    to->starved = !has_room(to, data_end);
    return !to->starved;
}

PLAIT_INLINE uint64_t whole_lines(size_t size)
{
    return (size + PLAIT_CACHE_LINE - 1) & ~(uint64_t)(PLAIT_CACHE_LINE - 1);
}

/* Where the next payload starts. One that would wrap skips the rest of the ring. */
PLAIT_INLINE uint64_t data_start(const struct endpoint *to, size_t size)
{
    uint64_t left = shm.ring_size - (to->data_sent & (shm.ring_size - 1));
    return size <= left ? to->data_sent : to->data_sent + left;
}

PLAIT_INLINE struct plait_shm_cell *next_cell(const struct endpoint *to)
{
    return &to->out->cells[to->cells_sent % PLAIT_SHM_CELLS];
}

static PLAIT_NOINLINE bool call_receiver(struct endpoint *to)
{
    if (!atomic_load_explicit(&to->out->polled, memory_order_relaxed))
        plait_shm_knock(to->inbox);
    if (atomic_load(&to->inbox->asleep))
        ring_bell(to);
    return true;
}

/* Always true, so that a caller can end with it. */
PLAIT_INLINE bool publish(struct endpoint *to, struct plait_shm_cell *cell, unsigned id,
                          struct plait_key header, size_t size)
{
    uint64_t sent = to->cells_sent + 1;
    cell->header.high = header.high;
    cell->header.low = header.low;
    atomic_store_explicit(&cell->mark, (uint64_t)size << 40 | (uint64_t)id << 32 | (uint32_t)sent,
                          memory_order_release);
    to->cells_sent = sent;
    plait_prefetch_for_write(&to->out->cells[(sent + CELLS_AHEAD) % PLAIT_SHM_CELLS]);
    atomic_signal_fence(memory_order_seq_cst);
    if (plait_likely(atomic_load_explicit(&to->out->polled, memory_order_relaxed) &&
                     !atomic_load_explicit(&to->inbox->asleep, memory_order_relaxed)))
        return true;
    return call_receiver(to);
}

/* Ranks that take turns on a processor share its caches, so each goes back to the start of an empty
 * ring. Ranks that run side by side are quicker on lines that the receiver has left behind. */
static void rewind_if_empty(struct endpoint *to)
{
    if (!to->out ||
        atomic_load_explicit(&to->out->data_taken, memory_order_acquire) != to->data_sent)
        return;
    to->data_sent = data_start(to, shm.ring_size);
    to->data_limit = to->data_sent + shm.ring_size;
}

/* A fresh page costs each side a fault, as long as ten short messages take. */
static PLAIT_NOINLINE void spare_page(struct endpoint *to, size_t size)
{
    if (size <= PAGE && to->touched >= SHORT_LAP)
        rewind_if_empty(to);
    uint64_t end = (data_start(to, size) & (shm.ring_size - 1)) + size;
    if (end > to->touched)
        to->touched = (end + PAGE - 1) / PAGE * PAGE;
}

static void *shm_reserve(struct plait_endpoint *endpoint, size_t size)
{
    struct endpoint *to = (struct endpoint *)endpoint;
    if (size <= PLAIT_SHM_INLINE)
        return has_room(to, 0) || find_room(to, 0) ? next_cell(to)->payload : NULL;
    if (shm.crowded)
        rewind_if_empty(to);
    else if (plait_unlikely((data_start(to, size) & (shm.ring_size - 1)) + size > to->touched))
        spare_page(to, size);
    uint64_t start = data_start(to, size), end = start + whole_lines(size);
    if (!has_room(to, end) && !find_room(to, end))
        return NULL;
    return to->out->data + (start & (shm.ring_size - 1));
}

static void shm_commit(struct plait_endpoint *endpoint, unsigned id, struct plait_key header,
                       size_t size)
{
    struct endpoint *to = (struct endpoint *)endpoint;
    struct plait_shm_cell *cell = next_cell(to);
    if (size > PLAIT_SHM_INLINE) {
        uint64_t start = data_start(to, size);
        to->data_sent = start + whole_lines(size);
        cell->offset = start & (shm.ring_size - 1);
        cell->end = to->data_sent;
    }
    publish(to, cell, id, header, size);
}

static PLAIT_NOINLINE bool send_in_steps(struct plait_endpoint *endpoint, unsigned id,
                                         struct plait_key header, const void *payload, size_t size)
{
    void *room = shm_reserve(endpoint, size);
    if (!room)
        return false;
    if (size < PLAIT_LONG_COPY_START)
        plait_copy(room, payload, size);
    else
        plait_copy_long(room, payload, size, true);
    shm_commit(endpoint, id, header, size);
    return true;
}

static bool shm_send(struct plait_endpoint *endpoint, unsigned id, struct plait_key header,
                     const void *payload, size_t size)
{
    struct endpoint *to = (struct endpoint *)endpoint;
    if (plait_unlikely(size > PLAIT_SHM_INLINE || to->cells_sent == to->cell_limit))
        return send_in_steps(endpoint, id, header, payload, size);
    struct plait_shm_cell *cell = next_cell(to);
    plait_copy_short(cell->payload, payload, size);
    return publish(to, cell, id, header, size);
}

/* ---- Receiving ---- */

PLAIT_INLINE const struct plait_shm_cell *first_cell(const struct endpoint *from)
{
    return &from->in->cells[from->cells_taken % PLAIT_SHM_CELLS];
}

PLAIT_INLINE bool has_arrived(const struct endpoint *from)
{
    uint64_t mark = atomic_load_explicit(&first_cell(from)->mark, memory_order_acquire);
    return (uint32_t)mark == (uint32_t)(from->cells_taken + 1);
}

PLAIT_INLINE void return_cells(struct endpoint *from)
{
    atomic_store_explicit(&from->in->cells_taken, from->cells_taken, memory_order_release);
    atomic_signal_fence(memory_order_seq_cst);
    if (plait_unlikely(atomic_load_explicit(&from->in->starved, memory_order_relaxed)))
        ring_bell(from);
}

static PLAIT_NOINLINE int64_t take_long(struct endpoint *from, const struct plait_shm_cell *cell,
                                        void *buffer, size_t size)
{
    memcpy(buffer, from->in->data + cell->offset, size);
    atomic_store_explicit(&from->in->data_taken, cell->end, memory_order_release);
    return_cells(from);
    return (int64_t)size;
}

static int64_t shm_take(struct plait_endpoint *endpoint, unsigned id, struct plait_key header,
                        void *buffer, size_t room)
{
    struct endpoint *from = (struct endpoint *)endpoint;
    if (plait_unlikely(!from->in))
        return -1;
    const struct plait_shm_cell *cell = first_cell(from);
    uint32_t number = (uint32_t)from->cells_taken + 1;
    uint64_t mark;
    for (int spins = TAKE_SPINS;; spins--) {
        mark = atomic_load_explicit(&cell->mark, memory_order_acquire);
        if ((uint32_t)mark == number)
            break;
        if (!spins)
            return -1;
        plait_relax();
    }
    size_t size = mark >> 40;
    if (plait_unlikely((uint8_t)(mark >> 32) != id || !plait_key_equal(cell->header, header) ||
                       size > room))
        return -1;
    from->cells_taken++;
    if (plait_unlikely(size > PLAIT_SHM_INLINE))
        return take_long(from, cell, buffer, size);
    plait_copy_short(buffer, cell->payload, size);
    return_cells(from);
    return (int64_t)size;
}

static PLAIT_NOINLINE bool deliver_long(struct endpoint *from, const struct plait_shm_cell *cell,
                                        plait_handler *handler, size_t size)
{
    bool stop = handler(from->base.peer, cell->header, from->in->data + cell->offset, size);
    atomic_store_explicit(&from->in->data_taken, cell->end, memory_order_release);
    return stop;
}

/* Delivers the cells that have arrived. Returns true if a handler said stop. */
static PLAIT_NOINLINE bool drain(struct endpoint *from)
{
    const struct plait_shm_cell *cell = first_cell(from);
    uint64_t number = from->cells_taken + 1;
    /* Batches divide the ring, so that the next cell is always the adjacent one. */
    uint64_t end = (from->cells_taken / BATCH + 1) * BATCH + 1;
    bool stop = false;
    for (; number < end && !stop; number++, cell++) {
        uint64_t mark = atomic_load_explicit(&cell->mark, memory_order_acquire);
        if ((uint32_t)mark != (uint32_t)number)
            break;
        plait_handler *handler = shm.handlers[mark >> 32 & (PLAIT_MESSAGE_ID_LIMIT - 1)];
        size_t size = mark >> 40;
        if (plait_likely(size <= PLAIT_SHM_INLINE))
            stop = handler(from->base.peer, cell->header, cell->payload, size);
        else
            stop = deliver_long(from, cell, handler, size);
    }
    from->cells_taken = number - 1;
    return_cells(from);
    return stop;
}

static void start_polling(struct endpoint *from)
{
    struct desk *desk = &desks[from->strand];
    atomic_store_explicit(&from->in->polled, true, memory_order_relaxed);
    if (from->in_poll)
        return;
    from->in_poll = true;
    desk->polled[desk->polled_count++] = from;
}

static void answer_knock(int local_rank, unsigned strand)
{
    struct plait_name name = {shm.host->self.name.job, plait_shm_inbox(local_rank, strand)->rank};
    struct endpoint *from = desks[strand].endpoints[local_rank];
    if (!from)
        from = (struct endpoint *)shm.host->accept_in(name, strand);
    if (!from->in) {
        int error = plait_shm_link_attach(local_rank, strand, &from->in);
        if (error) {
            shm.host->fail(from->base.peer, error);
            return;
        }
    }
    start_polling(from);
}

/* Takes up a link that has a message but no knock. */
static bool sweep(struct endpoint *from)
{
    if (!from || !from->in || !has_arrived(from))
        return false;
    start_polling(from);
    return true;
}

/* A link that was quiet for one period is told to knock, and after another it is left alone. */
static PLAIT_COLD void age_links(struct desk *desk)
{
    for (int i = 0; i < desk->polled_count && desk->polled_count > ALWAYS_POLLED;) {
        struct endpoint *from = desk->polled[i];
        bool quiet = from->cells_taken == from->cells_at_ageing && !has_arrived(from);
        from->cells_at_ageing = from->cells_taken;
        if (quiet && from->local_rank >= 0 && !atomic_exchange(&from->in->polled, false)) {
            from->in_poll = false;
            desk->polled[i] = desk->polled[--desk->polled_count];
            desk->first_polled = 0;
        } else {
            i++;
        }
    }
    desk->next_swept = (desk->next_swept + 1) % shm.host->local_size;
    sweep(desk->endpoints[desk->next_swept]);
}

/* Kept apart so that a poll that finds nothing saves no registers. */
static PLAIT_NOINLINE bool drain_from(struct desk *desk, int index)
{
    for (int left = desk->polled_count; left > 0; left--) {
        struct endpoint *from = desk->polled[index];
        index = index + 1 == desk->polled_count ? 0 : index + 1;
        if (has_arrived(from) && drain(from))
            break;
    }
    desk->first_polled = index; /* so that no sender is starved */
    return true;
}

PLAIT_INLINE bool poll_links(struct desk *desk)
{
    int index = desk->first_polled;
    for (int left = desk->polled_count; left > 0; left--) {
        if (has_arrived(desk->polled[index]))
            return drain_from(desk, index);
        index = index + 1 == desk->polled_count ? 0 : index + 1;
    }
    return false;
}

static void stop_polling(struct endpoint *from)
{
    struct desk *desk = &desks[from->strand];
    for (int i = 0; i < desk->polled_count; i++)
        if (desk->polled[i] == from)
            desk->polled[i] = desk->polled[--desk->polled_count];
    desk->first_polled = 0;
    if (from->local_rank < 0 && from->in_poll) {
        plait_list_remove(&((struct guest *)from)->link);
        desk->guest_count--;
    }
    from->in_poll = false;
}

static void see_off(struct plait_shm_pair *pair)
{
    struct endpoint *from = &plait_container_of(pair, struct guest, pair)->endpoint;
    while (has_arrived(from))
        drain(from);
    stop_polling(from);
    if (atomic_load(&from->inbox->has_left))
        shm.host->part(from->base.peer);
    else
        shm.host->fail(from->base.peer,
                       plait_fail(PLAIT_ERR_PROC_ABORTED, "it ended while it was connected"));
}

/* Once for each tick of the kernel's clock, and after a sleep. */
static PLAIT_NOINLINE bool listen_to_guests(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    if (now.tv_nsec == shm.listened_at)
        return false;
    shm.listened_at = now.tv_nsec;
    return plait_shm_pairs_listen(see_off);
}

static PLAIT_COLD bool keep_house(unsigned strand)
{
    struct desk *desk = &desks[strand];
    if (desk->polls % AGEING_POLLS == 0)
        age_links(desk);
    if (atomic_load_explicit(&desk->inbox->knocked, memory_order_relaxed))
        plait_shm_answer_knocks(strand, answer_knock);
    return (desk->guest_count && listen_to_guests()) || poll_links(desk);
}

PLAIT_INLINE bool poll_strand(unsigned strand)
{
    struct desk *desk = &desks[strand];
    if (plait_unlikely(++desk->polls % AGEING_POLLS == 0 ||
                       atomic_load_explicit(&desk->inbox->knocked, memory_order_relaxed)))
        return keep_house(strand);
    return poll_links(desk) || (plait_unlikely(desk->guest_count) && listen_to_guests());
}

static bool shm_poll(void)
{
    return poll_strand(0);
}

/* ---- Sleeping ---- */

static bool room_has_come(struct endpoint *to)
{
    atomic_store(&to->out->starved, true);
    if (atomic_load(&to->out->cells_taken) + PLAIT_SHM_CELLS == to->cell_limit)
        return false;
    to->starved = false;
    return true;
}

static bool is_idle(struct endpoint *peer)
{
    return !sweep(peer) && !(peer && peer->starved && room_has_come(peer));
}

static bool arm_strand(unsigned strand)
{
    struct desk *desk = &desks[strand];
    atomic_store(&desk->inbox->asleep, true);
    atomic_thread_fence(memory_order_seq_cst);
    bool idle = !atomic_load(&desk->inbox->knocked);
    for (int i = 0; i < shm.host->local_size && idle; i++)
        idle = is_idle(desk->endpoints[i]);
    return idle;
}

static bool shm_arm(void)
{
    plait_list_each (link, &shm.guests)
        atomic_store(&guest_at(link)->pair.own.inbox->asleep, true);
    bool idle = arm_strand(0);
    plait_list_each (link, &shm.guests)
        idle = idle && is_idle(&guest_at(link)->endpoint);
    return idle;
}

static void stop_starving(struct endpoint *to)
{
    if (to && to->out && atomic_load_explicit(&to->out->starved, memory_order_relaxed))
        atomic_store_explicit(&to->out->starved, false, memory_order_relaxed);
}

static void disarm_strand(unsigned strand)
{
    struct desk *desk = &desks[strand];
    atomic_store(&desk->inbox->asleep, false);
    if (plait_shm_segment_is_open())
        plait_shm_silence_bell(strand);
    for (int i = 0; i < shm.host->local_size; i++)
        stop_starving(desk->endpoints[i]);
}

static void shm_disarm(void)
{
    disarm_strand(0);
    plait_list_each (link, &shm.guests) {
        atomic_store(&guest_at(link)->pair.own.inbox->asleep, false);
        stop_starving(&guest_at(link)->endpoint);
    }
    shm.listened_at = -1;
}

/* ---- Setting up ---- */

static bool shm_reaches(const struct plait_side *self, const struct plait_side *peer,
                        const char **why)
{
    if (plait_name_equal(self->place.name, peer->place.name))
        *why = "the peer is this process";
    else if (self->place.host != peer->place.host)
        *why = "the peer is on another host";
    else {
        *why = "the peer is on this host";
        return true;
    }
    return false;
}

static bool shm_listens(const struct plait_transport_host *host)
{
    return host->local_size > 1;
}

/* A power of two. */
static size_t choose_ring_size(int local_size)
{
    size_t limit = (size_t)plait_param_number(PLAIT_PARAM_btl_shm_ring_size);
    if (!limit) {
        limit = RINGS_PER_RANK / (size_t)local_size;
        limit = limit < LARGEST_DEFAULT_RING ? limit : LARGEST_DEFAULT_RING;
    }
    size_t size = SMALLEST_RING;
    while (2 * size <= limit)
        size *= 2;
    return size;
}

static int open_desk(unsigned strand)
{
    static struct plait_shm_inbox unshared; /* for a rank that has only guests on its host */
    const struct plait_transport_host *host = shm.host;
    struct desk *desk = &desks[strand];
    desk->endpoints = calloc((size_t)host->local_size, sizeof(struct endpoint *));
    desk->polled = calloc((size_t)host->local_size, sizeof(struct endpoint *));
    if (!desk->endpoints || !desk->polled)
        return plait_fail(PLAIT_ERR_NO_MEM, "no memory for %d peers", host->local_size);
    if (!shm_listens(host)) {
        desk->inbox = &unshared;
        return PLAIT_OK;
    }
    int error = strand ? plait_shm_inbox_open(host, strand) : plait_shm_segment_open(host);
    if (!error)
        desk->inbox = plait_shm_inbox(host->self.local_rank, strand);
    return error;
}

static void shm_stop(void)
{
    plait_shm_door_close();
    plait_shm_segment_close();
    for (unsigned strand = 0; strand < PLAIT_STRAND_LIMIT; strand++) {
        free(desks[strand].endpoints);
        free(desks[strand].polled);
    }
    memset(desks, 0, sizeof desks);
    memset(&shm, 0, sizeof shm);
}

static int shm_start(const struct plait_transport_host *host)
{
    shm.host = host;
    shm.crowded = host->crowded;
    shm.handlers = host->handlers;
    shm.ring_size = choose_ring_size(host->local_size);
    plait_list_init(&shm.guests);
    int error = open_desk(0);
    if (error)
        shm_stop();
    return error;
}

static int shm_connect(const struct plait_side *peer, struct plait_endpoint **out)
{
    const struct plait_place *place = &peer->place;
    struct endpoint *endpoint = calloc(1, peer->pairing ? sizeof(struct guest) : sizeof *endpoint);
    if (!endpoint)
        return plait_fail(PLAIT_ERR_NO_MEM, "no memory for a link to rank %d",
                          (int)place->name.rank);
    /* At least four fragments fit in the ring, so that both sides can be copying. */
    size_t largest = (size_t)plait_param_number(PLAIT_PARAM_btl_shm_max_send_size);
    largest = whole_lines(largest < shm.ring_size / 4 ? largest : shm.ring_size / 4);
    size_t least = whole_lines((size_t)plait_param_number(PLAIT_PARAM_btl_shm_min_send_size));
    endpoint->base = (struct plait_endpoint){
        .eager_limit =
            (size_t)plait_param_number(shm.crowded ? PLAIT_PARAM_btl_shm_crowded_eager_limit
                                                   : PLAIT_PARAM_btl_shm_eager_limit),
        .least_fragment = least < largest ? least : largest,
        .largest_fragment = largest,
    };
    int error = PLAIT_OK;
    if (peer->pairing) {
        endpoint->local_rank = -1;
        endpoint->broken = true; /* so that it has no room until it is met */
        error = plait_shm_pair_start(&((struct guest *)endpoint)->pair, peer);
    } else {
        endpoint->local_rank = place->local_rank;
        endpoint->strand = peer->strand;
        endpoint->inbox = plait_shm_inbox(place->local_rank, peer->strand);
        desks[peer->strand].endpoints[place->local_rank] = endpoint;
    }
    if (error)
        free(endpoint);
    else
        *out = &endpoint->base;
    return error;
}

static int shm_invite(const void **address, size_t *size)
{
    return plait_shm_door_open(shm.host, shm.ring_size, address, size);
}

static int shm_meet(struct plait_endpoint *endpoint, bool *met)
{
    struct guest *guest = (struct guest *)endpoint;
    struct desk *desk = &desks[0];
    size_t count = (size_t)shm.host->local_size + (size_t)desk->guest_count + 1;
    struct endpoint **polled = realloc(desk->polled, count * sizeof(struct endpoint *));
    if (!polled)
        return plait_fail(PLAIT_ERR_NO_MEM, "no memory for %zu peers", count);
    desk->polled = polled;
    int error = plait_shm_pair_meet(&guest->pair);
    *met = guest->pair.memory;
    if (!*met)
        return error;
    guest->endpoint.inbox = guest->pair.other.inbox;
    guest->endpoint.in = guest->pair.other.link;
    guest->endpoint.out = guest->pair.own.link;
    start_polling(&guest->endpoint);
    plait_list_append(&shm.guests, &guest->link);
    desk->guest_count++;
    shm.host->wake(); /* a thread that sleeps has not asked this guest to wake it */
    return PLAIT_OK;
}

static void shm_disconnect(struct plait_endpoint *base)
{
    struct endpoint *endpoint = (struct endpoint *)base;
    stop_polling(endpoint);
    if (endpoint->local_rank < 0) {
        plait_shm_pair_stop(&((struct guest *)endpoint)->pair);
    } else {
        desks[endpoint->strand].endpoints[endpoint->local_rank] = NULL;
        plait_shm_link_detach(endpoint->in);
        plait_shm_link_detach(endpoint->out);
    }
    free(endpoint);
}

static bool poll_further(unsigned strand)
{
    return poll_strand(strand);
}

static const struct plait_transport_strands strands = {
    .open = open_desk, .poll = poll_further, .arm = arm_strand, .disarm = disarm_strand};

const struct plait_transport plait_transport_shm = {
    .size = sizeof(struct plait_transport),
    .name = "shm",
    .summary = "shared memory between the ranks of one host",
    .sender = "shm_send",
    .reaches = shm_reaches,
    .listens = shm_listens,
    .open = shm_start,
    .close = shm_stop,
    .connect = shm_connect,
    .disconnect = shm_disconnect,
    .reserve = shm_reserve,
    .commit = shm_commit,
    .send = shm_send,
    .take = shm_take,
    .poll = shm_poll,
    .arm = shm_arm,
    .disarm = shm_disarm,
    .invite = shm_invite,
    .meet = shm_meet,
    .strands = &strands,
};
