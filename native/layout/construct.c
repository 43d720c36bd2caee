/* The constructors that place blocks: regularly, or by lists. */
#include "layout/construct.h"

#include "base/error.h"
#include "layout/recipe.h"

static int create_strided(const struct plait_recipe *recipe, int64_t count, int64_t blocklength,
                          plait_wide stride, struct plait_datatype **newtype)
{
    int error = plait_recipe_check(recipe);
    if (error)
        return error;
    struct plait_typemap map = plait_typemap_of(recipe->oldtype, count ? blocklength : 0);
    plait_typemap_repeat(&map, count, stride);
    return plait_recipe_finish(recipe, &map, newtype);
}

int plait_datatype_contiguous(int64_t count, struct plait_datatype *oldtype,
                              struct plait_datatype **newtype, bool large)
{
    struct plait_recipe recipe = {PLAIT_COMBINER_CONTIGUOUS, large, oldtype,
                                  .arguments = {PLAIT_SCALAR(count, COUNT)}};
    return create_strided(&recipe, 1, count, 0, newtype);
}

int plait_datatype_vector(int64_t count, int64_t blocklength, int64_t stride,
                          struct plait_datatype *oldtype, struct plait_datatype **newtype,
                          bool large)
{
    struct plait_recipe recipe = {PLAIT_COMBINER_VECTOR, large, oldtype,
                                  .arguments = {PLAIT_SCALAR(count, COUNT),
                                                PLAIT_SCALAR(blocklength, LENGTH),
                                                PLAIT_SCALAR(stride, INDEX)}};
    return create_strided(&recipe, count, blocklength, (plait_wide)stride * oldtype->extent,
                          newtype);
}

int plait_datatype_create_hvector(int64_t count, int64_t blocklength, int64_t stride,
                                  struct plait_datatype *oldtype, struct plait_datatype **newtype,
                                  bool large)
{
    struct plait_recipe recipe = {PLAIT_COMBINER_HVECTOR, large, oldtype,
                                  .arguments = {PLAIT_SCALAR(count, COUNT),
                                                PLAIT_SCALAR(blocklength, LENGTH),
                                                PLAIT_SCALAR(stride, ADDRESS)}};
    return create_strided(&recipe, count, blocklength, stride, newtype);
}

/* The recipe's arguments are the count, the length or lengths, and the displacements. */
static int create_listed(const struct plait_recipe *recipe, struct plait_datatype **newtype)
{
    int error = plait_recipe_check(recipe);
    if (error)
        return error;
    const struct plait_argument *lengths = &recipe->arguments[1];
    const struct plait_argument *displacements = &recipe->arguments[2];
    struct plait_typemap_list list = {0};

    /* Equal blocks share one shape, by which joining knows them to be equal. */
    struct plait_typemap block = {0};
    const struct plait_datatype *block_type = NULL;
    int64_t block_length = 0;
    for (int64_t i = 0; i < displacements->count && !list.whole.error; i++) {
        const struct plait_datatype *type = plait_recipe_type(recipe, i);
        int64_t length = plait_ints_at(lengths->values, lengths->is_array ? i : 0);
        if (length == 0)
            continue;
        if (type != block_type || length != block_length) {
            plait_shape_release(&block.shape);
            block = plait_typemap_of(type, length);
            block_type = type;
            block_length = length;
        }
        plait_wide unit = displacements->role == PLAIT_ROLE_INDEX ? type->extent : 1;
        plait_typemap_append(&list, &block, unit * plait_ints_at(displacements->values, i));
    }
    plait_shape_release(&block.shape);
    struct plait_typemap map = plait_typemap_join(&list);
    return plait_recipe_finish(recipe, &map, newtype);
}

#define VARIED_BLOCKS(displacement_role)                                                           \
    {                                                                                              \
        PLAIT_SCALAR(count, COUNT), PLAIT_ARRAY(blocklengths, LENGTH, blocklengths, count),        \
            PLAIT_ARRAY(displacements, displacement_role, displacements, count)                    \
    }
#define EQUAL_BLOCKS(displacement_role)                                                            \
    {                                                                                              \
        PLAIT_SCALAR(count, COUNT), PLAIT_SCALAR(blocklength, LENGTH),                             \
            PLAIT_ARRAY(displacements, displacement_role, displacements, count)                    \
    }

int plait_datatype_indexed(int64_t count, struct plait_ints blocklengths,
                           struct plait_ints displacements, struct plait_datatype *oldtype,
                           struct plait_datatype **newtype, bool large)
{
    struct plait_recipe recipe = {PLAIT_COMBINER_INDEXED, large, oldtype,
                                  .arguments = VARIED_BLOCKS(INDEX)};
    return create_listed(&recipe, newtype);
}

int plait_datatype_create_hindexed(int64_t count, struct plait_ints blocklengths,
                                   struct plait_ints displacements, struct plait_datatype *oldtype,
                                   struct plait_datatype **newtype, bool large)
{
    struct plait_recipe recipe = {PLAIT_COMBINER_HINDEXED, large, oldtype,
                                  .arguments = VARIED_BLOCKS(ADDRESS)};
    return create_listed(&recipe, newtype);
}

int plait_datatype_create_indexed_block(int64_t count, int64_t blocklength,
                                        struct plait_ints displacements,
                                        struct plait_datatype *oldtype,
                                        struct plait_datatype **newtype, bool large)
{
    struct plait_recipe recipe = {PLAIT_COMBINER_INDEXED_BLOCK, large, oldtype,
                                  .arguments = EQUAL_BLOCKS(INDEX)};
    return create_listed(&recipe, newtype);
}

int plait_datatype_create_hindexed_block(int64_t count, int64_t blocklength,
                                         struct plait_ints displacements,
                                         struct plait_datatype *oldtype,
                                         struct plait_datatype **newtype, bool large)
{
    struct plait_recipe recipe = {PLAIT_COMBINER_HINDEXED_BLOCK, large, oldtype,
                                  .arguments = EQUAL_BLOCKS(ADDRESS)};
    return create_listed(&recipe, newtype);
}

int plait_datatype_create_struct(int64_t count, struct plait_ints blocklengths,
                                 struct plait_ints displacements, struct plait_ints types,
                                 struct plait_datatype **newtype, bool large)
{
    struct plait_recipe recipe = {PLAIT_COMBINER_STRUCT, large,
                                  .types = types,        .blocklengths = blocklengths,
                                  .type_count = count,   .arguments = VARIED_BLOCKS(ADDRESS)};
    return create_listed(&recipe, newtype);
}

int plait_datatype_create_resized(struct plait_datatype *oldtype, int64_t lb, int64_t extent,
                                  struct plait_datatype **newtype, bool large)
{
    struct plait_recipe recipe = {
        PLAIT_COMBINER_RESIZED, large, oldtype,
        .arguments = {PLAIT_SCALAR(lb, ADDRESS), PLAIT_SCALAR(extent, ADDRESS)}};
    struct plait_typemap map = plait_typemap_of(oldtype, 1);
    plait_typemap_resize(&map, lb, extent);
    return plait_recipe_finish(&recipe, &map, newtype);
}

int plait_datatype_dup(struct plait_datatype *oldtype, struct plait_datatype **newtype)
{
    struct plait_recipe recipe = {.combiner = PLAIT_COMBINER_DUP, .oldtype = oldtype};
    int error = create_strided(&recipe, 1, 1, 0, newtype);
    return !error && oldtype->committed ? plait_datatype_commit(newtype) : error;
}
