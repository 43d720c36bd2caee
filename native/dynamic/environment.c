#include "dynamic/environment.h"

#include <stdio.h>
#include <sys/utsname.h>

#include "base/clock.h"
#include "comm/argument.h"
#include "comm/heap.h"
#include "config.h"

double plait_environment_wtime(void)
{
    return (double)plait_clock_now() / 1e9;
}

double plait_environment_wtick(void)
{
    struct timespec resolution;
    clock_getres(CLOCK_MONOTONIC, &resolution);
    return (double)resolution.tv_sec + (double)resolution.tv_nsec / 1e9;
}

int plait_environment_get_processor_name(char *name, int *resultlen)
{
    struct utsname host;
    uname(&host);
    *resultlen = snprintf(name, PLAIT_MAX_PROCESSOR_NAME, "%s", host.nodename);
    return PLAIT_OK;
}

int plait_environment_get_version(int *version, int *subversion)
{
    *version = PLAIT_VERSION;
    *subversion = PLAIT_SUBVERSION;
    return PLAIT_OK;
}

int plait_environment_get_library_version(char *version, int *resultlen)
{
    *resultlen = snprintf(version, PLAIT_MAX_LIBRARY_VERSION_STRING,
                          "%s, MPI %d.%d, standard ABI %d.%d", PACKAGE_STRING, PLAIT_VERSION,
                          PLAIT_SUBVERSION, PLAIT_ABI_VERSION, PLAIT_ABI_SUBVERSION);
    return PLAIT_OK;
}

int plait_abi_get_version(int *abi_major, int *abi_minor)
{
    *abi_major = PLAIT_ABI_VERSION;
    *abi_minor = PLAIT_ABI_SUBVERSION;
    return PLAIT_OK;
}

int plait_abi_get_info(struct plait_info **info)
{
    const char address[] = {'0' + sizeof(intptr_t), '\0'}, wide[] = {'0' + sizeof(int64_t), '\0'};
    const char *pairs[][2] = {
        {"mpi_aint_size", address}, {"mpi_count_size", wide}, {"mpi_offset_size", wide}};
    return plait_info_from_pairs(pairs, plait_countof(pairs), info);
}

int plait_environment_alloc_mem(int64_t size, struct plait_info *info, void *baseptr)
{
    if (size < 0)
        return plait_fail(PLAIT_ERR_SIZE, "size is %lld; it must be 0 or more", (long long)size);
    size_t alignment;
    int error = plait_info_read_alignment(info, &alignment);
    if (error)
        return error;
    void *base = plait_heap_allocate(alignment, size ? (size_t)size : 1);
    if (!base)
        return plait_fail(PLAIT_ERR_NO_MEM, "size is %lld; there is not that much memory to spare",
                          (long long)size);
    memcpy(baseptr, &base, sizeof base);
    return PLAIT_OK;
}

int plait_environment_free_mem(void *base)
{
    plait_heap_free(base);
    return PLAIT_OK;
}
