/* Small checks and conversions that many procedures share. */
#ifndef PLAIT_COMM_ARGUMENT_H
#define PLAIT_COMM_ARGUMENT_H

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

static inline int plait_argument_check_count(int count, const char *name)
{
    if (count < 0)
        return plait_fail(PLAIT_ERR_ARG, "%s is %d; it must be 0 or more", name, count);
    return PLAIT_OK;
}

/* An array may be NULL only if it is empty. */
static inline int plait_argument_check_array(const void *array, const char *name, int count,
                                             const char *count_name)
{
    int error = plait_argument_check_count(count, count_name);
    if (!error && count > 0 && !array)
        return plait_fail(PLAIT_ERR_ARG, "%s is NULL; it must be an array, as %s is %d", name,
                          count_name, count);
    return error;
}

static inline int plait_argument_check_string(const char *string, const char *name)
{
    if (!string)
        return plait_fail(PLAIT_ERR_ARG, "%s is NULL; it must be a string", name);
    return PLAIT_OK;
}

/* Copies as much as fits in `size` bytes with a terminator, and returns the length copied. */
static inline int plait_argument_copy_string(char *to, size_t size, const char *from)
{
    size_t length = strnlen(from, size - 1);
    memcpy(to, from, length);
    to[length] = '\0';
    return (int)length;
}

/* Zeroed memory, even for a count of 0; or NULL, with MPI_ERR_NO_MEM described. */
static inline void *plait_allocate(int64_t count, size_t size, const char *what)
{
    void *memory = calloc(count > 0 ? (size_t)count : 1, size);
    if (!memory)
        plait_error_describe(PLAIT_ERR_NO_MEM, "no memory for %s (%lld bytes)", what,
                             (long long)count * (long long)size);
    return memory;
}

#endif
