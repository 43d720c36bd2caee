/* Info objects. */
#include "comm/info.h"

#include <stdlib.h>

#include "java/jni/call.h"

static struct plait_info *begin_on_info(struct java_call *call, JNIEnv *env, int handle)
{
    java_begin(call, env, JAVA_ANY_TIME);
    return java_find(call, handle, PLAIT_KIND_INFO, "info");
}

JAVA_NATIVE(jint, infoCreate)
{
    struct java_call call;
    struct plait_info *made = NULL;
    java_begin(&call, env, JAVA_ANY_TIME);
    JAVA_RUN(&call, "MPI_Info_create", plait_info_create(&made));
    return java_end(&call, JAVA_HANDLE(made, PLAIT_INFO_NULL));
}

JAVA_NATIVE(jint, infoQuery, jint procedure, jint handle)
{
    struct java_call call;
    struct plait_info *info = begin_on_info(&call, env, handle), *made = NULL;
    int result = PLAIT_INFO_NULL;
    if (procedure == mpi_Native_INFO_GET_NKEYS)
        JAVA_RUN(&call, "MPI_Info_get_nkeys", plait_info_get_nkeys(info, &result));
    else if (procedure == mpi_Native_INFO_DUP)
        JAVA_RUN(&call, "MPI_Info_dup", plait_info_dup(info, &made));
    else
        JAVA_RUN(&call, "MPI_Info_free", plait_info_free(&info));
    return java_end(&call, JAVA_HANDLE(made, result));
}

JAVA_NATIVE(void, infoSet, jint handle, jbyteArray key_bytes, jbyteArray value_bytes)
{
    struct java_call call;
    struct plait_info *info = begin_on_info(&call, env, handle);
    char *key = plait_java_text(&call, key_bytes), *value = plait_java_text(&call, value_bytes);
    JAVA_RUN(&call, "MPI_Info_set", plait_info_set(info, key, value));
    free(key);
    free(value);
    java_end(&call, 0);
}

JAVA_NATIVE(jbyteArray, infoGet, jint handle, jbyteArray key_bytes)
{
    struct java_call call;
    struct plait_info *info = begin_on_info(&call, env, handle);
    char *key = plait_java_text(&call, key_bytes), value[PLAIT_MAX_INFO_VAL + 1];
    int found = 0;
    JAVA_RUN(&call, "MPI_Info_get", plait_info_get(info, key, PLAIT_MAX_INFO_VAL, value, &found));
    free(key);
    java_end(&call, 0);
    return plait_java_bytes(&call, found ? value : NULL);
}

JAVA_NATIVE(void, infoDelete, jint handle, jbyteArray key_bytes)
{
    struct java_call call;
    struct plait_info *info = begin_on_info(&call, env, handle);
    char *key = plait_java_text(&call, key_bytes);
    JAVA_RUN(&call, "MPI_Info_delete", plait_info_delete(info, key));
    free(key);
    java_end(&call, 0);
}

JAVA_NATIVE(jbyteArray, infoKey, jint handle, jint n)
{
    struct java_call call;
    struct plait_info *info = begin_on_info(&call, env, handle);
    char key[PLAIT_MAX_INFO_KEY + 1];
    JAVA_RUN(&call, "MPI_Info_get_nthkey", plait_info_get_nthkey(info, n, key));
    java_end(&call, 0);
    return plait_java_bytes(&call, key);
}
