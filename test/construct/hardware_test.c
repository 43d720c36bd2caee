/* test: ranks=4
 * Splits by hardware, on a made-up host with one core in each package, where ranks bind themselves
 * in turn to two processors. */
#include <mpi.h>
#include <sched.h>
#include <stdbool.h>

#include "check.h"

static int rank;

static bool has_hwloc(void)
{
    char line[1024];
    bool found = false;
    FILE *maps = fopen("/proc/self/maps", "r");
    while (fgets(line, sizeof line, maps))
        found |= strstr(line, "plait_hardware_hwloc") != NULL;
    fclose(maps);
    return found;
}

static const char *value_of(MPI_Info info, const char *key)
{
    static char value[64];
    int length = sizeof value, flag;
    MPI_Info_get_string(info, key, &length, value, &flag);
    return flag ? value : "absent";
}

static bool bind_to(const int *processors, int count)
{
    cpu_set_t set;
    CPU_ZERO(&set);
    for (int i = 0; i < count; i++)
        CPU_SET(processors[i], &set);
    return sched_setaffinity(0, sizeof set, &set) == 0;
}

static void check_same(MPI_Comm got, MPI_Comm want)
{
    int result = MPI_CONGRUENT;
    CHECK_EQUAL(got == MPI_COMM_NULL, want == MPI_COMM_NULL);
    if (got == MPI_COMM_NULL)
        return;
    MPI_Comm_compare(got, want, &result);
    CHECK_EQUAL(result, MPI_CONGRUENT);
    MPI_Comm_free(&got);
}

static void check_guided(int type, const char *resource, MPI_Comm want)
{
    MPI_Info info;
    MPI_Comm got;
    MPI_Info_create(&info);
    MPI_Info_set(info, "mpi_hw_resource_type", resource);
    MPI_Comm_split_type(MPI_COMM_WORLD, type, -rank, info, &got);
    check_same(got, want);
    MPI_Info_free(&info);
}

static void check_unguided(MPI_Comm comm, MPI_Comm want, const char *resource)
{
    MPI_Info info;
    MPI_Comm got;
    MPI_Info_create(&info);
    MPI_Comm_split_type(comm, MPI_COMM_TYPE_HW_UNGUIDED, -rank, info, &got);
    check_same(got, want);
    CHECK_TEXT(value_of(info, "mpi_hw_resource_type"), want != MPI_COMM_NULL ? resource : "absent");
    MPI_Info_free(&info);
}

static void check_levels(MPI_Comm host, const int processors[2])
{
    int local_rank, local_size, size;
    MPI_Comm_rank(host, &local_rank);
    MPI_Comm_size(host, &local_size);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    bool is_loose = local_rank == 3;
    CHECK(is_loose ? bind_to(processors, 2) : bind_to(&processors[local_rank % 2], 1));
    MPI_Comm package;
    MPI_Comm_split(host, is_loose ? MPI_UNDEFINED : local_rank % 2, -rank, &package);

    check_guided(MPI_COMM_TYPE_HW_GUIDED, "hwloc://Package", package);
    check_guided(MPI_COMM_TYPE_RESOURCE_GUIDED, "core", package);
    check_guided(MPI_COMM_TYPE_HW_GUIDED, "NUMANode", host);
    check_guided(MPI_COMM_TYPE_HW_GUIDED, "L3Cache", MPI_COMM_NULL);
    check_unguided(MPI_COMM_WORLD, local_size < size ? host : package,
                   local_size < size ? "hwloc://Machine" : "hwloc://Package");
    if (!is_loose) {
        check_unguided(package, MPI_COMM_NULL, NULL);
        MPI_Comm_free(&package);
    }

    MPI_Info info;
    MPI_Get_hw_resource_info(&info);
    CHECK_TEXT(value_of(info, "hwloc://Machine"), "true");
    CHECK_TEXT(value_of(info, "hwloc://Core"), is_loose ? "false" : "true");
    CHECK_TEXT(value_of(info, "hwloc://L3Cache"), "absent");
    MPI_Info_free(&info);
}

int main(void)
{
    int processors[2], found = 0;
    for (int processor = 0; processor < CPU_SETSIZE && found < 2; processor++)
        if (bind_to(&processor, 1))
            processors[found++] = processor;
    if (found < 2) {
        puts("it needs two processors");
        return 77;
    }
    char topology[80];
    snprintf(topology, sizeof topology, "package:2 core:1 pu:1(indexes=%d,%d)", processors[0],
             processors[1]);
    setenv("HWLOC_SYNTHETIC", topology, 1);
    setenv("HWLOC_THISSYSTEM", "1", 1);

    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm host;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, -rank, MPI_INFO_NULL, &host);
    check_guided(MPI_COMM_TYPE_HW_GUIDED, "mpi_shared_memory", host);
    check_guided(MPI_COMM_TYPE_HW_GUIDED, "abacus", MPI_COMM_NULL);
    CHECK(!has_hwloc());
    check_levels(host, processors);
    MPI_Comm_free(&host);
    return MPI_Finalize();
}
