/* Reading links, and sleeping until one has something. */
#include <time.h>

#include "base/copy.h"
#include "base/error.h"
#include "transport/shm/endpoint.h"

enum {
    BATCH = 64,          /* cells from one link before the next gets its turn */
    ALWAYS_POLLED = 8,   /* up to this many links, none is dropped from the poll */
    AGEING_POLLS = 1024, /* between looks for links that have gone quiet */
    TAKE_SPINS = 48,
    DELAY_OF_ONE_SPIN = 16,
    DELAY_RISE = 4,
    LONGEST_DELAY = 6 * DELAY_OF_ONE_SPIN,
    LONGEST_FORESEEN = 384, /* bytes; more lines would be taken from a sender that still writes */
};

/* ---- Receiving ---- */

PLAIT_INLINE const struct plait_shm_cell *first_cell(const struct endpoint *from)
{
    return &from->in->cells[from->cells_taken % PLAIT_SHM_CELLS];
}

PLAIT_INLINE bool is_next_cell(uint64_t mark, uint64_t mark_before)
{
    return (uint32_t)mark == (uint32_t)(mark_before + PLAIT_SHM_ONE_CELL);
}

PLAIT_INLINE bool is_next_slip(uint64_t mark, uint64_t mark_before)
{
    return (uint32_t)mark == stamp_of_next_slip(mark_before);
}

PLAIT_INLINE const struct plait_shm_slip *first_slip(const struct endpoint *from)
{
    return &from->slip_in[from->mark_taken & 1];
}

PLAIT_INLINE size_t slip_size(uint64_t mark)
{
    return mark >> PLAIT_SHM_SIZE_AT & ((1U << (PLAIT_SHM_HIGH_BITS_AT - PLAIT_SHM_SIZE_AT)) - 1);
}

PLAIT_INLINE struct plait_key slip_header(const struct endpoint *from, uint64_t mark)
{
    return (struct plait_key){from->in->slip_header.high |
                                  (mark >> PLAIT_SHM_HIGH_BITS_AT & PLAIT_SHM_HIGH_BITS),
                              from->in->slip_header.low | mark >> PLAIT_SHM_LOW_BITS_AT};
}

PLAIT_INLINE uint64_t load_mark(const _Atomic uint64_t *mark)
{
    return atomic_load_explicit(mark, memory_order_acquire);
}

PLAIT_INLINE unsigned id_in(uint64_t mark)
{
    return mark >> PLAIT_SHM_ID_AT & (PLAIT_MESSAGE_ID_LIMIT - 1);
}

PLAIT_INLINE bool has_arrived(const struct endpoint *from)
{
    return is_next_slip(load_mark(&first_slip(from)->mark), from->mark_taken) ||
           is_next_cell(load_mark(&first_cell(from)->mark), from->mark_taken);
}

/* The next message to the peer is the receipt, so the slip must have been read. */
PLAIT_INLINE void take_slip(struct endpoint *from, uint64_t mark, void *buffer)
{
    plait_copy_word(buffer, first_slip(from)->payload, slip_size(mark));
    from->mark_taken = mark;
    from->cells_at_ageing = UINT64_MAX;
}

PLAIT_INLINE void return_cells(struct endpoint *from)
{
    atomic_store_explicit(&from->in->cells_taken, from->cells_taken, memory_order_release);
    atomic_signal_fence(memory_order_seq_cst);
    if (plait_unlikely(atomic_load_explicit(&from->in->starved, memory_order_relaxed)))
        plait_shm_wake(from);
}

static PLAIT_NOINLINE int64_t take_long(struct endpoint *from, const struct plait_shm_cell *cell,
                                        void *buffer, size_t size)
{
    memcpy(buffer, from->in->data + cell->offset, size);
    atomic_store_explicit(&from->in->data_taken, cell->end, memory_order_release);
    return_cells(from);
    return (int64_t)size;
}

PLAIT_INLINE bool is_wanted(uint64_t mark, struct plait_key own, unsigned id,
                            struct plait_key header)
{
    return plait_likely(id_in(mark) == id) && plait_likely(plait_key_equal(own, header));
}

/* Looking too soon takes the line back from a peer that is about to answer in it, and looking late
 * wastes the difference. The right delay depends on the processors' distance and on the program,
 * so each one is shortened a little, and one that proves too short is lengthened by more. */
