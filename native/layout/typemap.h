/* The standard's type map without its types: a shape, and the bounds that follow from it. Every
 * constructor is made of these few steps, which refuse whatever would overflow. */
#ifndef PLAIT_LAYOUT_TYPEMAP_H
#define PLAIT_LAYOUT_TYPEMAP_H

#include "layout/datatype.h"

/* Holds the product of any two int64_t. */
typedef __int128 plait_wide;

struct plait_range {
    int64_t low, high;
};

/* Zeroed, it is empty. After a fault, `error` stays set and further steps do nothing. */
struct plait_typemap {
    struct plait_shape shape;
    struct plait_range data;  /* the true bounds, unless the shape is empty */
    struct plait_range marks; /* the explicit bounds, if `marked` */
    bool marked;
    int error;
};

/* Type maps on their way to being joined. Starts zeroed. */
struct plait_typemap_list {
    struct plait_typemap whole;
    struct plait_shape_list shapes;
};

/* `count` items of the datatype. */
struct plait_typemap plait_typemap_of(const struct plait_datatype *type, int64_t count);

struct plait_typemap plait_typemap_copy(const struct plait_typemap *map);
void plait_typemap_repeat(struct plait_typemap *map, int64_t count, plait_wide stride);
void plait_typemap_shift(struct plait_typemap *map, plait_wide displacement);
void plait_typemap_resize(struct plait_typemap *map, int64_t lb, plait_wide extent);

/* `value`, or 0 and a fault in the map if it does not fit. */
int64_t plait_typemap_narrow(struct plait_typemap *map, plait_wide value);

/* Adds a copy of `map`, moved by `displacement`. */
void plait_typemap_append(struct plait_typemap_list *list, const struct plait_typemap *map,
                          plait_wide displacement);

/* Uses up the list. */
struct plait_typemap plait_typemap_join(struct plait_typemap_list *list);

/* Hands the map's shape, size and bounds to a datatype that already has its alignment. */
int plait_typemap_install(struct plait_typemap *map, struct plait_datatype *type);

#endif
