#include "layout/shape.h"

#include <stdbool.h>
#include <stdlib.h>

#include "base/error.h"

/* A struct of so few fields is spliced into its parent, where its runs may merge with others. */
enum { MOST_SPLICED_FIELDS = 8 };

static int refuse_memory(void)
{
    return plait_fail(PLAIT_ERR_NO_MEM, "no memory for the layout of a datatype");
}

/* `extra` bytes follow the node, for its offsets or fields. */
static struct plait_node *create_node(enum plait_node_kind kind, int64_t count, size_t extra)
{
    struct plait_node *node = malloc(sizeof *node + extra);
    if (node)
        *node = (struct plait_node){.kind = kind, .references = 1, .count = count};
    return node;
}

void plait_shape_release(struct plait_shape *shape)
{
    struct plait_node *node = shape->node;
    *shape = (struct plait_shape){0};
    if (!node || --node->references > 0)
        return;
    plait_shape_release(&node->item);
    for (int64_t i = 0; node->fields && i < node->count; i++)
        plait_shape_release(&node->fields[i].shape);
    free(node);
}

/* Whether a copy of the shape, `stride` further on, carries on its own stride. */
static bool continues_stride(const struct plait_shape *shape, int64_t stride)
{
    const struct plait_node *node = shape->node;
    int64_t span;
    return node && node->kind == PLAIT_NODE_STRIDED &&
           !__builtin_mul_overflow(node->count, node->stride, &span) && span == stride;
}

int plait_shape_repeat(struct plait_shape *shape, int64_t count, int64_t stride)
{
    if (count == 0 || shape->size == 0) {
        plait_shape_release(shape);
        return PLAIT_OK;
    }
    if (count == 1 || (!shape->node && stride == shape->size)) {
        shape->size *= count;
        return PLAIT_OK;
    }
    struct plait_node *node = create_node(PLAIT_NODE_STRIDED, count, 0);
    if (!node)
        return refuse_memory();
    node->runs = count * plait_shape_runs(shape);
    if (continues_stride(shape, stride)) {
        node->count *= shape->node->count;
        node->stride = shape->node->stride;
        node->item = shape->node->item;
    } else {
        node->stride = stride;
        node->item = (struct plait_shape){0, shape->size, shape->node};
    }
    plait_shape_retain(&node->item);
    struct plait_shape repeated = {shape->offset, shape->size * count, node};
    plait_shape_release(shape);
    *shape = repeated;
    node->record = plait_record_plan(shape);
    return PLAIT_OK;
}

static int append_field(struct plait_shape_list *list, struct plait_shape shape)
{
    if (list->count == list->capacity) {
        int64_t capacity = list->capacity ? 2 * list->capacity : 16;
        struct plait_field *fields = realloc(list->fields, (size_t)capacity * sizeof *fields);
        if (!fields)
            return refuse_memory();
        list->fields = fields;
        list->capacity = capacity;
    }
    plait_shape_retain(&shape);
    list->fields[list->count++] = (struct plait_field){.shape = shape};
    return PLAIT_OK;
}

int plait_shape_append(struct plait_shape_list *list, const struct plait_shape *shape)
{
    return shape->size ? append_field(list, *shape) : PLAIT_OK;
}

void plait_shape_list_release(struct plait_shape_list *list)
{
    for (int64_t i = 0; i < list->count; i++)
        plait_shape_release(&list->fields[i].shape);
    free(list->fields);
    *list = (struct plait_shape_list){0};
}

static bool are_one_run(const struct plait_shape *first, const struct plait_shape *second)
{
    return !first->node && !second->node && first->offset + first->size == second->offset;
}

static int append_merging(struct plait_shape_list *list, struct plait_shape shape)
{
    if (list->count == 0 || !are_one_run(&list->fields[list->count - 1].shape, &shape))
        return append_field(list, shape);
    list->fields[list->count - 1].shape.size += shape.size;
    return PLAIT_OK;
}

