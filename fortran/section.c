#include "fortran/section.h"

#include <stdlib.h>

_Static_assert(CFI_MAX_RANK <= PLAIT_SECTION_MAX_RANK, "a section holds any descriptor");

bool plait_fortran_has_gaps(const CFI_cdesc_t *descriptor)
{
    /* The bounds of an unallocated array are undefined. */
    if (!descriptor->base_addr)
        return false;
    bool gaps = false;
    CFI_index_t adjacent = (CFI_index_t)descriptor->elem_len;
    for (int i = 0; i < descriptor->rank; i++) {
        const CFI_dim_t *dimension = &descriptor->dim[i];
        /* The array is empty, or of assumed size. */
        if (dimension->extent <= 0)
            return false;
        gaps |= dimension->extent > 1 && dimension->sm != adjacent;
        adjacent *= dimension->extent;
    }
    return gaps;
}

static void destroy_section(struct plait_memory *memory)
{
    free(plait_container_of(memory, struct plait_section, memory));
}

int plait_fortran_view_section(struct plait_view *view, const CFI_cdesc_t *descriptor, int error)
{
    if (error || !plait_fortran_is_section(descriptor))
        return error;
    /* Room for just its own dimensions keeps it among malloc's quickest sizes. */
    struct plait_section *section =
        malloc(offsetof(struct plait_section, dimensions) +
               (size_t)descriptor->rank * sizeof(struct plait_dimension));
    if (!section)
        return plait_fail(PLAIT_ERR_NO_MEM, "no memory to describe an array section");
    section->memory = (struct plait_memory){
        .references = 1, .destroy = destroy_section, .address = descriptor->base_addr};
    section->element_size = (int64_t)descriptor->elem_len;
    section->rank = (unsigned char)descriptor->rank;
    for (int i = 0; i < section->rank; i++)
        section->dimensions[i] =
            (struct plait_dimension){descriptor->dim[i].extent, descriptor->dim[i].sm};
    plait_section_simplify(section);
    view->base = NULL;
    view->memory = &section->memory;
    return PLAIT_OK;
}

int plait_fortran_refuse_section(const char *argument, const char *procedure, enum plait_kind kind,
                                 int handle)
{
    int error = plait_fail(PLAIT_ERR_BUFFER,
                           "%s is an array section with gaps; it must be contiguous", argument);
    return plait_face_raise(false, error, procedure, kind, handle);
}

int plait_fortran_refuse_promoted(int datatype, const char *procedure, enum plait_kind kind,
                                  int handle)
{
    bool locked = plait_enter();
    int error = plait_fail(
        PLAIT_ERR_TYPE,
        "datatype is %s, but the buffer's numbers are twice as wide; name their datatype, or if "
        "-fdefault-real-8 widened them, compile with mpifort -fdefault-real-8 -fdefault-double-8",
        plait_datatype_label(plait_datatype_find(datatype)));
    return plait_face_raise(locked, error, procedure, kind, handle);
}

void PMPI_Sizeof_f08ts(const CFI_cdesc_t *x, int *size, int *ierror)
{
    *size = plait_face_narrow_count((int64_t)x->elem_len);
    if (ierror)
        *ierror = MPI_SUCCESS;
}

PLAIT_WEAK_ALIAS(MPI_Sizeof_f08ts, PMPI_Sizeof_f08ts);

/* The call is the whole effect: the compiler must assume that the buffer has changed. */
void pmpi_f_sync_reg_(void *buf)
{
    (void)buf;
}

PLAIT_WEAK_ALIAS(mpi_f_sync_reg_, pmpi_f_sync_reg_);
