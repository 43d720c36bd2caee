/* Collective accesses, in two phases. The file is cut into windows, which are dealt to the
 * aggregators in turn; one window for each makes a round. Each rank first tells the aggregators
 * where its pieces lie. It then goes through the rounds in which it has work, in rising order, so
 * the lowest unfinished round can always proceed and empty ones cost nothing.
 *
 * It runs as a task: each step starts some transfers and names the step that follows them. */
#include <inttypes.h>
#include <stdio.h>

#include "base/lock.h"
#include "coll/coll.h"
#include "comm/argument.h"
#include "io/access.h"
#include "io/window.h"
#include "p2p/complete.h"
#include "p2p/p2p.h"
#include "p2p/request.h"
#include "runtime/client/client.h"

enum {
    SMALL_PIECE = 32 << 10, /* a longer one is worth a system call of its own */
    TAG_STRIPS = 0,
    TAG_DATA = 1,
};

/* What every rank learns of every other. */
struct summary {
    int64_t first, end, bytes;
    int64_t pieces; /* negative if they do not rise */
};

/* This rank's data in one window. */
struct slice {
    int64_t window, start, bytes;
    char *data;
    int64_t received;
};

/* A rank's pieces in this aggregator's windows. */
struct source {
    int rank;
    struct plait_strip *strips;
    const struct plait_strip *next, *end;
};

struct posted {
    int request;
    int64_t *received; /* may be NULL */
};

struct collective {
    struct plait_task task;
    struct plait_list link;
    struct plait_access *access;
    struct plait_file *fh;
    void (*step)(struct collective *c); /* NULL once it has ended */
    struct posted *posted;
    int posted_count, retired;

    struct summary own, *summaries;
    int64_t *counts; /* of strips: for each rank, then from each */

    struct plait_strips *lists; /* for each aggregator */
    struct slice *slices;
    int64_t slice_count, round_start, round_end;
    char *run; /* all this rank's data as they are stored, or NULL to stage each round's */
    struct plait_scratch converted, own_stage;
    int64_t received;
    char *fault; /* why this rank's data could not be converted */
    int error;

    struct source *sources;
    int source_count;
    struct plait_window window;
    struct plait_scratch others_stage;
    int64_t failure[2], first_failure[2]; /* an offset; an errno above a rank */
};

/* The other ranks would wait for this one for ever. */
static PLAIT_COLD _Noreturn void give_up(const struct plait_file *fh)
{
    char cause[2 * PLAIT_MAX_ERROR_STRING];
    snprintf(cause, sizeof cause, "cannot do its part of a collective access to \"%.240s\": %s",
             fh->name, plait_error_text());
    plait_client_abort(1, cause);
}

static void require(const struct plait_file *fh, int error)
{
    if (error)
        give_up(fh);
}

static void require_memory(const struct plait_file *fh, bool got)
{
    if (!got)
        require(fh, plait_fail(PLAIT_ERR_NO_MEM, "no memory; try a smaller cb_buffer_size"));
}

static void *allocate(const struct plait_file *fh, int64_t count, size_t size)
{
    void *memory = plait_allocate(count, size, "lists of pieces");
    if (!memory)
        give_up(fh);
    return memory;
}

static int *post(struct collective *c, int64_t *received)
{
    struct posted *posted = &c->posted[c->posted_count++];
    posted->received = received;
    return &posted->request;
}

static void send_to(struct collective *c, int rank, int tag, const void *data, int64_t bytes)
{
    struct plait_view view = plait_view_of_bytes(data, bytes);
    require(c->fh, plait_p2p_isend(&view, rank, tag, c->fh->comm, post(c, NULL)));
}

static void receive_from(struct collective *c, int rank, int tag, void *data, int64_t bytes,
                         int64_t *received)
{
    struct plait_view view = plait_view_of_bytes(data, bytes);
    require(c->fh, plait_p2p_irecv(&view, rank, tag, c->fh->comm, post(c, received)));
}

static void decide(struct collective *c);

