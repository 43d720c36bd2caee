/* What the ABI leaves to the Fortran compiler. Plait's datatypes fix it all, whether or not its
 * Fortran interfaces are built, so it can be read but not set. */
#include <stdio.h>

#include "comm/argument.h"
#include "dynamic/environment.h"
#include "layout/datatype.h"

static const struct {
    const char *key;
    int datatype;
} sized[] = {
    {"mpi_logical_size", PLAIT_LOGICAL},
    {"mpi_integer_size", PLAIT_INTEGER},
    {"mpi_real_size", PLAIT_REAL},
    {"mpi_double_precision_size", PLAIT_DOUBLE_PRECISION},
};

static const char *const supported[] = {
    "logical1", "logical2", "logical4",  "logical8",  "logical16",      "integer1", "integer2",
    "integer4", "integer8", "integer16", "real2",     "real4",          "real8",    "real16",
    "complex4", "complex8", "complex16", "complex32", "double_complex",
};

int plait_abi_get_fortran_info(struct plait_info **info)
{
    char text[32];
    int error = plait_info_create(info);
    if (error)
        return error;
    for (size_t i = 0; i < plait_countof(sized) && !error; i++) {
        snprintf(text, sizeof text, "%d", (int)plait_datatype_find(sized[i].datatype)->size);
        error = plait_info_set(*info, sized[i].key, text);
    }
    for (size_t i = 0; i < plait_countof(supported) && !error; i++) {
        snprintf(text, sizeof text, "mpi_%s_supported", supported[i]);
        error = plait_info_set(*info, text, "true");
    }
    if (error)
        plait_info_free(info);
    return error;
}

int plait_abi_get_fortran_booleans(int logical_size, void *logical_true, void *logical_false,
                                   int *is_set)
{
    if (logical_size < 1 || logical_size > 16 || (logical_size & (logical_size - 1)))
        return plait_fail(PLAIT_ERR_ARG, "logical_size is %d; it must be 1, 2, 4, 8 or 16",
                          logical_size);
    memset(logical_false, 0, (size_t)logical_size);
    memset(logical_true, 0, (size_t)logical_size);
    ((char *)logical_true)[__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? 0 : logical_size - 1] = 1;
    *is_set = true;
    return PLAIT_OK;
}

int plait_abi_set_fortran(void)
{
    return plait_fail(PLAIT_ERR_ABI, "Fortran's types and logical values are already set; read "
                                     "them with MPI_Abi_get_fortran_info and _booleans");
}
