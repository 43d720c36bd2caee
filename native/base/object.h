/* Every object that a program can name has an index in one table. The index is the handle in all
 * three languages, so a wild handle is refused rather than followed. */
#ifndef PLAIT_BASE_OBJECT_H
#define PLAIT_BASE_OBJECT_H

#include <stdbool.h>
#include <stdint.h>

#include "base/lock.h"

/* The standard ABI reserves the values below this for predefined handles. */
#define PLAIT_FIRST_DYNAMIC_INDEX 4096

enum plait_kind {
    PLAIT_KIND_NONE, /* holds an index, but no handle reaches it */
    PLAIT_KIND_COMM,
    PLAIT_KIND_DATATYPE,
    PLAIT_KIND_ERRHANDLER,
    PLAIT_KIND_FILE,
    PLAIT_KIND_GROUP,
    PLAIT_KIND_INFO,
    PLAIT_KIND_KEYVAL,
    PLAIT_KIND_MESSAGE,
    PLAIT_KIND_OP,
    PLAIT_KIND_REQUEST,
    PLAIT_KIND_SESSION,
    PLAIT_KIND_WIN,
};

/* The first member of each such object, always named `object`. */
struct plait_object {
    int32_t index;
    uint8_t kind;
    uint8_t strand;     /* of a communicator, its groups, and its requests and messages */
    int32_t references; /* the program's handles and the engine's own */
    int32_t handles;    /* the program's alone, so that a second free cannot steal the engine's */
    void (*destroy)(struct plait_object *object);
};

struct plait_object_table {
    /* Read with no lock: `size` grows after `slots` has, and an outgrown table is kept. */
    struct plait_object **_Atomic slots;
    _Atomic uint64_t size;
};

extern struct plait_object_table plait_objects;

/* Gives the object an index and one reference, which is the caller's and not yet a handle. */
int plait_object_register(struct plait_object *object, enum plait_kind kind,
                          void (*destroy)(struct plait_object *));

/* Puts a static object at its ABI value. Safe in a constructor. It is never destroyed. */
void plait_object_predefine(struct plait_object *object, enum plait_kind kind, int index);

/* Takes the object out of the table. The last release does this before `destroy`. */
void plait_object_unregister(struct plait_object *object);

/* Describes why `handle` is no object of this kind, and returns the kind's error class. */
int plait_object_refuse(int64_t handle, enum plait_kind kind, const char *argument) PLAIT_COLD;

/* Frees a handle of the program's. Refuses a predefined object, or one that has no handle left. */
int plait_object_free_handle(struct plait_object *object, const char *argument);

/* What plait_object_free_handle would say, for callers with work to do before they free. */
int plait_object_check_freeable(const struct plait_object *object, const char *argument);

/* Names the object whose error handler gets the fault being returned, where the call's arguments
 * do not: the communicator of a request. plait_object_take_blame hands over the reference. */
void plait_object_blame(struct plait_object *object);
struct plait_object *plait_object_take_blame(void);

/* Whether MPI is running: it explains why MPI_COMM_WORLD is not found. */
enum plait_phase { PLAIT_PHASE_NEW, PLAIT_PHASE_RUNNING, PLAIT_PHASE_FINALIZED };
extern _Atomic enum plait_phase plait_phase;

/* Where the caller holds only some strands, this is put off until a thread holds them all. */
void plait_object_destroy(struct plait_object *object);

/* The object, or NULL. */
PLAIT_INLINE void *plait_object_find(int64_t handle, enum plait_kind kind)
{
    if (plait_unlikely((uint64_t)handle >= plait_objects.size))
        return NULL;
    struct plait_object *object = plait_objects.slots[handle];
    return plait_likely(object && object->kind == kind) ? object : NULL;
}

PLAIT_INLINE bool plait_object_is_predefined(const struct plait_object *object)
{
    return object->index < PLAIT_FIRST_DYNAMIC_INDEX;
}

PLAIT_INLINE void plait_object_retain(struct plait_object *object)
{
    /* Not counting the predefined ones keeps threads off each other's cache lines. */
    if (plait_object_is_predefined(object))
        return;
    if (plait_strands_are_several())
        __atomic_fetch_add(&object->references, 1, __ATOMIC_RELAXED);
    else
        object->references++;
}

PLAIT_INLINE void plait_object_release(struct plait_object *object)
{
    if (plait_object_is_predefined(object))
        return;
    int32_t left = plait_strands_are_several()
                       ? __atomic_sub_fetch(&object->references, 1, __ATOMIC_ACQ_REL)
                       : --object->references;
    if (plait_unlikely(left == 0))
        plait_object_destroy(object);
}

/* Turns the caller's reference into a handle. Engine functions do this to what they return
 * through a procedure's `out` argument; faces only read the index. */
PLAIT_INLINE void plait_object_give(struct plait_object *object)
{
    object->handles++;
}

#endif
