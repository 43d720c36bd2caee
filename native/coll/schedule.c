/* Builds schedules, and keeps finished ones for reuse. */
#include "coll/schedule.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "coll/schedule_state.h"
#include "comm/heap.h"
#include "p2p/start.h"

enum {
    FIRST_CAPACITY = 8,
    SPARE_LIMIT = 8,               /* finished schedules that are kept for reuse */
    KEPT_STEPS = 4096,             /* the most that a spare one keeps */
    KEPT_BYTES = 32 * 1024 * 1024, /* the scratch that all keep together */
    SHORT_MESSAGE = 1024,          /* the most that is received without a step */
    SMALLEST_CHUNK = 2048,
    SCRATCH_ALIGNMENT = 64,
};

struct chunk {
    struct chunk *next;
    size_t size, used;
    _Alignas(SCRATCH_ALIGNMENT) char bytes[];
};

static struct spares {
    alignas(2 * PLAIT_CACHE_LINE) struct plait_schedule *first;
    int count;
    size_t bytes;
} spares_by_strand[PLAIT_STRAND_LIMIT];

PLAIT_INLINE struct spares *spares_for(const struct plait_schedule *schedule)
{
    return &spares_by_strand[schedule->task.strand];
}

void plait_schedule_keep_fault(struct plait_schedule *schedule, int error)
{
    if (schedule->error)
        return;
    schedule->error = error;
    schedule->fault = strdup(plait_error_text());
}

static PLAIT_COLD void run_out_of_memory(struct plait_schedule *schedule, int64_t bytes)
{
    schedule->broken = true;
    schedule->at_once = false;
    plait_schedule_keep_fault(
        schedule,
        plait_fail(PLAIT_ERR_NO_MEM, "no memory for %" PRId64 " bytes of working space", bytes));
}

void plait_schedule_refuse_short(struct plait_schedule *schedule, int rank, int64_t bytes,
                                 int64_t room)
{
    plait_schedule_keep_fault(schedule, plait_fail(PLAIT_ERR_COUNT,
                                                   "rank %d sent %" PRId64
                                                   " bytes where this rank expects %" PRId64
                                                   "; all ranks must give the same count",
                                                   rank, bytes, room));
}

/* ---- Building ---- */

/* Blocking collectives are counted apart from the others. The standard wants one order for all, but
 * programs exist that start a nonblocking one before a barrier on some ranks only. */
PLAIT_INLINE int take_tag(struct plait_comm *comm, enum plait_form form)
{
    uint32_t has_request = form != PLAIT_FORM_BLOCKING;
    return (int)((2 * comm->collective_counts[has_request]++ + has_request) & INT32_MAX);
}

PLAIT_INLINE struct plait_schedule *ready(struct plait_schedule *schedule, struct plait_comm *comm,
                                          struct plait_op *op, enum plait_form form)
{
    schedule->comm = comm;
    schedule->op = op;
    schedule->form = form;
    schedule->is_exact = false;
    schedule->at_once = (form == PLAIT_FORM_BLOCKING) & !comm->is_broken;
    schedule->tag = take_tag(comm, form);
    schedule->channel = PLAIT_CHANNEL_COLL;
    return schedule;
}

static PLAIT_COLD struct plait_schedule *begin_new(struct plait_comm *comm, struct plait_op *op,
                                                   enum plait_form form)
{
    struct plait_schedule *schedule = calloc(1, sizeof *schedule);
    if (!schedule) {
        plait_error_describe(PLAIT_ERR_NO_MEM, "no memory to start a collective operation");
        return NULL;
    }
    schedule->task.strand = comm->object.strand;
    return ready(schedule, comm, op, form);
}

struct plait_schedule *plait_schedule_begin(struct plait_comm *comm, struct plait_op *op,
                                            enum plait_form form)
{
    struct spares *spares = &spares_by_strand[comm->object.strand];
    struct plait_schedule *schedule = spares->first;
    if (plait_unlikely(!schedule))
        return begin_new(comm, op, form);
    spares->first = schedule->next_spare;
    spares->count--;
    return ready(schedule, comm, op, form);
}

void plait_schedule_set_exact(struct plait_schedule *schedule, bool exact)
{
    schedule->is_exact = exact;
}

void plait_schedule_set_local(struct plait_schedule *schedule, bool local)
{
    local = local && schedule->comm->is_inter;
    schedule->channel = local ? PLAIT_CHANNEL_COLL_LOCAL : PLAIT_CHANNEL_COLL;
}

void plait_schedule_set_team(struct plait_schedule *schedule, const struct plait_team *team)
{
    schedule->team = team;
}