/* Splices in small structs, and merges runs that touch. */
static int flatten(struct plait_shape_list *list)
{
    struct plait_shape_list flat = {0};
    int error = PLAIT_OK;
    for (int64_t i = 0; i < list->count && !error; i++) {
        struct plait_shape shape = list->fields[i].shape;
        const struct plait_node *node = shape.node;
        if (!node || node->kind != PLAIT_NODE_STRUCT || node->count > MOST_SPLICED_FIELDS) {
            error = append_merging(&flat, shape);
            continue;
        }
        for (int64_t k = 0; k < node->count && !error; k++) {
            struct plait_shape field = node->fields[k].shape;
            field.offset += shape.offset;
            error = append_merging(&flat, field);
        }
    }
    plait_shape_list_release(list);
    *list = flat;
    return error;
}

static bool is_uniform(const struct plait_shape_list *list)
{
    for (int64_t i = 1; i < list->count; i++)
        if (list->fields[i].shape.size != list->fields[0].shape.size ||
            list->fields[i].shape.node != list->fields[0].shape.node)
            return false;
    return true;
}

/* Equal runs copy several times faster than unequal ones, so a few that touch are left apart. */
static bool mostly_touches(const struct plait_shape_list *list)
{
    int64_t touching = 0;
    for (int64_t i = 1; i < list->count; i++)
        touching += are_one_run(&list->fields[i - 1].shape, &list->fields[i].shape);
    return touching > 0 && (list->count <= MOST_SPLICED_FIELDS || touching > list->count / 4 * 3);
}

static int join_uniform(const struct plait_shape_list *list, struct plait_shape *out)
{
    const struct plait_field *fields = list->fields;
    struct plait_shape first = fields[0].shape;
    int64_t stride = list->count > 1 ? fields[1].shape.offset - first.offset : 0;
    int64_t regular = 1;
    while (regular < list->count &&
           fields[regular].shape.offset - fields[regular - 1].shape.offset == stride)
        regular++;
    if (regular == list->count) {
        plait_shape_retain(&first);
        *out = first;
        return plait_shape_repeat(out, list->count, stride);
    }

    struct plait_node *node =
        create_node(PLAIT_NODE_INDEXED, list->count, (size_t)list->count * sizeof(int64_t));
    if (!node)
        return refuse_memory();
    node->runs = list->count * plait_shape_runs(&first);
    node->item = (struct plait_shape){0, first.size, first.node};
    plait_shape_retain(&first);
    node->offsets = (int64_t *)(node + 1);
    for (int64_t i = 0; i < list->count; i++)
        node->offsets[i] = fields[i].shape.offset - first.offset;
    *out = (struct plait_shape){first.offset, list->count * first.size, node};
    node->record = plait_record_plan(out);
    return PLAIT_OK;
}

static int join_fields(const struct plait_shape_list *list, struct plait_shape *out)
{
    struct plait_node *node =
        create_node(PLAIT_NODE_STRUCT, list->count, (size_t)list->count * sizeof *list->fields);
    if (!node)
        return refuse_memory();
    node->fields = (struct plait_field *)(node + 1);
    *out = (struct plait_shape){list->fields[0].shape.offset, 0, node};
    for (int64_t i = 0; i < list->count; i++) {
        struct plait_shape shape = list->fields[i].shape;
        shape.offset -= out->offset;
        plait_shape_retain(&shape);
        node->fields[i] = (struct plait_field){shape, out->size};
        node->runs += plait_shape_runs(&shape);
        out->size += shape.size;
    }
    node->record = plait_record_plan(out);
    return PLAIT_OK;
}

int plait_shape_join(struct plait_shape_list *list, struct plait_shape *out)
{
    *out = (struct plait_shape){0};
    if (!is_uniform(list) || mostly_touches(list)) {
        int error = flatten(list);
        if (error)
            return error;
    }
    if (list->count == 0)
        return PLAIT_OK;
    return is_uniform(list) ? join_uniform(list, out) : join_fields(list, out);
}
