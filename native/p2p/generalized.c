#include "p2p/generalized.h"

#include <stdlib.h>

#include "p2p/request.h"

static int describe(int error, const char *callback)
{
    if (error)
        plait_error_describe(error, "the request's %s returned %d", callback, error);
    return error;
}

static int report(struct plait_request *request, struct plait_status *status)
{
    const struct plait_generalized_callbacks *callbacks = request->state;
    struct plait_status ignored = {0};
    struct plait_status *given = status ? status : &ignored;
    int error_field = given->error;
    plait_transfer_report(&request->transfer, given);
    int error = callbacks->query(callbacks->state, given);
    given->error = error_field;
    return describe(error, "query_fn");
}

static int cancel(struct plait_request *request)
{
    const struct plait_generalized_callbacks *callbacks = request->state;
    bool complete = plait_transfer_is_done(&request->transfer);
    return describe(callbacks->cancel(callbacks->state, complete), "cancel_fn");
}

static int release(struct plait_request *request)
{
    struct plait_generalized_callbacks *callbacks = request->state;
    int error = describe(callbacks->free(callbacks->state), "free_fn");
    if (callbacks->destroy)
        callbacks->destroy(callbacks->state);
    free(callbacks);
    return error;
}

static const struct plait_request_class generalized = {
    .noun = "a generalised request", .cancel = cancel, .report = report, .release = release};

int plait_generalized_start(const struct plait_generalized_callbacks *callbacks, int *handle)
{
    if (plait_phase != PLAIT_PHASE_RUNNING)
        return plait_fail(PLAIT_ERR_OTHER, "MPI is not running; call MPI_Init first");
    struct plait_generalized_callbacks *copy = malloc(sizeof *copy);
    struct plait_request *request = copy ? plait_request_create(&generalized, NULL, NULL) : NULL;
    if (!request) {
        free(copy);
        return plait_fail(PLAIT_ERR_NO_MEM, "no memory for a generalised request");
    }
    *copy = *callbacks;
    request->state = copy;
    request->transfer.stage = PLAIT_STAGE_ELSEWHERE;
    *handle = request->object.index;
    return PLAIT_OK;
}

int plait_generalized_complete(int handle)
{
    struct plait_request *request = plait_object_find(handle, PLAIT_KIND_REQUEST);
    if (!request)
        return plait_object_refuse(handle, PLAIT_KIND_REQUEST, "request");
    if (request->class != &generalized)
        return plait_fail(PLAIT_ERR_REQUEST, "request is %s; it must come from MPI_Grequest_start",
                          request->class->noun);
    if (plait_transfer_is_done(&request->transfer))
        return plait_fail(PLAIT_ERR_REQUEST, "request %#x is already complete", (unsigned)handle);
    plait_transfer_finish(&request->transfer);
    return PLAIT_OK;
}
