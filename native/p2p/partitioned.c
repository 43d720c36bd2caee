/* A send announces its plan as it is made, and a receive takes the next plan with its source and
 * tag, so they pair in the order of their making. The plan names a context of its own, in which a
 * partition's number is its tag. Rounds need no number, since messages do not overtake. */
#include "p2p/partitioned.h"

#include <inttypes.h>

#include "comm/argument.h"
#include "p2p/check.h"
#include "p2p/request.h"
#include "p2p/start.h"

struct plan {
    uint64_t context;
    int64_t piece_count, piece_bytes;
};

/* One of the sender's partitions, on either side. */
struct piece {
    struct plait_transfer transfer;
    struct partitioned *owner;
    bool begun;
};

/* It outlives a request that is freed before its plan has travelled. */
struct partitioned {
    struct plait_request *request; /* NULL once that is freed */
    struct plait_comm *comm;
    int partitions;
    struct plan plan;
    struct plait_transfer announcement;
    struct plait_task post; /* a receive that was started before the plan came */
    struct piece *pieces;
    char *staging; /* where pieces land if they do not end between items of the datatype */
    int64_t unfinished;
    const struct plait_transfer *failed;
};

static void destroy(struct partitioned *state)
{
    plait_object_release(&state->comm->object);
    free(state->staging);
    free(state->pieces);
    free(state);
}

static int release(struct plait_request *request)
{
    struct partitioned *state = request->state;
    state->request = NULL;
    if (plait_transfer_is_done(&state->announcement))
        destroy(state);
    return PLAIT_OK;
}

static bool on_announced(struct plait_transfer *transfer)
{
    struct partitioned *state = plait_container_of(transfer, struct partitioned, announcement);
    if (!state->request)
        destroy(state);
    else if (state->post.run && state->request->active)
        plait_progress_defer(&state->post);
    return false;
}

static bool on_piece_finished(struct plait_transfer *transfer)
{
    struct piece *piece = plait_container_of(transfer, struct piece, transfer);
    struct partitioned *state = piece->owner;
    if (transfer->error)
        state->failed = transfer;
    else if (state->staging)
        plait_view_unpack(&state->request->transfer.view, transfer->view.base - state->staging,
                          transfer->view.base, transfer->total);
    return --state->unfinished == 0 && plait_transfer_finish(&state->request->transfer);
}

static void begin_piece(struct partitioned *state, int64_t index, const struct plait_view *view)
{
    struct piece *piece = &state->pieces[index];
    plait_transfer_init(&piece->transfer, view);
    piece->transfer.finished = on_piece_finished;
    piece->owner = state;
    piece->begun = true;
}

static struct plait_key envelope_of(const struct partitioned *state, int sender, int64_t index)
{
    return plait_envelope(state->plan.context + PLAIT_CHANNEL_PARTITION, sender, (int)index);
}

static int report(struct plait_request *request, struct plait_status *status)
{
    const struct partitioned *state = request->state;
    const struct plait_transfer *whole = &request->transfer;
    int64_t bytes = whole->total < whole->room ? whole->total : whole->room;
    plait_status_fill(status, whole->entry.key, bytes, false);
    if (whole->error)
        return plait_fail(whole->error, "no memory to receive %" PRId64 " partitions",
                          state->plan.piece_count);
    if (whole->total > whole->room)
        return plait_fail(PLAIT_ERR_TRUNCATE,
                          "the partitions from rank %d with tag %d have %" PRId64
                          " bytes in all, but these have room for %" PRId64,
                          request->rank, request->tag, whole->total, whole->room);
    return state->failed ? plait_transfer_describe(state->failed) : PLAIT_OK;
}

/* ---- Sending ---- */

static int start_send(struct plait_request *request)
{
    struct partitioned *state = request->state;
    for (int i = 0; i < state->partitions; i++)
        state->pieces[i].begun = false;
    state->failed = NULL;
    state->unfinished = state->partitions;
    plait_transfer_set_empty(&request->transfer, PLAIT_ANY_SOURCE);
    if (state->unfinished)
        request->transfer.stage = PLAIT_STAGE_ELSEWHERE;
    return PLAIT_OK;
}

static const struct plait_request_class send_class = {.noun = "a partitioned send",
                                                      .start = start_send,
                                                      .report = report,
                                                      .release = release,
                                                      .must_complete = true};

static void send_piece(struct partitioned *state, int index)
{
    const struct plait_request *request = state->request;
    int64_t count = request->transfer.view.count / state->partitions;
    struct plait_view part = plait_view_part(&request->transfer.view, index * count, count);
    begin_piece(state, index, &part);
    struct plait_transfer *transfer = &state->pieces[index].transfer;
    if (request->rank == PLAIT_PROC_NULL)
        plait_transfer_finish(transfer);
    else
        plait_transfer_send(transfer, state->announcement.peer,
                            envelope_of(state, state->comm->rank, index));
}

/* ---- Receiving ---- */

static bool is_aligned(const struct partitioned *state)
{
    int64_t item = state->request->transfer.view.type->size;
    return item > 0 && state->plan.piece_bytes % item == 0;
}

