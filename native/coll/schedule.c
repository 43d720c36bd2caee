#include "coll/schedule.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/lock.h"
#include "p2p/request.h"
#include "p2p/start.h"

enum {
    FIRST_CAPACITY = 8,
    SPARE_LIMIT = 8,               /* finished schedules that are kept for reuse */
    KEPT_STEPS = 4096,             /* the most that a spare one keeps */
    KEPT_BYTES = 32 * 1024 * 1024, /* the scratch that all spare ones keep together */
    SHORT_MESSAGE = 1024,          /* the most that is received without a step */
    SMALLEST_CHUNK = 4096,
    SCRATCH_ALIGNMENT = 64,
};

enum action {
    SEND,
    RECV,
    RECV_REDUCE,      /* straight from the transport */
    RECV_THEN_REDUCE, /* into scratch, and reduced at the fence */
    REDUCE,
    COPY,
    CALL,
};

struct step {
    struct plait_transfer transfer; /* its view is what the step sends or writes */
    struct plait_schedule *schedule;
    uint8_t action, channel;
    bool ends_round;
    int rank;
    union {
        struct plait_reduction reduction; /* its operand is what the step reads besides */
        struct {
            int (*function)(void *state);
            void *state;
        };
    };
    struct plait_view out; /* of RECV_THEN_REDUCE */
};

struct chunk {
    struct chunk *next;
    size_t size, used;
    _Alignas(SCRATCH_ALIGNMENT) char bytes[];
};

struct plait_schedule {
    struct step *steps;
    int count, capacity;
    int next, round_start; /* the first step not started, and the first of its round */
    int unfinished;        /* transfers */
    int error, tag;
    uint8_t channel, form;
    bool at_once; /* it is blocking, and every step so far was done as it was given */
    bool has_late_reductions, holds_views, broken;
    struct plait_comm *comm;
    struct plait_op *op;
    struct plait_request *request; /* unless it is blocking */
    char *fault;
    struct chunk *chunks;
    struct plait_task task;
    struct plait_schedule *next_spare;
};

static struct plait_schedule *spares;
static int spare_count;
static size_t spare_bytes;

/* Keeps the first fault, just described, for when the schedule ends. */
static PLAIT_COLD void keep_fault(struct plait_schedule *schedule, int error)
{
    if (schedule->error)
        return;
    schedule->error = error;
    schedule->fault = strdup(plait_error_text());
}

static PLAIT_COLD int tell_fault(const struct plait_schedule *schedule)
{
    return plait_fail(schedule->error, "%s", schedule->fault ? schedule->fault : "no memory");
}

static PLAIT_COLD void run_out_of_memory(struct plait_schedule *schedule, int64_t bytes)
{
    schedule->broken = true;
    schedule->at_once = false;
    keep_fault(schedule, plait_fail(PLAIT_ERR_NO_MEM,
                                    "no memory for %" PRId64 " bytes of working space", bytes));
}

static PLAIT_COLD void refuse_short(struct plait_schedule *schedule, int rank, int64_t bytes,
                                    int64_t room)
{
    keep_fault(schedule,
               plait_fail(PLAIT_ERR_COUNT,
                          "rank %d sent %" PRId64 " bytes where this rank expects %" PRId64
                          "; all ranks must give the same count",
                          rank, bytes, room));
}

/* A short operand would leave part of a reduction's result unwritten. */
PLAIT_INLINE void check_length(struct plait_schedule *schedule, int rank, int64_t bytes,
                               int64_t room)
{
    if (plait_unlikely(bytes < room && schedule->op))
        refuse_short(schedule, rank, bytes, room);
}

PLAIT_INLINE struct plait_group *group_for(const struct plait_comm *comm, unsigned channel)
{
    return channel == PLAIT_CHANNEL_COLL ? comm->peers : comm->group;
}

/* ---- Building ---- */

static bool run_task(struct plait_task *task);

struct plait_schedule *plait_schedule_begin(struct plait_comm *comm, struct plait_op *op,
                                            enum plait_form form)
{
    struct plait_schedule *schedule = spares;
    if (plait_likely(schedule)) {
        spares = schedule->next_spare;
        spare_count--;
        spare_bytes -= schedule->chunks ? schedule->chunks->size : 0;
    } else {
        schedule = calloc(1, sizeof *schedule);
        if (!schedule) {
            plait_error_describe(PLAIT_ERR_NO_MEM, "no memory to start a collective operation");
            return NULL;
        }
        schedule->task.run = run_task;
    }
    schedule->comm = comm;
    schedule->op = op;
    schedule->form = form;
    schedule->at_once = form == PLAIT_FORM_BLOCKING;
    schedule->tag = (int)(comm->collective_count++ & INT32_MAX);
    schedule->channel = PLAIT_CHANNEL_COLL;
    return schedule;
}

