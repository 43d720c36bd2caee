/* The communication calls: their rules, and the direct path. */
#include <inttypes.h>

#include "base/copy.h"
#include "rma/remote.h"

static const struct plait_view_names origin_names = {"origin_addr", "origin_count",
                                                     "origin_datatype"};
static const struct plait_view_names result_names = {"result_addr", "result_count",
                                                     "result_datatype"};

/* ---- Rules ---- */

static PLAIT_COLD int refuse_epoch(const struct plait_win *win, int rank)
{
    if (win->started.ranks)
        return plait_fail(PLAIT_ERR_RMA_SYNC,
                          "target_rank is %d, which is not in the group of MPI_Win_start", rank);
    if (win->lock_count)
        return plait_fail(PLAIT_ERR_RMA_SYNC,
                          "target_rank is %d, which is not locked; call MPI_Win_lock for it", rank);
    return plait_fail(PLAIT_ERR_RMA_SYNC,
                      "no access epoch is open for target_rank %d; call MPI_Win_fence, "
                      "MPI_Win_start, MPI_Win_lock or MPI_Win_lock_all first",
                      rank);
}

void plait_win_allow_requests_anywhere(struct plait_win *win)
{
    win->requests_anywhere = true;
}

PLAIT_INLINE int check_epoch(struct plait_win *win, int rank, bool has_request)
{
    enum plait_rma_access access = win->targets[rank].access;
    if (access >= PLAIT_RMA_LOCKED)
        return PLAIT_OK;
    if (access > PLAIT_RMA_STARTED)
        return plait_win_secure_lock(win, rank);
    if (plait_unlikely(has_request) && !win->requests_anywhere)
        return plait_fail(PLAIT_ERR_RMA_SYNC,
                          "target_rank is %d, which is not locked; an operation with a request "
                          "needs MPI_Win_lock or MPI_Win_lock_all",
                          rank);
    if (access == PLAIT_RMA_STARTED)
        return PLAIT_OK;
    if (plait_unlikely(win->fence == PLAIT_RMA_FENCE_CLOSED))
        return refuse_epoch(win, rank);
    win->fence = PLAIT_RMA_FENCE_USED;
    return PLAIT_OK;
}

/* The view's `base` is still the displacement. */
PLAIT_INLINE int check_target(const struct plait_view *target)
{
    int64_t bytes;
    if (plait_unlikely(target->count < 0))
        return plait_fail(PLAIT_ERR_COUNT, "target_count is %" PRId64 "; it must be 0 or more",
                          target->count);
    if (plait_unlikely(!target->type->committed))
        return plait_fail(
            PLAIT_ERR_TYPE,
            "target_datatype is %s, which is not committed; call MPI_Type_commit first",
            plait_datatype_label(target->type));
    if (plait_unlikely(__builtin_mul_overflow(target->count, target->type->size, &bytes)))
        return plait_fail(PLAIT_ERR_COUNT,
                          "target_count is %" PRId64
                          "; so many items of %s take 2^63 bytes or more",
                          target->count, plait_datatype_label(target->type));
    return PLAIT_OK;
}

static PLAIT_COLD int refuse_range(const struct plait_win *win, int rank, int64_t displacement,
                                   __int128 low, __int128 high)
{
    const struct plait_rma_target *target = &win->targets[rank];
    if (win->flavor == PLAIT_WIN_FLAVOR_DYNAMIC)
        return plait_fail(PLAIT_ERR_RMA_RANGE,
                          "target_disp is %#" PRIx64 "; the %.0f bytes there are not all in memory "
                          "that rank %d has attached to the window",
                          (uint64_t)displacement, (double)(high - low), rank);
    return plait_fail(PLAIT_ERR_RMA_RANGE,
                      "target_disp is %" PRId64 ", so the operation reaches bytes %.0f to %.0f of "
                      "rank %d's window, which has %" PRId64 " bytes and a disp_unit of %" PRId64,
                      displacement, (double)low, (double)(high - 1), rank, target->size,
                      target->disp_unit);
}

/* Turns the view's displacement into an offset. A distant rank checks its attached memory itself.
 */
