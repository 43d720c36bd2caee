#include "io/tiling.h"

#include <inttypes.h>

#include "base/error.h"

/* Of a shape, measured from its first byte. */
struct order {
    int64_t last_start, end; /* of its last run */
    bool overlaps, falls;
};

static void follow(struct order *whole, int64_t start, const struct order *next)
{
    whole->overlaps |= next->overlaps || start < whole->end;
    whole->falls |= next->falls || start < whole->last_start;
    whole->last_start = start + next->last_start;
    whole->end = start + next->end;
}

static struct order order_of(const struct plait_shape *shape)
{
    const struct plait_node *node = shape->node;
    if (!node)
        return (struct order){.end = shape->size};
    struct order child = order_of(plait_node_child(node, 0)), whole = child;
    if (node->kind == PLAIT_NODE_STRIDED) {
        /* Every step is like the first. */
        follow(&whole, node->stride, &child);
        whole.last_start += (node->count - 2) * node->stride;
        whole.end += (node->count - 2) * node->stride;
        return whole;
    }
    for (int64_t i = 1; i < node->count && !whole.falls; i++) {
        if (node->fields)
            child = order_of(&node->fields[i].shape);
        follow(&whole, plait_node_offset(node, i) + plait_node_child(node, i)->offset, &child);
    }
    return whole;
}

int plait_tiling_init(struct plait_tiling *tiling, int64_t displacement,
                      struct plait_datatype *tile)
{
    if (tile->true_lb < 0)
        return plait_fail(PLAIT_ERR_IO,
                          "filetype has data at displacement %" PRId64 "; none may be negative",
                          tile->true_lb);
    struct order order = order_of(&tile->shape);
    if (order.falls)
        return plait_fail(PLAIT_ERR_IO, "filetype has displacements that decrease; sort its "
                                        "blocks, and reorder the data with the buffer's datatype");
    *tiling = (struct plait_tiling){displacement, tile, order.overlaps};
    return PLAIT_OK;
}

bool plait_tiling_reaches(const struct plait_tiling *tiling, __int128 position)
{
    const struct plait_datatype *tile = tiling->tile;
    if (position == 0)
        return true;
    if (position > INT64_MAX || tile->size == 0)
        return false;
    __int128 last = (position - 1) / tile->size * tile->extent;
    __int128 first = (__int128)tiling->displacement + tile->true_lb;
    return first + (last < 0 ? last : 0) >= 0 &&
           first + (last > 0 ? last : 0) + tile->true_extent <= INT64_MAX;
}

/* The child of a node that has this position, which becomes a position in the child. */
static int64_t find_child(const struct plait_node *node, int64_t *position)
{
    int64_t i = 0;
    if (!node->fields) {
        i = *position / node->item.size;
        *position %= node->item.size;
        return i;
    }
    for (int64_t left = node->count; left > 1; left -= left / 2)
        if (node->fields[i + left / 2].start <= *position)
            i += left / 2;
    *position -= node->fields[i].start;
    return i;
}

int64_t plait_tiling_offset(const struct plait_tiling *tiling, int64_t position)
{
    const struct plait_shape *shape = &tiling->tile->shape;
    int64_t offset = tiling->displacement + position / shape->size * tiling->tile->extent;
    position %= shape->size;
    while (shape->node) {
        int64_t i = find_child(shape->node, &position);
        offset += shape->offset + plait_node_offset(shape->node, i);
        shape = plait_node_child(shape->node, i);
    }
    return offset + shape->offset + position;
}

bool plait_tiling_rises(const struct plait_tiling *tiling, int64_t position, int64_t bytes)
{
    const struct plait_datatype *tile = tiling->tile;
    return !tiling->overlaps &&
           (tile->extent >= tile->true_extent || bytes <= tile->size - position % tile->size);
}

int64_t plait_tiling_pieces(const struct plait_tiling *tiling, int64_t bytes)
{
    const struct plait_datatype *tile = tiling->tile;
    if (!tile->shape.node && tile->extent == tile->size)
        return 1;
    return (bytes - 1) / (tile->size / plait_shape_runs(&tile->shape)) + 1;
}

static void list_shape(const struct plait_shape *shape, int64_t base, int64_t position,
                       int64_t bytes, struct plait_strips *list);

static void list_node(const struct plait_node *node, int64_t base, int64_t position, int64_t bytes,
                      struct plait_strips *list)
{
    for (int64_t i = find_child(node, &position); bytes > 0; position = 0) {
        const struct plait_shape *child = plait_node_child(node, i);
        int64_t at = base + plait_node_offset(node, i), count = 1, step = child->size - position;
        if (node->kind == PLAIT_NODE_STRIDED && !child->node && !position && bytes >= step) {
            count = bytes / step;
            plait_strips_add(list,
                             (struct plait_strip){at + child->offset, step, node->stride, count});
        } else {
            list_shape(child, at, position, step < bytes ? step : bytes, list);
        }
        i += count;
        bytes -= count * step;
    }
}

static void list_shape(const struct plait_shape *shape, int64_t base, int64_t position,
                       int64_t bytes, struct plait_strips *list)
{
    if (shape->node)
        list_node(shape->node, base + shape->offset, position, bytes, list);
    else
        plait_strips_add(list, (struct plait_strip){base + shape->offset + position, bytes, 0, 1});
}

void plait_tiling_list(const struct plait_tiling *tiling, int64_t position, int64_t bytes,
                       struct plait_strips *list)
{
    struct plait_node tiles = {
        .kind = PLAIT_NODE_STRIDED, .item = tiling->tile->shape, .stride = tiling->tile->extent};
    list_node(&tiles, tiling->displacement, position, bytes, list);
}

int64_t plait_tiling_before(const struct plait_tiling *tiling, int64_t position, int64_t bytes,
                            int64_t offset)
{
    if (bytes == 0 || plait_tiling_offset(tiling, position + bytes - 1) < offset)
        return bytes;
    int64_t low = 0, high = bytes - 1;
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        if (plait_tiling_offset(tiling, position + middle) < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