void plait_schedule_set_local(struct plait_schedule *schedule, bool local)
{
    local = local && schedule->comm->is_inter;
    schedule->channel = local ? PLAIT_CHANNEL_COLL_LOCAL : PLAIT_CHANNEL_COLL;
}

static char *take_scratch(struct plait_schedule *schedule, size_t size)
{
    size = (size + SCRATCH_ALIGNMENT - 1) / SCRATCH_ALIGNMENT * SCRATCH_ALIGNMENT;
    struct chunk *chunk = schedule->chunks;
    if (!chunk || chunk->size - chunk->used < size) {
        /* Room for all the earlier chunks too, so that the next use needs only this one. */
        size_t room = chunk && chunk->size < KEPT_BYTES / 2 ? 2 * chunk->size : SMALLEST_CHUNK;
        room = room < size ? size : room;
        chunk = aligned_alloc(SCRATCH_ALIGNMENT, sizeof *chunk + room);
        if (!chunk)
            return NULL;
        *chunk = (struct chunk){.next = schedule->chunks, .size = room};
        schedule->chunks = chunk;
    }
    chunk->used += size;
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

void plait_schedule_send(struct plait_schedule *schedule, const struct plait_view *view, int rank)
{
    if (rank == PLAIT_PROC_NULL)
        return;
    if (schedule->at_once) {
        const struct plait_comm *comm = schedule->comm;
        struct plait_peer *peer = plait_peer_known(group_for(comm, schedule->channel), rank);
        if (peer && plait_transfer_send_at_once(
                        peer, plait_envelope_from(comm, schedule->channel, schedule->tag), view))
            return;
    }
    add(schedule, SEND, view, rank);
}

/* Gives the bytes that were received, or -1 if that must be left to a step. */
PLAIT_INLINE int64_t recv_at_once(struct plait_schedule *schedule, const struct plait_view *view,
                                  int rank, void *buffer)
{
    const struct plait_comm *comm = schedule->comm;
    int64_t room = plait_view_bytes(view);
    if (!schedule->at_once || room > SHORT_MESSAGE || !plait_view_is_plain(view))
        return -1;
    struct plait_key wanted =
        plait_envelope(comm->context + schedule->channel, rank, schedule->tag);
    int64_t bytes =
        plait_recv_at_once(group_for(comm, schedule->channel), rank, wanted, buffer, room);
    if (bytes >= 0)
        check_length(schedule, rank, bytes, room);
    return bytes;
}

void plait_schedule_recv(struct plait_schedule *schedule, const struct plait_view *view, int rank)
{
    if (rank != PLAIT_PROC_NULL && recv_at_once(schedule, view, rank, view->base) < 0)
        add(schedule, RECV, view, rank);
}

void plait_schedule_recv_reduce(struct plait_schedule *schedule, const struct plait_view *operand,
                                const struct plait_view *out, int rank, bool message_is_left)
{
    if (rank == PLAIT_PROC_NULL)
        return;
    plait_op_kernel *kernel = plait_op_find_kernel(schedule->op, out->type);
    if (kernel && plait_view_is_plain(operand)) {
        char message[SHORT_MESSAGE];
        int64_t bytes = recv_at_once(schedule, out, rank, message);
        if (bytes >= 0) {
            kernel(message_is_left ? message : operand->base,
                   message_is_left ? operand->base : message, out->base, bytes);
            return;
        }
    }
    struct step *step = add(schedule, RECV_REDUCE, out, rank);
    if (!step)
        return;
    step->reduction.kernel = kernel;
    step->reduction.message_is_left = message_is_left;
    plait_view_assign(&step->reduction.operand, operand);
    if (plait_likely(kernel))
        return;
    step->action = RECV_THEN_REDUCE;
    step->out = *out;
    step->transfer.view = plait_schedule_scratch(schedule, out->count, out->type);
    schedule->has_late_reductions = true;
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
    if (!plait_view_equal(from, to))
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

/* ---- Running ---- */

/* Others would wait for the message that cannot be sent, and this rank for them. */
static PLAIT_COLD _Noreturn void lose_peer(void)
{
    plait_peer_end_job("cannot do its part of a collective");
}

static PLAIT_COLD void keep_fault_of(struct plait_schedule *schedule,
                                     const struct plait_transfer *transfer)
{
    int error = plait_transfer_describe(transfer);
    if (error != PLAIT_ERR_TRUNCATE)
        lose_peer();
    keep_fault(schedule, error);
}

static bool transfer_finished(struct plait_transfer *transfer)
{
    struct plait_schedule *schedule = plait_container_of(transfer, struct step, transfer)->schedule;
    if (plait_unlikely(transfer->error))
        keep_fault_of(schedule, transfer);
    else
        check_length(schedule, plait_envelope_source(transfer->entry.key), transfer->total,
                     transfer->room);
    if (--schedule->unfinished)
        return false;
    if (schedule->request)
        plait_progress_defer(&schedule->task);
    return true;
}

PLAIT_INLINE struct plait_transfer *ready_transfer(struct plait_schedule *schedule,
                                                   struct step *step)
{
    struct plait_transfer *transfer = &step->transfer;
    step->schedule = schedule;
    transfer->room = plait_view_bytes(&transfer->view);
    transfer->finished = transfer_finished;
    transfer->reduction = step->action == RECV_REDUCE ? &step->reduction : NULL;
    plait_transfer_reset(transfer);
    schedule->unfinished++;
    return transfer;
}

PLAIT_INLINE void start_send(struct plait_schedule *schedule, struct step *step)
{
    const struct plait_comm *comm = schedule->comm;
    struct plait_key envelope = plait_envelope_from(comm, step->channel, schedule->tag);
    struct plait_peer *peer = plait_peer_of(group_for(comm, step->channel), step->rank);
    if (plait_unlikely(!peer))
        lose_peer();
    if (!plait_transfer_send_at_once(peer, envelope, &step->transfer.view))
        plait_transfer_send(ready_transfer(schedule, step), peer, envelope);
}

static int copy(const struct plait_view *from, const struct plait_view *to)
{
    int64_t bytes = plait_view_bytes(from), room = plait_view_bytes(to);
    plait_view_copy(from, to, bytes < room ? bytes : room);
    if (bytes <= room)
        return PLAIT_OK;
    return plait_fail(PLAIT_ERR_TRUNCATE,
                      "this rank sends itself %" PRId64 " bytes where it expects %" PRId64
                      "; the counts and datatypes of the two buffers must agree",
                      bytes, room);
}

static PLAIT_NOINLINE void run_local(struct plait_schedule *schedule, struct step *step)
{
    int error;
    if (step->action == COPY)
        error = copy(&step->reduction.operand, &step->transfer.view);
    else if (step->action == REDUCE)
        error = plait_op_reduce(schedule->op, &step->reduction.operand, &step->transfer.view);
    else
        error = step->function(step->state);
    if (error)
        keep_fault(schedule, error);
}

static int reduce_late(const struct plait_op *op, const struct step *step)
{
    const struct plait_view *message = &step->transfer.view, *out = &step->out;
    const struct plait_view *operand = &step->reduction.operand;
    if (!step->reduction.message_is_left) {
        int error = plait_op_reduce(op, operand, message);
        return error ? error : copy(message, out);
    }
    if (!plait_view_equal(operand, out))
        copy(operand, out);
    return plait_op_reduce(op, message, out);
}

static PLAIT_NOINLINE void end_round(struct plait_schedule *schedule)
{
    for (int i = schedule->round_start; i < schedule->next; i++) {
        const struct step *step = &schedule->steps[i];
        int error = step->action == RECV_THEN_REDUCE ? reduce_late(schedule->op, step) : PLAIT_OK;
        if (error)
            keep_fault(schedule, error);
    }
    schedule->round_start = schedule->next;
}

/* Goes on from a fence, as far as it can. Says whether the schedule has ended. */
PLAIT_INLINE bool advance(struct plait_schedule *schedule)
{
    do {
        if (plait_unlikely(schedule->has_late_reductions))
            end_round(schedule);
        if (schedule->next == schedule->count)
            return true;
        schedule->unfinished = 1; /* so that the round cannot end while it is being started */
        struct step *step;
        do {
            step = &schedule->steps[schedule->next++];
            if (step->action == SEND)
                start_send(schedule, step);
            else if (step->action <= RECV_THEN_REDUCE)
                plait_transfer_recv(ready_transfer(schedule, step),
                                    group_for(schedule->comm, step->channel),
                                    plait_envelope(schedule->comm->context + step->channel,
                                                   step->rank, schedule->tag));
            else
                run_local(schedule, step);
        } while (!step->ends_round && schedule->next < schedule->count);
    } while (--schedule->unfinished == 0);
    return false;
}

static void each_view(struct plait_schedule *schedule, void (*visit)(const struct plait_view *))
{
    for (int i = 0; i < schedule->count; i++) {
        const struct step *step = &schedule->steps[i];
        if (step->action == CALL)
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

/* The program may free its handles before the schedule ends. */
static void hold(struct plait_schedule *schedule)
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
        free(chunk);
        chunk = next;
    }
}

static void free_schedule(struct plait_schedule *schedule)
{
    free_chunks(schedule->chunks);
    free(schedule->steps);
    free(schedule);
}

static void forget_fault(struct plait_schedule *schedule)
{
    free(schedule->fault);
    schedule->fault = NULL;
    schedule->error = PLAIT_OK;
    schedule->broken = false;
}

/* Keeps the largest chunk: fresh memory would cost a page fault for every page. */
static PLAIT_NOINLINE void trim_scratch(struct plait_schedule *schedule)
{
    struct chunk *chunk = schedule->chunks;
    free_chunks(chunk->next);
    chunk->next = NULL;
    chunk->used = 0;
    if (spare_count == SPARE_LIMIT || spare_bytes + chunk->size > KEPT_BYTES) {
        free(chunk);
        schedule->chunks = NULL;
    }
}

PLAIT_INLINE void keep_spare(struct plait_schedule *schedule)
{
    schedule->next_spare = spares;
    spares = schedule;
    spare_count++;
}

static void destroy(struct plait_schedule *schedule)
{
    if (schedule->holds_views) {
        each_view(schedule, release_view);
        if (schedule->op)
            plait_object_release(&schedule->op->object);
    }
    if (plait_unlikely(schedule->error))
        forget_fault(schedule);
    if (schedule->chunks)
        trim_scratch(schedule);
    if (plait_unlikely(spare_count == SPARE_LIMIT || schedule->capacity > KEPT_STEPS)) {
        free_schedule(schedule);
        return;
    }
    schedule->count = schedule->next = schedule->round_start = 0;
    schedule->has_late_reductions = schedule->holds_views = false;
    schedule->request = NULL;
    spare_bytes += schedule->chunks ? schedule->chunks->size : 0;
    keep_spare(schedule);
}

static bool run_task(struct plait_task *task)
{
    struct plait_schedule *schedule = plait_container_of(task, struct plait_schedule, task);
    if (advance(schedule))
        plait_transfer_finish(&schedule->request->transfer);
    return true;
}

static int start(struct plait_request *request)
{
    struct plait_schedule *schedule = request->state;
    if (plait_unlikely(schedule->error))
        forget_fault(schedule);
    schedule->next = schedule->round_start = 0;
    request->transfer.stage = PLAIT_STAGE_ELSEWHERE;
    run_task(&schedule->task);
    return PLAIT_OK;
}

static int report(struct plait_request *request, struct plait_status *status)
{
    const struct plait_schedule *schedule = request->state;
    plait_transfer_report(&request->transfer, status);
    return schedule->error ? tell_fault(schedule) : PLAIT_OK;
}

static int release(struct plait_request *request)
{
    destroy(request->state);
    return PLAIT_OK;
}

static const struct plait_request_class classes[] = {
    [PLAIT_FORM_NONBLOCKING] = {.noun = "a collective operation",
                                .report = report,
                                .release = release,
                                .must_complete = true},
    [PLAIT_FORM_PERSISTENT] = {.noun = "a persistent collective operation",
                               .start = start,
                               .report = report,
                               .release = release,
                               .must_complete = true},
};

/* A schedule that could not be built moves no data, but its functions are still called. */
static PLAIT_COLD int give_up(struct plait_schedule *schedule)
{
    for (int i = 0; i < schedule->count; i++)
        if (schedule->steps[i].action == CALL)
            run_local(schedule, &schedule->steps[i]);
    int error = tell_fault(schedule);
    destroy(schedule);
    return error;
}

static PLAIT_NOINLINE int make_request(struct plait_schedule *schedule, enum plait_form form,
                                       int *handle)
{
    struct plait_request *request = plait_request_create(&classes[form], schedule->comm, NULL);
    if (!request) {
        keep_fault(schedule, PLAIT_ERR_NO_MEM);
        return give_up(schedule);
    }
    request->state = schedule;
    schedule->request = request;
    *handle = request->object.index;
    hold(schedule);
    return form == PLAIT_FORM_NONBLOCKING ? start(request) : PLAIT_OK;
}

static PLAIT_NOINLINE int run_steps(struct plait_schedule *schedule, int *request)
{
    enum plait_form form = schedule->form;
    if (plait_unlikely(schedule->broken))
        return give_up(schedule);
    if (form != PLAIT_FORM_BLOCKING)
        return make_request(schedule, form, request);

    if (plait_lock_is_needed())
        hold(schedule);
    while (!advance(schedule))
        for (struct plait_waiter waiter = {0}; schedule->unfinished;)
            plait_progress_wait(&waiter);
    int error = plait_unlikely(schedule->error) ? tell_fault(schedule) : PLAIT_OK;
    destroy(schedule);
    return error;
}

int plait_schedule_run(struct plait_schedule *schedule, int *request)
{
    if (!schedule->at_once || schedule->error || schedule->chunks || spare_count == SPARE_LIMIT)
        return run_steps(schedule, request);
    keep_spare(schedule);
    return PLAIT_OK;
}

void plait_schedule_stop(void)
{
    while (spares) {
        struct plait_schedule *schedule = spares;
        spares = schedule->next_spare;
        free_schedule(schedule);
    }
    spare_count = 0;
    spare_bytes = 0;
}
