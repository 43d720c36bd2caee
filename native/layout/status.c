#include "layout/status.h"

#include <inttypes.h>

#include "base/error.h"
#include "layout/datatype.h"

static int refuse_ignored(void)
{
    return plait_fail(PLAIT_ERR_ARG, "status is MPI_STATUS_IGNORE or NULL; it must be a status");
}

static int64_t measure(const struct plait_datatype *type, bool in_bytes)
{
    return in_bytes ? type->size : type->elements;
}

/* The length of a prefix of the type signature, from bytes to basic elements or back. Negative if
 * it ends inside an element, or overflows. */
static int64_t convert_length(const struct plait_datatype *type, int64_t length, bool from_bytes)
{
    if (type->size == 0 || length < 0)
        return length == 0 ? 0 : -1;
    __int128 result = 0;
    for (;;) {
        result += (__int128)(length / measure(type, from_bytes)) * measure(type, !from_bytes);
        length %= measure(type, from_bytes);
        if (length == 0)
            return result <= INT64_MAX ? (int64_t)result : -1;
        if (type->part_count == 0)
            return -1;
        const struct plait_part *part = type->parts;
        for (; length >= part->count * measure(part->type, from_bytes); part++) {
            length -= part->count * measure(part->type, from_bytes);
            result += (__int128)part->count * measure(part->type, !from_bytes);
        }
        type = part->type;
    }
}

int plait_status_get_count(const struct plait_status *status, struct plait_datatype *datatype,
                           int64_t *count)
{
    if (!status)
        return refuse_ignored();
    int64_t bytes = plait_status_bytes(status);
    if (bytes == 0)
        *count = 0;
    else if (bytes < 0 || datatype->size == 0 || bytes % datatype->size)
        *count = PLAIT_UNDEFINED;
    else
        *count = bytes / datatype->size;
    return PLAIT_OK;
}

int plait_status_get_elements(const struct plait_status *status, struct plait_datatype *datatype,
                              int64_t *count)
{
    if (!status)
        return refuse_ignored();
    int64_t elements = convert_length(datatype, plait_status_bytes(status), true);
    *count = elements < 0 ? PLAIT_UNDEFINED : elements;
    return PLAIT_OK;
}

int plait_status_set_elements(struct plait_status *status, struct plait_datatype *datatype,
                              int64_t count)
{
    if (!status)
        return refuse_ignored();
    int64_t bytes = convert_length(datatype, count, false);
    if (bytes < 0)
        return plait_fail(PLAIT_ERR_COUNT,
                          "count is %" PRId64 "; it must be 0 or more, and a number of elements "
                          "that %s can hold in under 2^63 bytes",
                          count, plait_datatype_label(datatype));
    plait_status_set_bytes(status, bytes);
    return PLAIT_OK;
}

int plait_status_test_cancelled(const struct plait_status *status, int *flag)
{
    if (!status)
        return refuse_ignored();
    *flag = status->cancelled;
    return PLAIT_OK;
}

int plait_status_set_cancelled(struct plait_status *status, int flag)
{
    if (!status)
        return refuse_ignored();
    status->cancelled = flag != 0;
    return PLAIT_OK;
}

#define DEFINE_ACCESSORS(field)                                                                    \
    int plait_status_get_##field(const struct plait_status *status, int *(field))                  \
    {                                                                                              \
        if (!status)                                                                               \
            return refuse_ignored();                                                               \
        *(field) = status->field;                                                                  \
        return PLAIT_OK;                                                                           \
    }                                                                                              \
    int plait_status_set_##field(struct plait_status *status, int(field))                          \
    {                                                                                              \
        if (!status)                                                                               \
            return refuse_ignored();                                                               \
        status->field = (field);                                                                   \
        return PLAIT_OK;                                                                           \
    }

DEFINE_ACCESSORS(source)
DEFINE_ACCESSORS(tag)
DEFINE_ACCESSORS(error)
