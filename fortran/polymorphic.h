/* gfortran gives the elements of a class(t) array the size of t, and those of a class(*) array
 * the size of a pointer, in the standard's descriptor. Its own descriptor has their real size. */
#ifndef PLAIT_FORTRAN_POLYMORPHIC_H
#define PLAIT_FORTRAN_POLYMORPHIC_H

#include <ISO_Fortran_binding.h>

#include "base/compiler.h"

struct plait_fortran_own_descriptor;

/* A wrapper calls this without BIND(C). The result is 0 where the standard's descriptor is right.
 */
__attribute__((visibility("hidden"))) size_t
plait_fortran_element_size_(const struct plait_fortran_own_descriptor *buffer);

/* `descriptor` is the wrapper's temporary. */
PLAIT_INLINE void plait_fortran_set_element_size(CFI_cdesc_t *descriptor, size_t size)
{
    if (size)
        descriptor->elem_len = size;
}

#endif
