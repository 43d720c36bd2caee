#include "comm/errhandler.h"

#include <stdio.h>

#include "comm/argument.h"
#include "comm/error_code.h"
#include "runtime/client/client.h"

static struct plait_errhandler errors_are_fatal, errors_abort, errors_return;

__attribute__((constructor)) static void predefine_handlers(void)
{
    plait_object_predefine(&errors_are_fatal.object, PLAIT_KIND_ERRHANDLER, PLAIT_ERRORS_ARE_FATAL);
    plait_object_predefine(&errors_abort.object, PLAIT_KIND_ERRHANDLER, PLAIT_ERRORS_ABORT);
    plait_object_predefine(&errors_return.object, PLAIT_KIND_ERRHANDLER, PLAIT_ERRORS_RETURN);
}

static void destroy_handler(struct plait_object *object)
{
    struct plait_errhandler *handler = plait_container_of(object, struct plait_errhandler, object);
    if (handler->callback.destroy)
        handler->callback.destroy(handler->callback.state);
    free(handler);
}

int plait_comm_create_errhandler(const struct plait_errhandler_callback *callback,
                                 struct plait_errhandler **errhandler)
{
    if (!callback->call)
        return plait_fail(PLAIT_ERR_ARG, "comm_errhandler_fn is NULL; it must be a function");
    struct plait_errhandler *handler = plait_allocate(1, sizeof *handler, "an error handler");
    if (!handler)
        return PLAIT_ERR_NO_MEM;
    handler->callback = *callback;
    int error = plait_object_register(&handler->object, PLAIT_KIND_ERRHANDLER, destroy_handler);
    if (error) {
        free(handler);
        return error;
    }
    plait_object_give(&handler->object);
    *errhandler = handler;
    return PLAIT_OK;
}

int plait_comm_set_errhandler(struct plait_comm *comm, struct plait_errhandler *errhandler)
{
    struct plait_errhandler *old = comm->errhandler;
    plait_object_retain(&errhandler->object);
    comm->errhandler = errhandler;
    plait_object_release(&old->object);
    return PLAIT_OK;
}

int plait_comm_get_errhandler(struct plait_comm *comm, struct plait_errhandler **errhandler)
{
    plait_object_retain(&comm->errhandler->object);
    plait_object_give(&comm->errhandler->object);
    *errhandler = comm->errhandler;
    return PLAIT_OK;
}

/* Predefined handlers are accepted, since MPI_Comm_get_errhandler returns them. */
int plait_errhandler_free(struct plait_errhandler **errhandler)
{
    struct plait_object *object = &(*errhandler)->object;
    int error = plait_object_is_predefined(object) ? PLAIT_OK
                                                   : plait_object_free_handle(object, "errhandler");
    if (!error)
        *errhandler = NULL;
    return error;
}

static _Noreturn void end_job(int code)
{
    char cause[PLAIT_MAX_ERROR_STRING + 64];
    const char *name = plait_error_name(code);
    if (name)
        snprintf(cause, sizeof cause, "failed in %s (%s)", plait_error_text(), name);
    else
        snprintf(cause, sizeof cause, "failed in %s (error code %d)", plait_error_text(), code);
    plait_client_abort(name && code > 0 && code <= UINT8_MAX ? code : 1, cause);
}

static void run_handler(struct plait_comm *comm, int code)
{
    struct plait_errhandler *handler = comm ? comm->errhandler : &errors_are_fatal;
    if (handler == &errors_return)
        return;
    if (!comm || !handler->callback.call)
        end_job(code);
    /* The handler may replace itself. */
    plait_object_retain(&handler->object);
    handler->callback.call(handler->callback.state, comm->object.index, &code);
    plait_object_release(&handler->object);
}

int plait_comm_call_errhandler(struct plait_comm *comm, int errorcode)
{
    /* A library that passes on the fault that it has just met keeps the description. */
    if (errorcode != plait_error_last_class() || errorcode == PLAIT_OK)
        plait_error_describe(errorcode, "MPI_Comm_call_errhandler: %s",
                             plait_error_meaning(errorcode));
    run_handler(comm, errorcode);
    return PLAIT_OK;
}

int plait_errhandler_raise(struct plait_comm *comm, const char *procedure, int error)
{
    plait_error_describe(error, "%s: %s", procedure,
                         error == plait_error_last_class() ? plait_error_text()
                                                           : plait_error_meaning(error));
    struct plait_object *blamed = plait_object_take_blame();
    if (blamed && blamed->kind == PLAIT_KIND_COMM)
        comm = plait_container_of(blamed, struct plait_comm, object);
    if (!comm)
        comm = plait_comm_find(PLAIT_COMM_SELF);
    run_handler(plait_phase == PLAIT_PHASE_RUNNING ? comm : NULL, error);
    if (blamed)
        plait_object_release(blamed);
    return error;
}
