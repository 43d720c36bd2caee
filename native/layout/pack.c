#include "layout/pack.h"

#include <inttypes.h>
#include <string.h>

#include "layout/external.h"

static const struct plait_view_names data_names[] = {{"inbuf", "incount", "datatype"},
                                                     {"outbuf", "outcount", "datatype"}};
static const struct plait_view_names packed_names[] = {{"outbuf", "outsize", "datatype"},
                                                       {"inbuf", "insize", "datatype"}};

static int transfer(const struct plait_view *data, const struct plait_view *packed,
                    int64_t *position, bool unpack, bool external)
{
    const struct plait_view_names *names = &packed_names[unpack];
    int error = plait_view_check(data, &data_names[unpack]);
    if (!error)
        error = plait_view_check(packed, names);
    if (error)
        return error;
    int64_t room = plait_view_bytes(packed);
    int64_t bytes = data->count * (external ? data->type->external_size : data->type->size);
    if (*position < 0 || *position > room)
        return plait_fail(PLAIT_ERR_ARG,
                          "position is %" PRId64 "; it must be from 0 to %s, which is %" PRId64,
                          *position, names->count, room);
    if (bytes > room - *position)
        return plait_fail(PLAIT_ERR_TRUNCATE,
                          "%s is %" PRId64 ", but the data take %" PRId64
                          " bytes from position %" PRId64,
                          names->count, room, bytes, *position);
    if (external)
        error = plait_external_convert(data, packed, *position, unpack);
    else if (unpack)
        plait_view_copy_at(packed, *position, data, 0, bytes);
    else
        plait_view_copy_at(data, 0, packed, *position, bytes);
    if (!error)
        *position += bytes;
    return error;
}

static int measure(int64_t incount, int64_t item_size, int64_t *size)
{
    int64_t most = item_size ? INT64_MAX / item_size : INT64_MAX;
    if (incount < 0 || incount > most)
        return plait_fail(PLAIT_ERR_COUNT, "incount is %" PRId64 "; it must be from 0 to %" PRId64,
                          incount, most);
    *size = incount * item_size;
    return PLAIT_OK;
}

static int check_datarep(const char *datarep)
{
    if (!datarep)
        return plait_fail(PLAIT_ERR_ARG, "datarep is NULL; it must be \"external32\"");
    if (strcmp(datarep, "external32") != 0)
        return plait_fail(PLAIT_ERR_UNSUPPORTED_DATAREP,
                          "datarep is \"%.64s\"; it must be \"external32\"", datarep);
    return PLAIT_OK;
}

int plait_pack(const struct plait_view *in, const struct plait_view *out, int64_t *position)
{
    return transfer(in, out, position, false, false);
}

int plait_unpack(const struct plait_view *in, int64_t *position, const struct plait_view *out)
{
    return transfer(out, in, position, true, false);
}

int plait_pack_size(int64_t incount, struct plait_datatype *datatype, int64_t *size)
{
    return measure(incount, datatype->size, size);
}

int plait_pack_external(const char *datarep, const struct plait_view *in,
                        const struct plait_view *out, int64_t *position)
{
    int error = check_datarep(datarep);
    return error ? error : transfer(in, out, position, false, true);
}

int plait_unpack_external(const char *datarep, const struct plait_view *in, int64_t *position,
                          const struct plait_view *out)
{
    int error = check_datarep(datarep);
    return error ? error : transfer(out, in, position, true, true);
}

int plait_pack_external_size(const char *datarep, int64_t incount, struct plait_datatype *datatype,
                             int64_t *size)
{
    int error = check_datarep(datarep);
    return error ? error : measure(incount, datatype->external_size, size);
}