static bool make_pieces(struct partitioned *state)
{
    if (!is_aligned(state) && !state->staging)
        state->staging = malloc((size_t)state->request->transfer.room + 1);
    if (!state->pieces && (state->staging || is_aligned(state)))
        state->pieces = calloc((size_t)state->plan.piece_count + 1, sizeof *state->pieces);
    return state->pieces != NULL;
}

/* As much of a piece's place as the buffer has. */
static struct plait_view place_of(const struct partitioned *state, int64_t index)
{
    const struct plait_transfer *whole = &state->request->transfer;
    int64_t from = index * state->plan.piece_bytes, to = from + state->plan.piece_bytes;
    from = from < whole->room ? from : whole->room;
    to = to < whole->room ? to : whole->room;
    if (state->staging)
        return plait_view_of_bytes(state->staging + from, to - from);
    int64_t item = whole->view.type->size;
    return plait_view_part(&whole->view, from / item, (to - from) / item);
}

static bool post_pieces(struct plait_task *task)
{
    struct partitioned *state = plait_container_of(task, struct partitioned, post);
    struct plait_request *request = state->request;
    int64_t count = state->plan.piece_count;
    if (state->announcement.error)
        state->failed = &state->announcement;
    else if (!make_pieces(state))
        request->transfer.error = PLAIT_ERR_NO_MEM;
    if (state->failed || request->transfer.error || count == 0) {
        plait_transfer_finish(&request->transfer);
        return true;
    }
    request->transfer.total = count * state->plan.piece_bytes;
    state->unfinished = count;
    for (int64_t i = 0; i < count; i++) {
        struct plait_view place = place_of(state, i);
        begin_piece(state, i, &place);
        plait_transfer_recv(&state->pieces[i].transfer, state->comm->peers,
                            envelope_of(state, request->rank, i));
    }
    return true;
}

static int start_recv(struct plait_request *request)
{
    struct partitioned *state = request->state;
    state->failed = NULL;
    plait_transfer_set_empty(&request->transfer, PLAIT_PROC_NULL);
    if (request->rank == PLAIT_PROC_NULL)
        return PLAIT_OK;
    request->transfer.entry.key = plait_envelope(0, request->rank, request->tag);
    request->transfer.stage = PLAIT_STAGE_ELSEWHERE;
    if (plait_transfer_is_done(&state->announcement))
        post_pieces(&state->post);
    return PLAIT_OK;
}

static const struct plait_request_class recv_class = {.noun = "a partitioned receive",
                                                      .start = start_recv,
                                                      .report = report,
                                                      .release = release,
                                                      .must_complete = true};

static bool has_arrived(const struct partitioned *state, int partition)
{
    const struct plait_transfer *whole = &state->request->transfer;
    if (plait_transfer_is_done(whole))
        return true;
    if (!state->unfinished || whole->total != whole->room)
        return false;
    /* By proportion, which serves empty partitions too. */
    int64_t count = state->plan.piece_count;
    int64_t last = ((partition + 1) * count - 1) / state->partitions;
    for (int64_t i = partition * count / state->partitions; i <= last; i++)
        if (!plait_transfer_is_done(&state->pieces[i].transfer))
            return false;
    return true;
}

/* ---- The procedures ---- */

static int create(const struct plait_request_class *class, const struct plait_view *view,
                  int partitions, int rank, int tag, struct plait_comm *comm,
                  struct partitioned **out)
{
    struct plait_view whole = *view;
    int error = plait_argument_check_count(partitions, "partitions");
    if (!error)
        error = plait_view_check(view, &plait_p2p_plain_names.view);
    if (!error && __builtin_mul_overflow(view->count, partitions, &whole.count))
        error = plait_fail(PLAIT_ERR_COUNT, "%d partitions of %" PRId64 " items are too many",
                           partitions, view->count);
    if (!error)
        error = plait_view_check(&whole, &plait_p2p_plain_names.view);
    if (error)
        return error;

    struct partitioned *state = plait_allocate(1, sizeof *state, "a partitioned request");
    struct plait_request *request = state ? plait_request_create(class, comm, &whole) : NULL;
    if (!request) {
        free(state);
        return PLAIT_ERR_NO_MEM;
    }
    request->rank = rank;
    request->tag = tag;
    request->state = state;
    plait_object_retain(&comm->object);
    *state = (struct partitioned){.request = request, .comm = comm, .partitions = partitions};
    struct plait_view plan = plait_view_of_bytes(&state->plan, sizeof state->plan);
    plait_transfer_init(&state->announcement, &plan);
    state->announcement.finished = on_announced;
    *out = state;
    return PLAIT_OK;
}

int plait_partitioned_send_init(const struct plait_view *view, int partitions, int dest, int tag,
                                struct plait_comm *comm, struct plait_info *info, int *request)
{
    (void)info;
    struct partitioned *state;
    int error = plait_p2p_check_send(view, dest, tag, comm, &plait_p2p_plain_names);
    if (!error)
        error = create(&send_class, view, partitions, dest, tag, comm, &state);
    if (error)
        return error;
    state->plan = (struct plan){plait_comm_mint_context(), partitions, plait_view_bytes(view)};
    state->pieces = plait_allocate(partitions, sizeof *state->pieces, "the partitions");
    error = state->pieces
                ? plait_start_send(&state->announcement, dest, tag, comm, PLAIT_CHANNEL_PARTITION)
                : PLAIT_ERR_NO_MEM;
    if (error)
        plait_request_destroy(state->request);
    else
        *request = state->request->object.index;
    return error;
}

