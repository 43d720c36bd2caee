/* A constructor's call as data, so that one piece of code checks it, keeps it for decoding and
 * makes the datatype. */
#ifndef PLAIT_LAYOUT_RECIPE_H
#define PLAIT_LAYOUT_RECIPE_H

#include <assert.h>

#include "base/ints.h"
#include "layout/typemap.h"

enum plait_role {
    PLAIT_ROLE_INTEGER, /* an int in both forms of the constructor */
    PLAIT_ROLE_COUNT,   /* the rest are MPI_Count in the `_c` form */
    PLAIT_ROLE_LENGTH,  /* like a count, it cannot be negative */
    PLAIT_ROLE_INDEX,
    PLAIT_ROLE_ADDRESS,
};

struct plait_argument {
    const char *name; /* NULL after the last */
    enum plait_role role;
    struct plait_ints values;
    int64_t count;
    bool is_array;
};

#define PLAIT_SCALAR(name, role)                                                                   \
    {                                                                                              \
#name, PLAIT_ROLE_##role, {&(name), sizeof(name) }, 1, false                               \
    }
#define PLAIT_ARRAY(name, role, values, count)                                                     \
    {                                                                                              \
        "array_of_" #name, PLAIT_ROLE_##role, values, count, true                                  \
    }

struct plait_recipe {
    int combiner;
    bool large;
    struct plait_datatype *oldtype;        /* NULL for a struct, which has instead: */
    struct plait_ints types, blocklengths; /* `type_count` of each */
    int64_t type_count;
    struct plait_argument arguments[9]; /* in the order of the call */
};

/* Refuses missing arrays, negative counts and lengths, and handles that name no datatype. */
int plait_recipe_check(const struct plait_recipe *recipe);

/* The datatype of block i of a checked recipe. */
static inline struct plait_datatype *plait_recipe_type(const struct plait_recipe *recipe, int64_t i)
{
    if (recipe->oldtype)
        return recipe->oldtype;
    assert(recipe->types.data);
    return plait_container_of(plait_objects.slots[plait_ints_at(recipe->types, i)],
                              struct plait_datatype, object);
}

/* Makes the datatype from a checked recipe and its type map, which it uses up. */
int plait_recipe_finish(const struct plait_recipe *recipe, struct plait_typemap *map,
                        struct plait_datatype **newtype);

#endif