/* Before any rank has made plans, the loss of a connected job is an error like any other. */
static void withdraw(struct collective *c, int error)
{
    if (c->step != decide)
        give_up(c->fh);
    c->step = NULL;
    plait_access_finish(c->access, 0, error);
}

/* Says whether all that was posted is done. */
static bool retire(struct collective *c)
{
    for (; c->retired < c->posted_count; c->retired++) {
        struct posted *posted = &c->posted[c->retired];
        const struct plait_request *request =
            plait_object_find(posted->request, PLAIT_KIND_REQUEST);
        if (request && !plait_transfer_is_done(&request->transfer))
            return false;
        struct plait_status status;
        int error = plait_request_wait(&posted->request, &status);
        if (error)
            withdraw(c, error);
        else if (posted->received)
            *posted->received = plait_status_bytes(&status);
    }
    c->retired = c->posted_count = 0;
    return true;
}

/* ---- The end ---- */

static int describe_failure(const struct collective *c)
{
    char action[64];
    snprintf(action, sizeof action, "%s, through aggregator rank %d,",
             plait_access_writes(c->access) ? "write" : "read",
             (int)(c->first_failure[1] & INT32_MAX));
    return plait_file_fail(c->fh->name, action, (int)(c->first_failure[1] >> 32));
}

static void finish(struct collective *c)
{
    struct plait_access *access = c->access;
    int64_t stored = c->received;
    int error = PLAIT_OK;
    if (c->error)
        error = plait_fail(c->error, "%s", c->fault ? c->fault : "no memory");
    else if (plait_access_writes(access))
        stored = plait_tiling_before(&c->fh->view.tiling, access->position, access->bytes,
                                     c->first_failure[0]);
    else if (c->converted.data)
        error = plait_access_convert(access, 0, c->run, stored);
    if (error)
        stored = 0;
    else if (c->first_failure[0] != INT64_MAX)
        error = describe_failure(c);
    c->step = NULL;
    plait_access_finish(access, stored, error);
}

/* No rank returns before its data are in the file, and all hear of a failure. */
static void share_failure(struct collective *c)
{
    const struct plait_window *window = &c->window;
    struct plait_comm *comm = c->fh->comm;
    c->failure[0] = window->cause ? window->failed_at : INT64_MAX;
    c->failure[1] = window->cause ? (int64_t)window->cause << 32 | comm->rank : INT64_MAX;
    struct plait_view send = plait_view_make(c->failure, 2, PLAIT_INT64_T);
    struct plait_view recv = plait_view_make(c->first_failure, 2, PLAIT_INT64_T);
    require(c->fh, plait_coll_allreduce(&send, &recv, plait_object_find(PLAIT_MIN, PLAIT_KIND_OP),
                                        comm, PLAIT_FORM_NONBLOCKING, post(c, NULL)));
    c->step = finish;
}

/* ---- Rounds ---- */

static int aggregator_of(const struct collective *c, int64_t window)
{
    return c->fh->candidates[window % c->fh->hints.aggregators];
}

static int64_t round_of(const struct collective *c, const struct plait_strip *strip)
{
    return strip->offset / c->fh->hints.buffer_size / c->fh->hints.aggregators;
}

/* INT64_MAX if none is left. */
static int64_t next_round(const struct collective *c)
{
    int64_t round = INT64_MAX;
    if (c->round_end < c->slice_count)
        round = c->slices[c->round_end].window / c->fh->hints.aggregators;
    for (const struct source *source = c->sources; source < c->sources + c->source_count; source++)
        if (source->next < source->end && round_of(c, source->next) < round)
            round = round_of(c, source->next);
    return round;
}

/* Finds room for this rank's data of the round, and packs them for a write. Gives the slice that it
 * aggregates itself, or NULL. */
