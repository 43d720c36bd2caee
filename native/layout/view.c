#include "layout/view.h"

#include <inttypes.h>
#include <string.h>

#include "base/copy.h"
#include "layout/section.h"

enum {
    LOWEST_ADDRESS = 4096, /* the first page is never mapped */
    LONG_RUN = 1024,       /* worth a call of its own into movable memory */
    BOUNCE_BYTES = 8192,
};

static int check_reach(const struct plait_view *view, const struct plait_view_names *names)
{
    const struct plait_datatype *type = view->type;
    __int128 last = (__int128)(view->count - 1) * type->extent;
    __int128 first = (__int128)(intptr_t)view->base + type->true_lb;
    __int128 low = first + (last < 0 ? last : 0);
    __int128 high = first + type->true_extent + (last > 0 ? last : 0);
    if ((__int128)view->count * type->size > INT64_MAX || high - low > INT64_MAX ||
        low < INT64_MIN || high > INT64_MAX)
        return plait_fail(PLAIT_ERR_COUNT,
                          "%s is %" PRId64 "; so many items of %s take 2^63 bytes or more",
                          names->count, view->count, plait_datatype_label(type));
    if (view->memory && (low < 0 || high > view->memory->size))
        return plait_fail(PLAIT_ERR_BUFFER,
                          "%s has %" PRId64 " bytes, but %s = %" PRId64
                          " of %s needs its bytes %" PRId64 " to %" PRId64,
                          names->buffer, view->memory->size, names->count, view->count,
                          plait_datatype_label(type), (int64_t)low, (int64_t)high - 1);
    if (!view->memory && !view->base && low < LOWEST_ADDRESS)
        return plait_fail(PLAIT_ERR_BUFFER,
                          "%s is NULL and %s is %" PRId64 "; give a buffer, or with MPI_BOTTOM a "
                          "datatype of absolute addresses",
                          names->buffer, names->count, view->count);
    return PLAIT_OK;
}

/* True for most valid views of a section or a Java array, and for no invalid one. */
static bool plainly_fits(const struct plait_view *view)
{
    int64_t bytes;
    return view->memory && view->type && view->type->dense && !view->base && view->count >= 0 &&
           !__builtin_mul_overflow(view->count, view->type->size, &bytes) &&
           bytes <= view->memory->size;
}

int plait_view_check_fully(const struct plait_view *view, const struct plait_view_names *names)
{
    if (plainly_fits(view))
        return PLAIT_OK;
    if (!view->type)
        return plait_object_refuse(view->count, PLAIT_KIND_DATATYPE, names->type);
    if (view->count < 0)
        return plait_fail(PLAIT_ERR_COUNT, "%s is %" PRId64 "; it must be 0 or more", names->count,
                          view->count);
    if (!view->type->committed)
        return plait_fail(PLAIT_ERR_TYPE,
                          "%s is %s, which is not committed; call MPI_Type_commit first",
                          names->type, plait_datatype_label(view->type));
    if (plait_view_is_in_place(view))
        return plait_fail(PLAIT_ERR_BUFFER,
                          "%s is MPI_IN_PLACE, which is not allowed here; give a buffer",
                          names->buffer);
    return view->count == 0 || view->type->size == 0 ? PLAIT_OK : check_reach(view, names);
}

PLAIT_INLINE void walk_view(const struct plait_walk *walk, const struct plait_view *view,
                            uintptr_t base, const struct plait_piece *piece)
{
    const struct plait_datatype *type = view->type;
    if (view->count == 1 || (!type->shape.node && type->extent == type->size)) {
        plait_walk_shape(walk, &type->shape, base, piece);
        return;
    }
    struct plait_node items = {.kind = PLAIT_NODE_STRIDED,
                               .count = view->count,
                               .item = {0, type->size, type->shape.node},
                               .stride = type->extent};
    plait_walk_items(walk, &items, base + (uintptr_t)type->shape.offset, piece);
}

struct movable_walk {
    struct plait_walk walk;
    struct plait_memory *memory;
};

