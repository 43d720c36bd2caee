/* The wait of mpi.Watcher, which stands in for futures and virtual threads. */
#include "p2p/watch.h"

#include "java/jni/call.h"

JAVA_NATIVE(void, watch, jintArray array)
{
    struct java_call call;
    java_begin(&call, env, JAVA_PROGRESS);
    int *handles = plait_java_ints_out(&call, array);
    if (handles)
        plait_requests_watch(handles, java_length(env, array));
    java_end(&call, 0);
}

JAVA_NATIVE(jboolean, isOver, jint handle)
{
    struct java_call call;
    java_begin(&call, env, JAVA_RUNNING);
    return java_end(&call, plait_request_is_over(handle)) != 0;
}

JAVA_NATIVE(void, nudge)
{
    struct java_call call;
    java_begin(&call, env, JAVA_ANY_TIME);
    plait_requests_nudge();
    java_end(&call, 0);
}
