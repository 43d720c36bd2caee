/* Error handlers of communicators, windows, files and sessions. */
#include "java/jni/errhandler.h"

/* A local reference to the mpi.Errhandler that the engine chose for this thread's fault. */
static _Thread_local jobject chosen;

static void choose(void *handler, int handle, int *code)
{
    (void)handle, (void)code;
    JNIEnv *env = plait_java_env();
    chosen = (*env)->NewLocalRef(env, handler);
}

void plait_java_run_errhandler(JNIEnv *env, jthrowable exception)
{
    jobject handler = chosen;
    chosen = NULL;
    if (handler && exception)
        (*env)->CallVoidMethod(env, handler, plait_java.errhandler_hear, exception);
}

struct plait_errhandler *plait_java_errhandler(struct java_call *call, enum plait_kind kind,
                                               int handle, jobject own)
{
    if (!own)
        return java_find(call, handle, PLAIT_KIND_ERRHANDLER, "errhandler");
    if (call->error)
        return NULL;
    struct plait_errhandler *made = NULL;
    struct plait_errhandler_callback callback = {choose, (*call->env)->NewGlobalRef(call->env, own),
                                                 plait_java_forget};
    call->error = callback.state
                      ? plait_errhandler_create(kind, &callback, &made)
                      : plait_fail(PLAIT_ERR_NO_MEM, "no memory to keep track of errhandler");
    if (call->error)
        plait_java_forget(callback.state);
    return made;
}

void plait_java_errhandler_done(struct plait_errhandler *errhandler, jobject own)
{
    if (own && errhandler)
        plait_errhandler_free(&errhandler);
}

int plait_java_throw_on_errors(struct plait_object *owner)
{
    return plait_errhandler_adopt(owner,
                                  plait_object_find(PLAIT_ERRORS_RETURN, PLAIT_KIND_ERRHANDLER));
}

/* Runs MPI_Comm_VERB, or its twin for another kind. */
#define RUN_BY_KIND(call, kind, verb, ...)                                                          \
    ((kind) == mpi_Native_COMM  ? JAVA_RUN(call, "MPI_Comm_" #verb, plait_comm_##verb(__VA_ARGS__)) \
     : (kind) == mpi_Native_WIN ? JAVA_RUN(call, "MPI_Win_" #verb, plait_win_##verb(__VA_ARGS__))   \
     : (kind) == mpi_Native_FILE                                                                    \
         ? JAVA_RUN(call, "MPI_File_" #verb, plait_file_##verb(__VA_ARGS__))                        \
         : JAVA_RUN(call, "MPI_Session_" #verb, plait_session_##verb(__VA_ARGS__)))

JAVA_NATIVE(void, errhandlerSet, jint kind, jint handle, jint predefined, jobject own)
{
    struct java_call call;
    void *object = plait_java_begin_with(&call, env, JAVA_RUNNING, kind, handle);
    struct plait_errhandler *errhandler =
        plait_java_errhandler(&call, plait_java_kind(kind), predefined, own);
    RUN_BY_KIND(&call, kind, set_errhandler, object, errhandler);
    plait_java_errhandler_done(errhandler, own);
    java_end(&call, 0);
}

/* A predefined handler comes as an array of one int. */
JAVA_NATIVE(jobject, errhandlerGet, jint kind, jint handle)
{
    struct java_call call;
    void *object = plait_java_begin_with(&call, env, JAVA_RUNNING, kind, handle);
    struct plait_errhandler *errhandler = NULL;
    RUN_BY_KIND(&call, kind, get_errhandler, object, &errhandler);
    jint found = JAVA_HANDLE(errhandler, PLAIT_ERRHANDLER_NULL);
    jobject result = errhandler && errhandler->callback.call == choose
                         ? (*env)->NewLocalRef(env, errhandler->callback.state)
                         : NULL;
    if (errhandler)
        plait_errhandler_free(&errhandler);
    java_end(&call, 0);
    if (result || call.error)
        return result;
    result = (*env)->NewIntArray(env, 1);
    if (result)
        (*env)->SetIntArrayRegion(env, result, 0, 1, &found);
    return result;
}

JAVA_NATIVE(void, errhandlerCall, jint kind, jint handle, jint errorcode)
{
    struct java_call call;
    void *object = plait_java_begin_with(&call, env, JAVA_RUNNING, kind, handle);
    RUN_BY_KIND(&call, kind, call_errhandler, object, errorcode);
    java_end(&call, 0);
    if (chosen)
        plait_java_run_errhandler(env, plait_java_exception(env, errorcode, plait_error_text()));
}
