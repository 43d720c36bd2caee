/* File views, and the pointers into them. */
#include <inttypes.h>

#include "comm/argument.h"
#include "io/io.h"
#include "io/shared.h"
#include "layout/construct.h"

enum { DISPLACEMENT_CURRENT = -1 }; /* the ABI gives it a type that constants.h lacks */

void plait_file_start_view(struct plait_file *fh)
{
    struct plait_datatype *byte = plait_datatype_find(PLAIT_BYTE);
    fh->view = (struct plait_file_view){byte, byte, NULL, 1, {.tile = byte}, "native"};
    for (int uses = 0; uses < 3; uses++)
        plait_object_retain(&byte->object);
}

void plait_file_release_view(struct plait_file_view *view)
{
    plait_object_release(&view->etype->object);
    plait_object_release(&view->filetype->object);
    plait_object_release(&view->tiling.tile->object);
}

static int check_types(const struct plait_datatype *etype, const struct plait_datatype *filetype)
{
    if (!etype->committed || !filetype->committed)
        return plait_fail(PLAIT_ERR_TYPE, "%s is not committed; call MPI_Type_commit first",
                          etype->committed ? "filetype" : "etype");
    if (etype->size ? filetype->size % etype->size : filetype->size)
        return plait_fail(PLAIT_ERR_TYPE,
                          "filetype has %" PRId64 " bytes and etype %" PRId64
                          "; a filetype must be made of whole etypes",
                          filetype->size, etype->size);
    return PLAIT_OK;
}

/* `view` has its datatypes. It holds them only on success. */
static int make_view(const struct plait_file *fh, struct plait_file_view *view, int64_t disp,
                     const char *datarep)
{
    if (disp < 0)
        return plait_fail(PLAIT_ERR_ARG,
                          "disp is %" PRId64 "; it must be 0 or more, or MPI_DISPLACEMENT_CURRENT "
                          "for a file opened with MPI_MODE_SEQUENTIAL",
                          disp);
    struct plait_datatype *tile;
    int error = check_types(view->etype, view->filetype);
    if (!error)
        error = plait_argument_check_string(datarep, "datarep");
    if (!error)
        error = plait_datarep_find(datarep, &view->datarep);
    if (!error)
        error = plait_datarep_size(view->datarep, view->etype, &view->etype_size);
    if (!error)
        error = plait_datarep_layout(view->datarep, view->filetype, &tile);
    if (error)
        return error;
    error = plait_tiling_init(&view->tiling, disp, tile);
    if (!error && view->tiling.overlaps && !(fh->amode & PLAIT_MODE_RDONLY))
        error = plait_fail(PLAIT_ERR_IO,
                           "filetype has blocks that overlap; to use it, open \"%s\" with "
                           "MPI_MODE_RDONLY",
                           fh->name);
    if (error) {
        plait_object_release(&tile->object);
        return error;
    }
    if (view->etype_size == 0)
        view->etype_size = 1; /* nothing can be reached, but offsets still divide */
    plait_argument_copy_string(view->datarep_name, sizeof view->datarep_name, datarep);
    plait_object_retain(&view->etype->object);
    plait_object_retain(&view->filetype->object);
    return PLAIT_OK;
}

static int64_t hash_name(const char *name)
{
    uint64_t hash = 0;
    for (; *name; name++)
        hash = hash * 1099511628211U + (unsigned char)*name;
    return (int64_t)hash;
}

/* Where the shared pointer is once every rank has finished with it. */
static int find_current(struct plait_file *fh, int64_t *disp)
{
    int64_t offset;
    int error = plait_shared_advance_in_order(fh->shared, 0, &offset);
    if (error || *disp != DISPLACEMENT_CURRENT)
        return error;
    return plait_file_get_byte_offset(fh, offset, disp);
}

int plait_file_set_view(struct plait_file *fh, int64_t disp, struct plait_datatype *etype,
                        struct plait_datatype *filetype, const char *datarep,
                        struct plait_info *info)
{
    plait_file_drain(fh);
    struct plait_file_view view = {.etype = etype, .filetype = filetype};
    int own = fh->amode & PLAIT_MODE_SEQUENTIAL ? find_current(fh, &disp) : PLAIT_OK;
    if (!own)
        own = plait_file_settle(fh);
    if (!own)
        own = make_view(fh, &view, disp, datarep);
    int error = plait_file_agree(fh->comm, own, "datarep", hash_name(view.datarep_name));
    if (own)
        return own;
    plait_file_release_view(error ? &view : &fh->view);
    if (error)
        return error;
    fh->view = view;
    fh->position = 0;
    error = plait_file_take_hints(fh, info);
    return error ? error : plait_shared_set(fh->shared, 0);
}

static int give_type(struct plait_datatype *type, struct plait_datatype **out)
{
    *out = type;
    return plait_datatype_is_predefined(type) ? PLAIT_OK : plait_datatype_dup(type, out);
}

