#include "java/jni/memory.h"

#include <stdlib.h>
#include <string.h>

#include "base/copy.h"
#include "runtime/client/client.h"

_Static_assert(mpi_Native_BOOLEANS / 2 == 0 && mpi_Native_SHORTS / 2 == 1 &&
                   mpi_Native_FLOATS / 2 == 2 && mpi_Native_DOUBLES / 2 == 3,
               "an element's code gives its size");

/* The longest bounds the time for which a collection can be held up. */
enum { SHORTEST_PINNED_RUN = 512, LONGEST_PINNED_RUN = 1 << 18 };

struct java_memory {
    struct plait_memory memory;
    struct java_storage place; /* its holder is a global reference, or NULL */
    /* Under -Xcheck:jni each pin is a copy, so nested ones must share the first. */
    char *pinned;
    int pins;
    bool written;
};

static struct java_memory *java_memory_of(struct plait_memory *memory)
{
    return plait_container_of(memory, struct java_memory, memory);
}

#define COPY_REGION(code, Type)                                                                    \
    case code:                                                                                     \
        if (write)                                                                                 \
            (*env)->Set##Type##ArrayRegion(env, place->holder, first, (jsize)count, data);         \
        else                                                                                       \
            (*env)->Get##Type##ArrayRegion(env, place->holder, first, (jsize)count, data);         \
        break

static void copy_elements(JNIEnv *env, const struct java_storage *place, int64_t index, void *data,
                          int64_t count, bool write)
{
    jsize first = (jsize)(place->offset + index);
    switch (place->storage) {
        COPY_REGION(mpi_Native_BOOLEANS, Boolean);
        COPY_REGION(mpi_Native_CHARS, Char);
        COPY_REGION(mpi_Native_SHORTS, Short);
        COPY_REGION(mpi_Native_INTS, Int);
        COPY_REGION(mpi_Native_FLOATS, Float);
        COPY_REGION(mpi_Native_LONGS, Long);
        COPY_REGION(mpi_Native_DOUBLES, Double);
    default:
        COPY_REGION(mpi_Native_BYTES, Byte);
    }
}

void plait_java_array_copy(JNIEnv *env, const struct java_storage *place, int64_t offset,
                           void *data, int64_t bytes, bool write)
{
    int shift = java_element_shift(place);
    int64_t size = INT64_C(1) << shift;
    for (char *next = data; bytes > 0;) {
        int64_t skipped = offset & (size - 1);
        int64_t step = bytes & -size;
        if (plait_likely(skipped == 0 && step > 0)) {
            copy_elements(env, place, offset >> shift, next, step >> shift, write);
        } else {
            /* A fragment starts or ends within this element. */
            jlong element = 0;
            char *part = (char *)&element + skipped;
            step = bytes < size - skipped ? bytes : size - skipped;
            copy_elements(env, place, offset >> shift, &element, 1, false);
            memcpy(write ? part : next, write ? next : part, step);
            if (write)
                copy_elements(env, place, offset >> shift, &element, 1, true);
        }
        offset += step;
        next += step;
        bytes -= step;
    }
}

char *plait_java_array_pin(JNIEnv *env, jarray array)
{
    char *address = (*env)->GetPrimitiveArrayCritical(env, array, NULL);
    if (plait_unlikely(!address))
        plait_client_abort(1, "ran out of memory while the JVM gave access to an array");
    return address;
}

static char *pin(struct plait_memory *memory)
{
    struct java_memory *array = java_memory_of(memory);
    if (array->pins++ == 0) {
        array->pinned = plait_java_array_pin(plait_java_env(), array->place.holder);
        array->written = false;
    }
    return array->pinned + ((int64_t)array->place.offset << java_element_shift(&array->place));
}

static void unpin(struct plait_memory *memory, char *address, int written)
{
    (void)address;
    struct java_memory *array = java_memory_of(memory);
    array->written |= written != 0;
    if (--array->pins == 0) {
        JNIEnv *env = plait_java_env();
        (*env)->ReleasePrimitiveArrayCritical(env, array->place.holder, array->pinned,
                                              array->written ? 0 : JNI_ABORT);
    }
}

/* A pin and a plain copy move a long run faster than regions do, which go element by element. */
static void copy_run(struct plait_memory *memory, int64_t offset, char *data, int64_t bytes,
                     bool write)
{
    if (plait_java.pins_copy || bytes < SHORTEST_PINNED_RUN) {
        plait_java_array_copy(plait_java_env(), &java_memory_of(memory)->place, offset, data, bytes,
                              write);
        return;
    }
    for (int64_t done = 0; done < bytes; done += LONGEST_PINNED_RUN) {
        int64_t step = bytes - done < LONGEST_PINNED_RUN ? bytes - done : LONGEST_PINNED_RUN;
        char *address = pin(memory), *run = address + offset + done;
        plait_copy(write ? run : data + done, write ? data + done : run, step);
        unpin(memory, address, write);
    }
}

static void read_run(struct plait_memory *memory, int64_t offset, void *to, int64_t bytes)
{
    copy_run(memory, offset, to, bytes, false);
}

static void write_run(struct plait_memory *memory, int64_t offset, const void *from, int64_t bytes)
{
    copy_run(memory, offset, (char *)from, bytes, true);
}

static const struct plait_memory_access in_place = {pin, unpin, read_run, write_run, true};
static const struct plait_memory_access by_copy = {pin, unpin, read_run, write_run, false};

static void destroy(struct plait_memory *memory)
{
    struct java_memory *held = java_memory_of(memory);
    if (held->place.holder) {
        JNIEnv *env = plait_java_env();
        (*env)->DeleteGlobalRef(env, held->place.holder);
    }
    free(held);
}

struct plait_memory *plait_java_memory_create(JNIEnv *env, const struct java_storage *place,
                                              bool blocking)
{
    bool direct = java_is_direct(place), kept = !(direct && blocking);
    struct java_memory *held = malloc(sizeof *held);
    jobject holder = held && kept ? (*env)->NewGlobalRef(env, place->holder) : NULL;
    if (!held || (kept && !holder)) {
        free(held);
        plait_error_describe(PLAIT_ERR_NO_MEM, "no memory to keep track of a buffer");
        return NULL;
    }
    *held = (struct java_memory){
        .memory = {.kind = direct ? PLAIT_MEMORY_HELD : PLAIT_MEMORY_MOVABLE,
                   .references = 1,
                   .destroy = destroy,
                   .size = java_storage_bytes(place),
                   .address = direct ? java_direct_address(env, place->holder) : NULL,
                   .access = plait_java.pins_copy ? &by_copy : &in_place},
        .place = {holder, place->storage, place->offset, place->length},
    };
    return &held->memory;
}

int64_t plait_java_memory_extend_back(JNIEnv *env, struct plait_memory *memory, jobject holder)
{
    struct java_storage *place = &java_memory_of(memory)->place;
    int64_t gained = (int64_t)place->offset << java_element_shift(place);
    place->offset = 0;
    if (java_is_direct(place)) {
        jobject whole = (*env)->CallObjectMethod(env, holder, plait_java.buffer_attachment);
        if ((*env)->ExceptionCheck(env))
            (*env)->ExceptionClear(env); /* the stack is full; the slice's own bounds then hold */
        else if (whole && (*env)->IsInstanceOf(env, whole, plait_java.buffer))
            gained = memory->address - java_direct_address(env, whole);
        memory->address -= gained;
    }
    memory->size += gained;
    return gained;
}