PLAIT_INLINE int rank_in_group(const struct plait_schedule *schedule, int rank)
{
    return plait_unlikely(schedule->team) ? plait_team_member(schedule->team, rank) : rank;
}

static char *take_scratch(struct plait_schedule *schedule, size_t size)
{
    size = (size + SCRATCH_ALIGNMENT - 1) / SCRATCH_ALIGNMENT * SCRATCH_ALIGNMENT;
    struct chunk *chunk = schedule->chunks;
    if (!chunk || chunk->size - chunk->used < size) {
        /* Room for all the earlier chunks too, so that the next use needs only this one. */
        size_t room = chunk && chunk->size < KEPT_BYTES / 2 ? 2 * chunk->size : SMALLEST_CHUNK;
        room = room < size ? size : room;
        chunk = plait_heap_allocate(SCRATCH_ALIGNMENT, sizeof *chunk + room);
        if (!chunk)
            return NULL;
        *chunk = (struct chunk){.next = schedule->chunks, .size = room};
        schedule->chunks = chunk;
    }
    chunk->used += size;
    schedule->has_used_scratch = true;
    return chunk->bytes + chunk->used - size;
}

struct plait_view plait_schedule_scratch(struct plait_schedule *schedule, int64_t count,
                                         struct plait_datatype *type)
{
    /* An operation of the program's may write whole items, padding too. */
    int64_t lb = type->lb < type->true_lb && type->extent > 0 ? type->lb : type->true_lb;
    int64_t ub = type->true_lb + type->true_extent, reach = 0;
    ub = type->extent > 0 && type->lb + type->extent > ub ? type->lb + type->extent : ub;
    bool huge = count > 0 && __builtin_mul_overflow(count - 1, type->extent, &reach);
    int64_t lowest = (lb + (reach < 0 ? reach : 0)) & -(int64_t)SCRATCH_ALIGNMENT;
    int64_t span = count > 0 ? ub + (reach > 0 ? reach : 0) - lowest : 0;
    char *memory = huge || span < 0 ? NULL : take_scratch(schedule, (size_t)span);
    if (!memory)
        run_out_of_memory(schedule, span);
    return (struct plait_view){(char *)((uintptr_t)memory - (uintptr_t)lowest), count, type, NULL};
}

static PLAIT_COLD bool grow(struct plait_schedule *schedule)
{
    int64_t capacity = schedule->capacity ? 2 * (int64_t)schedule->capacity : FIRST_CAPACITY;
    size_t bytes = (size_t)capacity * sizeof(struct step);
    struct step *steps = capacity <= INT32_MAX ? realloc(schedule->steps, bytes) : NULL;
    if (!steps) {
        run_out_of_memory(schedule, (int64_t)bytes);
        return false;
    }
    schedule->steps = steps;
    schedule->capacity = (int)capacity;
    return true;
}

/* NULL without memory. */
PLAIT_INLINE struct step *add(struct plait_schedule *schedule, enum action action,
                              const struct plait_view *view, int rank)
{
    if (plait_unlikely(schedule->count == schedule->capacity) && !grow(schedule))
        return NULL;
    struct step *step = &schedule->steps[schedule->count++];
    schedule->at_once = false;
    step->action = action;
    step->channel = schedule->channel;
    step->ends_round = false;
    step->rank = rank;
    if (view)
        plait_view_assign(&step->transfer.view, view);
    return step;
}

/* The peer, if a transfer with it may be tried at once. Else NULL. */
PLAIT_INLINE struct plait_peer *peer_at_once(const struct plait_schedule *schedule, int rank)
{
    if (plait_unlikely(!schedule->at_once))
        return NULL;
    return plait_peer_known(plait_schedule_group_for(schedule->comm, schedule->channel), rank);
}

PLAIT_INLINE bool send_at_once(const struct plait_schedule *schedule, const struct plait_view *view,
                               struct plait_peer *peer)
{
    struct plait_key envelope =
        plait_envelope_from(schedule->comm, schedule->channel, schedule->tag);
    return plait_likely(peer) && plait_likely(plait_transfer_send_at_once(peer, envelope, view));
}

PLAIT_INLINE void add_send(struct plait_schedule *schedule, enum action action,
                           const struct plait_view *view, int rank)
{
    if (rank == PLAIT_PROC_NULL)
        return;
    rank = rank_in_group(schedule, rank);
    if (!send_at_once(schedule, view, peer_at_once(schedule, rank)))
        add(schedule, action, view, rank);
}

void plait_schedule_send(struct plait_schedule *schedule, const struct plait_view *view, int rank)
{
    add_send(schedule, SEND, view, rank);
}

void plait_schedule_send_ahead(struct plait_schedule *schedule, const struct plait_view *view,
                               int rank)
{
    add_send(schedule, SEND_AHEAD, view, rank);
}

