/* Where a datatype's bytes lie, in stream order and without their types. Shapes are simplified as
 * they are built; their nodes never change, and are shared. */
#ifndef PLAIT_LAYOUT_SHAPE_H
#define PLAIT_LAYOUT_SHAPE_H

#include <stdint.h>

#include "layout/record.h"

struct plait_node;

struct plait_shape {
    int64_t offset;          /* of the stream's first byte; a node's offsets start there */
    int64_t size;            /* in bytes */
    struct plait_node *node; /* NULL for one run of adjacent bytes */
};

struct plait_field {
    struct plait_shape shape;
    int64_t start; /* in the stream */
};

enum plait_node_kind {
    PLAIT_NODE_STRIDED, /* `count` times `item`, `stride` apart */
    PLAIT_NODE_INDEXED, /* `count` times `item`, at `offsets` */
    PLAIT_NODE_STRUCT,  /* `count` different `fields` */
};

struct plait_node {
    enum plait_node_kind kind;
    int64_t references;
    int64_t count;
    int64_t runs; /* in all, at every depth */
    struct plait_shape item;
    int64_t stride;
    int64_t *offsets;
    struct plait_field *fields;
    struct plait_record record; /* of the whole node */
};

/* Shapes on their way to being joined. Starts zeroed. */
struct plait_shape_list {
    struct plait_field *fields;
    int64_t count, capacity;
};

/* Child i of a node lies at this offset from the node's first byte, plus its own. */
static inline int64_t plait_node_offset(const struct plait_node *node, int64_t i)
{
    return node->offsets ? node->offsets[i] : i * node->stride;
}

static inline const struct plait_shape *plait_node_child(const struct plait_node *node, int64_t i)
{
    return node->fields ? &node->fields[i].shape : &node->item;
}

static inline int64_t plait_shape_runs(const struct plait_shape *shape)
{
    return shape->node ? shape->node->runs : 1;
}

static inline void plait_shape_retain(const struct plait_shape *shape)
{
    if (shape->node)
        shape->node->references++;
}

/* Leaves the shape empty. */
void plait_shape_release(struct plait_shape *shape);

/* Replaces the shape by `count` of it. The caller has ruled out overflow, here and below. */
int plait_shape_repeat(struct plait_shape *shape, int64_t count, int64_t stride);

/* The list takes a reference of its own. */
int plait_shape_append(struct plait_shape_list *list, const struct plait_shape *shape);

/* Gives the list's shapes, one after another. The list must still be released. */
int plait_shape_join(struct plait_shape_list *list, struct plait_shape *out);
void plait_shape_list_release(struct plait_shape_list *list);

#endif
