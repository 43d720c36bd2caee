/* Preloaded into a ScaLAPACK program, it makes the BLACS combine values in a fixed order. */
#include <dlfcn.h>
#include <stddef.h>

enum { TOPOLOGIES_REPEAT = 15 };

typedef void grid_maker(int *context, char *order, int *rows, int *columns, size_t order_length);

grid_maker blacs_gridinit_;
void blacs_set_(int *context, int *what, int *value);

void blacs_gridinit_(int *context, char *order, int *rows, int *columns, size_t order_length)
{
    grid_maker *make = (grid_maker *)dlsym(RTLD_NEXT, "blacs_gridinit_");
    make(context, order, rows, columns, order_length);
    if (*context >= 0)
        blacs_set_(context, &(int){TOPOLOGIES_REPEAT}, &(int){1});
}
