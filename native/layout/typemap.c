#include "layout/typemap.h"

#include <inttypes.h>

#include "base/error.h"

int64_t plait_typemap_narrow(struct plait_typemap *map, plait_wide value)
{
    if (value >= INT64_MIN && value <= INT64_MAX)
        return (int64_t)value;
    if (!map->error)
        map->error = plait_fail(PLAIT_ERR_VALUE_TOO_LARGE,
                                "the new datatype needs a size or displacement of %.3g bytes; "
                                "the limit is %" PRId64,
                                (double)value, INT64_MAX);
    return 0;
}

static struct plait_range make_range(struct plait_typemap *map, plait_wide low, plait_wide high)
{
    plait_typemap_narrow(map, high - low);
    return (struct plait_range){plait_typemap_narrow(map, low), plait_typemap_narrow(map, high)};
}

static void move_bounds(struct plait_typemap *map, plait_wide low, plait_wide high)
{
    if (map->shape.size)
        map->data = make_range(map, map->data.low + low, map->data.high + high);
    if (map->marked)
        map->marks = make_range(map, map->marks.low + low, map->marks.high + high);
}

struct plait_typemap plait_typemap_copy(const struct plait_typemap *map)
{
    plait_shape_retain(&map->shape);
    return *map;
}

struct plait_typemap plait_typemap_of(const struct plait_datatype *type, int64_t count)
{
    struct plait_typemap map = {.shape = type->shape,
                                .data = {type->true_lb, type->true_lb + type->true_extent},
                                .marks = {type->lb, type->lb + type->extent},
                                .marked = type->marked};
    plait_shape_retain(&map.shape);
    plait_typemap_repeat(&map, count, type->extent);
    return map;
}

void plait_typemap_repeat(struct plait_typemap *map, int64_t count, plait_wide stride)
{
    if (map->error || count == 1)
        return;
    if (count == 0) {
        plait_shape_release(&map->shape);
        map->marked = false;
        return;
    }
    plait_wide last = (plait_wide)(count - 1) * plait_typemap_narrow(map, stride);
    move_bounds(map, last < 0 ? last : 0, last > 0 ? last : 0);
    plait_typemap_narrow(map, (plait_wide)count * map->shape.size);
    if (!map->error)
        map->error = plait_shape_repeat(&map->shape, count, (int64_t)stride);
}

void plait_typemap_shift(struct plait_typemap *map, plait_wide displacement)
{
    move_bounds(map, displacement, displacement);
    if (!map->error && map->shape.size)
        map->shape.offset = (int64_t)(map->shape.offset + displacement);
}

void plait_typemap_resize(struct plait_typemap *map, int64_t lb, plait_wide extent)
{
    map->marks = make_range(map, lb, lb + extent);
    map->marked = true;
}

static struct plait_range unite(struct plait_typemap *map, struct plait_range a,
                                struct plait_range b)
{
    return make_range(map, a.low < b.low ? a.low : b.low, a.high > b.high ? a.high : b.high);
}

void plait_typemap_append(struct plait_typemap_list *list, const struct plait_typemap *map,
                          plait_wide displacement)
{
    struct plait_typemap *whole = &list->whole;
    if (whole->error)
        return;
    struct plait_typemap moved = *map;
    plait_typemap_shift(&moved, displacement);
    whole->error = moved.error;
    if (moved.shape.size)
        whole->data = whole->shape.size ? unite(whole, whole->data, moved.data) : moved.data;
    if (moved.marked)
        whole->marks = whole->marked ? unite(whole, whole->marks, moved.marks) : moved.marks;
    whole->marked |= moved.marked;
    whole->shape.size =
        plait_typemap_narrow(whole, (plait_wide)whole->shape.size + moved.shape.size);
    if (!whole->error)
        whole->error = plait_shape_append(&list->shapes, &moved.shape);
}

struct plait_typemap plait_typemap_join(struct plait_typemap_list *list)
{
    struct plait_typemap map = list->whole;
    if (!map.error)
        map.error = plait_shape_join(&list->shapes, &map.shape);
    plait_shape_list_release(&list->shapes);
    return map;
}

int plait_typemap_install(struct plait_typemap *map, struct plait_datatype *type)
{
    struct plait_range data = map->shape.size ? map->data : (struct plait_range){0, 0};
    struct plait_range bounds = map->marks;
    if (!map->error && !map->marked) {
        /* Without explicit bounds, the extent is rounded up to the strictest alignment. */
        int64_t excess = (data.high - data.low) % type->alignment;
        int64_t padding = excess ? type->alignment - excess : 0;
        bounds = make_range(map, data.low, (plait_wide)data.high + padding);
    }
    if (map->error) {
        plait_shape_release(&map->shape);
        return map->error;
    }
    type->shape = map->shape;
    type->size = map->shape.size;
    type->marked = map->marked;
    type->lb = bounds.low;
    type->extent = bounds.high - bounds.low;
    type->true_lb = data.low;
    type->true_extent = data.high - data.low;
    return PLAIT_OK;
}
