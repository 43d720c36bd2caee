/* What communicators, datatypes and windows all have: names, and attributes. The value of an
 * attribute is a global reference to a byte array. */
#include "comm/attribute.h"

#include <stdlib.h>

#include "java/jni/call.h"
#include "rma/rma.h"

/* Runs MPI_Comm_VERB, or its twin for another kind. */
#define RUN_BY_KIND(call, kind, verb, ...)                                                         \
    ((kind) == mpi_Native_COMM ? JAVA_RUN(call, "MPI_Comm_" #verb, plait_comm_##verb(__VA_ARGS__)) \
     : (kind) == mpi_Native_WIN                                                                    \
         ? JAVA_RUN(call, "MPI_Win_" #verb, plait_win_##verb(__VA_ARGS__))                         \
         : JAVA_RUN(call, "MPI_Type_" #verb, plait_datatype_##verb(__VA_ARGS__)))

static int keep(jobject value, intptr_t *kept)
{
    JNIEnv *env = plait_java_env();
    *kept = (intptr_t)(*env)->NewGlobalRef(env, value);
    return *kept ? PLAIT_OK : plait_fail(PLAIT_ERR_NO_MEM, "no memory to keep an attribute");
}

static int copy_value(void *state, int handle, int keyval, intptr_t in, intptr_t *out, int *flag)
{
    (void)state, (void)handle, (void)keyval;
    *flag = 1;
    return keep((jobject)in, out);
}

static int delete_value(void *state, int handle, int keyval, intptr_t value)
{
    (void)state, (void)handle, (void)keyval;
    JNIEnv *env = plait_java_env();
    (*env)->DeleteGlobalRef(env, (jobject)value);
    return PLAIT_OK;
}

JAVA_NATIVE(jint, keyvalCreate, jint kind)
{
    static const struct plait_keyval_callbacks callbacks = {
        .copy = copy_value, .delete = delete_value, .form = PLAIT_ATTRIBUTE_ADDRESS};
    struct java_call call;
    int keyval = PLAIT_KEYVAL_INVALID;
    java_begin(&call, env, JAVA_RUNNING);
    RUN_BY_KIND(&call, kind, create_keyval, &callbacks, &keyval);
    return java_end(&call, keyval);
}

JAVA_NATIVE(void, keyvalFree, jint kind, jint keyval)
{
    struct java_call call;
    java_begin(&call, env, JAVA_RUNNING);
    RUN_BY_KIND(&call, kind, free_keyval, &keyval);
    java_end(&call, 0);
}

JAVA_NATIVE(void, attributeSet, jint kind, jint handle, jint keyval, jbyteArray bytes)
{
    struct java_call call;
    void *object = plait_java_begin_with(&call, env, JAVA_RUNNING, kind, handle);
    intptr_t value = 0;
    if (!call.error)
        call.error = keep(bytes, &value);
    if (RUN_BY_KIND(&call, kind, set_attr, object, keyval, value, PLAIT_ATTRIBUTE_ADDRESS))
        (*env)->DeleteGlobalRef(env, (jobject)value);
    java_end(&call, 0);
}

/* The value of a predefined key comes as an array of one long. */
JAVA_NATIVE(jobject, attributeGet, jint kind, jint handle, jint keyval)
{
    struct java_call call;
    void *object = plait_java_begin_with(&call, env, JAVA_RUNNING, kind, handle);
    intptr_t value = 0;
    int found = 0;
    RUN_BY_KIND(&call, kind, get_attr, object, keyval, &value, &found, PLAIT_ATTRIBUTE_ADDRESS);
    bool predefined = keyval < PLAIT_FIRST_DYNAMIC_INDEX;
    jobject result = found && !predefined ? (*env)->NewLocalRef(env, (jobject)value) : NULL;
    java_end(&call, 0);
    if (found && predefined) {
        result = (*env)->NewLongArray(env, 1);
        if (result)
            (*env)->SetLongArrayRegion(env, result, 0, 1, &(jlong){value});
    }
    return result;
}

JAVA_NATIVE(void, attributeDelete, jint kind, jint handle, jint keyval)
{
    struct java_call call;
    void *object = plait_java_begin_with(&call, env, JAVA_RUNNING, kind, handle);
    RUN_BY_KIND(&call, kind, delete_attr, object, keyval);
    java_end(&call, 0);
}

JAVA_NATIVE(void, setName, jint kind, jint handle, jbyteArray bytes)
{
    struct java_call call;
    void *object = plait_java_begin_with(&call, env, JAVA_RUNNING, kind, handle);
    char *name = plait_java_text(&call, bytes);
    RUN_BY_KIND(&call, kind, set_name, object, name);
    free(name);
    java_end(&call, 0);
}

JAVA_NATIVE(jbyteArray, getName, jint kind, jint handle)
{
    struct java_call call;
    void *object = plait_java_begin_with(&call, env, JAVA_RUNNING, kind, handle);
    char name[PLAIT_MAX_OBJECT_NAME];
    int length;
    RUN_BY_KIND(&call, kind, get_name, object, name, &length);
    java_end(&call, 0);
    return plait_java_bytes(&call, name);
}