PLAIT_INLINE int locate(const struct plait_win *win, int rank, struct plait_view *view)
{
    const struct plait_rma_target *target = &win->targets[rank];
    const struct plait_datatype *type = view->type;
    int64_t displacement = (intptr_t)view->base;
    __int128 offset = (__int128)displacement * target->disp_unit;
    __int128 last = (__int128)(view->count - 1) * type->extent;
    __int128 low = offset + type->true_lb + (last < 0 ? last : 0);
    __int128 high = offset + type->true_lb + type->true_extent + (last > 0 ? last : 0);
    bool inside = low >= 0 && high <= target->size;
    if (plait_unlikely(win->flavor == PLAIT_WIN_FLAVOR_DYNAMIC))
        inside = low >= 0 && high <= INT64_MAX &&
                 (rank != win->rank || plait_win_holds_items(win, displacement, view->count, type));
    if (plait_unlikely(!inside || offset != (int64_t)offset))
        return refuse_range(win, rank, displacement, low, high);
    view->base = (char *)(intptr_t)offset;
    return PLAIT_OK;
}

static PLAIT_COLD int refuse_sizes(const char *from, int64_t bytes, const char *to, int64_t room)
{
    return plait_fail(PLAIT_ERR_TRUNCATE,
                      "the %s count and datatype give %" PRId64
                      " bytes, but the %s count and datatype have room for %" PRId64,
                      from, bytes, to, room);
}

/* What is sent must fit, as in a message. */
PLAIT_INLINE int measure(struct plait_rma_operation *operation)
{
    int64_t room = plait_view_bytes(&operation->target);
    operation->bytes = operation->input ? plait_view_bytes(operation->input) : room;
    if (operation->update.op == PLAIT_RMA_SWAP)
        operation->bytes = room;
    if (plait_unlikely(operation->bytes > room))
        return refuse_sizes("origin's", operation->bytes, "target's", room);
    if (operation->result && plait_unlikely(room > plait_view_bytes(operation->result)))
        return refuse_sizes("target's", room, operation->update.op ? "result's" : "origin's",
                            plait_view_bytes(operation->result));
    /* The whole target is fetched, so a shorter origin would leave part of it without operands. */
    if (operation->result && plait_unlikely(operation->bytes < room))
        return plait_fail(PLAIT_ERR_COUNT,
                          "the origin's count and datatype give %" PRId64
                          " bytes and the target's %" PRId64 "; they must be the same",
                          operation->bytes, room);
    return PLAIT_OK;
}

/* MPI_LONG and MPI_INT64_T, say, count as one. */
static int check_operands(const struct plait_view *view, const char *name,
                          const struct plait_datatype *target_type)
{
    const struct plait_datatype *own = view->type->operand, *other = target_type->operand;
    if (own == other || plait_view_bytes(view) == 0 || target_type->size == 0 ||
        (own && other && own->format == other->format && own->size == other->size))
        return PLAIT_OK;
    return plait_fail(PLAIT_ERR_TYPE,
                      "%s is made of %s and target_datatype of %s; both must be made of the same "
                      "predefined datatype",
                      name, own ? plait_datatype_label(own) : "several datatypes",
                      other ? plait_datatype_label(other) : "several datatypes");
}

static int check_update(struct plait_rma_operation *operation, const struct plait_op *op)
{
    const struct plait_datatype *type = operation->target.type;
    if (op->callback.call)
        return plait_fail(PLAIT_ERR_OP, "op is from MPI_Op_create; one-sided accumulation takes "
                                        "only predefined operations");
    int handle = operation->update.op = op->object.index;
    if (handle == PLAIT_NO_OP && !operation->result)
        return plait_fail(PLAIT_ERR_OP, "op is MPI_NO_OP, which is only for calls that fetch");
    int error = PLAIT_OK;
    if (operation->input)
        error = check_operands(operation->input, origin_names.type, type);
    if (!error && operation->result)
        error = check_operands(operation->result, result_names.type, type);
    if (error || handle == PLAIT_REPLACE || handle == PLAIT_NO_OP)
        return error;
    operation->update.kernel = plait_op_find_any_kernel(op, type);
    /* An empty call combines nothing, and mpi4py's default is a sum even of no MPI_BYTEs. */
    bool suits = operation->update.kernel || operation->target.count == 0;
    return suits ? PLAIT_OK : plait_op_check(op, type);
}

/* ---- The direct path ---- */

