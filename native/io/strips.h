/* Pieces of a file, listed compactly in the order of their data. */
#ifndef PLAIT_IO_STRIPS_H
#define PLAIT_IO_STRIPS_H

#include <stdbool.h>
#include <stdint.h>

/* `count` pieces of `length` bytes, `stride` apart. Ranks send these to each other as they are. */
struct plait_strip {
    int64_t offset, length, stride, count;
};

/* Starts zeroed. */
struct plait_strips {
    struct plait_strip *items;
    int64_t count, capacity;
    int64_t sealed; /* so many strips are not to be extended */
    bool failed;    /* for want of memory */
};

/* Adds a strip that is not empty, as part of the last one if it continues that. */
void plait_strips_add(struct plait_strips *list, struct plait_strip strip);

static inline int64_t plait_strip_end(const struct plait_strip *strip)
{
    return strip->offset + (strip->count - 1) * strip->stride + strip->length;
}

/* How far a transfer got, in bytes of its data, and the errno that stopped it. A read that ends
 * early without one has met the end of the file. */
struct plait_outcome {
    int64_t bytes;
    int cause;
};

/* These touch nothing of the engine's, and are called without its lock. */
struct plait_outcome plait_piece_move(int descriptor, int64_t offset, char *data, int64_t bytes,
                                      bool writing);
struct plait_outcome plait_strips_write(int descriptor, const struct plait_strips *list,
                                        char *data);

/* Reads nearby pieces with one call of at most `sieve_size` bytes. */
struct plait_outcome plait_strips_read(int descriptor, const struct plait_strips *list, char *data,
                                       int64_t sieve_size);

#endif
