/* An aggregator's work on one window of a file: between the ranks' shares and the file. */
#ifndef PLAIT_IO_WINDOW_H
#define PLAIT_IO_WINDOW_H

#include "io/strips.h"

/* Memory that is used again from round to round. Starts zeroed. */
struct plait_scratch {
    char *data;
    int64_t size;
};

/* Keeps none of the contents. False if there is no memory. */
bool plait_scratch_reserve(struct plait_scratch *scratch, int64_t size);

/* What one rank has in the window: pieces in rising order, and their data, packed. */
struct plait_share {
    int rank;
    const struct plait_strip *first, *end;
    char *data;
    int64_t bytes;
};

struct plait_window {
    int descriptor;
    struct plait_share *shares;
    int share_count;
    struct plait_scratch image, marks;
    int cause;         /* the first errno, after which nothing more is moved */
    int64_t failed_at; /* the offset at which that came */
};

/* These are called without the engine's lock. Bytes that no share has are left alone. */
void plait_window_write(struct plait_window *window);

/* Cuts each share's `bytes` down to what the file had. */
void plait_window_read(struct plait_window *window);

#endif
