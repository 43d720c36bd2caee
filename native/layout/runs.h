/* The copying kernels: many equal runs of bytes, between a program's memory and a stream. */
#ifndef PLAIT_LAYOUT_RUNS_H
#define PLAIT_LAYOUT_RUNS_H

#include <stdbool.h>
#include <stdint.h>

/* Addresses are integers because they may start from MPI_BOTTOM, or be offsets into a memory. */
struct plait_runs {
    uintptr_t at;
    int64_t stride;         /* run i is i strides from `at`, */
    const int64_t *offsets; /* or, unless this is NULL, at offsets[i] from it */
    int64_t length, count;
    char *stream;
    int64_t stream_stride;
};

static inline uintptr_t plait_runs_address(const struct plait_runs *runs, int64_t i)
{
    return runs->at + (uintptr_t)(runs->offsets ? runs->offsets[i] : i * runs->stride);
}

void plait_runs_pack(const struct plait_runs *runs);
void plait_runs_unpack(const struct plait_runs *runs);

/* Strided runs, `rows` times over at `row_stride`: the face of a grid. The stream has no gaps. */
void plait_runs_copy_rows(const struct plait_runs *runs, int64_t rows, int64_t row_stride,
                          bool unpack);

static inline void plait_runs_copy(const struct plait_runs *runs, bool unpack)
{
    if (unpack)
        plait_runs_unpack(runs);
    else
        plait_runs_pack(runs);
}

#endif
