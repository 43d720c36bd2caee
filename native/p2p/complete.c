#include "p2p/complete.h"

#include <stdio.h>

#include "p2p/request.h"

/* What a completion call does with a request that it reports. */
enum disposal { KEEP, RETIRE };

/* Whether a call may wait. */
enum patience { TEST, WAIT };

PLAIT_INLINE struct plait_request *find(int64_t handle)
{
    return plait_object_find(handle, PLAIT_KIND_REQUEST);
}

/* The request, if it is one and is active. */
PLAIT_INLINE struct plait_request *active_at(struct plait_ints requests, int index)
{
    struct plait_request *request = find(plait_ints_at(requests, index));
    return request && request->active ? request : NULL;
}

PLAIT_INLINE bool is_done(const struct plait_request *request)
{
    return plait_transfer_is_done(&request->transfer);
}

static PLAIT_COLD int blame(const struct plait_request *request, int error)
{
    if (request->comm)
        plait_object_blame(&request->comm->object);
    return error;
}

static PLAIT_COLD int refuse_item(int64_t handle, int index)
{
    char argument[40];
    snprintf(argument, sizeof argument, "array_of_requests[%d]", index);
    return plait_object_refuse(handle, PLAIT_KIND_REQUEST, argument);
}

PLAIT_INLINE int check_array(int count, struct plait_ints requests)
{
    if (plait_unlikely(count < 0))
        return plait_fail(PLAIT_ERR_COUNT, "count is %d; it must be 0 or more", count);
    if (plait_unlikely(count > 0 && !requests.data))
        return plait_fail(PLAIT_ERR_ARG, "array_of_requests is NULL, but count is %d", count);
    for (int i = 0; i < count; i++) {
        int64_t handle = plait_ints_at(requests, i);
        if (plait_unlikely(!find(handle) && handle != PLAIT_REQUEST_NULL))
            return refuse_item(handle, i);
    }
    return PLAIT_OK;
}

static void set_empty(struct plait_status *status)
{
    plait_status_fill(status, plait_envelope(0, PLAIT_ANY_SOURCE, PLAIT_ANY_TAG), 0, false);
    if (status)
        status->error = PLAIT_OK;
}

/* Reports a request that is done. `gone` is set if its handle is now the null one. */
PLAIT_INLINE int conclude(struct plait_request *request, enum disposal disposal,
                          struct plait_status *status, bool *gone)
{
    const struct plait_request_class *class = request->class;
    int error = plait_unlikely(class->report) ? class->report(request, status)
                                              : plait_transfer_report(&request->transfer, status);
    if (plait_unlikely(error))
        blame(request, error);
    *gone = disposal == RETIRE && !class->start;
    if (*gone && request != &plait_request_sent) {
        int late_error = plait_request_destroy(request);
        return error ? error : late_error;
    }
    if (disposal == RETIRE && class->start)
        request->active = false;
    return error;
}

/* ---- One request ---- */

PLAIT_INLINE int complete_one(int *handle, enum patience patience, enum disposal disposal,
                              int *flag, struct plait_status *status)
{
    struct plait_request *request = find(*handle);
    if (plait_unlikely(!request || !request->active)) {
        if (!request && *handle != PLAIT_REQUEST_NULL)
            return plait_object_refuse(*handle, PLAIT_KIND_REQUEST, "request");
        *flag = true;
        set_empty(status);
        return PLAIT_OK;
    }
    if (patience == WAIT)
        plait_transfer_wait(&request->transfer);
    else if (!is_done(request))
        plait_progress_test();
    *flag = is_done(request);
    if (!*flag)
        return PLAIT_OK;
    bool gone;
    int error = conclude(request, disposal, status, &gone);
    if (gone)
        *handle = PLAIT_REQUEST_NULL;
    return error;
}

int plait_request_wait(int *request, struct plait_status *status)
{
    int flag;
    return complete_one(request, WAIT, RETIRE, &flag, status);
}

int plait_request_test(int *request, int *flag, struct plait_status *status)
{
    return complete_one(request, TEST, RETIRE, flag, status);
}

int plait_request_get_status(int request, int *flag, struct plait_status *status)
{
    return complete_one(&request, TEST, KEEP, flag, status);
}

/* ---- Any or some ---- */

