#include "layout/runs.h"

#include <string.h>

#include "base/compiler.h"
#include "base/copy.h"

enum {
    FAR_STRIDE = 128, /* from here on, the processor's own prefetching falls behind */
    PAGE_STRIDE =
        4096,        /* from here on a pack waits for page walks, and prefetching only adds some */
    PACK_AHEAD = 24, /* runs */
    UNPACK_AHEAD = 16,
    LONGEST_INLINE_RUN = 256,
    LONGEST_PREFETCHED_RUN = 4096,
};

/* How a run is copied. With a `width`, both are constants, so a copy is a few moves. */
enum method {
    EXACT,   /* one move of `width` */
    OVERLAP, /* two, from either end */
    LOOP,    /* as many as it takes */
    CALL,
};

PLAIT_INLINE void copy_run(char *memory, char *stream, size_t length, bool unpack,
                           enum method method, size_t width)
{
    char *to = unpack ? memory : stream;
    const char *from = unpack ? stream : memory;
    if (method == CALL) {
        plait_copy(to, from, length);
        return;
    }
    memcpy(to, from, width);
    if (method == LOOP)
        for (size_t done = width; done + width < length; done += width)
            memcpy(to + done, from + done, width);
    if (method != EXACT)
        memcpy(to + length - width, from + length - width, width);
}

PLAIT_INLINE void copy_runs(const struct plait_runs *runs, bool unpack, enum method method,
                            size_t width)
{
    /* Copied out, since a store through a char pointer could change them for all we know. */
    uintptr_t at = runs->at;
    const uintptr_t stride = (uintptr_t)runs->stride;
    const int64_t *offsets = runs->offsets;
    const size_t length = (size_t)runs->length;
    const int64_t count = runs->count, stream_stride = runs->stream_stride;
    char *stream = runs->stream;
    const uintptr_t distance = runs->stride < 0 ? -stride : stride;

    if (offsets) {
        for (int64_t i = 0; i < count; i++)
            copy_run((char *)(at + (uintptr_t)offsets[i]), stream + i * stream_stride, length,
                     unpack, method, width);
    } else if (distance >= FAR_STRIDE && (unpack || distance < PAGE_STRIDE)) {
        /* Prefetching runs on past the last run, where the next fragment usually starts. */
        for (int64_t i = 0; i < count; i++, at += stride) {
            __builtin_prefetch((char *)(at + (unpack ? UNPACK_AHEAD : PACK_AHEAD) * stride));
            copy_run((char *)at, stream + i * stream_stride, length, unpack, method, width);
        }
    } else {
#pragma GCC unroll 4
        for (int64_t i = 0; i < count; i++, at += stride)
            copy_run((char *)at, stream + i * stream_stride, length, unpack, method, width);
    }
}

/* Copies a run while fetching the next. The processor's own prefetching needs much of a run of
 * this length to find it, and the stream's lines are mostly in another core's cache. */
PLAIT_INLINE void copy_run_and_prefetch(char *memory, uintptr_t next, char *stream, size_t length,
                                        bool unpack)
{
    char *to = unpack ? memory : stream;
    const char *from = unpack ? stream : memory;
    const uintptr_t next_to = unpack ? next : (uintptr_t)stream + length;
    const uintptr_t next_from = unpack ? (uintptr_t)stream + length : next;
    const size_t last = length - PLAIT_CACHE_LINE;
    for (size_t done = 0; done < last; done += PLAIT_CACHE_LINE) {
        __builtin_prefetch((char *)(next_from + done));
        plait_prefetch_for_write((char *)(next_to + done));
        memcpy(to + done, from + done, PLAIT_CACHE_LINE);
    }
    __builtin_prefetch((char *)(next_from + last));
    plait_prefetch_for_write((char *)(next_to + last));
    memcpy(to + last, from + last, PLAIT_CACHE_LINE);
}

PLAIT_INLINE bool is_worth_prefetching(const struct plait_runs *runs)
{
    return runs->length > LONGEST_INLINE_RUN && runs->length <= LONGEST_PREFETCHED_RUN &&
           !runs->offsets;
}

PLAIT_INLINE void copy_long_rows(const struct plait_runs *runs, int64_t rows, int64_t row_stride,
                                 bool unpack)
{
    char *stream = runs->stream;
    uintptr_t row = runs->at;
    for (; rows > 0; rows--) {
        uintptr_t at = row;
        row += (uintptr_t)row_stride;
        for (int64_t left = runs->count; left > 0; left--, stream += runs->stream_stride) {
            uintptr_t next = left > 1 ? at + (uintptr_t)runs->stride : row;
            copy_run_and_prefetch((char *)at, next, stream, (size_t)runs->length, unpack);
            at = next;
        }
    }
}

PLAIT_INLINE void copy_by_length(const struct plait_runs *runs, bool unpack)
{
    int64_t length = runs->length;
    if (length == 8)
        copy_runs(runs, unpack, EXACT, 8);
    else if (length == 4)
        copy_runs(runs, unpack, EXACT, 4);
    else if (length == 16)
        copy_runs(runs, unpack, EXACT, 16);
    else if (is_worth_prefetching(runs))
        copy_long_rows(runs, 1, runs->count * runs->stride, unpack);
    else if (length > LONGEST_INLINE_RUN)
        copy_runs(runs, unpack, CALL, 0);
    else if (length > 64)
        copy_runs(runs, unpack, LOOP, 32);
    else if (length > 32)
        copy_runs(runs, unpack, OVERLAP, 32);
    else if (length > 16)
        copy_runs(runs, unpack, OVERLAP, 16);
    else if (length > 8)
        copy_runs(runs, unpack, OVERLAP, 8);
    else if (length > 4)
        copy_runs(runs, unpack, OVERLAP, 4);
    else if (length > 1)
        copy_runs(runs, unpack, OVERLAP, 2);
    else
        copy_runs(runs, unpack, EXACT, 1);
}

void plait_runs_pack(const struct plait_runs *runs)
{
    copy_by_length(runs, false);
}

void plait_runs_unpack(const struct plait_runs *runs)
{
    copy_by_length(runs, true);
}

PLAIT_INLINE void copy_rows(const struct plait_runs *runs, int64_t rows, int64_t row_stride,
                            bool unpack)
{
    if (is_worth_prefetching(runs)) {
        copy_long_rows(runs, rows, row_stride, unpack);
        return;
    }
    struct plait_runs row = *runs;
    for (; rows > 0; rows--) {
        if (row.length == 8)
            copy_runs(&row, unpack, EXACT, 8);
        else
            plait_runs_copy(&row, unpack);
        row.at += (uintptr_t)row_stride;
        row.stream += row.count * row.length;
    }
}

void plait_runs_copy_rows(const struct plait_runs *runs, int64_t rows, int64_t row_stride,
                          bool unpack)
{
    if (unpack)
        copy_rows(runs, rows, row_stride, true);
    else
        copy_rows(runs, rows, row_stride, false);
}
