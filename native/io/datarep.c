#include "io/datarep.h"

#include <inttypes.h>
#include <limits.h>

#include "comm/argument.h"
#include "layout/external.h"

struct plait_datarep {
    struct plait_datarep *next;
    struct plait_datarep_callbacks callbacks;
    char name[PLAIT_MAX_DATAREP_STRING];
};

static struct plait_datarep external32 = {.name = "external32"};
static struct plait_datarep *known = &external32;

static bool look_up(const char *name, const struct plait_datarep **out)
{
    for (*out = known; *out; *out = (*out)->next)
        if (strcmp((*out)->name, name) == 0)
            return true;
    return strcmp(name, "native") == 0 || strcmp(name, "internal") == 0;
}

int plait_datarep_find(const char *name, const struct plait_datarep **out)
{
    if (look_up(name, out))
        return PLAIT_OK;
    return plait_fail(PLAIT_ERR_UNSUPPORTED_DATAREP,
                      "datarep is \"%.128s\"; it must be native, internal, external32 or a name "
                      "given to MPI_Register_datarep",
                      name);
}

int plait_datarep_register(const char *datarep, const struct plait_datarep_callbacks *callbacks)
{
    const struct plait_datarep *found;
    if (!datarep || !*datarep || strlen(datarep) >= PLAIT_MAX_DATAREP_STRING)
        return plait_fail(PLAIT_ERR_ARG, "datarep must be a name of 1 to %d characters",
                          PLAIT_MAX_DATAREP_STRING - 1);
    if (look_up(datarep, &found))
        return plait_fail(PLAIT_ERR_DUP_DATAREP,
                          "datarep is \"%s\", which is already defined; choose another name",
                          datarep);
    if (!callbacks->extent)
        return plait_fail(PLAIT_ERR_ARG, "dtype_file_extent_fn is NULL; it must be a function");
    struct plait_datarep *new = plait_allocate(1, sizeof *new, "a data representation");
    if (!new)
        return PLAIT_ERR_NO_MEM;
    new->next = known;
    new->callbacks = *callbacks;
    plait_argument_copy_string(new->name, sizeof new->name, datarep);
    known = new;
    return PLAIT_OK;
}

static int ask_extent(const struct plait_datarep *datarep, struct plait_datatype *type,
                      int64_t *extent)
{
    *extent = 0;
    int code = datarep->callbacks.extent(datarep->callbacks.state, type, extent);
    if (!code && *extent > 0)
        return PLAIT_OK;
    int error =
        !code && *extent == PLAIT_UNDEFINED ? PLAIT_ERR_VALUE_TOO_LARGE : PLAIT_ERR_CONVERSION;
    return plait_fail(error,
                      "the extent function of \"%s\" returned %d and an extent of %" PRId64
                      " for %s; it must give MPI_SUCCESS and 1 or more",
                      datarep->name, code, *extent, plait_datatype_label(type));
}

int plait_datarep_size(const struct plait_datarep *datarep, struct plait_datatype *type,
                       int64_t *size)
{
    if (!datarep || datarep == &external32 || type->size == 0) {
        *size = datarep ? type->external_size : type->size;
        return PLAIT_OK;
    }
    if (type->part_count == 0)
        return ask_extent(datarep, type, size);
    __int128 total = 0;
    for (int64_t i = 0; i < type->part_count; i++) {
        int64_t each = 0, count = type->parts[i].count;
        int error = count ? plait_datarep_size(datarep, type->parts[i].type, &each) : PLAIT_OK;
        if (error)
            return error;
        total += (__int128)count * each;
        if (total > INT64_MAX)
            return plait_fail(PLAIT_ERR_VALUE_TOO_LARGE, "%s takes 2^63 bytes or more in \"%s\"",
                              plait_datatype_label(type), datarep->name);
    }
    *size = (int64_t)total;
    return PLAIT_OK;
}