/* `request` is what active_at gives for `index`. */
PLAIT_INLINE int conclude_item(struct plait_request *request, struct plait_ints requests, int index,
                               enum disposal disposal, struct plait_status *status)
{
    if (!request) {
        set_empty(status);
        return PLAIT_OK;
    }
    bool gone;
    int error = conclude(request, disposal, status, &gone);
    if (gone)
        plait_ints_set(requests, index, PLAIT_REQUEST_NULL);
    return error;
}

enum { NONE_DONE = -1 };

/* The first request that is done, NONE_DONE, or PLAIT_UNDEFINED if none is active. */
PLAIT_INLINE int first_done(int count, struct plait_ints requests)
{
    int found = PLAIT_UNDEFINED;
    for (int i = 0; i < count; i++) {
        const struct plait_request *request = active_at(requests, i);
        if (request && is_done(request))
            return i;
        found = request ? NONE_DONE : found;
    }
    return found;
}

/* A receive from a guest that has left fails once nothing else could end the wait. */
static PLAIT_COLD int fail_if_all_in_vain(int count, struct plait_ints requests)
{
    struct plait_transfer *first = NULL;
    int index = NONE_DONE;
    for (int i = count - 1; i >= 0; i--) {
        struct plait_request *request = active_at(requests, i);
        if (!request)
            continue;
        if (!plait_transfer_is_in_vain(&request->transfer))
            return NONE_DONE;
        first = &request->transfer;
        index = i;
    }
    if (first)
        plait_transfer_wait(first);
    return index;
}

/* While it only spins, and nothing happens, nothing can have changed. */
PLAIT_INLINE bool may_have_news(const struct plait_waiter *waiter)
{
    return waiter->idle_polls == 0 || waiter->idle_polls > plait_progress.spins;
}

static PLAIT_NOINLINE int wait_for_any(int count, struct plait_ints requests)
{
    int found = NONE_DONE;
    for (struct plait_waiter waiter = {0}; found == NONE_DONE;) {
        if (plait_unlikely(plait_failed_peers) && may_have_news(&waiter) &&
            (found = fail_if_all_in_vain(count, requests)) != NONE_DONE)
            break;
        plait_progress_wait_for(&waiter, .kind = PLAIT_WAIT_REQUESTS, .count = count,
                                .requests = requests);
        if (may_have_news(&waiter))
            found = first_done(count, requests);
    }
    return found;
}

/* Programs call a test between small steps of their work, so one in vain must cost little. */
PLAIT_INLINE int await_any(int count, struct plait_ints requests, enum patience patience)
{
    int found = first_done(count, requests);
    if (found != NONE_DONE)
        return found;
    if (patience == WAIT)
        return wait_for_any(count, requests);
    return plait_progress_test() ? first_done(count, requests) : NONE_DONE;
}

PLAIT_INLINE int complete_any(int count, struct plait_ints requests, enum patience patience,
                              enum disposal disposal, int *index, int *flag,
                              struct plait_status *status)
{
    int error = check_array(count, requests);
    if (error)
        return error;
    int found = await_any(count, requests, patience);
    *flag = found != NONE_DONE;
    *index = found >= 0 ? found : PLAIT_UNDEFINED;
    if (found == PLAIT_UNDEFINED)
        set_empty(status);
    if (found < 0)
        return PLAIT_OK;
    return conclude_item(active_at(requests, found), requests, found, disposal, status);
}

/* The error fields are written only if some request failed, and then all of them. */
static PLAIT_COLD int note_error(int so_far, int error, int index, struct plait_status *statuses,
                                 int position)
{
    for (int i = 0; statuses && !so_far && i < position; i++)
        statuses[i].error = PLAIT_OK;
    if (statuses)
        statuses[position].error = error;
    if (error)
        plait_error_describe(PLAIT_ERR_IN_STATUS, "array_of_requests[%d] failed: %s", index,
                             plait_error_text());
    return PLAIT_ERR_IN_STATUS;
}

