/* A view is how every buffer reaches the engine: its memory, and a datatype laid over it. Its data
 * form a stream of bytes, any piece of which can be packed, unpacked or reduced by itself. */
#ifndef PLAIT_LAYOUT_VIEW_H
#define PLAIT_LAYOUT_VIEW_H

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "layout/datatype.h"
#include "layout/memory.h"

#define PLAIT_IN_PLACE ((char *)1)

struct plait_view {
    char *base;    /* an address; with `memory`, a byte offset into that memory */
    int64_t count; /* items; while `type` is NULL, the handle that named no datatype */
    struct plait_datatype *type;
    struct plait_memory *memory; /* NULL for plain addresses */
};

/* What a procedure calls a view's three arguments, for messages. */
struct plait_view_names {
    const char *buffer, *count, *type;
};

/* Checks nothing: only the engine knows on which ranks an argument matters. */
PLAIT_INLINE struct plait_view plait_view_make(const void *buffer, int64_t count, int64_t handle)
{
    struct plait_datatype *type = plait_datatype_find(handle);
    return (struct plait_view){(char *)buffer, type ? count : handle, type, NULL};
}

PLAIT_INLINE struct plait_view plait_view_of_bytes(const void *buffer, int64_t bytes)
{
    struct plait_datatype *byte = (struct plait_datatype *)plait_objects.slots[PLAIT_BYTE];
    return (struct plait_view){(char *)buffer, bytes, byte, NULL};
}

PLAIT_INLINE bool plait_view_is_in_place(const struct plait_view *view)
{
    return view->base == PLAIT_IN_PLACE && !view->memory;
}

PLAIT_INLINE bool plait_view_equal(const struct plait_view *a, const struct plait_view *b)
{
    return a->base == b->base && a->count == b->count && a->type == b->type &&
           a->memory == b->memory;
}

/* Whether the stream is simply the bytes at `base`. */
PLAIT_INLINE bool plait_view_is_plain(const struct plait_view *view)
{
    return plait_likely(view->type->dense) && plait_likely(!view->memory);
}

PLAIT_INLINE int64_t plait_view_bytes(const struct plait_view *view)
{
    return view->count * view->type->size;
}

/* `count` items of the same buffer, from item `first`. */
PLAIT_INLINE struct plait_view plait_view_part(const struct plait_view *view, int64_t first,
                                               int64_t count)
{
    uintptr_t base = (uintptr_t)view->base + (uintptr_t)(first * view->type->extent);
    return (struct plait_view){(char *)base, count, view->type, view->memory};
}

int plait_view_check_fully(const struct plait_view *view, const struct plait_view_names *names);

/* True for most valid views, and for no other. */
PLAIT_INLINE bool plait_view_is_plainly_valid(const struct plait_view *view)
{
    int64_t bytes;
    if (plait_unlikely(!view->type) || !plait_view_is_plain(view) ||
        plait_unlikely(view->count < 0) ||
        plait_unlikely((uintptr_t)view->base <= (uintptr_t)PLAIT_IN_PLACE))
        return false;
    if (plait_unlikely(__builtin_mul_overflow(view->count, view->type->size, &bytes)))
        return false;
    return true;
}

/* Refuses a bad or uncommitted datatype, a negative or overflowing count, a null buffer,
 * MPI_IN_PLACE, and data that lie outside `memory`. Other functions take checked views only. */
PLAIT_INLINE int plait_view_check(const struct plait_view *view,
                                  const struct plait_view_names *names)
{
    if (plait_likely(plait_view_is_plainly_valid(view)))
        return PLAIT_OK;
    return plait_view_check_fully(view, names);
}

/* Whoever keeps a copy of a view beyond the call holds its datatype and memory. */
PLAIT_INLINE void plait_view_retain(const struct plait_view *view)
{
    plait_object_retain(&view->type->object);
    if (view->memory)
        plait_memory_retain(view->memory);
}

PLAIT_INLINE void plait_view_release(const struct plait_view *view)
{
    plait_object_release(&view->type->object);
    if (view->memory)
        plait_memory_release(view->memory);
}

/* Copy `bytes` of the stream, from any `offset` in it, out of or into the view. */
void plait_view_pack(const struct plait_view *view, int64_t offset, void *to, int64_t bytes);
void plait_view_unpack(const struct plait_view *view, int64_t offset, const void *from,
                       int64_t bytes);

/* Copies `bytes` from an offset in one view's stream to an offset in another's. */
void plait_view_copy_at(const struct plait_view *from, int64_t from_offset,
                        const struct plait_view *to, int64_t to_offset, int64_t bytes);

/* Copies the first `bytes` of one view's stream into another's. */
void plait_view_copy(const struct plait_view *from, const struct plait_view *to, int64_t bytes);

/* Whether the datatype lies over ordinary addresses, which start from plait_view_origin. */
PLAIT_INLINE bool plait_view_is_addressable(const struct plait_view *view)
{
    return !view->memory || view->memory->kind == PLAIT_MEMORY_HELD;
}

PLAIT_INLINE uintptr_t plait_view_origin(const struct plait_view *view)
{
    return (uintptr_t)view->base + (view->memory ? (uintptr_t)view->memory->address : 0);
}

/* The address of the stream, if it is one run of bytes that stay where they are. Else NULL. */
PLAIT_INLINE char *plait_view_run(const struct plait_view *view)
{
    const struct plait_datatype *type = view->type;
    if (!plait_view_is_addressable(view) || type->shape.node ||
        (view->count > 1 && type->extent != type->size))
        return NULL;
    return (char *)(plait_view_origin(view) + (uintptr_t)type->shape.offset);
}

PLAIT_INLINE bool plait_view_is_cheap_to_pin(const struct plait_view *view)
{
    return view->memory && view->memory->kind == PLAIT_MEMORY_MOVABLE && view->type->dense &&
           view->memory->access->pin_is_cheap;
}

/* `run` is the view's address, or NULL if that takes a pin. */
PLAIT_INLINE char *plait_view_pin_run(const struct plait_view *view, char *run)
{
    return run ? run : view->memory->access->pin(view->memory) + (uintptr_t)view->base;
}

PLAIT_INLINE void plait_view_unpin_run(const struct plait_view *view, const char *run, char *pinned,
                                       bool written)
{
    if (!run)
        view->memory->access->unpin(view->memory, pinned - (uintptr_t)view->base, written);
}

#endif
