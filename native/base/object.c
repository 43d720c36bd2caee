#include "base/object.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

enum { FIRST_TABLE_SIZE = 2 * PLAIT_FIRST_DYNAMIC_INDEX, LARGEST_TABLE_SIZE = 1 << 30 };

static const struct {
    const char *noun, *null_name;
    int null, error_class;
} kinds[] = {
    [PLAIT_KIND_COMM] = {"a communicator", "MPI_COMM_NULL", PLAIT_COMM_NULL, PLAIT_ERR_COMM},
    [PLAIT_KIND_DATATYPE] = {"a datatype", "MPI_DATATYPE_NULL", PLAIT_DATATYPE_NULL,
                             PLAIT_ERR_TYPE},
    [PLAIT_KIND_ERRHANDLER] = {"an error handler", "MPI_ERRHANDLER_NULL", PLAIT_ERRHANDLER_NULL,
                               PLAIT_ERR_ERRHANDLER},
    [PLAIT_KIND_FILE] = {"a file", "MPI_FILE_NULL", PLAIT_FILE_NULL, PLAIT_ERR_FILE},
    [PLAIT_KIND_GROUP] = {"a group", "MPI_GROUP_NULL", PLAIT_GROUP_NULL, PLAIT_ERR_GROUP},
    [PLAIT_KIND_INFO] = {"an info object", "MPI_INFO_NULL", PLAIT_INFO_NULL, PLAIT_ERR_INFO},
    [PLAIT_KIND_KEYVAL] = {"an attribute key", "MPI_KEYVAL_INVALID", PLAIT_KEYVAL_INVALID,
                           PLAIT_ERR_KEYVAL},
    [PLAIT_KIND_MESSAGE] = {"a matched message", "MPI_MESSAGE_NULL", PLAIT_MESSAGE_NULL,
                            PLAIT_ERR_REQUEST},
    [PLAIT_KIND_OP] = {"an operation", "MPI_OP_NULL", PLAIT_OP_NULL, PLAIT_ERR_OP},
    [PLAIT_KIND_REQUEST] = {"a request", "MPI_REQUEST_NULL", PLAIT_REQUEST_NULL, PLAIT_ERR_REQUEST},
    [PLAIT_KIND_SESSION] = {"a session", "MPI_SESSION_NULL", PLAIT_SESSION_NULL, PLAIT_ERR_SESSION},
    [PLAIT_KIND_WIN] = {"a window", "MPI_WIN_NULL", PLAIT_WIN_NULL, PLAIT_ERR_WIN},
};

static struct plait_object *first_slots[FIRST_TABLE_SIZE];
struct plait_object_table plait_objects = {first_slots, FIRST_TABLE_SIZE};
_Atomic enum plait_phase plait_phase;

/* Volatile, or the compiler would drop these only references. */
static struct plait_object **volatile outgrown[__builtin_ctz(LARGEST_TABLE_SIZE)];
static int outgrown_count;

static uint64_t next_index = PLAIT_FIRST_DYNAMIC_INDEX;
static uint64_t dynamic_count;
static _Thread_local struct plait_object *blamed;

static int grow_table(void)
{
    uint64_t size = 2 * plait_objects.size;
    struct plait_object **slots =
        size <= LARGEST_TABLE_SIZE ? calloc(size, sizeof(struct plait_object *)) : NULL;
    if (!slots)
        return plait_fail(PLAIT_ERR_NO_MEM, "no room for more than %" PRIu64 " handles; free some",
                          dynamic_count);
    memcpy(slots, plait_objects.slots, plait_objects.size * sizeof(struct plait_object *));
    outgrown[outgrown_count++] = plait_objects.slots;
    plait_objects.slots = slots;
    plait_objects.size = size;
    return PLAIT_OK;
}