static int complete_some(int count, struct plait_ints requests, enum patience patience,
                         enum disposal disposal, int *outcount, int *indices,
                         struct plait_status *statuses)
{
    int outcome = check_array(count, requests);
    if (outcome)
        return outcome;
    if (count > 0 && !indices)
        return plait_fail(PLAIT_ERR_ARG, "array_of_indices is NULL, but incount is %d", count);
    plait_progress_poll(); /* so that one busy peer does not hide the others */
    int first = await_any(count, requests, patience), reported = 0;
    for (int i = first; i >= 0 && i < count; i++) {
        struct plait_request *request = active_at(requests, i);
        if (!request || !is_done(request))
            continue;
        int error =
            conclude_item(request, requests, i, disposal, statuses ? &statuses[reported] : NULL);
        if (error || outcome)
            outcome = note_error(outcome, error, i, statuses, reported);
        indices[reported++] = i;
    }
    *outcount = first == PLAIT_UNDEFINED ? PLAIT_UNDEFINED : reported;
    return outcome;
}

int plait_request_waitany(int count, struct plait_ints requests, int *index,
                          struct plait_status *status)
{
    int flag;
    return complete_any(count, requests, WAIT, RETIRE, index, &flag, status);
}

int plait_request_testany(int count, struct plait_ints requests, int *index, int *flag,
                          struct plait_status *status)
{
    /* A copy of the loops for each width, so that neither tests it. */
    if (requests.width == sizeof(int64_t))
        return complete_any(count, (struct plait_ints){requests.data, sizeof(int64_t)}, TEST,
                            RETIRE, index, flag, status);
    return complete_any(count, (struct plait_ints){requests.data, sizeof(int32_t)}, TEST, RETIRE,
                        index, flag, status);
}

int plait_request_get_status_any(int count, struct plait_ints requests, int *index, int *flag,
                                 struct plait_status *status)
{
    return complete_any(count, requests, TEST, KEEP, index, flag, status);
}

int plait_request_waitsome(int incount, struct plait_ints requests, int *outcount, int *indices,
                           struct plait_status *statuses)
{
    return complete_some(incount, requests, WAIT, RETIRE, outcount, indices, statuses);
}

int plait_request_testsome(int incount, struct plait_ints requests, int *outcount, int *indices,
                           struct plait_status *statuses)
{
    return complete_some(incount, requests, TEST, RETIRE, outcount, indices, statuses);
}

int plait_request_get_status_some(int incount, struct plait_ints requests, int *outcount,
                                  int *indices, struct plait_status *statuses)
{
    return complete_some(incount, requests, TEST, KEEP, outcount, indices, statuses);
}

/* ---- All ---- */

static PLAIT_NOINLINE void await_item(struct plait_request *request, bool is_last)
{
    request->transfer.awaited = is_last;
    plait_transfer_warm(&request->transfer);
    for (struct plait_waiter waiter = {0}; !is_done(request);)
        if (plait_unlikely(plait_failed_peers) && plait_transfer_is_in_vain(&request->transfer))
            plait_transfer_wait(&request->transfer);
        else
            plait_progress_wait_for(&waiter, .kind = PLAIT_WAIT_TRANSFER,
                                    .transfer = &request->transfer);
}

/* Concludes each request as soon as it is done, while the later ones are still on their way. */
static int conclude_all(int first, int count, struct plait_ints requests, enum disposal disposal,
                        struct plait_status *statuses)
{
    int outcome = PLAIT_OK;
    for (int i = first; i < count; i++) {
        struct plait_request *request = active_at(requests, i);
        if (request && !is_done(request))
            await_item(request, i == count - 1);
        int error = conclude_item(request, requests, i, disposal, statuses ? &statuses[i] : NULL);
        if (plait_unlikely(error || outcome))
            outcome = note_error(outcome, error, i, statuses, i);
    }
    return outcome;
}

/* Retires the leading requests that are plain sends and receives and end well; gives their number.
 * It does what conclude_all would, in a third of the instructions. */
PLAIT_INLINE int retire_plain(int count, struct plait_ints requests, struct plait_status *statuses)
{
    int i = 0;
    for (; i < count; i++) {
        struct plait_request *request = find(plait_ints_at(requests, i));
        bool shared = request == &plait_request_sent;
        if (plait_unlikely(!request || (!shared && !request->class->is_plain)))
            break;
        if (plait_unlikely(!is_done(request)))
            await_item(request, i == count - 1);
        if (plait_unlikely(request->transfer.error))
            break;
        if (statuses)
            plait_transfer_report(&request->transfer, &statuses[i]);
        if (!shared)
            plait_request_destroy_plain(request);
        plait_ints_set(requests, i, PLAIT_REQUEST_NULL);
    }
    return i;
}