int plait_file_get_view(struct plait_file *fh, int64_t *disp, struct plait_datatype **etype,
                        struct plait_datatype **filetype, char *datarep)
{
    int error = give_type(fh->view.etype, etype);
    if (error)
        return error;
    error = give_type(fh->view.filetype, filetype);
    if (error) {
        if (*etype != fh->view.etype)
            plait_datatype_free(etype);
        return error;
    }
    *disp = fh->view.tiling.displacement;
    plait_argument_copy_string(datarep, PLAIT_MAX_DATAREP_STRING, fh->view.datarep_name);
    return PLAIT_OK;
}

int plait_file_get_type_extent(struct plait_file *fh, struct plait_datatype *datatype,
                               int64_t *extent)
{
    struct plait_datatype *layout;
    int error = plait_datarep_layout(fh->view.datarep, datatype, &layout);
    if (error)
        return error;
    *extent = layout->extent;
    plait_object_release(&layout->object);
    return PLAIT_OK;
}

int plait_file_get_byte_offset(struct plait_file *fh, int64_t offset, int64_t *disp)
{
    const struct plait_tiling *tiling = &fh->view.tiling;
    __int128 position = (__int128)offset * fh->view.etype_size;
    bool is_empty = tiling->tile->size == 0;
    if (offset < 0 || (!is_empty && !plait_tiling_reaches(tiling, position + 1)))
        return plait_fail(PLAIT_ERR_ARG,
                          "offset is %" PRId64 "; it must be 0 or more, and lie below byte 2^63",
                          offset);
    *disp = is_empty ? tiling->displacement : plait_tiling_offset(tiling, (int64_t)position);
    return PLAIT_OK;
}

/* The first etype that starts after the file's last byte. */
static int find_end(struct plait_file *fh, int64_t *offset)
{
    const struct plait_tiling *tiling = &fh->view.tiling;
    const struct plait_datatype *tile = tiling->tile;
    int64_t size;
    int error = plait_file_get_size(fh, &size);
    *offset = 0;
    if (error || tile->size == 0 || size - tiling->displacement <= tile->true_lb)
        return error;
    int64_t ahead = size - tiling->displacement - tile->true_lb;
    __int128 bytes = (__int128)(tile->extent > 0 ? (ahead - 1) / tile->extent + 1 : 1) * tile->size;
    if (!plait_tiling_reaches(tiling, bytes))
        return plait_fail(PLAIT_ERR_VALUE_TOO_LARGE, "the view of \"%s\" ends past byte 2^63",
                          fh->name);
    int64_t before = plait_tiling_before(tiling, 0, (int64_t)bytes, size);
    *offset = before / fh->view.etype_size + (before % fh->view.etype_size != 0);
    return PLAIT_OK;
}

/* Moves `*position`, unless the arguments are wrong. */
static int seek_from(struct plait_file *fh, int64_t offset, int whence, int64_t *position)
{
    int64_t from = whence == PLAIT_SEEK_CUR ? *position : 0, to;
    int error = plait_file_check_seekable(fh);
    if (!error && whence == PLAIT_SEEK_END)
        error = find_end(fh, &from);
    else if (!error && whence != PLAIT_SEEK_SET && whence != PLAIT_SEEK_CUR)
        error = plait_fail(PLAIT_ERR_ARG,
                           "whence is %d; it must be MPI_SEEK_SET, MPI_SEEK_CUR or MPI_SEEK_END",
                           whence);
    if (error)
        return error;
    if (__builtin_add_overflow(from, offset, &to) || to < 0)
        return plait_fail(PLAIT_ERR_ARG,
                          "offset is %" PRId64 " from position %" PRId64
                          " of \"%s\"; the new position must not be negative or overflow",
                          offset, from, fh->name);
    *position = to;
    return PLAIT_OK;
}

int plait_file_seek(struct plait_file *fh, int64_t offset, int whence)
{
    return seek_from(fh, offset, whence, &fh->position);
}

int plait_file_seek_shared(struct plait_file *fh, int64_t offset, int whence)
{
    plait_file_drain(fh);
    int64_t position = 0;
    int error = plait_file_agree(fh->comm, PLAIT_OK, "whence", whence);
    if (!error && whence == PLAIT_SEEK_CUR)
        error = plait_shared_advance_in_order(fh->shared, 0, &position);
    if (error)
        return error;
    error = plait_file_agree(fh->comm, seek_from(fh, offset, whence, &position), "offset", offset);
    return error ? error : plait_shared_set(fh->shared, position);
}

int plait_file_get_position(struct plait_file *fh, int64_t *offset)
{
    *offset = fh->position;
    return plait_file_check_seekable(fh);
}

int plait_file_get_position_shared(struct plait_file *fh, int64_t *offset)
{
    return plait_shared_advance(fh->shared, 0, offset);
}
