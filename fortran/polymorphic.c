#include "fortran/polymorphic.h"

/* Only gfortran's header defines this. */
#ifdef CFI_type_kind_shift

/* The start of gfortran's descriptor, since version 8. */
struct plait_fortran_own_descriptor {
    void *address;
    ptrdiff_t offset;
    size_t declared_size;
    int version;
    signed char rank, type;
    short attribute;
    ptrdiff_t span; /* the unit of the strides */
};

enum { TYPE_DERIVED = 5, TYPE_CLASS = 7, TYPE_UNLIMITED = 10 };

size_t plait_fortran_element_size_(const struct plait_fortran_own_descriptor *buffer)
{
    if (buffer->rank == 0 || (buffer->type != TYPE_DERIVED && buffer->type != TYPE_CLASS &&
                              buffer->type != TYPE_UNLIMITED))
        return 0;
    return (size_t)buffer->span;
}

#else

size_t plait_fortran_element_size_(const struct plait_fortran_own_descriptor *buffer)
{
    (void)buffer;
    return 0;
}

#endif