static int add(struct plait_object *object, enum plait_kind kind,
               void (*destroy)(struct plait_object *))
{
    if (2 * dynamic_count >= plait_objects.size - PLAIT_FIRST_DYNAMIC_INDEX) {
        int error = grow_table();
        if (error)
            return error;
    }
    /* Going round a half-empty table reuses an index late, so a stale handle is usually caught. */
    uint64_t index = next_index;
    while (index == plait_objects.size || plait_objects.slots[index])
        index = index == plait_objects.size ? PLAIT_FIRST_DYNAMIC_INDEX : index + 1;
    next_index = index + 1;
    dynamic_count++;
    *object = (struct plait_object){
        .index = (int32_t)index, .kind = kind, .references = 1, .destroy = destroy};
    plait_objects.slots[index] = object;
    return PLAIT_OK;
}

int plait_object_register(struct plait_object *object, enum plait_kind kind,
                          void (*destroy)(struct plait_object *))
{
    plait_lock_common();
    int error = add(object, kind, destroy);
    plait_unlock_common();
    return error;
}

void plait_object_predefine(struct plait_object *object, enum plait_kind kind, int index)
{
    *object = (struct plait_object){.index = index, .kind = kind, .references = 1};
    plait_objects.slots[index] = object;
}

void plait_object_unregister(struct plait_object *object)
{
    plait_lock_common();
    plait_objects.slots[object->index] = NULL;
    dynamic_count -= !plait_object_is_predefined(object);
    plait_unlock_common();
}

struct remains {
    struct plait_chore chore;
    struct plait_object *object;
};

static void destroy_remains(struct plait_chore *chore)
{
    struct remains *remains = plait_container_of(chore, struct remains, chore);
    plait_object_destroy(remains->object);
    free(remains);
}

void plait_object_destroy(struct plait_object *object)
{
    /* Only its own strand knows an object that no handle reaches. */
    if (plait_lock_is_whole() || object->kind == PLAIT_KIND_NONE) {
        plait_object_unregister(object);
        object->destroy(object);
        return;
    }
    /* Without memory the object just stays. */
    struct remains *remains = malloc(sizeof *remains);
    if (remains) {
        *remains = (struct remains){{.run = destroy_remains}, object};
        plait_lock_leave_chore(&remains->chore);
    }
}

int plait_object_refuse(int64_t handle, enum plait_kind kind, const char *argument)
{
    int error_class = kinds[kind].error_class;
    const char *noun = kinds[kind].noun;
    if (kind == PLAIT_KIND_COMM && plait_phase != PLAIT_PHASE_RUNNING)
        return plait_fail(PLAIT_ERR_OTHER, "%s cannot be used %s", argument,
                          plait_phase == PLAIT_PHASE_NEW ? "before MPI_Init; call it first"
                                                         : "after MPI_Finalize");
    if (handle == kinds[kind].null)
        return plait_fail(error_class, "%s is %s; it must be %s", argument, kinds[kind].null_name,
                          noun);
    const struct plait_object *other =
        (uint64_t)handle < plait_objects.size ? plait_objects.slots[handle] : NULL;
    if (other && other->kind != PLAIT_KIND_NONE)
        return plait_fail(error_class, "%s is %#" PRIx64 ", which is %s; it must be %s", argument,
                          (uint64_t)handle, kinds[other->kind].noun, noun);
    return plait_fail(error_class,
                      "%s is %#" PRIx64 ", which was freed or never created; it must be %s",
                      argument, (uint64_t)handle, noun);
}

int plait_object_check_freeable(const struct plait_object *object, const char *argument)
{
    int error_class = kinds[object->kind].error_class;
    if (plait_object_is_predefined(object))
        return plait_fail(error_class, "%s is %#x, which is predefined; free only what you created",
                          argument, (unsigned)object->index);
    if (object->handles == 0)
        return plait_fail(error_class, "%s is %#x, which was already freed", argument,
                          (unsigned)object->index);
    return PLAIT_OK;
}

int plait_object_free_handle(struct plait_object *object, const char *argument)
{
    int error = plait_object_check_freeable(object, argument);
    if (error)
        return error;
    object->handles--;
    plait_object_release(object);
    return PLAIT_OK;
}

void plait_object_blame(struct plait_object *object)
{
    plait_object_retain(object);
    if (blamed)
        plait_object_release(blamed);
    blamed = object;
}

struct plait_object *plait_object_take_blame(void)
{
    struct plait_object *object = blamed;
    blamed = NULL;
    return object;
}
