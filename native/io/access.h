/* One read or write, from its checks to its status. */
#ifndef PLAIT_IO_ACCESS_H
#define PLAIT_IO_ACCESS_H

#include "io/io.h"

struct plait_request;

struct plait_access {
    struct plait_file *fh; /* held, as the buffer is */
    int how;
    struct plait_view buffer;
    int64_t position, bytes; /* in the view's data, as they are stored */
    int64_t item_size;       /* stored */
    struct plait_request *request;

    bool finished;
    int64_t moved; /* bytes of the buffer */
    int error;
    char *fault; /* its description, which another thread may have to report */
};

static inline bool plait_access_writes(const struct plait_access *access)
{
    return access->how & PLAIT_FILE_WRITE;
}

/* The buffer's address, if it holds the data just as they are stored. Else NULL. */
static inline char *plait_access_run(const struct plait_access *access)
{
    return access->fh->view.datarep ? NULL : plait_view_run(&access->buffer);
}

/* Packs the stored form of some data for a write, or unpacks it after a read. With a data
 * representation, `start` is that of an item. */
int plait_access_convert(const struct plait_access *access, int64_t start, char *stored,
                         int64_t bytes);

/* Ends an access of which `stored` bytes were moved. It may be gone when this returns. */
void plait_access_finish(struct plait_access *access, int64_t stored, int error);

/* Three ways to carry an access out, each of which finishes it, now or later. */
void plait_access_run_alone(struct plait_access *access);
void plait_access_run_in_background(struct plait_access *access);
void plait_access_run_together(struct plait_access *access);

#endif
