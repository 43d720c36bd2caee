#include "io/strips.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    LONGEST_CALL = 1 << 30, /* Linux moves less than 2 GiB at a time */
    WIDEST_GAP = 8192,      /* reading through more costs more than another call */
};

static bool extend(struct plait_strip *last, const struct plait_strip *strip)
{
    if (last->count == 1 && strip->count == 1 && last->offset + last->length == strip->offset) {
        last->length += strip->length;
        return true;
    }
    int64_t stride = strip->offset - (plait_strip_end(last) - last->length);
    if (last->length != strip->length || (last->count > 1 && last->stride != stride) ||
        (strip->count > 1 && strip->stride != stride))
        return false;
    last->stride = stride;
    last->count += strip->count;
    return true;
}

void plait_strips_add(struct plait_strips *list, struct plait_strip strip)
{
    if (strip.count == 1 || strip.stride == strip.length)
        strip = (struct plait_strip){strip.offset, strip.length * strip.count, 0, 1};
    if (list->failed ||
        (list->count > list->sealed && extend(&list->items[list->count - 1], &strip)))
        return;
    if (list->count == list->capacity) {
        int64_t capacity = list->capacity ? 2 * list->capacity : 8;
        struct plait_strip *items = realloc(list->items, (size_t)capacity * sizeof *items);
        if (!items) {
            list->failed = true;
            return;
        }
        list->items = items;
        list->capacity = capacity;
    }
    list->items[list->count++] = strip;
}

struct plait_outcome plait_piece_move(int descriptor, int64_t offset, char *data, int64_t bytes,
                                      bool writing)
{
    int64_t done = 0;
    while (done < bytes) {
        size_t step = bytes - done < LONGEST_CALL ? (size_t)(bytes - done) : LONGEST_CALL;
        ssize_t moved = writing ? pwrite(descriptor, data + done, step, offset + done)
                                : pread(descriptor, data + done, step, offset + done);
        if (moved > 0)
            done += moved;
        else if (moved == 0)
            return (struct plait_outcome){done, writing ? EIO : 0};
        else if (errno != EINTR)
            return (struct plait_outcome){done, errno};
    }
    return (struct plait_outcome){done, 0};
}

struct cursor {
    const struct plait_strip *strip, *end;
    int64_t index;
};

struct piece {
    int64_t offset, length;
};

static struct cursor start_of(const struct plait_strips *list)
{
    return (struct cursor){list->items, list->items + list->count, 0};
}

static inline int64_t offset_at(const struct cursor *at)
{
    return at->strip->offset + at->index * at->strip->stride;
}

static inline bool has_more(const struct cursor *at)
{
    return at->strip != at->end;
}

/* Takes the next piece, with all that touch it. */
static inline struct piece take(struct cursor *at)
{
    struct piece piece = {offset_at(at), 0};
    do {
        piece.length += at->strip->length;
        if (++at->index == at->strip->count) {
            at->strip++;
            at->index = 0;
        }
    } while (has_more(at) && offset_at(at) == piece.offset + piece.length);
    return piece;
}

struct plait_outcome plait_strips_write(int descriptor, const struct plait_strips *list, char *data)
{
    struct plait_outcome total = {0};
    for (struct cursor at = start_of(list); has_more(&at) && !total.cause;) {
        struct piece piece = take(&at);
        struct plait_outcome step =
            plait_piece_move(descriptor, piece.offset, data + total.bytes, piece.length, true);
        total = (struct plait_outcome){total.bytes + step.bytes, step.cause};
    }
    return total;
}

/* How many of the next pieces one call should read, and the stretch of the file that has them. */
static int64_t group(struct cursor at, int64_t sieve_size, struct piece *span)
{
    *span = take(&at);
    int64_t pieces = 1;
    for (; has_more(&at); pieces++) {
        struct piece piece = take(&at);
        int64_t start = piece.offset - span->offset, end = start + piece.length;
        if (start < 0 || start - span->length > WIDEST_GAP || end > sieve_size ||
            span->length > sieve_size)
            break;
        if (end > span->length)
            span->length = end;
    }
    return pieces;
}

struct plait_outcome plait_strips_read(int descriptor, const struct plait_strips *list, char *data,
                                       int64_t sieve_size)
{
    struct plait_outcome total = {0};
    char *sieve = NULL;
    bool ended = false;
    for (struct cursor at = start_of(list); has_more(&at) && !ended;) {
        struct piece span;
        int64_t pieces = group(at, sieve_size, &span);
        if (pieces > 1 && !sieve && !(sieve = malloc((size_t)sieve_size))) {
            total.cause = ENOMEM;
            break;
        }
        char *to = pieces > 1 ? sieve : data + total.bytes;
        struct plait_outcome got =
            plait_piece_move(descriptor, span.offset, to, span.length, false);
        for (int64_t i = 0; i < pieces && !ended; i++) {
            struct piece piece = take(&at);
            int64_t start = piece.offset - span.offset, bytes = piece.length;
            if (start + bytes > got.bytes) {
                bytes = got.bytes > start ? got.bytes - start : 0;
                total.cause = got.cause;
                ended = true;
            }
            if (pieces > 1)
                memcpy(data + total.bytes, sieve + start, (size_t)bytes);
            total.bytes += bytes;
        }
    }
    free(sieve);
    return total;
}
