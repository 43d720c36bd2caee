#include "layout/external.h"

#include <endian.h>
#include <inttypes.h>
#include <string.h>

enum { CHUNK_BYTES = 2048 };

struct conversion {
    const struct plait_view *native, *external;
    int64_t native_offset, external_offset;
    bool unpack;
    bool is_full; /* an element did not fit in `external` */
};

/* Between this machine's byte order and big-endian, either way. */
static void reorder(unsigned char *to, const unsigned char *from, int64_t size)
{
    for (int64_t i = 0; i < size; i++)
        to[i] = from[__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? i : size - 1 - i];
}

/* The byte that extends a big-endian integer to the left. */
static unsigned char sign_fill(const struct plait_datatype *type, const unsigned char *big)
{
    return type->format <= PLAIT_FORMAT_I128 && big[0] & 0x80 ? 0xff : 0;
}

/* A value is an element, or half of a complex one. `dropped` bytes of it are not written. */
static bool export_value(const struct plait_datatype *type, unsigned char *external,
                         const unsigned char *native, int64_t dropped)
{
    if (type->format == PLAIT_FORMAT_EXTENDED) {
        long double value;
        memcpy(&value, native, sizeof value);
        plait_quad quad = value;
        reorder(external, (const unsigned char *)&quad, sizeof quad);
        return true;
    }
    unsigned char big[16] = {0};
    reorder(big, native, type->alignment);
    memcpy(external, big + dropped, (size_t)(type->alignment - dropped));
    for (int64_t i = 0; i < dropped; i++)
        if (big[i] != sign_fill(type, external))
            return false;
    return true;
}

static void import_value(const struct plait_datatype *type, unsigned char *native,
                         const unsigned char *external, int64_t dropped)
{
    if (type->format == PLAIT_FORMAT_EXTENDED) {
        plait_quad quad;
        reorder((unsigned char *)&quad, external, sizeof quad);
        long double value = (long double)quad;
        plait_clear_padding(&value);
        memcpy(native, &value, sizeof value);
        return;
    }
    unsigned char big[16];
    memset(big, sign_fill(type, external), sizeof big);
    memcpy(big + dropped, external, (size_t)(type->alignment - dropped));
    reorder(native, big, type->alignment);
}

#define REORDER_ALL(bits)                                                                          \
    for (int64_t at = 0; at < bytes; at += (bits) / 8) {                                           \
        uint##bits##_t value;                                                                      \
        memcpy(&value, data + at, sizeof value);                                                   \
        value = htobe##bits(value);                                                                \
        memcpy(data + at, &value, sizeof value);                                                   \
    }

static void reorder_all(unsigned char *data, int64_t size, int64_t bytes)
{
    if (size == 2)
        REORDER_ALL(16)
    else if (size == 4)
        REORDER_ALL(32)
    else if (size == 8)
        REORDER_ALL(64)
}

/* The usual case: values of at most 8 bytes, which differ only in their order. */
static void reorder_stream(struct conversion *conversion, unsigned char *chunk, int64_t size,
                           int64_t bytes)
{
    for (int64_t step; bytes > 0; bytes -= step) {
        step = bytes < CHUNK_BYTES ? bytes : CHUNK_BYTES;
        if (conversion->unpack)
            plait_view_pack(conversion->external, conversion->external_offset, chunk, step);
        else
            plait_view_pack(conversion->native, conversion->native_offset, chunk, step);
        reorder_all(chunk, size, step);
        if (conversion->unpack)
            plait_view_unpack(conversion->native, conversion->native_offset, chunk, step);
        else
            plait_view_unpack(conversion->external, conversion->external_offset, chunk, step);
        conversion->native_offset += step;
        conversion->external_offset += step;
    }
}

/* Not inlined, so that its buffers are not on the stack once for each level of nesting. */
static PLAIT_NOINLINE int convert_elements(struct conversion *conversion,
                                           const struct plait_datatype *type, int64_t count)
{
    unsigned char native[CHUNK_BYTES], external[CHUNK_BYTES];
    int64_t size = type->alignment, dropped = type->size - type->external_size;
    int64_t external_size = size - dropped;
    int64_t fit = (plait_view_bytes(conversion->external) - conversion->external_offset) /
                  type->external_size;
    if (fit < count) {
        count = fit;
        conversion->is_full = true;
    }
    if (dropped == 0 && size <= (int64_t)sizeof(uint64_t) &&
        type->format != PLAIT_FORMAT_EXTENDED) {
        reorder_stream(conversion, native, size, count * type->size);
        return PLAIT_OK;
    }
    for (int64_t left = count * (type->size / size); left > 0;) {
        int64_t values = left < CHUNK_BYTES / size ? left : CHUNK_BYTES / size;
        if (conversion->unpack) {
            plait_view_pack(conversion->external, conversion->external_offset, external,
                            values * external_size);
            for (int64_t i = 0; i < values; i++)
                import_value(type, native + i * size, external + i * external_size, dropped);
            plait_view_unpack(conversion->native, conversion->native_offset, native, values * size);
        } else {
            plait_view_pack(conversion->native, conversion->native_offset, native, values * size);
            for (int64_t i = 0; i < values; i++)
                if (!export_value(type, external + i * external_size, native + i * size, dropped))
                    return plait_fail(PLAIT_ERR_CONVERSION,
                                      "the %s at byte %" PRId64
                                      " of the data does not fit the %" PRId64
                                      " bytes that external32 gives it; use a fixed-width datatype",
                                      plait_datatype_label(type),
                                      conversion->native_offset + i * size, external_size);
            plait_view_unpack(conversion->external, conversion->external_offset, external,
                              values * external_size);
        }
        conversion->native_offset += values * size;
        conversion->external_offset += values * external_size;
        left -= values;
    }
    return PLAIT_OK;
}

static int convert_items(struct conversion *conversion, const struct plait_datatype *type,
                         int64_t count)
{
    if (type->size == 0)
        return PLAIT_OK;
    if (type->element)
        return convert_elements(conversion, type->element, count * type->elements);
    int error = PLAIT_OK;
    for (int64_t item = 0; item < count && !error && !conversion->is_full; item++)
        for (int64_t i = 0; i < type->part_count && !error && !conversion->is_full; i++)
            error = convert_items(conversion, type->parts[i].type, type->parts[i].count);
    return error;
}

int plait_external_convert(const struct plait_view *native, const struct plait_view *external,
                           int64_t position, bool unpack)
{
    struct conversion conversion = {native, external, 0, position, unpack, false};
    return convert_items(&conversion, native->type, native->count);
}
