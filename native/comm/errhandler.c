#include "comm/errhandler.h"

#include <stdio.h>

#include "comm/argument.h"
#include "comm/error_code.h"
#include "runtime/client/client.h"

static struct plait_errhandler errors_are_fatal, errors_abort, errors_return;

/* MPI_FILE_NULL is in no table, so that no procedure takes it for a file. */
static struct plait_errhandler_owner null_file = {
    .object = {.index = PLAIT_FILE_NULL, .kind = PLAIT_KIND_FILE}};

static const struct {
    const char *name;
    int null;
} owners[] = {
    [PLAIT_KIND_COMM] = {"Comm", PLAIT_COMM_NULL},
    [PLAIT_KIND_FILE] = {"File", PLAIT_FILE_NULL},
    [PLAIT_KIND_SESSION] = {"Session", PLAIT_SESSION_NULL},
    [PLAIT_KIND_WIN] = {"Win", PLAIT_WIN_NULL},
};

__attribute__((constructor)) static void predefine_handlers(void)
{
    plait_object_predefine(&errors_are_fatal.object, PLAIT_KIND_ERRHANDLER, PLAIT_ERRORS_ARE_FATAL);
    plait_object_predefine(&errors_abort.object, PLAIT_KIND_ERRHANDLER, PLAIT_ERRORS_ABORT);
    plait_object_predefine(&errors_return.object, PLAIT_KIND_ERRHANDLER, PLAIT_ERRORS_RETURN);
    plait_errhandler_adopt(&null_file.object, &errors_return);
}

static void destroy_handler(struct plait_object *object)
{
    struct plait_errhandler *handler = plait_container_of(object, struct plait_errhandler, object);
    if (handler->callback.destroy)
        handler->callback.destroy(handler->callback.state);
    free(handler);
}