static struct slice *take_slices(struct collective *c, int64_t round)
{
    int64_t bytes = 0;
    c->round_start = c->round_end;
    while (c->round_end < c->slice_count &&
           c->slices[c->round_end].window / c->fh->hints.aggregators == round)
        bytes += c->slices[c->round_end++].bytes;
    if (bytes == 0)
        return NULL;
    int64_t start = c->slices[c->round_start].start;
    if (!c->run)
        require_memory(c->fh, plait_scratch_reserve(&c->own_stage, bytes));
    char *data = c->run ? c->run + start : c->own_stage.data;
    if (!c->run && plait_access_writes(c->access))
        plait_view_pack(&c->access->buffer, start, data, bytes);
    struct slice *kept = NULL;
    for (struct slice *slice = c->slices + c->round_start; slice < c->slices + c->round_end;
         slice++) {
        slice->data = data + (slice->start - start);
        if (aggregator_of(c, slice->window) == c->fh->comm->rank)
            kept = slice;
    }
    return kept;
}

/* Lists what the ranks have in this aggregator's window of the round, and finds room for it. */
static void take_shares(struct collective *c, int64_t round, const struct slice *kept)
{
    struct plait_window *window = &c->window;
    int64_t bytes = 0;
    window->share_count = 0;
    for (struct source *source = c->sources; source < c->sources + c->source_count; source++) {
        struct plait_share share = {.rank = source->rank, .first = source->next};
        for (; source->next < source->end && round_of(c, source->next) == round; source->next++)
            share.bytes += source->next->length * source->next->count;
        share.end = source->next;
        if (kept && share.rank == c->fh->comm->rank)
            share.data = kept->data;
        else
            bytes += share.bytes;
        if (share.bytes)
            window->shares[window->share_count++] = share;
    }
    require_memory(c->fh, plait_scratch_reserve(&c->others_stage, bytes));
    for (int i = 0; i < window->share_count; i++) {
        if (window->shares[i].data)
            continue;
        bytes -= window->shares[i].bytes;
        window->shares[i].data = c->others_stage.data + bytes;
    }
}

static void move_window(struct collective *c, void (*move)(struct plait_window *))
{
    if (c->window.share_count == 0)
        return;
    int depth = plait_lock_suspend();
    move(&c->window);
    plait_lock_resume(depth);
}

static void exchange(struct collective *c, struct slice *kept)
{
    bool writing = plait_access_writes(c->access);
    for (struct slice *slice = c->slices + c->round_start; slice < c->slices + c->round_end;
         slice++) {
        int rank = aggregator_of(c, slice->window);
        if (slice != kept && writing)
            send_to(c, rank, TAG_DATA, slice->data, slice->bytes);
        else if (slice != kept)
            receive_from(c, rank, TAG_DATA, slice->data, slice->bytes, &slice->received);
    }
    if (!writing)
        move_window(c, plait_window_read);
    for (int i = 0; i < c->window.share_count; i++) {
        const struct plait_share *share = &c->window.shares[i];
        if (kept && share->rank == c->fh->comm->rank)
            kept->received = share->bytes;
        else if (writing)
            receive_from(c, share->rank, TAG_DATA, share->data, share->bytes, NULL);
        else
            send_to(c, share->rank, TAG_DATA, share->data, share->bytes);
    }
}

static void start_round(struct collective *c);

static void end_write_round(struct collective *c)
{
    move_window(c, plait_window_write);
    start_round(c);
}

/* A short slice marks the end of the file, after which nothing counts. */
static void end_read_round(struct collective *c)
{
    for (int64_t i = c->round_start; i < c->round_end && c->slices[i].start == c->received; i++) {
        const struct slice *slice = &c->slices[i];
        if (!c->run)
            plait_view_unpack(&c->access->buffer, slice->start, slice->data, slice->received);
        c->received += slice->received;
    }
    start_round(c);
}

static void start_round(struct collective *c)
{
    int64_t round = next_round(c);
    if (round == INT64_MAX) {
        share_failure(c);
        return;
    }
    struct slice *kept = take_slices(c, round);
    take_shares(c, round, kept);
    exchange(c, kept);
    c->step = plait_access_writes(c->access) ? end_write_round : end_read_round;
}

/* ---- Planning ---- */

