/* What the tests of point-to-point share. */
#ifndef PLAIT_TEST_P2P_COMMON_H
#define PLAIT_TEST_P2P_COMMON_H

#include <mpi.h>
#include <stdbool.h>
#include <time.h>

#include "../refusal.h"

#define WORLD MPI_COMM_WORLD
#define MIB (1 << 20)
#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

static int rank, size;

static inline void start(void)
{
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
}

static inline void *allocate(size_t bytes)
{
    void *memory = calloc(bytes + 1, 1);
    CHECK(memory);
    return memory;
}

/* It does not repeat at any power of two, so a misplaced fragment shows. */
static inline unsigned char pattern(int seed, int at)
{
    return (unsigned char)(((uint32_t)(at + 977 * seed) * 2654435761U) >> 24);
}

static inline void fill(unsigned char *data, int bytes, int seed)
{
    for (int at = 0; at < bytes; at++)
        data[at] = pattern(seed, at);
}

static inline bool holds(const unsigned char *data, int bytes, int seed)
{
    for (int at = 0; at < bytes; at++)
        if (data[at] != pattern(seed, at))
            return false;
    return true;
}

static inline int count_of(const MPI_Status *status, MPI_Datatype type)
{
    int count = -1;
    MPI_Get_count(status, type, &count);
    return count;
}

static inline bool was_cancelled(const MPI_Status *status)
{
    int flag = -1;
    MPI_Test_cancelled(status, &flag);
    return flag;
}

#define CHECK_STATUS(status, source, tag, bytes)                                                   \
    do {                                                                                           \
        CHECK_EQUAL((status).MPI_SOURCE, source);                                                  \
        CHECK_EQUAL((status).MPI_TAG, tag);                                                        \
        CHECK_EQUAL(count_of(&(status), MPI_BYTE), bytes);                                         \
        CHECK(!was_cancelled(&(status)));                                                          \
    } while (0)

#define CHECK_EMPTY(status) CHECK_STATUS(status, MPI_ANY_SOURCE, MPI_ANY_TAG, 0)

static inline void pause_for(int milliseconds)
{
    nanosleep(&(struct timespec){milliseconds / 1000, milliseconds % 1000 * 1000000L}, NULL);
}

static inline bool is_pending(MPI_Request request)
{
    int done = 0;
    for (int i = 0; i < 50 && !done; i++)
        MPI_Request_get_status(request, &done, MPI_STATUS_IGNORE);
    return !done;
}

#endif
