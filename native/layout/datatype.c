#include "layout/datatype.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"

static void release_name(struct plait_datatype *type)
{
    if (type->owns_name)
        free((char *)type->name);
}

void plait_datatype_destroy(struct plait_object *object)
{
    struct plait_datatype *type = plait_container_of(object, struct plait_datatype, object);
    if (type->original) {
        plait_object_release(&type->original->object);
    } else {
        for (int64_t i = 0; i < type->part_count; i++)
            plait_object_release(&type->parts[i].type->object);
        plait_shape_release(&type->shape);
        free(type->parts);
        free(type->arguments);
    }
    release_name(type);
    free(type);
}

void plait_datatype_sum_parts(struct plait_datatype *type)
{
    for (int64_t i = 0; i < type->part_count; i++) {
        const struct plait_part *part = &type->parts[i];
        if (part->count == 0 || part->type->size == 0)
            continue;
        bool first = type->elements == 0;
        type->element = first || type->element == part->type->element ? part->type->element : NULL;
        type->operand = first || type->operand == part->type->operand ? part->type->operand : NULL;
        type->elements += part->count * part->type->elements;
        type->external_size += part->count * part->type->external_size;
    }
}

int plait_datatype_commit(struct plait_datatype **datatype)
{
    struct plait_datatype *type = *datatype;
    type->committed = true;
    type->dense = !type->shape.node && type->shape.offset == 0 && type->extent == type->size;
    return PLAIT_OK;
}

int plait_datatype_check_freeable(const struct plait_datatype *datatype)
{
    if (plait_datatype_is_predefined(datatype))
        return plait_fail(PLAIT_ERR_TYPE,
                          "datatype is %s, which is predefined; free only derived datatypes",
                          plait_datatype_label(datatype));
    return plait_object_check_freeable(&datatype->object, "datatype");
}

int plait_datatype_free(struct plait_datatype **datatype)
{
    int error = plait_datatype_check_freeable(*datatype);
    if (!error)
        error = plait_object_free_handle(&(*datatype)->object, "datatype");
    if (!error)
        *datatype = NULL;
    return error;
}

int plait_datatype_size(struct plait_datatype *datatype, int64_t *size)
{
    *size = datatype->size;
    return PLAIT_OK;
}

int plait_datatype_get_extent(struct plait_datatype *datatype, int64_t *lb, int64_t *extent)
{
    *lb = datatype->lb;
    *extent = datatype->extent;
    return PLAIT_OK;
}

int plait_datatype_get_true_extent(struct plait_datatype *datatype, int64_t *true_lb,
                                   int64_t *true_extent)
{
    *true_lb = datatype->true_lb;
    *true_extent = datatype->true_extent;
    return PLAIT_OK;
}

int plait_datatype_set_name(struct plait_datatype *datatype, const char *type_name)
{
    if (!type_name)
        return plait_fail(PLAIT_ERR_ARG, "type_name is NULL; it must be a string");
    size_t length = strnlen(type_name, PLAIT_MAX_OBJECT_NAME - 1);
    while (length > 0 && type_name[length - 1] == ' ')
        length--;
    char *name = strndup(type_name, length);
    if (!name)
        return plait_fail(PLAIT_ERR_NO_MEM, "no memory for the name of a datatype");
    release_name(datatype);
    datatype->name = name;
    datatype->owns_name = true;
    return PLAIT_OK;
}

int plait_datatype_get_name(struct plait_datatype *datatype, char *type_name, int *resultlen)
{
    const char *name = !datatype ? "MPI_DATATYPE_NULL" : datatype->name ? datatype->name : "";
    size_t length = strlen(name);
    memcpy(type_name, name, length + 1);
    *resultlen = (int)length;
    return PLAIT_OK;
}

const char *plait_datatype_label(const struct plait_datatype *type)
{
    if (type->name && *type->name)
        return type->name;
    return plait_datatype_is_predefined(type) ? "an unnamed basic datatype" : "a derived datatype";
}

struct plait_datatype *plait_datatype_sole_element(const struct plait_datatype *type)
{
    return type->element;
}
