/* Preloaded by imb.py into a job of two ranks. A virtual machine's host may move its cores at any
 * time, so before each benchmark the ranks hand a cache line to and fro, outside MPI and outside
 * the timed part. Rank 0 then prints "@1" if they share a cache, and "@2" if not. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { BATCHES = 4, TRIPS = 32, SHARED_TRIP_NS = 300 };

static atomic_long *mine, *theirs;
static int is_first;

static void map_lines(void)
{
    const char *path = getenv("PLACEMENT_FILE"), *rank = getenv("OMPI_COMM_WORLD_RANK");
    rank = rank ? rank : getenv("PMI_RANK");
    int file = path && rank ? open(path, O_RDWR) : -1;
    atomic_long *lines = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (!rank || lines == MAP_FAILED)
        abort();
    close(file);
    is_first = *rank == '0';
    mine = is_first ? lines : lines + 32;
    theirs = is_first ? lines + 32 : lines;
}

static long time_trip(void)
{
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (long trip = *mine + 1, last = trip + TRIPS; trip < last; trip++) {
        if (is_first)
            atomic_store_explicit(mine, trip, memory_order_release);
        while (atomic_load_explicit(theirs, memory_order_acquire) < trip) {
        }
        if (!is_first)
            atomic_store_explicit(mine, trip, memory_order_release);
    }
    clock_gettime(CLOCK_MONOTONIC, &end);
    return ((end.tv_sec - start.tv_sec) * 1000000000 + end.tv_nsec - start.tv_nsec) / TRIPS;
}

/* Every benchmark starts with this call. A handle of any MPI fits a pointer. */
int MPI_Type_size(void *datatype, int *size);
int MPI_Type_size(void *datatype, int *size)
{
    if (!mine)
        map_lines();
    int shared = 0;
    for (int batch = 0; batch < BATCHES; batch++)
        shared |= time_trip() < SHARED_TRIP_NS;
    if (is_first)
        fputs(shared ? "@1" : "@2", stdout);
    int (*next)(void *, int *);
    *(void **)&next = dlsym(RTLD_NEXT, "MPI_Type_size");
    return next(datatype, size);
}