static void copy_movable_runs(const struct plait_walk *walk, const struct plait_runs *runs)
{
    struct plait_memory *memory = plait_container_of(walk, struct movable_walk, walk)->memory;
    for (int64_t i = 0; i < runs->count; i++) {
        int64_t offset = (int64_t)plait_runs_address(runs, i);
        char *stream = runs->stream + i * runs->stream_stride;
        if (walk->unpack)
            memory->access->write(memory, offset, stream, runs->length);
        else
            memory->access->read(memory, offset, stream, runs->length);
    }
}

static void transfer_movable(const struct plait_view *view, const struct plait_piece *piece,
                             bool unpack)
{
    struct plait_memory *memory = view->memory;
    const struct plait_datatype *type = view->type;
    if (type->dense || type->size / LONG_RUN >= plait_shape_runs(&type->shape)) {
        struct movable_walk walk = {{unpack, copy_movable_runs}, memory};
        walk_view(&walk.walk, view, (uintptr_t)view->base, piece);
        return;
    }
    char *address = memory->access->pin(memory);
    walk_view(&(struct plait_walk){.unpack = unpack}, view,
              (uintptr_t)address + (uintptr_t)view->base, piece);
    memory->access->unpin(memory, address, unpack);
}

static PLAIT_NOINLINE void transfer_section(const struct plait_view *view,
                                            const struct plait_piece *piece, bool unpack)
{
    struct plait_section_walk walk;
    plait_section_start_walk(&walk, plait_container_of(view->memory, struct plait_section, memory),
                             unpack);
    if (view->type->dense)
        plait_walk_shape(&(struct plait_walk){.unpack = unpack}, &walk.shape,
                         (uintptr_t)view->memory->address,
                         &(struct plait_piece){(intptr_t)view->base + piece->offset, piece->bytes,
                                               piece->stream});
    else
        walk_view(&walk.walk, view, (uintptr_t)view->base, piece);
}

static void transfer(const struct plait_view *view, const struct plait_piece *piece, bool unpack)
{
    if (plait_view_is_addressable(view))
        walk_view(&(struct plait_walk){.unpack = unpack}, view, plait_view_origin(view), piece);
    else if (view->memory->kind == PLAIT_MEMORY_SECTION)
        transfer_section(view, piece, unpack);
    else
        transfer_movable(view, piece, unpack);
}

void plait_view_pack(const struct plait_view *view, int64_t offset, void *to, int64_t bytes)
{
    if (bytes == 0)
        return;
    if (plait_view_is_plain(view))
        plait_copy(to, view->base + offset, (size_t)bytes);
    else
        transfer(view, &(struct plait_piece){offset, bytes, to}, false);
}

void plait_view_unpack(const struct plait_view *view, int64_t offset, const void *from,
                       int64_t bytes)
{
    if (bytes == 0)
        return;
    if (plait_view_is_plain(view))
        plait_copy(view->base + offset, from, (size_t)bytes);
    else
        transfer(view, &(struct plait_piece){offset, bytes, (char *)from}, true);
}

static PLAIT_NOINLINE void copy_by_bouncing(const struct plait_view *from, int64_t from_offset,
                                            const struct plait_view *to, int64_t to_offset,
                                            int64_t bytes)
{
    _Alignas(PLAIT_CACHE_LINE) char bounce[BOUNCE_BYTES];
    for (int64_t done = 0; done < bytes; done += BOUNCE_BYTES) {
        int64_t step = bytes - done < BOUNCE_BYTES ? bytes - done : BOUNCE_BYTES;
        plait_view_pack(from, from_offset + done, bounce, step);
        plait_view_unpack(to, to_offset + done, bounce, step);
    }
}

void plait_view_copy_at(const struct plait_view *from, int64_t from_offset,
                        const struct plait_view *to, int64_t to_offset, int64_t bytes)
{
    if (bytes == 0)
        return;
    const char *source = plait_view_run(from);
    char *target = plait_view_run(to);
    if (source && target)
        memmove(target + to_offset, source + from_offset, (size_t)bytes);
    else if (source)
        plait_view_unpack(to, to_offset, source + from_offset, bytes);
    else if (target)
        plait_view_pack(from, from_offset, target + to_offset, bytes);
    else
        copy_by_bouncing(from, from_offset, to, to_offset, bytes);
}

void plait_view_copy(const struct plait_view *from, const struct plait_view *to, int64_t bytes)
{
    plait_view_copy_at(from, 0, to, 0, bytes);
}
