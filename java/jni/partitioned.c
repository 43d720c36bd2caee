/* Partitioned communication. */
#include "p2p/partitioned.h"

#include "java/jni/view.h"

JAVA_NATIVE(jint, partitionedInit, jboolean sends, jobject view, jint partitions, jint rank,
            jint tag, jint handle)
{
    struct java_call call;
    struct java_view buffer;
    struct plait_comm *comm = java_begin_on(&call, env, JAVA_PROGRESS, handle);
    int request = PLAIT_REQUEST_NULL;
    plait_java_view_read(&call, &buffer, view, JAVA_KEPT);
    if (sends)
        JAVA_RUN(
            &call, "MPI_Psend_init",
            plait_partitioned_send_init(&buffer.view, partitions, rank, tag, comm, NULL, &request));
    else
        JAVA_RUN(
            &call, "MPI_Precv_init",
            plait_partitioned_recv_init(&buffer.view, partitions, rank, tag, comm, NULL, &request));
    java_view_close(&call, &buffer, 0);
    return java_end(&call, request);
}

/* Marks the partitions of `array`, or if that is null, those of the range. */
JAVA_NATIVE(void, partitionedReady, jint request, jint low, jint high, jintArray array)
{
    struct java_call call;
    java_begin(&call, env, JAVA_PROGRESS);
    int *list = plait_java_ints(&call, array);
    if (array)
        JAVA_RUN(&call, "MPI_Pready_list",
                 plait_partitioned_ready_list(java_length(env, array), list, request));
    else if (low == high)
        JAVA_RUN(&call, "MPI_Pready", plait_partitioned_ready(low, request));
    else
        JAVA_RUN(&call, "MPI_Pready_range", plait_partitioned_ready_range(low, high, request));
    java_end(&call, 0);
}

JAVA_NATIVE(jboolean, partitionedArrived, jint request, jint partition)
{
    struct java_call call;
    int flag = 0;
    java_begin(&call, env, JAVA_PROGRESS);
    JAVA_RUN(&call, "MPI_Parrived", plait_partitioned_arrived(request, partition, &flag));
    return java_end(&call, flag) != 0;
}