/* The origin's memory is reached outside the target's lock, since Java's may have to wait. */
static PLAIT_NOINLINE void update_directly(struct plait_rma_control *control,
                                           const struct plait_rma_operation *operation,
                                           const struct plait_view *target)
{
    _Alignas(PLAIT_CACHE_LINE) char packed[PLAIT_RMA_PIECE / 4], before[sizeof packed];
    const int64_t most = sizeof packed;
    const char *run = operation->input ? plait_view_run(operation->input) : NULL;
    for (int64_t done = 0; done < operation->bytes; done += most) {
        int64_t step = operation->bytes - done < most ? operation->bytes - done : most;
        if (operation->input && !run)
            plait_view_pack(operation->input, done, packed, step);
        plait_rma_update(control, operation->update, target, done, step, run ? run + done : packed,
                         operation->result ? before : NULL);
        if (operation->result)
            plait_view_unpack(operation->result, done, before, step);
    }
}

PLAIT_INLINE void copy(const struct plait_view *from, const struct plait_view *to, int64_t bytes)
{
    if (bytes <= PLAIT_SHORT_COPY_LIMIT && plait_view_is_plain(from) && plait_view_is_plain(to) &&
        from->base != to->base)
        plait_copy_short(to->base, from->base, (size_t)bytes);
    else
        plait_view_copy(from, to, bytes);
}

PLAIT_INLINE void perform_directly(const struct plait_rma_target *target,
                                   const struct plait_rma_operation *operation)
{
    struct plait_view view = operation->target;
    view.base = (char *)((uintptr_t)target->base + (uintptr_t)view.base);
    if (operation->update.op)
        update_directly(target->control, operation, &view);
    else if (operation->input)
        copy(operation->input, &view, operation->bytes);
    else
        copy(&view, operation->result, operation->bytes);
}

/* ---- Choosing the path ---- */

static int report(struct plait_request *request, struct plait_status *status)
{
    if (request->transfer.error == PLAIT_ERR_RMA_RANGE)
        return plait_fail(PLAIT_ERR_RMA_RANGE,
                          "rank %d refused the operation, which is not wholly in memory that it "
                          "has attached to the window",
                          request->rank);
    return plait_transfer_report(&request->transfer, status);
}

static const struct plait_request_class request_class = {.noun = "a one-sided operation",
                                                         .report = report};

static int start_with_request(struct plait_rma_channel *channel,
                              const struct plait_rma_operation *operation, int *handle)
{
    struct plait_request *request = plait_request_create(&request_class, channel->win->comm, NULL);
    if (!request)
        return PLAIT_ERR_NO_MEM;
    request->rank = channel->rank;
    request->transfer.stage = PLAIT_STAGE_ELSEWHERE;
    int error = plait_rma_remote_start(channel, operation, request);
    if (error)
        plait_request_destroy(request);
    else
        *handle = request->object.index;
    return error;
}

PLAIT_INLINE int perform_remotely(struct plait_win *win, int rank,
                                  const struct plait_rma_operation *operation, int *request)
{
    int error = plait_rma_channel_need(win, rank);
    if (error)
        return error;
    struct plait_rma_channel *channel = win->targets[rank].channel;
    if (plait_unlikely(channel->peer->error))
        return plait_rma_channel_judge(channel, false);
    const struct plait_view *input = operation->input;
    if (!operation->update.op && input && operation->bytes <= PLAIT_RMA_LARGEST_HELD &&
        plait_view_is_plain(input) && operation->target.type->dense &&
        plait_view_bytes(&operation->target) == operation->bytes) {
        plait_rma_remote_store(channel, (uintptr_t)operation->target.base, input->base,
                               (size_t)operation->bytes);
        return PLAIT_OK;
    }
    return request ? start_with_request(channel, operation, request)
                   : plait_rma_remote_start(channel, operation, NULL);
}

/* The origin's views and the update have been checked. */
PLAIT_INLINE int perform(struct plait_win *win, int rank, struct plait_rma_operation *operation,
                         int *request)
{
    if (request)
        *request = plait_request_sent.object.index;
    int error = check_target(&operation->target);
    if (error || rank == PLAIT_PROC_NULL)
        return error;
    if (plait_unlikely((unsigned)rank >= (unsigned)win->size))
        return plait_win_refuse_rank(win, rank, "target_rank");
    error = measure(operation);
    if (!error && operation->bytes)
        error = locate(win, rank, &operation->target);
    if (!error)
        error = check_epoch(win, rank, request != NULL);
    if (error || !operation->bytes)
        return error;
    if (!win->targets[rank].control)
        return perform_remotely(win, rank, operation, request);
    perform_directly(&win->targets[rank], operation);
    return PLAIT_OK;
}

PLAIT_INLINE struct plait_view target_view(int64_t displacement, int64_t count,
                                           struct plait_datatype *type)
{
    return (struct plait_view){(char *)(intptr_t)displacement, count, type, NULL};
}