int plait_errhandler_create(enum plait_kind kind, const struct plait_errhandler_callback *callback,
                            struct plait_errhandler **errhandler)
{
    if (!callback->call)
        return plait_fail(PLAIT_ERR_ARG, "the handler is NULL; it must be a function");
    struct plait_errhandler *handler = plait_allocate(1, sizeof *handler, "an error handler");
    if (!handler)
        return PLAIT_ERR_NO_MEM;
    handler->serves = kind;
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

int plait_comm_create_errhandler(const struct plait_errhandler_callback *callback,
                                 struct plait_errhandler **errhandler)
{
    return plait_errhandler_create(PLAIT_KIND_COMM, callback, errhandler);
}

static struct plait_errhandler **slot_of(struct plait_object *owner)
{
    if (owner->kind == PLAIT_KIND_COMM)
        return &plait_container_of(owner, struct plait_comm, object)->errhandler;
    return &plait_container_of(owner, struct plait_errhandler_owner, object)->errhandler;
}

int plait_errhandler_check(const struct plait_errhandler *errhandler, enum plait_kind kind)
{
    if (!errhandler || errhandler->serves == PLAIT_KIND_NONE || errhandler->serves == kind)
        return PLAIT_OK;
    return plait_fail(PLAIT_ERR_ERRHANDLER,
                      "errhandler is from MPI_%s_create_errhandler; it must be predefined or from "
                      "MPI_%s_create_errhandler",
                      owners[errhandler->serves].name, owners[kind].name);
}

int plait_errhandler_adopt(struct plait_object *owner, struct plait_errhandler *errhandler)
{
    int error = plait_errhandler_check(errhandler, owner->kind);
    if (error)
        return error;
    if (!errhandler)
        errhandler = owner->kind == PLAIT_KIND_FILE ? null_file.errhandler : &errors_are_fatal;
    struct plait_errhandler *old = *slot_of(owner);
    plait_object_retain(&errhandler->object);
    *slot_of(owner) = errhandler;
    if (old)
        plait_object_release(&old->object);
    return PLAIT_OK;
}

void plait_errhandler_drop(struct plait_object *owner)
{
    struct plait_errhandler **slot = slot_of(owner);
    if (*slot)
        plait_object_release(&(*slot)->object);
    *slot = NULL;
}

static int get_handler(struct plait_object *owner, struct plait_errhandler **errhandler)
{
    *errhandler = *slot_of(owner);
    plait_object_retain(&(*errhandler)->object);
    plait_object_give(&(*errhandler)->object);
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

/* Gives the code as the handler left it. */
static int run_handler(struct plait_errhandler *handler, int handle, int code)
{
    if (handler != &errors_return && (!handler || !handler->callback.call))
        end_job(code);
    if (code == PLAIT_ERR_PROC_ABORTED || code == PLAIT_ERR_SPAWN || code == PLAIT_ERR_IN_STATUS)
        plait_client_cope();
    if (handler == &errors_return)
        return code;
    /* The handler may replace itself. */
    plait_object_retain(&handler->object);
    handler->callback.call(handler->callback.state, handle, &code);
    plait_object_release(&handler->object);
    return code;
}

static int call_handler(struct plait_object *owner, int code)
{
    /* A library that passes on the fault that it has just met keeps the description. */
    if (code != plait_error_last_class() || code == PLAIT_OK)
        plait_error_describe(code, "MPI_%s_call_errhandler: %s", owners[owner->kind].name,
                             plait_error_meaning(code));
    run_handler(*slot_of(owner), owner->index, code);
    return PLAIT_OK;
}

static struct plait_object *file_object(struct plait_file *file)
{
    return file ? (struct plait_object *)file : &null_file.object;
}

int plait_comm_set_errhandler(struct plait_comm *comm, struct plait_errhandler *errhandler)
{
    return plait_errhandler_adopt(&comm->object, errhandler);
}

int plait_comm_get_errhandler(struct plait_comm *comm, struct plait_errhandler **errhandler)
{
    return get_handler(&comm->object, errhandler);
}

int plait_comm_call_errhandler(struct plait_comm *comm, int errorcode)
{
    return call_handler(&comm->object, errorcode);
}

int plait_win_set_errhandler(struct plait_win *win, struct plait_errhandler *errhandler)
{
    return plait_errhandler_adopt((struct plait_object *)win, errhandler);
}

int plait_win_get_errhandler(struct plait_win *win, struct plait_errhandler **errhandler)
{
    return get_handler((struct plait_object *)win, errhandler);
}

int plait_win_call_errhandler(struct plait_win *win, int errorcode)
{
    return call_handler((struct plait_object *)win, errorcode);
}

int plait_session_set_errhandler(struct plait_session *session, struct plait_errhandler *errhandler)
{
    return plait_errhandler_adopt((struct plait_object *)session, errhandler);
}

int plait_session_get_errhandler(struct plait_session *session,
                                 struct plait_errhandler **errhandler)
{
    return get_handler((struct plait_object *)session, errhandler);
}

int plait_session_call_errhandler(struct plait_session *session, int errorcode)
{
    return call_handler((struct plait_object *)session, errorcode);
}

int plait_file_set_errhandler(struct plait_file *file, struct plait_errhandler *errhandler)
{
    return plait_errhandler_adopt(file_object(file), errhandler);
}

int plait_file_get_errhandler(struct plait_file *file, struct plait_errhandler **errhandler)
{
    return get_handler(file_object(file), errhandler);
}

int plait_file_call_errhandler(struct plait_file *file, int errorcode)
{
    return call_handler(file_object(file), errorcode);
}

static bool is_comm(const struct plait_object *object)
{
    return object && object->kind == PLAIT_KIND_COMM;
}

/* Who hears of a fault, or NULL if it is fatal. The communicators that a window or file uses
 * for a call do not take the fault from it. */
static struct plait_object *choose_hearer(struct plait_object *argument,
                                          struct plait_object *blamed)
{
    struct plait_object *hearer = argument;
    if (blamed && (!is_comm(blamed) || !argument || is_comm(argument)))
        hearer = blamed;
    if (!hearer)
        hearer = plait_object_find(PLAIT_COMM_SELF, PLAIT_KIND_COMM);
    if (!is_comm(hearer))
        return hearer;
    struct plait_object *owner = plait_container_of(hearer, struct plait_comm, object)->owner;
    if (owner)
        return owner;
    return plait_phase == PLAIT_PHASE_RUNNING ? hearer : NULL;
}

static int raise_on(struct plait_object *argument, const char *procedure, int error)
{
    plait_error_describe(error, "%s: %s", procedure,
                         error == plait_error_last_class() ? plait_error_text()
                                                           : plait_error_meaning(error));
    struct plait_object *blamed = plait_object_take_blame();
    struct plait_object *hearer = choose_hearer(argument, blamed);
    if (!hearer)
        end_job(error);
    if (hearer->kind == PLAIT_KIND_ERRHANDLER) {
        struct plait_errhandler *handler =
            plait_container_of(hearer, struct plait_errhandler, object);
        error = run_handler(handler, owners[handler->serves].null, error);
    } else {
        error = run_handler(*slot_of(hearer), hearer->index, error);
    }
    if (blamed)
        plait_object_release(blamed);
    return error;
}

int plait_errhandler_raise(struct plait_comm *comm, const char *procedure, int error)
{
    return raise_on(comm ? &comm->object : NULL, procedure, error);
}

int plait_errhandler_raise_on(enum plait_kind kind, int64_t handle, const char *procedure,
                              int error)
{
    void *object = plait_object_find(handle, kind);
    return raise_on(kind == PLAIT_KIND_FILE ? file_object(object) : object, procedure, error);
}
