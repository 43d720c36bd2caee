/* Data representations: how elements are stored in a file. NULL stands for the native one. */
#ifndef PLAIT_IO_DATAREP_H
#define PLAIT_IO_DATAREP_H

#include "layout/view.h"

/* Converts `count` basic elements, at most INT_MAX, from the one at `position` in `userbuf`. */
typedef int plait_datarep_conversion(void *state, void *userbuf, struct plait_datatype *type,
                                     int64_t count, void *filebuf, int64_t position);

/* A program's representation, as its face supplies it. */
struct plait_datarep_callbacks {
    plait_datarep_conversion *read, *write; /* NULL to move the native bytes */
    int (*extent)(void *state, struct plait_datatype *type, int64_t *extent);
    void *state;
    void (*destroy)(void *state); /* may be NULL; not called if registering fails */
};

struct plait_datarep;

/* A representation lasts as long as the process. */
int plait_datarep_register(const char *datarep, const struct plait_datarep_callbacks *callbacks);
int plait_datarep_find(const char *name, const struct plait_datarep **out);

/* The bytes of data that one item takes in a file. */
int plait_datarep_size(const struct plait_datarep *datarep, struct plait_datatype *type,
                       int64_t *size);

/* A datatype that lies in memory as `type` lies in a file. The caller releases it. */
int plait_datarep_layout(const struct plait_datarep *datarep, struct plait_datatype *type,
                         struct plait_datatype **out);

/* Of the first `stored` bytes that items of `type` take in a file, the whole elements. */
struct plait_prefix {
    int64_t elements, native_bytes, stored_bytes;
};
int plait_datarep_prefix(const struct plait_datarep *datarep, struct plait_datatype *type,
                         int64_t stored, struct plait_prefix *out);

/* Converts, to or from `stored`, the elements of `view` from item `first` that `bytes` hold. */
int plait_datarep_convert(const struct plait_datarep *datarep, const struct plait_view *view,
                          int64_t first, char *stored, int64_t bytes, bool writing);

#endif