int plait_datarep_prefix(const struct plait_datarep *datarep, struct plait_datatype *type,
                         int64_t stored, struct plait_prefix *out)
{
    *out = (struct plait_prefix){0};
    struct plait_part all = {type, INT64_MAX};
    const struct plait_part *part = &all, *end = &all + 1;
    while (part != end && out->stored_bytes < stored) {
        int64_t size = 0;
        int error = part->count ? plait_datarep_size(datarep, part->type, &size) : PLAIT_OK;
        if (error)
            return error;
        int64_t fit = size ? (stored - out->stored_bytes) / size : part->count;
        int64_t count = fit < part->count ? fit : part->count;
        out->elements += count * part->type->elements;
        out->native_bytes += count * part->type->size;
        out->stored_bytes += count * size;
        if (count == part->count) {
            part++;
        } else if (part->type->part_count) {
            end = part->type->parts + part->type->part_count;
            part = part->type->parts;
        } else {
            break;
        }
    }
    return PLAIT_OK;
}

/* The program's function and what it is given. */
struct call {
    const struct plait_datarep *datarep;
    bool writing;
    uintptr_t userbuf;
    struct plait_datatype *type;
    int64_t position;
};

static int call_program(const struct call *call, char *stored, int64_t bytes)
{
    const struct plait_datarep_callbacks *callbacks = &call->datarep->callbacks;
    plait_datarep_conversion *convert = call->writing ? callbacks->write : callbacks->read;
    for (struct plait_prefix done = {0}, next;; done = next) {
        /* No element is stored in less than a byte, so the count fits an int. */
        int64_t end = bytes - done.stored_bytes > INT_MAX ? done.stored_bytes + INT_MAX : bytes;
        int error = plait_datarep_prefix(call->datarep, call->type, end, &next);
        if (error || next.elements == done.elements)
            return error;
        int code = convert(callbacks->state, (void *)call->userbuf, call->type,
                           next.elements - done.elements, stored + done.stored_bytes,
                           call->position + done.elements);
        if (code)
            return plait_fail(PLAIT_ERR_CONVERSION,
                              "the %s conversion function of \"%s\" returned %d",
                              call->writing ? "write" : "read", call->datarep->name, code);
    }
}

/* The program's function needs addresses, so a section or a movable array is copied for it. */
static int call_on_copy(struct call *call, const struct plait_view *part, int64_t first,
                        char *stored, const struct plait_prefix *prefix)
{
    struct plait_datatype *type = part->type;
    int64_t count = (prefix->native_bytes - 1) / type->size + 1, last = (count - 1) * type->extent;
    int64_t low = type->true_lb + (last < 0 ? last : 0);
    char *copy = plait_allocate(type->true_extent + llabs(last), 1, "converting data");
    if (!copy)
        return PLAIT_ERR_NO_MEM;
    struct plait_view plain = {(char *)((uintptr_t)copy - (uintptr_t)low), count, type, NULL};
    call->userbuf = (uintptr_t)plain.base - (uintptr_t)(first * type->extent);
    if (call->writing)
        plait_view_copy(part, &plain, prefix->native_bytes);
    int error = call_program(call, stored, prefix->stored_bytes);
    if (!error && !call->writing)
        plait_view_copy(&plain, part, prefix->native_bytes);
    free(copy);
    return error;
}

int plait_datarep_convert(const struct plait_datarep *datarep, const struct plait_view *view,
                          int64_t first, char *stored, int64_t bytes, bool writing)
{
    struct plait_view part = plait_view_part(view, first, view->count - first);
    if (datarep == &external32) {
        struct plait_view external = plait_view_of_bytes(stored, bytes);
        return plait_external_convert(&part, &external, 0, !writing);
    }
    struct plait_prefix prefix;
    int error = plait_datarep_prefix(datarep, view->type, bytes, &prefix);
    if (error || prefix.elements == 0)
        return error;
    if (writing ? datarep->callbacks.write : datarep->callbacks.read) {
        struct call call = {datarep, writing, plait_view_origin(view), view->type,
                            first * view->type->elements};
        return plait_view_is_addressable(view) ? call_program(&call, stored, bytes)
                                               : call_on_copy(&call, &part, first, stored, &prefix);
    }
    if (prefix.native_bytes != prefix.stored_bytes)
        return plait_fail(PLAIT_ERR_CONVERSION,
                          "\"%s\" has no %s conversion function, so it must give the elements of "
                          "%s their native sizes",
                          datarep->name, writing ? "write" : "read",
                          plait_datatype_label(view->type));
    if (writing)
        plait_view_pack(&part, 0, stored, prefix.native_bytes);
    else
        plait_view_unpack(&part, 0, stored, prefix.native_bytes);
    return PLAIT_OK;
}
