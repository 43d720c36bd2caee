/* Windows, and one-sided operations. */
#include "comm/attribute.h"
#include "java/jni/errhandler.h"
#include "java/jni/view.h"
#include "rma/rma.h"

static struct plait_win *begin_on_win(struct java_call *call, JNIEnv *env, int handle)
{
    return plait_java_begin_with(call, env, JAVA_PROGRESS, mpi_Native_WIN, handle);
}

static struct plait_memory *memory_at(jlong held)
{
    return (struct plait_memory *)(uintptr_t)held;
}

/* Keeps a direct view's memory valid until memoryRelease. */
JAVA_NATIVE(jlong, memoryHold, jobject view)
{
    struct java_call call;
    struct java_view buffer;
    java_begin(&call, env, JAVA_RUNNING);
    call.procedure = "a window's memory";
    plait_java_view_read(&call, &buffer, view, JAVA_KEPT);
    struct plait_memory *memory = call.error ? NULL : buffer.view.memory;
    if (memory)
        plait_memory_retain(memory);
    java_view_close(&call, &buffer, 0);
    java_end(&call, 0);
    return (jlong)(uintptr_t)memory;
}

JAVA_NATIVE(void, memoryRelease, jlong held)
{
    plait_java_release_aside(memory_at(held));
}

JAVA_NATIVE(jint, winCreate, jint flavor, jlong base, jlong size, jlong disp_unit, jint hints,
            jint handle)
{
    struct java_call call;
    struct plait_comm *comm = java_begin_on(&call, env, JAVA_PROGRESS, handle);
    struct plait_info *info = java_hints(&call, hints);
    struct plait_win *win = NULL;
    void *address = (void *)(uintptr_t)base;
    if (flavor == PLAIT_WIN_FLAVOR_CREATE)
        JAVA_RUN(&call, "MPI_Win_create",
                 plait_win_create(address, size, disp_unit, info, comm, &win));
    else if (flavor == PLAIT_WIN_FLAVOR_ALLOCATE)
        JAVA_RUN(&call, "MPI_Win_allocate",
                 plait_win_allocate(size, disp_unit, info, comm, (void *)&address, &win));
    else if (flavor == PLAIT_WIN_FLAVOR_SHARED)
        JAVA_RUN(&call, "MPI_Win_allocate_shared",
                 plait_win_allocate_shared(size, disp_unit, info, comm, (void *)&address, &win));
    else
        JAVA_RUN(&call, "MPI_Win_create_dynamic", plait_win_create_dynamic(info, comm, &win));
    if (win)
        plait_win_allow_requests_anywhere(win);
    struct plait_object *made = (struct plait_object *)win;
    JAVA_RUN(&call, call.procedure, plait_java_throw_on_errors(made));
    return java_end(&call, made ? made->index : PLAIT_WIN_NULL);
}

/* Gives a rank's address and size, and the window's memory, which the caller has to release. */
JAVA_NATIVE(void, winShare, jint handle, jint rank, jlongArray out)
{
    struct java_call call;
    struct plait_win *win = begin_on_win(&call, env, handle);
    struct plait_memory *memory = NULL;
    int64_t size = 0, disp_unit;
    void *address = NULL;
    if (!JAVA_RUN(&call, "MPI_Win_shared_query",
                  plait_win_shared_query(win, rank, &size, &disp_unit, (void *)&address)))
        memory = plait_win_memory(win);
    if (memory)
        plait_memory_retain(memory);
    jlong results[] = {(jlong)(uintptr_t)address, memory ? size : 0, (jlong)(uintptr_t)memory};
    (*env)->SetLongArrayRegion(env, out, 0, plait_countof(results), results);
    java_end(&call, 0);
}

JAVA_NATIVE(jobject, bufferAt, jlong address, jint length)
{
    return (*env)->NewDirectByteBuffer(env, (void *)(uintptr_t)address, length);
}

JAVA_NATIVE(void, winAttach, jint handle, jboolean attach, jlong base, jlong size)
{
    struct java_call call;
    struct plait_win *win = begin_on_win(&call, env, handle);
    void *address = (void *)(uintptr_t)base;
    if (attach)
        JAVA_RUN(&call, "MPI_Win_attach", plait_win_attach(win, address, size));
    else
        JAVA_RUN(&call, "MPI_Win_detach", plait_win_detach(win, address));
    java_end(&call, 0);
}

