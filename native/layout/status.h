/* The outcome of a transfer. It is MPI_Status in C and in Fortran, so faces only cast. */
#ifndef PLAIT_LAYOUT_STATUS_H
#define PLAIT_LAYOUT_STATUS_H

#include <stdint.h>
#include <string.h>

#include "base/compiler.h"

struct __attribute__((may_alias)) plait_status {
    int source, tag, error;
    int cancelled;
    int bytes[2]; /* an int64_t, but the structure is aligned only for int */
    int reserved[2];
};

PLAIT_INLINE int64_t plait_status_bytes(const struct plait_status *status)
{
    int64_t bytes;
    memcpy(&bytes, status->bytes, sizeof bytes);
    return bytes;
}

PLAIT_INLINE void plait_status_set_bytes(struct plait_status *status, int64_t bytes)
{
    memcpy(status->bytes, &bytes, sizeof bytes);
}

#endif
