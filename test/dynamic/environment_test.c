/* test: ranks=0 */
#include <sys/utsname.h>
#include <time.h>

#include "comm/faults.h"

static void test_versions(void)
{
    static char text[MPI_MAX_LIBRARY_VERSION_STRING];
    int major, minor, length;
    MPI_Get_version(&major, &minor);
    CHECK(major == 5 && minor == 0);
    MPI_Abi_get_version(&major, &minor);
    CHECK(major == 1 && minor == 0);
    MPI_Get_library_version(text, &length);
    CHECK_CONTAINS(text, "Plait MPI");
    CHECK_EQUAL(length, strlen(text));
    MPI_Info info;
    MPI_Abi_get_info(&info);
    CHECK_EQUAL(strtol(value_of(info, "mpi_aint_size"), NULL, 10), sizeof(MPI_Aint));
    CHECK_EQUAL(strtol(value_of(info, "mpi_count_size"), NULL, 10), sizeof(MPI_Count));
    MPI_Info_free(&info);
}

static void test_host(void)
{
    char name[MPI_MAX_PROCESSOR_NAME];
    int length;
    struct utsname host;
    uname(&host);
    MPI_Get_processor_name(name, &length);
    CHECK_TEXT(name, host.nodename);
    CHECK_EQUAL(length, strlen(name));

    double start = MPI_Wtime();
    nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
    CHECK(MPI_Wtime() - start >= 0.002 - MPI_Wtick());
    CHECK(MPI_Wtick() > 0 && MPI_Wtick() <= 0.01);
}

static void test_memory(void)
{
    char *base;
    MPI_Info info;
    MPI_Info_create(&info);
    CHECK_OK(MPI_Alloc_mem(0, info, &base));
    CHECK_OK(MPI_Free_mem(base));
    MPI_Info_set(info, "mpi_minimum_memory_alignment", "65536");
    CHECK_OK(MPI_Alloc_mem(100, info, &base));
    CHECK_EQUAL((uintptr_t)base % 65536, 0);
    memset(base, 1, 100);
    CHECK_OK(MPI_Free_mem(base));
    MPI_Info_set(info, "mpi_minimum_memory_alignment", "48");
    CHECK_FAULT(MPI_Alloc_mem(100, info, &base), MPI_ERR_INFO_VALUE, "\"48\"");
    CHECK_FAULT(MPI_Alloc_mem(-1, MPI_INFO_NULL, &base), MPI_ERR_SIZE, "size is -1");
    MPI_Info_free(&info);
}

int main(void)
{
    test_versions();
    MPI_Init(NULL, NULL);
    return_faults();
    test_host();
    test_memory();
    MPI_Finalize();
    test_versions();
    return 0;
}
