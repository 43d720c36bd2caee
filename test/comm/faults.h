/* For tests that provoke faults, and read their messages. */
#ifndef PLAIT_TEST_COMM_FAULTS_H
#define PLAIT_TEST_COMM_FAULTS_H

#include <mpi.h>

#include "check.h"

/* That a call fails with this class, and that its message holds this text. */
#define CHECK_FAULT(call, want, text)                                                              \
    do {                                                                                           \
        CHECK_CLASS(call, want);                                                                   \
        CHECK_CONTAINS(message_of(want), text);                                                    \
    } while (0)

#define CHECK_OK(call) CHECK_EQUAL(call, MPI_SUCCESS)

static inline const char *message_of(int code)
{
    static char message[MPI_MAX_ERROR_STRING];
    int length;
    CHECK_OK(MPI_Error_string(code, message, &length));
    CHECK_EQUAL(length, strlen(message));
    return message;
}

/* Call it after the checks that count on faults being fatal. */
static inline void return_faults(void)
{
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
}

static inline int rank_in(MPI_Comm comm)
{
    int rank = -1;
    CHECK_OK(MPI_Comm_rank(comm, &rank));
    return rank;
}

static inline int size_of(MPI_Comm comm)
{
    int size = -1;
    CHECK_OK(MPI_Comm_size(comm, &size));
    return size;
}

/* The key's value until the next call, or NULL. */
static inline const char *value_of(MPI_Info info, const char *key)
{
    static char value[MPI_MAX_INFO_VAL + 1];
    int size = sizeof value, found;
    CHECK_OK(MPI_Info_get_string(info, key, &size, value, &found));
    return found ? value : NULL;
}

#endif
