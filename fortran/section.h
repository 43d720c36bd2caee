/* From a Fortran buffer, with or without a descriptor, to an address or a view. */
#ifndef PLAIT_FORTRAN_SECTION_H
#define PLAIT_FORTRAN_SECTION_H

#include <ISO_Fortran_binding.h>

#include "api/face.h"
#include "api/sentinels.h"

/* What C calls the buffer at this address. */
PLAIT_INLINE void *plait_fortran_buffer(void *address)
{
    if (plait_unlikely(address == &plait_fortran_in_place_))
        return MPI_IN_PLACE;
    if (plait_unlikely(address == &plait_fortran_bottom_))
        return MPI_BOTTOM;
    if (plait_unlikely(address == &plait_fortran_buffer_automatic_))
        return MPI_BUFFER_AUTOMATIC;
    return address;
}

PLAIT_INLINE void *plait_fortran_address(const CFI_cdesc_t *descriptor)
{
    return plait_fortran_buffer(descriptor->base_addr);
}

bool plait_fortran_has_gaps(const CFI_cdesc_t *descriptor);

/* Whether the buffer is more than an address. A scalar never is. */
PLAIT_INLINE bool plait_fortran_is_section(const CFI_cdesc_t *descriptor)
{
    if (descriptor->rank == 0 ||
        (descriptor->rank == 1 && descriptor->dim[0].sm == (CFI_index_t)descriptor->elem_len))
        return false;
    return plait_fortran_has_gaps(descriptor);
}

/* If the buffer is a section, lays the view over a copy of its descriptor, which a request may
 * keep. Does nothing after an earlier `error`, and returns that. */
int plait_fortran_view_section(struct plait_view *view, const CFI_cdesc_t *descriptor, int error);

PLAIT_INLINE void plait_fortran_view_release(const struct plait_view *view)
{
    if (view->memory)
        plait_memory_release(view->memory);
}

/* Raises the error for a section where only adjacent bytes will do. */
int plait_fortran_refuse_section(const char *argument, const char *procedure, enum plait_kind kind,
                                 int handle) PLAIT_COLD;

/* Whether a reduction would take the halves of 8-byte reals for numbers, or those of 16-byte ones.
 * That is how -fdefault-real-8 shows, where the program was not compiled with mpifort. */
PLAIT_INLINE bool plait_fortran_is_promoted(const CFI_cdesc_t *input, const CFI_cdesc_t *output,
                                            int datatype)
{
    const CFI_type_t type = (input->base_addr == &plait_fortran_in_place_ ? output : input)->type;
    if (datatype == PLAIT_REAL || datatype == PLAIT_2REAL)
        return type == CFI_type_double;
    if (datatype == PLAIT_COMPLEX)
        return type == CFI_type_double_Complex;
#ifdef CFI_type_float128
    return datatype == PLAIT_DOUBLE_PRECISION && type == CFI_type_float128;
#else
    return false;
#endif
}

int plait_fortran_refuse_promoted(int datatype, const char *procedure, enum plait_kind kind,
                                  int handle) PLAIT_COLD;

void PMPI_Sizeof_f08ts(const CFI_cdesc_t *x, int *size, int *ierror);
void pmpi_f_sync_reg_(void *buf);

#endif
