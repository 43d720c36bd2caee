/* test: ranks=0
 * What the library says of Fortran agrees with its datatypes, before MPI starts and after. */
#include "refusal.h"

static const char *value_of(MPI_Info info, const char *key)
{
    static char value[16];
    int length = sizeof value, flag;
    MPI_Info_get_string(info, key, &length, value, &flag);
    return flag ? value : "absent";
}

int main(void)
{
    MPI_Info info;
    MPI_Abi_get_fortran_info(&info);
    MPI_Init(NULL, NULL);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    CHECK_TEXT(value_of(info, "mpi_integer_size"), "4");
    CHECK_TEXT(value_of(info, "mpi_double_precision_size"), "8");
    CHECK_TEXT(value_of(info, "mpi_real16_supported"), "true");
    CHECK_REFUSED(MPI_Abi_set_fortran_info(info), MPI_ERR_ABI, "already set");
    MPI_Info_free(&info);

    int64_t yes = -1, no = -1;
    int is_set = 0;
    MPI_Abi_get_fortran_booleans(sizeof yes, &yes, &no, &is_set);
    CHECK(is_set && no == 0);
    MPI_Reduce_local(&(int64_t){5}, &no, 1, MPI_LOGICAL8, MPI_LOR);
    CHECK_EQUAL(no, yes);
    CHECK_REFUSED(MPI_Abi_get_fortran_booleans(3, &yes, &no, &is_set), MPI_ERR_ARG, "is 3");
    CHECK_REFUSED(MPI_Abi_set_fortran_booleans(sizeof yes, &yes, &no), MPI_ERR_ABI, "already set");
    return MPI_Finalize();
}