PLAIT_INLINE void hold_off(struct endpoint *from, int looks_after)
{
    int delay = from->answer_delay;
    if (looks_after) {
        from->answer_delay = delay < LONGEST_DELAY ? delay + DELAY_RISE : delay;
        plait_relax();
        return;
    }
    from->answer_delay = delay - (delay > 0);
    for (; delay >= DELAY_OF_ONE_SPIN; delay -= DELAY_OF_ONE_SPIN)
        plait_relax();
}

/* Asks for the lines that the next payload is likely to fill, so that they come with its cell and
 * not after it. A ring that has never been used has no pages to ask for. */
PLAIT_INLINE void foresee_payload(const struct plait_shm_link *link, size_t size)
{
    uint64_t taken = atomic_load_explicit(&link->data_taken, memory_order_relaxed);
    if (!taken)
        return;
    const char *line = link->data + (taken & (link->data_size - 1));
    for (size_t at = 0; at < size; at += PLAIT_CACHE_LINE)
        __builtin_prefetch(line + at);
}

int64_t plait_shm_take(struct plait_endpoint *endpoint, unsigned id, struct plait_key header,
                       void *buffer, size_t room)
{
    struct endpoint *from = (struct endpoint *)endpoint;
    if (plait_unlikely(!from->in))
        return -1;
    const struct plait_shm_cell *cell = first_cell(from);
    const struct plait_shm_slip *slip = first_slip(from);
    uint64_t mark, before = from->mark_taken;
    for (int spins = 0; !is_next_cell(mark = load_mark(&cell->mark), before); spins++) {
        if (is_next_slip(mark = load_mark(&slip->mark), before)) {
            if (!is_wanted(mark, slip_header(from, mark), id, header) || slip_size(mark) > room)
                return -1;
            take_slip(from, mark, buffer);
            return (int64_t)slip_size(mark);
        }
        if (spins == TAKE_SPINS)
            return -1;
        if (spins < 2 && unreceipted(from))
            hold_off(from, spins);
        else
            plait_relax();
        if (plait_unlikely(room > PLAIT_SHM_INLINE && room <= LONGEST_FORESEEN))
            foresee_payload(from->in, room);
    }
    size_t size = mark >> PLAIT_SHM_SIZE_AT;
    if (!is_wanted(mark, cell->header, id, header) || plait_unlikely(size > room))
        return -1;
    from->mark_taken = mark;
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

static bool deliver_slip(struct endpoint *from, uint64_t mark)
{
    struct plait_key header = slip_header(from, mark);
    uint64_t payload = 0;
    take_slip(from, mark, &payload);
    return plait_shm.handlers[id_in(mark)](from->base.peer, header, &payload, slip_size(mark));
}

/* Delivers some of what has arrived. Returns true if a handler said stop. */
static PLAIT_NOINLINE bool drain(struct endpoint *from)
{
    uint64_t mark;
    for (int left = 2;
         left && is_next_slip(mark = load_mark(&first_slip(from)->mark), from->mark_taken); left--)
        if (deliver_slip(from, mark))
            return true;

    const struct plait_shm_cell *cell = first_cell(from);
    uint64_t taken = from->cells_taken, before = from->mark_taken;
    /* Batches divide the ring, so that the next cell is always the adjacent one. */
    uint64_t end = (taken / BATCH + 1) * BATCH;
    bool stop = false;
    for (; taken < end && !stop; taken++, cell++, before = mark) {
        mark = load_mark(&cell->mark);
        if (!is_next_cell(mark, before))
            break;
        plait_handler *handler = plait_shm.handlers[id_in(mark)];
        size_t size = mark >> PLAIT_SHM_SIZE_AT;
        if (plait_likely(size <= PLAIT_SHM_INLINE))
            stop = handler(from->base.peer, cell->header, cell->payload, size);
        else
            stop = deliver_long(from, cell, handler, size);
    }
    from->cells_taken = taken;
    from->mark_taken = before;
    return_cells(from);
    return stop;
}

void plait_shm_start_polling(struct endpoint *from)
{
    struct desk *desk = &plait_shm.desks[from->strand];
    atomic_store_explicit(&from->in->polled, true, memory_order_relaxed);
    if (from->in_poll)
        return;
    from->in_poll = true;
    desk->polled[desk->polled_count++] = from;
}

static void answer_knock(int local_rank, unsigned strand)
{
    struct plait_name name = {plait_shm.host->self.name.job,
                              plait_shm_inbox(local_rank, strand)->rank};
    struct endpoint *from = plait_shm.desks[strand].endpoints[local_rank];
    if (!from)
        from = (struct endpoint *)plait_shm.host->accept_in(name, strand);
    if (!from->in) {
        int error = plait_shm_link_attach(local_rank, strand, &from->in);
        if (error) {
            plait_shm.host->fail(from->base.peer, error);
            return;
        }
        plait_shm_find_slips(from);
    }
    plait_shm_start_polling(from);
}

/* Takes up a link that has a message but no knock. */
static bool sweep(struct endpoint *from)
{
    if (!from || !from->in || !has_arrived(from))
        return false;
    plait_shm_start_polling(from);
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
    desk->next_swept = (desk->next_swept + 1) % plait_shm.host->local_size;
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

void plait_shm_stop_polling(struct endpoint *from)
{
    struct desk *desk = &plait_shm.desks[from->strand];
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
    plait_shm_stop_polling(from);
    if (atomic_load(&from->inbox->has_left))
        plait_shm.host->part(from->base.peer);
    else
        plait_shm.host->fail(from->base.peer,
                             plait_fail(PLAIT_ERR_PROC_ABORTED, "it ended while it was connected"));
}

/* Once for each tick of the kernel's clock, and after a sleep. */
static PLAIT_NOINLINE bool listen_to_guests(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    if (now.tv_nsec == plait_shm.listened_at)
        return false;
    plait_shm.listened_at = now.tv_nsec;
    return plait_shm_pairs_listen(see_off);
}

static PLAIT_COLD bool keep_house(unsigned strand)
{
    struct desk *desk = &plait_shm.desks[strand];
    if (desk->polls % AGEING_POLLS == 0)
        age_links(desk);
    if (atomic_load_explicit(&desk->inbox->knocked, memory_order_relaxed))
        plait_shm_answer_knocks(strand, answer_knock);
    return (desk->guest_count && listen_to_guests()) || poll_links(desk);
}

PLAIT_INLINE bool poll_strand(unsigned strand)
{
    struct desk *desk = &plait_shm.desks[strand];
    if (plait_unlikely(++desk->polls % AGEING_POLLS == 0 ||
                       atomic_load_explicit(&desk->inbox->knocked, memory_order_relaxed)))
        return keep_house(strand);
    return poll_links(desk) || (plait_unlikely(desk->guest_count) && listen_to_guests());
}

bool plait_shm_poll(void)
{
    return poll_strand(0);
}

bool plait_shm_poll_strand(unsigned strand)
{
    return poll_strand(strand);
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

bool plait_shm_arm_strand(unsigned strand)
{
    struct desk *desk = &plait_shm.desks[strand];
    atomic_store(&desk->inbox->asleep, true);
    atomic_thread_fence(memory_order_seq_cst);
    bool idle = !atomic_load(&desk->inbox->knocked);
    for (int i = 0; i < plait_shm.host->local_size && idle; i++)
        idle = is_idle(desk->endpoints[i]);
    return idle;
}

bool plait_shm_arm(void)
{
    plait_list_each (link, &plait_shm.guests)
        atomic_store(&guest_at(link)->pair.own.inbox->asleep, true);
    bool idle = plait_shm_arm_strand(0);
    plait_list_each (link, &plait_shm.guests)
        idle = idle && is_idle(&guest_at(link)->endpoint);
    return idle;
}

static void stop_starving(struct endpoint *to)
{
    if (to && to->out && atomic_load_explicit(&to->out->starved, memory_order_relaxed))
        atomic_store_explicit(&to->out->starved, false, memory_order_relaxed);
}

void plait_shm_disarm_strand(unsigned strand)
{
    struct desk *desk = &plait_shm.desks[strand];
    atomic_store(&desk->inbox->asleep, false);
    if (plait_shm_segment_is_open())
        plait_shm_silence_bell(strand);
    for (int i = 0; i < plait_shm.host->local_size; i++)
        stop_starving(desk->endpoints[i]);
}

void plait_shm_disarm(void)
{
    plait_shm_disarm_strand(0);
    plait_list_each (link, &plait_shm.guests) {
        atomic_store(&guest_at(link)->pair.own.inbox->asleep, false);
        stop_starving(&guest_at(link)->endpoint);
    }
    plait_shm.listened_at = -1;
}
