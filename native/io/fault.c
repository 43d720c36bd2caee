/* Describing faults, and making the ranks of a collective call agree on them. */
#include <errno.h>
#include <inttypes.h>

#include "coll/coll.h"
#include "comm/argument.h"
#include "io/file.h"

static int class_of(int cause)
{
    switch (cause) {
    case ENOENT:
        return PLAIT_ERR_NO_SUCH_FILE;
    case EEXIST:
        return PLAIT_ERR_FILE_EXISTS;
    case EACCES:
    case EPERM:
        return PLAIT_ERR_ACCESS;
    case EROFS:
        return PLAIT_ERR_READ_ONLY;
    case ENOSPC:
        return PLAIT_ERR_NO_SPACE;
    case EDQUOT:
        return PLAIT_ERR_QUOTA;
    case EBUSY:
    case ETXTBSY:
        return PLAIT_ERR_FILE_IN_USE;
    case EISDIR:
    case ELOOP:
    case ENAMETOOLONG:
    case ENOTDIR:
        return PLAIT_ERR_BAD_FILE;
    case ENOMEM:
        return PLAIT_ERR_NO_MEM;
    default:
        return PLAIT_ERR_IO;
    }
}

int plait_file_fail(const char *name, const char *action, int cause)
{
    /* A message has limited room, and the end of a long path says the most. */
    enum { SHOWN = 240 };
    size_t length = strlen(name), skipped = length > SHOWN ? length - SHOWN : 0;
    int error = class_of(cause);
    return plait_fail(error, "cannot %s \"%s%s\": %s", action, skipped ? "..." : "", name + skipped,
                      strerror(cause));
}

int plait_file_agree(struct plait_comm *comm, int error, const char *name, int64_t value)
{
    struct {
        int error;
        char text[PLAIT_MAX_ERROR_STRING];
    } fault = {error, ""};
    if (error)
        plait_argument_copy_string(fault.text, sizeof fault.text, plait_error_text());

    int64_t own[] = {error ? comm->rank : comm->size, value, ~value}, least[3];
    struct plait_view send = plait_view_make(own, 3, PLAIT_INT64_T);
    struct plait_view recv = plait_view_make(least, 3, PLAIT_INT64_T);
    int lost = plait_coll_allreduce(&send, &recv, plait_object_find(PLAIT_MIN, PLAIT_KIND_OP), comm,
                                    PLAIT_FORM_BLOCKING, NULL);
    if (lost)
        return lost;
    if (least[0] == comm->size && least[1] == ~least[2])
        return PLAIT_OK;
    if (least[0] == comm->size)
        return plait_fail(PLAIT_ERR_NOT_SAME, "%s differs between ranks; all must give the same",
                          name);

    __typeof__(fault) first = fault;
    recv = plait_view_of_bytes(&first, sizeof first);
    lost = plait_coll_bcast(&recv, (int)least[0], comm, PLAIT_FORM_BLOCKING, NULL);
    if (lost)
        return lost;
    if (error)
        return plait_fail(error, "%s", fault.text);
    return plait_fail(first.error, "at rank %" PRId64 ": %s", least[0], first.text);
}

int plait_file_check_writable(const struct plait_file *fh)
{
    if (!(fh->amode & PLAIT_MODE_RDONLY))
        return PLAIT_OK;
    return plait_fail(PLAIT_ERR_READ_ONLY,
                      "\"%s\" was opened with MPI_MODE_RDONLY; use MPI_MODE_RDWR to change it",
                      fh->name);
}

int plait_file_check_seekable(const struct plait_file *fh)
{
    if (!(fh->amode & PLAIT_MODE_SEQUENTIAL))
        return PLAIT_OK;
    return plait_fail(PLAIT_ERR_UNSUPPORTED_OPERATION,
                      "\"%s\" was opened with MPI_MODE_SEQUENTIAL, which allows only reading and "
                      "writing at the shared pointer",
                      fh->name);
}