void plait_schedule_settle(struct plait_schedule *schedule)
{
    if (schedule->count)
        add(schedule, SETTLE, NULL, PLAIT_PROC_NULL);
    plait_schedule_fence(schedule);
}

/* Gives the bytes that were received, or -1 if that must be left to a step. */
PLAIT_INLINE int64_t recv_at_once(struct plait_schedule *schedule, struct plait_peer *peer,
                                  int rank, void *buffer, int64_t room)
{
    if (plait_unlikely(room > SHORT_MESSAGE))
        return -1;
    struct plait_key wanted =
        plait_envelope(schedule->comm->context + schedule->channel, rank, schedule->tag);
    int64_t bytes = plait_recv_at_once(peer, schedule->task.strand, wanted, buffer, room);
    if (plait_likely(bytes >= 0))
        plait_schedule_check_length(schedule, rank, bytes, room);
    return bytes;
}

void plait_schedule_recv(struct plait_schedule *schedule, const struct plait_view *view, int rank)
{
    if (rank == PLAIT_PROC_NULL)
        return;
    rank = rank_in_group(schedule, rank);
    if (!plait_view_is_plain(view) ||
        plait_unlikely(recv_at_once(schedule, peer_at_once(schedule, rank), rank, view->base,
                                    plait_view_bytes(view)) < 0))
        add(schedule, RECV, view, rank);
}

/* For a plain operand. */
PLAIT_INLINE bool reduce_at_once(struct plait_schedule *schedule, const struct plait_view *operand,
                                 const struct plait_view *out, struct plait_peer *peer, int rank,
                                 bool message_is_left)
{
    plait_op_kernel *kernel = plait_op_find_kernel(schedule->op, out->type);
    if (plait_unlikely(!kernel) || !plait_view_is_plain(out))
        return false;
    char message[SHORT_MESSAGE];
    int64_t bytes = recv_at_once(schedule, peer, rank, message, plait_view_bytes(out));
    if (plait_unlikely(bytes < 0))
        return false;
    kernel(message_is_left ? message : operand->base, message_is_left ? operand->base : message,
           out->base, bytes);
    return true;
}

static PLAIT_NOINLINE void add_reduction(struct plait_schedule *schedule,
                                         const struct plait_view *operand,
                                         const struct plait_view *out, int rank,
                                         bool message_is_left)
{
    struct step *step = add(schedule, RECV_REDUCE, out, rank);
    if (!step)
        return;
    step->reduction.kernel = plait_op_find_kernel(schedule->op, out->type);
    step->reduction.message_is_left = message_is_left;
    plait_view_assign(&step->reduction.operand, operand);
    if (plait_likely(step->reduction.kernel))
        return;
    step->action = RECV_THEN_REDUCE;
    step->out = *out;
    step->transfer.view = plait_schedule_scratch(schedule, out->count, out->type);
    schedule->has_late_reductions = true;
}

void plait_schedule_recv_reduce(struct plait_schedule *schedule, const struct plait_view *operand,
                                const struct plait_view *out, int rank, bool message_is_left)
{
    if (rank == PLAIT_PROC_NULL)
        return;
    rank = rank_in_group(schedule, rank);
    struct plait_peer *peer = peer_at_once(schedule, rank);
    if (!peer || !plait_view_is_plain(operand) ||
        !reduce_at_once(schedule, operand, out, peer, rank, message_is_left))
        add_reduction(schedule, operand, out, rank, message_is_left);
}

bool plait_schedule_try_exchange(struct plait_schedule *schedule, const struct plait_view *operand,
                                 const struct plait_view *out, int rank, bool message_is_left)
{
    rank = rank_in_group(schedule, rank);
    struct plait_peer *peer = peer_at_once(schedule, rank);
    if (!send_at_once(schedule, operand, peer))
        return false;
    if (!reduce_at_once(schedule, operand, out, peer, rank, message_is_left))
        add_reduction(schedule, operand, out, rank, message_is_left);
    return true;
}

static void add_local(struct plait_schedule *schedule, enum action action,
                      const struct plait_view *from, const struct plait_view *to)
{
    struct step *step = add(schedule, action, to, PLAIT_PROC_NULL);
    if (step)
        plait_view_assign(&step->reduction.operand, from);
}

void plait_schedule_reduce(struct plait_schedule *schedule, const struct plait_view *in,
                           const struct plait_view *inout)
{
    add_local(schedule, REDUCE, in, inout);
}