/* The procedures that take a window, a rank or another handle, and numbers. */
JAVA_NATIVE(jint, winControl, jint procedure, jint handle, jint whom, jint assertion,
            jint lock_type)
{
    struct java_call call;
    struct plait_win *win = begin_on_win(&call, env, handle);
    struct plait_group *group = NULL;
    struct plait_info *info = NULL;
    int result = PLAIT_WIN_NULL;
    if (procedure == mpi_Native_WIN_POST || procedure == mpi_Native_WIN_START)
        group = java_hold(&call, whom, PLAIT_KIND_GROUP, "group");
    switch (procedure) {
    case mpi_Native_WIN_FENCE:
        JAVA_RUN(&call, "MPI_Win_fence", plait_win_fence(assertion, win));
        break;
    case mpi_Native_WIN_POST:
        JAVA_RUN(&call, "MPI_Win_post", plait_win_post(group, assertion, win));
        break;
    case mpi_Native_WIN_START:
        JAVA_RUN(&call, "MPI_Win_start", plait_win_start(group, assertion, win));
        break;
    case mpi_Native_WIN_COMPLETE:
        JAVA_RUN(&call, "MPI_Win_complete", plait_win_complete(win));
        break;
    case mpi_Native_WIN_WAIT:
        JAVA_RUN(&call, "MPI_Win_wait", plait_win_wait(win));
        break;
    case mpi_Native_WIN_TEST:
        JAVA_RUN(&call, "MPI_Win_test", plait_win_test(win, &result));
        break;
    case mpi_Native_WIN_LOCK:
        JAVA_RUN(&call, "MPI_Win_lock", plait_win_lock(lock_type, whom, assertion, win));
        break;
    case mpi_Native_WIN_UNLOCK:
        JAVA_RUN(&call, "MPI_Win_unlock", plait_win_unlock(whom, win));
        break;
    case mpi_Native_WIN_LOCK_ALL:
        JAVA_RUN(&call, "MPI_Win_lock_all", plait_win_lock_all(assertion, win));
        break;
    case mpi_Native_WIN_UNLOCK_ALL:
        JAVA_RUN(&call, "MPI_Win_unlock_all", plait_win_unlock_all(win));
        break;
    case mpi_Native_WIN_FLUSH:
        JAVA_RUN(&call, "MPI_Win_flush", plait_win_flush(whom, win));
        break;
    case mpi_Native_WIN_FLUSH_ALL:
        JAVA_RUN(&call, "MPI_Win_flush_all", plait_win_flush_all(win));
        break;
    case mpi_Native_WIN_FLUSH_LOCAL:
        JAVA_RUN(&call, "MPI_Win_flush_local", plait_win_flush_local(whom, win));
        break;
    case mpi_Native_WIN_FLUSH_LOCAL_ALL:
        JAVA_RUN(&call, "MPI_Win_flush_local_all", plait_win_flush_local_all(win));
        break;
    case mpi_Native_WIN_SYNC:
        JAVA_RUN(&call, "MPI_Win_sync", plait_win_sync(win));
        break;
    case mpi_Native_WIN_GET_GROUP:
        JAVA_RUN(&call, "MPI_Win_get_group", plait_win_get_group(win, &group));
        result = JAVA_HANDLE(group, PLAIT_GROUP_NULL);
        break;
    case mpi_Native_WIN_GET_INFO:
        JAVA_RUN(&call, "MPI_Win_get_info", plait_win_get_info(win, &info));
        result = JAVA_HANDLE(info, PLAIT_INFO_NULL);
        break;
    case mpi_Native_WIN_SET_INFO:
        info = java_hints(&call, whom);
        JAVA_RUN(&call, "MPI_Win_set_info", plait_win_set_info(win, info));
        break;
    default:
        JAVA_RUN(&call, "MPI_Win_free", plait_win_free(&win));
    }
    return java_end(&call, result);
}

struct target {
    int rank;
    int64_t disp, count;
    struct plait_datatype *type;
};

enum { ORIGIN, RESULT, COMPARE, VIEWS };

static int operate(int procedure, const struct java_view *views, const struct target *at,
                   struct plait_op *op, struct plait_win *win, int *request)
{
    const struct plait_view *origin = &views[ORIGIN].view, *result = &views[RESULT].view;
    switch (procedure) {
    case mpi_Native_PUT:
        return plait_rma_put(origin, at->rank, at->disp, at->count, at->type, win, request);
    case mpi_Native_GET:
        return plait_rma_get(origin, at->rank, at->disp, at->count, at->type, win, request);
    case mpi_Native_ACCUMULATE:
        return plait_rma_accumulate(origin, at->rank, at->disp, at->count, at->type, op, win,
                                    request);
    case mpi_Native_GET_ACCUMULATE:
        return plait_rma_get_accumulate(origin, result, at->rank, at->disp, at->count, at->type, op,
                                        win, request);
    case mpi_Native_FETCH_AND_OP:
        return plait_rma_fetch_and_op(origin, result, at->rank, at->disp, op, win);
    default:
        return plait_rma_compare_and_swap(origin, &views[COMPARE].view, result, at->rank, at->disp,
                                          win);
    }
}

/* The views that a procedure does not have are null. */
JAVA_NATIVE(jint, winAccess, jint procedure, jboolean with_request, jobject origin, jobject result,
            jobject compare, jint rank, jlong disp, jlong count, jint type, jint op_handle,
            jint handle)
{
    static const char *const names[][2] = {
        [mpi_Native_PUT] = {"MPI_Put", "MPI_Rput"},
        [mpi_Native_GET] = {"MPI_Get", "MPI_Rget"},
        [mpi_Native_ACCUMULATE] = {"MPI_Accumulate", "MPI_Raccumulate"},
        [mpi_Native_GET_ACCUMULATE] = {"MPI_Get_accumulate", "MPI_Rget_accumulate"},
        [mpi_Native_FETCH_AND_OP] = {"MPI_Fetch_and_op"},
        [mpi_Native_COMPARE_AND_SWAP] = {"MPI_Compare_and_swap"},
    };
    struct java_call call;
    struct java_view views[VIEWS];
    jobject given[VIEWS] = {origin, result, compare};
    struct plait_win *win = begin_on_win(&call, env, handle);
    struct target at = {rank, disp, count,
                        java_hold(&call, type, PLAIT_KIND_DATATYPE, "target_datatype")};
    struct plait_op *op = NULL;
    if (procedure >= mpi_Native_ACCUMULATE && procedure <= mpi_Native_FETCH_AND_OP)
        op = java_find(&call, op_handle, PLAIT_KIND_OP, "op");
    int request = PLAIT_REQUEST_NULL, opened = 0;
    for (; opened < VIEWS && given[opened]; opened++)
        plait_java_view_read(&call, &views[opened], given[opened], JAVA_KEPT);
    JAVA_RUN(&call, names[procedure][with_request],
             operate(procedure, views, &at, op, win, with_request ? &request : NULL));
    while (opened-- > 0)
        java_view_close(&call, &views[opened], 0);
    return java_end(&call, request);
}
