/* Writing to a link. */
#include <stdlib.h>

#include "base/copy.h"
#include "base/error.h"
#include "transport/shm/endpoint.h"

enum {
    CELLS_AHEAD = 3, /* a sender claims cells early, or a burst would wait for each in turn */
    MISFITS_TO_CHANGE = 8,
    PAGE = 4096,
    SHORT_LAP = 32 * 1024, /* of the ring, for short payloads that are taken as they come */
};

void plait_shm_wake(struct endpoint *peer)
{
    if (peer->local_rank < 0)
        plait_shm_pair_ring(&((struct guest *)peer)->pair);
    else
        plait_shm_ring_bell(peer->inbox);
}

static PLAIT_COLD bool create_link(struct endpoint *to)
{
    int error = plait_shm_link_create(to->local_rank, to->strand, plait_shm.ring_size, &to->out);
    if (error) {
        to->broken = true;
        plait_shm.host->fail(to->base.peer, error);
    } else {
        plait_shm_find_slips(to);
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
        atomic_load_explicit(&to->out->data_taken, memory_order_acquire) + plait_shm.ring_size;
    if (data_limit > to->data_limit)
        to->data_limit = data_limit;
    to->starved = !has_room(to, data_end);
    return !to->starved;
}

/* Where the next payload starts. One that would wrap skips the rest of the ring. */
PLAIT_INLINE uint64_t data_start(const struct endpoint *to, size_t size)
{
    uint64_t left = plait_shm.ring_size - (to->data_sent & (plait_shm.ring_size - 1));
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
        plait_shm_wake(to);
    return true;
}

PLAIT_INLINE uint64_t make_mark(const struct endpoint *to, unsigned id, size_t size)
{
    return (uint64_t)size << PLAIT_SHM_SIZE_AT |
           (to->mark_taken & PLAIT_SHM_SLIP_COUNT) << PLAIT_SHM_RECEIPT_AT |
           (uint64_t)id << PLAIT_SHM_ID_AT | to->stamp_sent;
}

/* Always true, as the next two are, so that a caller can end with it. */
PLAIT_INLINE bool notify(struct endpoint *to)
{
    atomic_signal_fence(memory_order_seq_cst);
    if (plait_likely(atomic_load_explicit(&to->out->polled, memory_order_relaxed) &&
                     !atomic_load_explicit(&to->inbox->asleep, memory_order_relaxed)))
        return true;
    return call_receiver(to);
}

PLAIT_INLINE bool publish(struct endpoint *to, struct plait_shm_cell *cell, unsigned id,
                          struct plait_key header, size_t size)
{
    uint64_t sent = ++to->cells_sent;
    to->stamp_sent += PLAIT_SHM_ONE_CELL;
    uint64_t mark = make_mark(to, id, size);
    cell->header.high = header.high;
    cell->header.low = header.low;
    atomic_store_explicit(&cell->mark, mark, memory_order_release);
    plait_prefetch_for_write(&to->out->cells[(sent + CELLS_AHEAD) % PLAIT_SHM_CELLS]);
    return notify(to);
}

PLAIT_INLINE bool send_slip(struct endpoint *to, unsigned id, struct plait_key header,
                            const void *payload, size_t size)
{
    struct plait_shm_slip *slip = &to->slip_out[to->stamp_sent & 1];
    to->stamp_sent = stamp_of_next_slip(to->stamp_sent);
    to->misfits = 0;
    uint64_t mark = make_mark(to, id, size) | header.low << PLAIT_SHM_LOW_BITS_AT |
                    (header.high & PLAIT_SHM_HIGH_BITS) << PLAIT_SHM_HIGH_BITS_AT;
    plait_copy_word(slip->payload, payload, size);
    atomic_store_explicit(&slip->mark, mark, memory_order_release);
    return notify(to);
}

/* A change costs both sides a cache miss, so only a run of other headers brings one about. */
PLAIT_INLINE bool suits_slip(struct endpoint *to, struct plait_key header)
{
    struct plait_key rest = {header.high & ~PLAIT_SHM_HIGH_BITS, header.low & ~PLAIT_SHM_LOW_BITS};
    if (plait_likely(plait_key_equal(rest, to->out->slip_header)))
        return true;
    if (++to->misfits % MISFITS_TO_CHANGE == 0 && !unreceipted(to))
        to->out->slip_header = rest;
    return false;
}

/* Ranks that take turns on a processor share its caches, so each goes back to the start of an empty
 * ring. Ranks that run side by side are quicker on lines that the receiver has left behind. */
static void rewind_if_empty(struct endpoint *to)
{
    if (!to->out ||
        atomic_load_explicit(&to->out->data_taken, memory_order_acquire) != to->data_sent)
        return;
    to->data_sent = data_start(to, plait_shm.ring_size);
    to->data_limit = to->data_sent + plait_shm.ring_size;
}

/* A fresh page costs each side a fault, as long as ten short messages take. */
static PLAIT_NOINLINE void spare_page(struct endpoint *to, size_t size)
{
    if (size <= PAGE && to->touched >= SHORT_LAP)
        rewind_if_empty(to);
    uint64_t end = (data_start(to, size) & (plait_shm.ring_size - 1)) + size;
    if (end > to->touched)
        to->touched = (end + PAGE - 1) / PAGE * PAGE;
}

static char *data_at(const struct endpoint *to, size_t size)
{
    return to->out->data + (data_start(to, size) & (plait_shm.ring_size - 1));
}

PLAIT_INLINE void *reserve(struct endpoint *to, size_t size)
{
    if (size <= PLAIT_SHM_INLINE)
        return has_room(to, 0) || find_room(to, 0) ? next_cell(to)->payload : NULL;
    if (plait_shm.crowded)
        rewind_if_empty(to);
    else if (plait_unlikely((data_start(to, size) & (plait_shm.ring_size - 1)) + size >
                            to->touched))
        spare_page(to, size);
    uint64_t end = data_start(to, size) + whole_lines(size);
    return has_room(to, end) || find_room(to, end) ? data_at(to, size) : NULL;
}

PLAIT_INLINE void commit(struct endpoint *to, unsigned id, struct plait_key header, size_t size)
{
    struct plait_shm_cell *cell = next_cell(to);
    if (size > PLAIT_SHM_INLINE) {
        uint64_t start = data_start(to, size);
        to->data_sent = start + whole_lines(size);
        cell->offset = start & (plait_shm.ring_size - 1);
        cell->end = to->data_sent;
    }
    publish(to, cell, id, header, size);
}

PLAIT_INLINE void fit_fragments(struct endpoint *to)
{
    to->base.least_fragment =
        plait_shm_bypass_is_due(&to->bypass) ? to->least_bypassed_fragment : to->least_fragment;
}

void *plait_shm_reserve(struct plait_endpoint *endpoint, size_t size)
{
    struct endpoint *to = (struct endpoint *)endpoint;
    void *room = reserve(to, size);
    if (!room || size < PLAIT_SHM_LEAST_BYPASSED || !plait_shm_bypass_is_due(&to->bypass))
        return room;
    char **stage = &plait_shm.desks[to->strand].stage;
    if (!*stage)
        *stage = aligned_alloc(PLAIT_CACHE_LINE, endpoint->largest_fragment);
    to->is_staged = *stage;
    return *stage ? *stage : room;
}

void plait_shm_commit(struct plait_endpoint *endpoint, unsigned id, struct plait_key header,
                      size_t size)
{
    struct endpoint *to = (struct endpoint *)endpoint;
    if (to->is_staged) {
        to->is_staged = false;
        plait_shm_bypass_copy(&to->bypass, data_at(to, size), plait_shm.desks[to->strand].stage,
                              size);
    } else if (size >= to->least_fragment) {
        plait_shm_bypass_count(&to->bypass);
    }
    commit(to, id, header, size);
    fit_fragments(to);
}

static PLAIT_NOINLINE bool send_in_steps(struct plait_endpoint *endpoint, unsigned id,
                                         struct plait_key header, const void *payload, size_t size)
{
    struct endpoint *to = (struct endpoint *)endpoint;
    void *room = reserve(to, size);
    if (!room)
        return false;
    if (size >= PLAIT_SHM_LEAST_BYPASSED) {
        plait_shm_bypass_copy(&to->bypass, room, payload, size);
    } else {
        plait_copy(room, payload, size);
        if (size >= to->least_fragment)
            plait_shm_bypass_count(&to->bypass);
    }
    commit(to, id, header, size);
    fit_fragments(to);
    return true;
}

PLAIT_INLINE bool send_cell(struct plait_endpoint *endpoint, unsigned id, struct plait_key header,
                            const void *payload, size_t size)
{
    struct endpoint *to = (struct endpoint *)endpoint;
    if (plait_unlikely(size > PLAIT_SHM_INLINE || to->cells_sent == to->cell_limit))
        return send_in_steps(endpoint, id, header, payload, size);
    struct plait_shm_cell *cell = next_cell(to);
    plait_copy_short(cell->payload, payload, size);
    return publish(to, cell, id, header, size);
}

/* Apart, so that a burst of cells saves few registers: those stores queue behind the cells'. */
static PLAIT_NOINLINE bool send_word(struct plait_endpoint *endpoint, unsigned id,
                                     struct plait_key header, const void *payload, size_t size)
{
    struct endpoint *to = (struct endpoint *)endpoint;
    if (plait_likely(to->slip_out) && suits_slip(to, header))
        return send_slip(to, id, header, payload, size);
    return send_cell(endpoint, id, header, payload, size);
}

bool plait_shm_send(struct plait_endpoint *endpoint, unsigned id, struct plait_key header,
                    const void *payload, size_t size)
{
    if (unreceipted((struct endpoint *)endpoint) < 2 && size <= PLAIT_SHM_SLIP)
        return send_word(endpoint, id, header, payload, size);
    return send_cell(endpoint, id, header, payload, size);
}