void plait_schedule_copy(struct plait_schedule *schedule, const struct plait_view *from,
                         const struct plait_view *to)
{
    if (plait_view_equal(from, to))
        return;
    int64_t bytes = plait_view_bytes(from);
    if (schedule->at_once && bytes <= SHORT_MESSAGE && bytes <= plait_view_bytes(to))
        plait_view_copy(from, to, bytes);
    else
        add_local(schedule, COPY, from, to);
}

void plait_schedule_call(struct plait_schedule *schedule, int (*function)(void *state), void *state)
{
    struct step *step = add(schedule, CALL, NULL, PLAIT_PROC_NULL);
    if (!step)
        return;
    step->function = function;
    step->state = state;
}

void plait_schedule_fence(struct plait_schedule *schedule)
{
    if (schedule->count)
        schedule->steps[schedule->count - 1].ends_round = true;
}

/* ---- Ending ---- */

static void each_view(struct plait_schedule *schedule, void (*visit)(const struct plait_view *))
{
    for (int i = 0; i < schedule->count; i++) {
        const struct step *step = &schedule->steps[i];
        if (step->action >= CALL)
            continue;
        visit(&step->transfer.view);
        if (step->action >= RECV_REDUCE)
            visit(&step->reduction.operand);
        if (step->action == RECV_THEN_REDUCE)
            visit(&step->out);
    }
}

static void retain_view(const struct plait_view *view)
{
    plait_view_retain(view);
}

static void release_view(const struct plait_view *view)
{
    plait_view_release(view);
}

void plait_schedule_hold(struct plait_schedule *schedule)
{
    schedule->holds_views = true;
    each_view(schedule, retain_view);
    if (schedule->op)
        plait_object_retain(&schedule->op->object);
}

static void free_chunks(struct chunk *chunk)
{
    while (chunk) {
        struct chunk *next = chunk->next;
        plait_heap_free(chunk);
        chunk = next;
    }
}

static void free_schedule(struct plait_schedule *schedule)
{
    spares_for(schedule)->bytes -= schedule->kept;
    free_chunks(schedule->chunks);
    free(schedule->steps);
    free(schedule);
}

void plait_schedule_forget_fault(struct plait_schedule *schedule)
{
    free(schedule->fault);
    schedule->fault = NULL;
    schedule->error = PLAIT_OK;
    schedule->broken = false;
}

/* Keeps the largest chunk: fresh memory would cost a page fault for every page. */
static PLAIT_NOINLINE void trim_scratch(struct plait_schedule *schedule)
{
    struct spares *spares = spares_for(schedule);
    struct chunk *chunk = schedule->chunks;
    free_chunks(chunk->next);
    chunk->next = NULL;
    chunk->used = 0;
    schedule->has_used_scratch = false;
    spares->bytes -= schedule->kept;
    schedule->kept = spares->bytes + chunk->size <= KEPT_BYTES ? chunk->size : 0;
    spares->bytes += schedule->kept;
    if (!schedule->kept) {
        plait_heap_free(chunk);
        schedule->chunks = NULL;
    }
}

PLAIT_INLINE void keep_spare(struct plait_schedule *schedule)
{
    struct spares *spares = spares_for(schedule);
    schedule->next_spare = spares->first;
    spares->first = schedule;
    spares->count++;
}

void plait_schedule_destroy(struct plait_schedule *schedule)
{
    struct spares *spares = spares_for(schedule);
    if (schedule->holds_views) {
        each_view(schedule, release_view);
        if (schedule->op)
            plait_object_release(&schedule->op->object);
    }
    if (plait_unlikely(schedule->error))
        plait_schedule_forget_fault(schedule);
    if (schedule->has_used_scratch)
        trim_scratch(schedule);
    if (plait_unlikely(spares->count >= SPARE_LIMIT || schedule->capacity > KEPT_STEPS)) {
        free_schedule(schedule);
        return;
    }
    schedule->count = schedule->next = schedule->round_start = 0;
    schedule->has_late_reductions = schedule->holds_views = false;
    schedule->request = NULL;
    keep_spare(schedule);
}

int plait_schedule_run(struct plait_schedule *schedule, int *request)
{
    if (plait_unlikely(!schedule->at_once) || plait_unlikely(schedule->error) ||
        plait_unlikely(schedule->has_used_scratch))
        return plait_schedule_run_steps(schedule, request);
    keep_spare(schedule);
    return PLAIT_OK;
}

void plait_schedule_stop(void)
{
    for (unsigned strand = 0; strand < PLAIT_STRAND_LIMIT; strand++) {
        struct spares *spares = &spares_by_strand[strand];
        while (spares->first) {
            struct plait_schedule *schedule = spares->first;
            spares->first = schedule->next_spare;
            free_schedule(schedule);
        }
        *spares = (struct spares){0};
    }
}