static void exchange_strips(struct collective *c)
{
    const struct plait_file *fh = c->fh;
    int size = fh->comm->size;
    c->sources = allocate(fh, size, sizeof *c->sources);
    c->window.shares = allocate(fh, size, sizeof *c->window.shares);
    c->window.descriptor = fh->descriptor;
    for (int rank = 0; rank < size; rank++) {
        int64_t count = c->counts[size + rank];
        if (count == 0)
            continue;
        struct plait_strip *strips = allocate(fh, count, sizeof *strips);
        c->sources[c->source_count++] = (struct source){rank, strips, strips, strips + count};
        receive_from(c, rank, TAG_STRIPS, strips, count * (int64_t)sizeof *strips, NULL);
    }
    for (int i = 0; i < fh->hints.aggregators; i++)
        if (c->lists[i].count)
            send_to(c, fh->candidates[i], TAG_STRIPS, c->lists[i].items,
                    c->lists[i].count * (int64_t)sizeof(struct plait_strip));
    c->step = start_round;
}

static void cut_slices(struct collective *c)
{
    const struct plait_access *access = c->access;
    const struct plait_file *fh = c->fh;
    const struct plait_tiling *tiling = &fh->view.tiling;
    int64_t size = fh->hints.buffer_size, capacity = 0;
    for (int64_t start = 0, bytes; start < access->bytes; start += bytes) {
        int64_t position = access->position + start, left = access->bytes - start, end;
        int64_t window = plait_tiling_offset(tiling, position) / size;
        if (__builtin_mul_overflow(window + 1, size, &end))
            end = INT64_MAX;
        bytes = plait_tiling_before(tiling, position, left < size ? left : size, end);
        struct plait_strips *list = &c->lists[window % fh->hints.aggregators];
        list->sealed = list->count;
        plait_tiling_list(tiling, position, bytes, list);
        if (c->slice_count == capacity) {
            capacity = 2 * capacity + 16;
            c->slices = realloc(c->slices, (size_t)capacity * sizeof *c->slices);
        }
        require_memory(fh, c->slices && !list->failed);
        c->slices[c->slice_count++] = (struct slice){window, start, bytes, NULL, 0};
    }
}

/* Windows cut through elements, so a data representation is applied to the whole buffer. */
static int find_run(struct collective *c)
{
    const struct plait_access *access = c->access;
    c->run = plait_access_run(access);
    if (!c->fh->view.datarep || access->bytes == 0)
        return PLAIT_OK;
    if (!plait_scratch_reserve(&c->converted, access->bytes))
        return plait_fail(PLAIT_ERR_NO_MEM, "no memory to convert %" PRId64 " bytes of \"%s\"",
                          access->bytes, c->fh->name);
    c->run = c->converted.data;
    return plait_access_writes(access) ? plait_access_convert(access, 0, c->run, access->bytes)
                                       : PLAIT_OK;
}

static void plan(struct collective *c)
{
    const struct plait_file *fh = c->fh;
    int size = fh->comm->size;
    c->lists = allocate(fh, size, sizeof *c->lists);
    c->counts = allocate(fh, 2 * (int64_t)size, sizeof *c->counts);
    c->error = find_run(c);
    if (c->error)
        c->fault = strdup(plait_error_text());
    else
        cut_slices(c);
    for (int i = 0; i < fh->hints.aggregators; i++)
        c->counts[fh->candidates[i]] = c->lists[i].count;
    struct plait_view send = plait_view_make(c->counts, 1, PLAIT_INT64_T);
    struct plait_view recv = plait_view_make(c->counts + size, 1, PLAIT_INT64_T);
    require(fh, plait_coll_alltoall(&send, &recv, fh->comm, PLAIT_FORM_NONBLOCKING, post(c, NULL)));
    c->step = exchange_strips;
}

