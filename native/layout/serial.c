/* The form is 64-bit words: the extent, then a shape. A shape is its offset, a tag, a count, and
 *
 *     RUN      nothing more: the count is of bytes
 *     STRIDED  the stride, and a shape
 *     INDEXED  a shape, and `count` offsets
 *     STRUCT   `count` shapes
 */
#include "layout/serial.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "layout/typemap.h"

enum { TAG_RUN = -1, WORD = sizeof(int64_t) };

/* A constructor adds two levels at most, but for repetitions, of which only 62 fit in a size. */
enum { MOST_LEVELS = 2 * PLAIT_DATATYPE_MAX_DEPTH + 64 };

struct writer {
    int64_t *words; /* NULL to count them only */
    int64_t count;
};

static void write_word(struct writer *writer, int64_t word)
{
    if (writer->words)
        writer->words[writer->count] = word;
    writer->count++;
}

static void write_shape(struct writer *writer, const struct plait_shape *shape)
{
    const struct plait_node *node = shape->node;
    write_word(writer, shape->offset);
    write_word(writer, node ? (int64_t)node->kind : TAG_RUN);
    write_word(writer, node ? node->count : shape->size);
    if (!node)
        return;
    if (node->kind == PLAIT_NODE_STRIDED)
        write_word(writer, node->stride);
    for (int64_t i = 0; i < (node->fields ? node->count : 1); i++)
        write_shape(writer, plait_node_child(node, i));
    for (int64_t i = 0; node->offsets && i < node->count; i++)
        write_word(writer, node->offsets[i]);
}

int plait_serial_write(const struct plait_datatype *type, void **out, int64_t *size)
{
    struct writer counter = {NULL, 1};
    write_shape(&counter, &type->shape);
    struct writer writer = {malloc((size_t)counter.count * WORD), 0};
    if (!writer.words)
        return plait_fail(PLAIT_ERR_NO_MEM, "no memory to send the layout of a datatype");
    write_word(&writer, type->extent);
    write_shape(&writer, &type->shape);
    *out = writer.words;
    *size = writer.count * WORD;
    return PLAIT_OK;
}

struct reader {
    const char *next;
    int64_t left; /* words; negative once one was missing */
};

static int64_t read_word(struct reader *reader)
{
    int64_t word = 0;
    if (reader->left-- > 0) {
        memcpy(&word, reader->next, WORD);
        reader->next += WORD;
    }
    return word;
}

static int refuse_form(void)
{
    return plait_fail(PLAIT_ERR_TYPE, "the layout of a datatype has arrived damaged");
}

static struct plait_typemap read_shape(struct reader *reader, int level);

static struct plait_typemap read_list(struct reader *reader, int64_t count, bool is_indexed,
                                      int level)
{
    struct plait_typemap_list list = {0};
    struct plait_typemap item = {0};
    for (int64_t i = 0; i < count && !list.whole.error; i++) {
        if (i == 0 || !is_indexed) {
            plait_shape_release(&item.shape);
            item = read_shape(reader, level);
        }
        plait_typemap_append(&list, &item, is_indexed ? read_word(reader) : 0);
    }
    plait_shape_release(&item.shape);
    return plait_typemap_join(&list);
}

static struct plait_typemap read_shape(struct reader *reader, int level)
{
    int64_t offset = read_word(reader), tag = read_word(reader), count = read_word(reader);
    bool is_list = tag == PLAIT_NODE_INDEXED || tag == PLAIT_NODE_STRUCT;
    if (count <= 0 || level > MOST_LEVELS ||
        (is_list ? count > reader->left : tag != TAG_RUN && tag != PLAIT_NODE_STRIDED))
        return (struct plait_typemap){.error = refuse_form()};

    struct plait_typemap map = {.shape.size = count, .data = {0, count}};
    if (is_list) {
        map = read_list(reader, count, tag == PLAIT_NODE_INDEXED, level + 1);
    } else if (tag == PLAIT_NODE_STRIDED) {
        int64_t stride = read_word(reader);
        map = read_shape(reader, level + 1);
        plait_typemap_repeat(&map, count, stride);
    }
    plait_typemap_shift(&map, offset);
    return map;
}

int plait_serial_read(const void *bytes, int64_t size, struct plait_datatype **out)
{
    struct plait_datatype *type = calloc(1, sizeof *type);
    if (!type)
        return plait_fail(PLAIT_ERR_NO_MEM, "no memory for the layout of a datatype");
    struct reader reader = {bytes, size / WORD};
    int64_t extent = read_word(&reader);
    struct plait_typemap map = read_shape(&reader, 0);
    plait_typemap_resize(&map, 0, extent);
    if (!map.error && (reader.left != 0 || size % WORD != 0))
        map.error = refuse_form();
    int error = plait_typemap_install(&map, type);
    if (!error)
        error = plait_object_register(&type->object, PLAIT_KIND_NONE, plait_datatype_destroy);
    if (error) {
        plait_datatype_destroy(&type->object);
        return error;
    }
    type->depth = 1;
    plait_datatype_commit(&type);
    *out = type;
    return PLAIT_OK;
}
