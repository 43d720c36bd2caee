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

struct plait_datatype;

/* These refuse a NULL status. A count is PLAIT_UNDEFINED if the bytes make no whole number. */
int plait_status_get_count(const struct plait_status *status, struct plait_datatype *datatype,
                           int64_t *count);
int plait_status_get_elements(const struct plait_status *status, struct plait_datatype *datatype,
                              int64_t *count);
int plait_status_set_elements(struct plait_status *status, struct plait_datatype *datatype,
                              int64_t count);
int plait_status_test_cancelled(const struct plait_status *status, int *flag);
int plait_status_set_cancelled(struct plait_status *status, int flag);
int plait_status_get_source(const struct plait_status *status, int *source);
int plait_status_set_source(struct plait_status *status, int source);
int plait_status_get_tag(const struct plait_status *status, int *tag);
int plait_status_set_tag(struct plait_status *status, int tag);
int plait_status_get_error(const struct plait_status *status, int *error);
int plait_status_set_error(struct plait_status *status, int error);

#endif