int plait_rma_put(const struct plait_view *origin, int target_rank, int64_t target_disp,
                  int64_t target_count, struct plait_datatype *target_datatype,
                  struct plait_win *win, int *request)
{
    struct plait_rma_operation operation = {
        .input = origin, .target = target_view(target_disp, target_count, target_datatype)};
    int error = plait_view_check(origin, &origin_names);
    return error ? error : perform(win, target_rank, &operation, request);
}

int plait_rma_get(const struct plait_view *origin, int target_rank, int64_t target_disp,
                  int64_t target_count, struct plait_datatype *target_datatype,
                  struct plait_win *win, int *request)
{
    struct plait_rma_operation operation = {
        .result = origin, .target = target_view(target_disp, target_count, target_datatype)};
    int error = plait_view_check(origin, &origin_names);
    return error ? error : perform(win, target_rank, &operation, request);
}

static PLAIT_NOINLINE int perform_update(struct plait_win *win, int rank,
                                         struct plait_rma_operation *operation, int *request)
{
    return perform(win, rank, operation, request);
}

int plait_rma_get_accumulate(const struct plait_view *origin, const struct plait_view *result,
                             int target_rank, int64_t target_disp, int64_t target_count,
                             struct plait_datatype *target_datatype, struct plait_op *op,
                             struct plait_win *win, int *request)
{
    struct plait_rma_operation operation = {
        .input = op->object.index == PLAIT_NO_OP ? NULL : origin,
        .result = result,
        .target = target_view(target_disp, target_count, target_datatype)};
    int error = operation.input ? plait_view_check(origin, &origin_names) : PLAIT_OK;
    if (!error && result)
        error = plait_view_check(result, &result_names);
    if (!error)
        error = check_update(&operation, op);
    return error ? error : perform_update(win, target_rank, &operation, request);
}

int plait_rma_accumulate(const struct plait_view *origin, int target_rank, int64_t target_disp,
                         int64_t target_count, struct plait_datatype *target_datatype,
                         struct plait_op *op, struct plait_win *win, int *request)
{
    return plait_rma_get_accumulate(origin, NULL, target_rank, target_disp, target_count,
                                    target_datatype, op, win, request);
}

static int check_element(const struct plait_view *view, const char *buffer)
{
    int error = plait_view_check(view, &(struct plait_view_names){buffer, "the count", "datatype"});
    if (!error && !plait_datatype_is_predefined(view->type))
        return plait_fail(PLAIT_ERR_TYPE, "datatype is %s; it must be a predefined one",
                          plait_datatype_label(view->type));
    return error;
}

int plait_rma_fetch_and_op(const struct plait_view *origin, const struct plait_view *result,
                           int target_rank, int64_t target_disp, struct plait_op *op,
                           struct plait_win *win)
{
    int error = check_element(result, "result_addr");
    if (!error && op->object.index != PLAIT_NO_OP)
        error = check_element(origin, "origin_addr");
    return error ? error
                 : plait_rma_get_accumulate(origin, result, target_rank, target_disp, 1,
                                            result->type, op, win, NULL);
}

int plait_rma_compare_and_swap(const struct plait_view *origin, const struct plait_view *compare,
                               const struct plait_view *result, int target_rank,
                               int64_t target_disp, struct plait_win *win)
{
    int error = check_element(origin, "origin_addr");
    if (!error)
        error = check_element(compare, "compare_addr");
    if (!error)
        error = check_element(result, "result_addr");
    if (error)
        return error;
    struct plait_datatype *type = result->type;
    if (!(type->family & (PLAIT_FAMILY_C_INTEGER | PLAIT_FAMILY_INTEGER | PLAIT_FAMILY_LOGICAL |
                          PLAIT_FAMILY_BYTE)))
        return plait_fail(PLAIT_ERR_TYPE,
                          "datatype is %s; it must be an integer or logical one, or MPI_BYTE",
                          plait_datatype_label(type));
    char both[2 * PLAIT_RMA_LARGEST_SWAP];
    plait_view_pack(origin, 0, both, type->size);
    plait_view_pack(compare, 0, both + type->size, type->size);
    struct plait_view input = plait_view_of_bytes(both, 2 * type->size);
    struct plait_rma_operation operation = {.input = &input,
                                            .result = result,
                                            .target = target_view(target_disp, 1, type),
                                            .update.op = PLAIT_RMA_SWAP};
    return perform_update(win, target_rank, &operation, NULL);
}
