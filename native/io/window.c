#include "io/window.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "layout/runs.h"

enum { WORD_BITS = 64 };

/* The part of the window that the shares span. */
struct span {
    int64_t offset, bytes;
    int shift; /* every piece starts and ends at a multiple of 2^shift from `offset` */
};

bool plait_scratch_reserve(struct plait_scratch *scratch, int64_t size)
{
    if (size > scratch->size) {
        free(scratch->data);
        scratch->data = malloc((size_t)size);
        scratch->size = scratch->data ? size : 0;
    }
    return size <= scratch->size;
}

static struct span span_of(const struct plait_window *window)
{
    int64_t low = INT64_MAX, high = 0, any = window->shares[0].first->offset;
    uint64_t bits = 0;
    for (int i = 0; i < window->share_count; i++) {
        const struct plait_share *share = &window->shares[i];
        int64_t end = plait_strip_end(share->end - 1);
        low = share->first->offset < low ? share->first->offset : low;
        high = end > high ? end : high;
        for (const struct plait_strip *strip = share->first; strip < share->end; strip++)
            bits |= (uint64_t)((strip->offset - any) | strip->length | strip->stride);
    }
    return (struct span){low, high - low, __builtin_ctzll(bits)};
}

static void fail(struct plait_window *window, int64_t offset, int cause)
{
    if (window->cause || !cause)
        return;
    window->cause = cause;
    window->failed_at = offset;
}

static void copy_strip(const struct plait_strip *strip, char *first, char *data, bool to_image)
{
    struct plait_runs runs = {.at = (uintptr_t)first,
                              .stride = strip->stride,
                              .length = strip->length,
                              .count = strip->count,
                              .stream = data,
                              .stream_stride = strip->length};
    plait_runs_copy(&runs, to_image);
}

static inline void mark(uint64_t *marks, uint64_t from, uint64_t count)
{
    uint64_t last = from + count - 1, word = from / WORD_BITS;
    uint64_t bits = UINT64_MAX << from % WORD_BITS;
    for (; word < last / WORD_BITS; bits = UINT64_MAX)
        marks[word++] |= bits;
    marks[word] |= bits & UINT64_MAX >> (WORD_BITS - 1 - last % WORD_BITS);
}

/* The first mark from `from` that is `set`, or else `count`. */
static int64_t find_mark(const uint64_t *marks, int64_t from, int64_t count, bool set)
{
    while (from < count) {
        uint64_t word = marks[from / WORD_BITS];
        uint64_t bits = (set ? word : ~word) >> from % WORD_BITS;
        if (bits)
            return from + __builtin_ctzll(bits);
        from += WORD_BITS - from % WORD_BITS;
    }
    return count;
}

/* Ranks may overlap, so only marks can tell whether there are holes. */
static void assemble(const struct plait_share *share, const struct span *span, char *image,
                     uint64_t *marks)
{
    char *data = share->data;
    for (const struct plait_strip *strip = share->first; strip < share->end; strip++) {
        int64_t start = strip->offset - span->offset;
        copy_strip(strip, image + start, data, true);
        data += strip->length * strip->count;
        uint64_t from = (uint64_t)start >> span->shift;
        uint64_t step = (uint64_t)strip->stride >> span->shift;
        uint64_t length = (uint64_t)strip->length >> span->shift;
        for (int64_t left = strip->count; left > 0; left--, from += step)
            mark(marks, from, length);
    }
}

static void put(struct plait_window *window, int64_t offset, char *data, int64_t bytes)
{
    struct plait_outcome outcome = plait_piece_move(window->descriptor, offset, data, bytes, true);
    fail(window, offset + outcome.bytes, outcome.cause);
}

void plait_window_write(struct plait_window *window)
{
    if (window->cause)
        return;
    struct span span = span_of(window);
    int64_t count = span.bytes >> span.shift;
    int64_t mark_bytes = (count / WORD_BITS + 1) * (int64_t)sizeof(uint64_t);
    if (!plait_scratch_reserve(&window->image, span.bytes) ||
        !plait_scratch_reserve(&window->marks, mark_bytes)) {
        fail(window, span.offset, ENOMEM);
        return;
    }
    uint64_t *marks = memset(window->marks.data, 0, (size_t)mark_bytes);
    for (int i = 0; i < window->share_count; i++)
        assemble(&window->shares[i], &span, window->image.data, marks);
    for (int64_t from = 0; from < count && !window->cause;) {
        int64_t to = find_mark(marks, from, count, false);
        put(window, span.offset + (from << span.shift), window->image.data + (from << span.shift),
            (to - from) << span.shift);
        from = find_mark(marks, to, count, true);
    }
}

/* Packs what lies in the `bytes` of the image that were read, and gives its size. */
static int64_t extract(const struct plait_share *share, int64_t offset, char *image, int64_t bytes)
{
    char *data = share->data;
    for (const struct plait_strip *strip = share->first; strip < share->end; strip++) {
        struct plait_strip whole = *strip;
        int64_t start = strip->offset - offset;
        if (plait_strip_end(strip) - offset > bytes)
            whole.count = bytes - start < strip->length
                              ? 0
                              : (bytes - start - strip->length) / strip->stride + 1;
        if (whole.count)
            copy_strip(&whole, image + start, data, false);
        data += whole.length * whole.count;
        if (whole.count == strip->count)
            continue;
        start += whole.count * strip->stride;
        if (start < bytes) {
            memcpy(data, image + start, (size_t)(bytes - start));
            data += bytes - start;
        }
        break;
    }
    return data - share->data;
}

void plait_window_read(struct plait_window *window)
{
    struct span span = span_of(window);
    struct plait_outcome got = {0};
    if (!plait_scratch_reserve(&window->image, span.bytes))
        got.cause = ENOMEM;
    else if (!window->cause)
        got = plait_piece_move(window->descriptor, span.offset, window->image.data, span.bytes,
                               false);
    fail(window, span.offset + got.bytes, got.cause);
    for (int i = 0; i < window->share_count; i++) {
        struct plait_share *share = &window->shares[i];
        share->bytes = extract(share, span.offset, window->image.data, got.bytes);
    }
}
