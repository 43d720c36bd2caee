#include "layout/recipe.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"

static int check_argument(const struct plait_argument *argument)
{
    if (argument->count > 0 && !argument->values.data)
        return plait_fail(PLAIT_ERR_ARG, "%s is NULL; it must hold %" PRId64 " values",
                          argument->name, argument->count);
    if (argument->role != PLAIT_ROLE_COUNT && argument->role != PLAIT_ROLE_LENGTH)
        return PLAIT_OK;
    int error_class = argument->role == PLAIT_ROLE_COUNT ? PLAIT_ERR_COUNT : PLAIT_ERR_ARG;
    for (int64_t i = 0; i < argument->count; i++) {
        int64_t value = plait_ints_at(argument->values, i);
        if (value >= 0)
            continue;
        if (argument->is_array)
            return plait_fail(error_class, "%s[%" PRId64 "] is %" PRId64 "; it must be 0 or more",
                              argument->name, i, value);
        return plait_fail(error_class, "%s is %" PRId64 "; it must be 0 or more", argument->name,
                          value);
    }
    return PLAIT_OK;
}

int plait_recipe_check(const struct plait_recipe *recipe)
{
    for (const struct plait_argument *argument = recipe->arguments; argument->name; argument++) {
        int error = check_argument(argument);
        if (error)
            return error;
    }
    if (recipe->type_count > 0 && !recipe->types.data)
        return plait_fail(PLAIT_ERR_ARG,
                          "array_of_types is NULL; it must hold %" PRId64 " datatypes",
                          recipe->type_count);
    for (int64_t i = 0; i < recipe->type_count; i++) {
        int64_t handle = plait_ints_at(recipe->types, i);
        if (!plait_datatype_find(handle)) {
            char name[48];
            snprintf(name, sizeof name, "array_of_types[%" PRId64 "]", i);
            return plait_object_refuse(handle, PLAIT_KIND_DATATYPE, name);
        }
    }
    return PLAIT_OK;
}

static enum plait_argument_list list_of(const struct plait_recipe *recipe, enum plait_role role)
{
    if (role == PLAIT_ROLE_INTEGER)
        return PLAIT_LIST_INTEGERS;
    if (recipe->large)
        return PLAIT_LIST_LARGE_COUNTS;
    return role == PLAIT_ROLE_ADDRESS ? PLAIT_LIST_ADDRESSES : PLAIT_LIST_INTEGERS;
}

static bool keep_arguments(const struct plait_recipe *recipe, struct plait_datatype *type)
{
    int64_t total = 0;
    for (const struct plait_argument *argument = recipe->arguments; argument->name; argument++) {
        type->argument_counts[list_of(recipe, argument->role)] += argument->count;
        total += argument->count;
    }
    if (total == 0)
        return true;
    int64_t *next = type->arguments = malloc((size_t)total * sizeof *next);
    if (!next)
        return false;
    for (enum plait_argument_list list = 0; list < PLAIT_ARGUMENT_LISTS; list++)
        for (const struct plait_argument *argument = recipe->arguments; argument->name; argument++)
            if (list_of(recipe, argument->role) == list)
                for (int64_t i = 0; i < argument->count; i++)
                    *next++ = plait_ints_at(argument->values, i);
    return true;
}

static bool keep_parts(const struct plait_recipe *recipe, int64_t size, struct plait_datatype *type)
{
    struct plait_datatype *oldtype = recipe->oldtype;
    int64_t count = oldtype ? 1 : recipe->type_count;
    if (count > 0 && !(type->parts = malloc((size_t)count * sizeof *type->parts)))
        return false;
    for (int64_t i = 0; i < count; i++) {
        struct plait_part part;
        if (oldtype)
            part = (struct plait_part){oldtype, oldtype->size ? size / oldtype->size : 0};
        else
            part = (struct plait_part){plait_recipe_type(recipe, i),
                                       plait_ints_at(recipe->blocklengths, i)};
        plait_object_retain(&part.type->object);
        type->parts[type->part_count++] = part;
        if (part.type->depth >= type->depth)
            type->depth = part.type->depth + 1;
        if (part.count > 0 && part.type->alignment > type->alignment)
            type->alignment = part.type->alignment;
    }
    return true;
}

int plait_recipe_finish(const struct plait_recipe *recipe, struct plait_typemap *map,
                        struct plait_datatype **newtype)
{
    struct plait_datatype *type = map->error ? NULL : malloc(sizeof *type);
    if (!type) {
        plait_shape_release(&map->shape);
        return map->error ? map->error : plait_fail(PLAIT_ERR_NO_MEM, "no memory for a datatype");
    }
    *type = (struct plait_datatype){.combiner = recipe->combiner, .depth = 1, .alignment = 1};
    if (!keep_arguments(recipe, type) || !keep_parts(recipe, map->shape.size, type))
        map->error = plait_fail(PLAIT_ERR_NO_MEM, "no memory for a datatype's arguments");
    else if (type->depth > PLAIT_DATATYPE_MAX_DEPTH)
        map->error = plait_fail(PLAIT_ERR_TYPE,
                                "the new datatype is nested %d deep and the limit is %d; join "
                                "many datatypes with one MPI_Type_create_struct",
                                type->depth, PLAIT_DATATYPE_MAX_DEPTH);
    int error = plait_typemap_install(map, type);
    if (!error)
        error = plait_object_register(&type->object, PLAIT_KIND_DATATYPE, plait_datatype_destroy);
    if (error) {
        plait_datatype_destroy(&type->object);
        return error;
    }
    plait_datatype_sum_parts(type);
    plait_object_give(&type->object);
    *newtype = type;
    return PLAIT_OK;
}
