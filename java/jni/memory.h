/* Java's arrays and direct buffers as the engine's memory. */
#ifndef PLAIT_JAVA_MEMORY_H
#define PLAIT_JAVA_MEMORY_H

#include "java/jni/call.h"
#include "layout/memory.h"

/* Where a buffer's elements are: the fields of mpi.View with these names. */
struct java_storage {
    jobject holder;
    int storage, offset, length;
};

PLAIT_INLINE bool java_is_direct(const struct java_storage *place)
{
    return place->storage & mpi_Native_DIRECT;
}

/* The logarithm of an element's size. The codes come in pairs of one size. */
PLAIT_INLINE int java_element_shift(const struct java_storage *place)
{
    return (place->storage & (mpi_Native_DIRECT - 1)) / 2;
}

PLAIT_INLINE int64_t java_storage_bytes(const struct java_storage *place)
{
    return (int64_t)place->length << java_element_shift(place);
}

PLAIT_INLINE char *java_direct_address(JNIEnv *env, jobject buffer)
{
    return (char *)(uintptr_t)(*env)->GetLongField(env, buffer, plait_java.buffer_address);
}

/* Copies bytes, at any alignment, out of an array or into it. */
void plait_java_array_copy(JNIEnv *env, const struct java_storage *place, int64_t offset,
                           void *data, int64_t bytes, bool write);

/* Memory with one reference, or NULL with the fault described. It keeps the holder alive, except
 * that a blocking call's own argument does so for a direct buffer. */
struct plait_memory *plait_java_memory_create(JNIEnv *env, const struct java_storage *place,
                                              bool blocking);

/* If new memory is a slice, makes it start where the array or buffer that it was cut from does.
 * Returns the bytes gained. */
int64_t plait_java_memory_extend_back(JNIEnv *env, struct plait_memory *memory, jobject holder);

/* The address of an array until it is released; nothing may wait or use JNI meanwhile. */
char *plait_java_array_pin(JNIEnv *env, jarray array);

#endif