int plait_partitioned_recv_init(const struct plait_view *view, int partitions, int source, int tag,
                                struct plait_comm *comm, struct plait_info *info, int *request)
{
    (void)info;
    if (source == PLAIT_ANY_SOURCE)
        return plait_fail(PLAIT_ERR_RANK, "source is MPI_ANY_SOURCE; a partitioned receive must "
                                          "name a rank");
    if (tag == PLAIT_ANY_TAG)
        return plait_fail(PLAIT_ERR_TAG, "tag is MPI_ANY_TAG; a partitioned receive must name one");
    struct partitioned *state;
    int error = plait_p2p_check_source(source, tag, comm, "tag");
    if (!error)
        error = create(&recv_class, view, partitions, source, tag, comm, &state);
    if (error)
        return error;
    state->post.run = post_pieces;
    state->post.strand = state->request->object.strand;
    *request = state->request->object.index;
    plait_start_recv(&state->announcement, source, tag, comm, PLAIT_CHANNEL_PARTITION);
    return PLAIT_OK;
}

static int blame(const struct plait_request *request, int error)
{
    if (error && request->comm)
        plait_object_blame(&request->comm->object);
    return error;
}

static int find(int handle, const struct plait_request_class *class, struct plait_request **out)
{
    struct plait_request *request = *out = plait_object_find(handle, PLAIT_KIND_REQUEST);
    if (!request)
        return plait_object_refuse(handle, PLAIT_KIND_REQUEST, "request");
    if (request->class == class)
        return PLAIT_OK;
    return blame(request, plait_fail(PLAIT_ERR_REQUEST, "request is %s; it must be %s",
                                     request->class->noun, class->noun));
}

static int check_partition(const struct partitioned *state, int64_t partition)
{
    if (partition >= 0 && partition < state->partitions)
        return PLAIT_OK;
    return plait_fail(PLAIT_ERR_ARG, "partition is %" PRId64 "; the request has %d, from 0",
                      partition, state->partitions);
}

/* Partitions: those of a list, or without one a run from `first`. */
struct choice {
    const int *list;
    int64_t first, count;
};

static int64_t chosen(struct choice choice, int64_t i)
{
    return choice.list ? choice.list[i] : choice.first + i;
}

static int mark(struct partitioned *state, struct choice choice)
{
    for (int64_t i = 0; i < choice.count; i++) {
        int64_t partition = chosen(choice, i);
        int error = check_partition(state, partition);
        if (!error && state->pieces[partition].begun)
            error = plait_fail(PLAIT_ERR_ARG, "partition %" PRId64 " is already marked as ready",
                               partition);
        if (error) {
            while (i-- > 0)
                state->pieces[chosen(choice, i)].begun = false;
            return error;
        }
        state->pieces[partition].begun = true;
    }
    return PLAIT_OK;
}

static int make_ready(struct choice choice, int handle)
{
    struct plait_request *request;
    int error = find(handle, &send_class, &request);
    if (error)
        return error;
    struct partitioned *state = request->state;
    if (!request->active)
        error = plait_fail(PLAIT_ERR_REQUEST, "request is not active; start it first");
    else if (choice.count < 0)
        error = plait_fail(PLAIT_ERR_ARG, "%" PRId64 " partitions are named; it must be 0 or more",
                           choice.count);
    else
        error = mark(state, choice);
    if (error)
        return blame(request, error);
    for (int64_t i = 0; i < choice.count; i++)
        send_piece(state, (int)chosen(choice, i));
    plait_progress_poll(); /* a long partition from an earlier call may have been asked for */
    return PLAIT_OK;
}

int plait_partitioned_ready(int partition, int request)
{
    return make_ready((struct choice){.first = partition, .count = 1}, request);
}

int plait_partitioned_ready_range(int partition_low, int partition_high, int request)
{
    int64_t count = (int64_t)partition_high - partition_low + 1;
    return make_ready((struct choice){.first = partition_low, .count = count}, request);
}

int plait_partitioned_ready_list(int length, const int *array_of_partitions, int request)
{
    if (length > 0 && !array_of_partitions)
        return plait_argument_check_array(NULL, "array_of_partitions", length, "length");
    return make_ready((struct choice){.list = array_of_partitions, .count = length}, request);
}

int plait_partitioned_arrived(int request, int partition, int *flag)
{
    *flag = true;
    if (request == PLAIT_REQUEST_NULL)
        return PLAIT_OK;
    struct plait_request *receive;
    int error = find(request, &recv_class, &receive);
    if (!error)
        error = blame(receive, check_partition(receive->state, partition));
    if (error || has_arrived(receive->state, partition))
        return error;
    plait_progress_test();
    *flag = has_arrived(receive->state, partition);
    return PLAIT_OK;
}