PLAIT_INLINE int wait_all(int count, struct plait_ints requests, struct plait_status *statuses)
{
    int error = check_array(count, requests);
    if (error)
        return error;
    int retired = retire_plain(count, requests, statuses);
    return retired == count ? PLAIT_OK : conclude_all(retired, count, requests, RETIRE, statuses);
}

int plait_request_waitall(int count, struct plait_ints requests, struct plait_status *statuses)
{
    /* A copy of the loops for each width, so that neither tests it. */
    if (requests.width == sizeof(int64_t))
        return wait_all(count, (struct plait_ints){requests.data, sizeof(int64_t)}, statuses);
    return wait_all(count, (struct plait_ints){requests.data, sizeof(int32_t)}, statuses);
}

static bool all_done(int count, struct plait_ints requests)
{
    for (int i = count - 1; i >= 0; i--) {
        const struct plait_request *request = active_at(requests, i);
        if (request && !is_done(request))
            return false;
    }
    return true;
}

static int test_all(int count, struct plait_ints requests, enum disposal disposal, int *flag,
                    struct plait_status *statuses)
{
    int error = check_array(count, requests);
    if (error)
        return error;
    if (!all_done(count, requests))
        plait_progress_test();
    *flag = all_done(count, requests);
    return *flag ? conclude_all(0, count, requests, disposal, statuses) : PLAIT_OK;
}

int plait_request_testall(int count, struct plait_ints requests, int *flag,
                          struct plait_status *statuses)
{
    return test_all(count, requests, RETIRE, flag, statuses);
}

int plait_request_get_status_all(int count, struct plait_ints requests, int *flag,
                                 struct plait_status *statuses)
{
    return test_all(count, requests, KEEP, flag, statuses);
}

/* ---- Starting, cancelling and freeing ---- */

static int start(int64_t handle)
{
    struct plait_request *request = find(handle);
    if (!request)
        return plait_object_refuse(handle, PLAIT_KIND_REQUEST, "request");
    if (!request->class->start)
        return blame(request, plait_fail(PLAIT_ERR_REQUEST,
                                         "request is %s; only a persistent request can be started",
                                         request->class->noun));
    if (request->active)
        return blame(request, plait_fail(PLAIT_ERR_REQUEST,
                                         "request is %s that is still active; complete it first",
                                         request->class->noun));
    plait_transfer_reset(&request->transfer);
    request->active = true;
    int error = request->class->start(request);
    if (error)
        request->active = false;
    return error ? blame(request, error) : PLAIT_OK;
}

int plait_request_start(int *request)
{
    return start(*request);
}

int plait_request_startall(int count, struct plait_ints requests)
{
    int error = check_array(count, requests);
    for (int i = 0; i < count && !error; i++) {
        error = start(plait_ints_at(requests, i));
        if (error)
            plait_error_describe(error, "array_of_requests[%d]: %s", i, plait_error_text());
    }
    return error;
}

static int refuse_while_active(const struct plait_request *request, const char *action)
{
    return blame(request,
                 plait_fail(PLAIT_ERR_REQUEST, "request is %s, which cannot be %s; wait for it",
                            request->class->noun, action));
}

int plait_request_cancel(int *handle)
{
    struct plait_request *request = find(*handle);
    if (!request)
        return plait_object_refuse(*handle, PLAIT_KIND_REQUEST, "request");
    if (!request->active)
        return blame(request, plait_fail(PLAIT_ERR_REQUEST,
                                         "request is %s that is not active; start it first",
                                         request->class->noun));
    if (request->class->must_complete)
        return refuse_while_active(request, "cancelled");
    return request->class->cancel ? request->class->cancel(request) : PLAIT_OK;
}

int plait_request_free(int *handle)
{
    struct plait_request *request = find(*handle);
    if (!request)
        return plait_object_refuse(*handle, PLAIT_KIND_REQUEST, "request");
    if (request->active && request->class->must_complete &&
        !plait_transfer_is_done(&request->transfer))
        return refuse_while_active(request, "freed while it is active");
    *handle = PLAIT_REQUEST_NULL;
    return plait_request_abandon(request);
}