/* It pays where pieces are small, and those of different ranks lie among or beside each other. */
static bool should_aggregate(const struct collective *c)
{
    const struct plait_file_hints *hints = &c->fh->hints;
    __int128 bytes = 0, pieces = 0, spans = 0;
    int64_t first = INT64_MAX, end = 0, ranks = 0;
    for (const struct summary *s = c->summaries; s < c->summaries + c->fh->comm->size; s++) {
        if (s->pieces < 0)
            return false;
        if (s->bytes == 0)
            continue;
        ranks++;
        bytes += s->bytes;
        pieces += s->pieces;
        spans += s->end - s->first;
        first = s->first < first ? s->first : first;
        end = s->end > end ? s->end : end;
    }
    if ((plait_access_writes(c->access) ? hints->aggregate_writes : hints->aggregate_reads) ==
        PLAIT_CHOICE_ENABLE)
        return ranks > 0;
    if (ranks < 2 || bytes >= pieces * SMALL_PIECE)
        return false;
    if (bytes == end - first || spans > end - first)
        return true;
    /* Spans that add up to less than the whole stretch may still overlap in groups. */
    int64_t reached = 0;
    for (const struct summary *s = c->summaries; s < c->summaries + c->fh->comm->size; s++) {
        if (s->pieces > 1 && s->first < reached)
            return true;
        reached = s->end > reached ? s->end : reached;
    }
    return false;
}

static void decide(struct collective *c)
{
    if (should_aggregate(c)) {
        plan(c);
        return;
    }
    c->step = NULL;
    plait_access_run_alone(c->access);
}

static void summarise(struct collective *c)
{
    const struct plait_access *access = c->access;
    const struct plait_tiling *tiling = &c->fh->view.tiling;
    struct plait_comm *comm = c->fh->comm;
    if (access->bytes)
        c->own = (struct summary){
            plait_tiling_offset(tiling, access->position),
            plait_tiling_offset(tiling, access->position + access->bytes - 1) + 1, access->bytes,
            plait_tiling_rises(tiling, access->position, access->bytes)
                ? plait_tiling_pieces(tiling, access->bytes)
                : -1};
    c->summaries = allocate(c->fh, comm->size, sizeof *c->summaries);
    c->posted = allocate(c->fh, 2 * (int64_t)comm->size, sizeof *c->posted);
    struct plait_view send = plait_view_of_bytes(&c->own, sizeof c->own);
    struct plait_view recv = plait_view_of_bytes(c->summaries, sizeof c->own);
    c->step = decide;
    int error = plait_coll_allgather(&send, &recv, comm, PLAIT_FORM_NONBLOCKING, post(c, NULL));
    if (error)
        withdraw(c, error);
}

/* ---- The queue ---- */

static void destroy(struct collective *c)
{
    for (int i = 0; c->lists && i < c->fh->comm->size; i++)
        free(c->lists[i].items);
    for (int i = 0; i < c->source_count; i++)
        free(c->sources[i].strips);
    void *blocks[] = {c->posted,
                      c->summaries,
                      c->counts,
                      c->lists,
                      c->slices,
                      c->converted.data,
                      c->own_stage.data,
                      c->others_stage.data,
                      c->fault,
                      c->sources,
                      c->window.shares,
                      c->window.image.data,
                      c->window.marks.data};
    for (size_t i = 0; i < plait_countof(blocks); i++)
        free(blocks[i]);
    plait_object_release(&c->fh->object);
    free(c);
}

/* One step at a time, so that a test of the request comes back soon. */
static bool advance(struct plait_task *task)
{
    struct collective *c = plait_container_of(task, struct collective, task);
    bool ready = retire(c);
    if (ready && c->step)
        c->step(c);
    if (c->step) {
        plait_progress_defer(task);
        return ready;
    }
    struct plait_list *queue = &c->fh->collectives;
    plait_list_remove(&c->link);
    if (!plait_list_is_empty(queue))
        plait_progress_defer(&plait_container_of(queue->next, struct collective, link)->task);
    destroy(c);
    return true;
}

/* A file's collectives run one after another, so that all ranks start their parts in one order. */
void plait_access_run_together(struct plait_access *access)
{
    struct plait_file *fh = access->fh;
    struct collective *c = allocate(fh, 1, sizeof *c);
    *c = (struct collective){.task.run = advance, .access = access, .fh = fh, .step = summarise};
    plait_object_retain(&fh->object);
    bool is_first = plait_list_is_empty(&fh->collectives);
    plait_list_append(&fh->collectives, &c->link);
    if (is_first)
        advance(&c->task);
}
