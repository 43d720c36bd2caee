/* The memory of dynamic windows. */
#include <inttypes.h>

#include "comm/argument.h"
#include "rma/window.h"

/* How many spans start at or before the address. */
static size_t count_up_to(const struct plait_win *win, uintptr_t address)
{
    size_t low = 0, high = win->attached_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (win->attached[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The first span that has the address or lies beyond it. */
static size_t find_span(const struct plait_win *win, uintptr_t address)
{
    size_t i = count_up_to(win, address);
    for (size_t k = i; k-- > 0;) {
        const struct plait_rma_span *span = &win->attached[k];
        if (span->start < span->end)
            return span->end > address ? k : i;
    }
    return i;
}

bool plait_win_holds(const struct plait_win *win, __int128 low, __int128 high)
{
    if (plait_likely(win->flavor != PLAIT_WIN_FLAVOR_DYNAMIC))
        return low >= 0 && high <= plait_win_self(win)->size;
    if (low < 0 || high > INT64_MAX)
        return false;
    for (size_t i = find_span(win, (uintptr_t)low);
         i < win->attached_count && win->attached[i].start <= low && low < high; i++)
        low = win->attached[i].end > low ? win->attached[i].end : low;
    return low >= high;
}

static bool holds_shape(const struct plait_win *win, const struct plait_shape *shape, __int128 base)
{
    const struct plait_node *node = shape->node;
    __int128 at = base + shape->offset;
    for (int64_t i = 0; node && i < node->count; i++)
        if (!holds_shape(win, plait_node_child(node, i), at + plait_node_offset(node, i)))
            return false;
    return node || plait_win_holds(win, at, at + shape->size);
}

bool plait_win_holds_items(const struct plait_win *win, int64_t offset, int64_t count,
                           const struct plait_datatype *type)
{
    __int128 first = (__int128)offset + type->true_lb, last = (__int128)(count - 1) * type->extent;
    if (plait_win_holds(win, first + (last < 0 ? last : 0),
                        first + type->true_extent + (last > 0 ? last : 0)))
        return true;
    /* The gaps need not be attached. */
    bool holds = !type->dense;
    for (int64_t i = 0; i < count && holds; i++)
        holds = holds_shape(win, &type->shape, offset + (__int128)i * type->extent);
    return holds;
}

static int check_dynamic(const struct plait_win *win)
{
    if (win->flavor != PLAIT_WIN_FLAVOR_DYNAMIC)
        return plait_fail(PLAIT_ERR_RMA_FLAVOR, "win must be from MPI_Win_create_dynamic");
    return PLAIT_OK;
}

static int check_free(const struct plait_win *win, struct plait_rma_span wanted)
{
    for (size_t i = find_span(win, wanted.start);
         i < win->attached_count && win->attached[i].start < wanted.end; i++) {
        struct plait_rma_span span = win->attached[i];
        if (span.start < span.end && wanted.start < wanted.end)
            return plait_fail(PLAIT_ERR_RMA_ATTACH,
                              "base is %#" PRIxPTR " and size is %" PRIuPTR
                              ", which overlaps the %" PRIuPTR " bytes attached at %#" PRIxPTR,
                              wanted.start, wanted.end - wanted.start, span.end - span.start,
                              span.start);
    }
    return PLAIT_OK;
}

int plait_win_attach(struct plait_win *win, void *base, int64_t size)
{
    struct plait_rma_span span = {(uintptr_t)base, (uintptr_t)base + (uintptr_t)size};
    int error = check_dynamic(win);
    if (!error)
        error = plait_win_check_memory(base, size);
    if (!error)
        error = check_free(win, span);
    if (error)
        return error;
    if (win->attached_count == win->attached_room) {
        size_t room = 2 * win->attached_room + 8;
        struct plait_rma_span *spans = realloc(win->attached, room * sizeof *spans);
        if (!spans)
            return plait_fail(PLAIT_ERR_RMA_ATTACH, "no memory to attach more to the window");
        win->attached = spans;
        win->attached_room = room;
    }
    struct plait_rma_span *place = win->attached + count_up_to(win, span.start);
    memmove(place + 1, place,
            (size_t)(win->attached + win->attached_count++ - place) * sizeof span);
    *place = span;
    return PLAIT_OK;
}

int plait_win_detach(struct plait_win *win, const void *base)
{
    int error = check_dynamic(win);
    if (error)
        return error;
    size_t after = count_up_to(win, (uintptr_t)base);
    if (after == 0 || win->attached[after - 1].start != (uintptr_t)base)
        return plait_fail(PLAIT_ERR_RMA_ATTACH,
                          "base is %p, where no memory is attached; give what MPI_Win_attach got",
                          base);
    memmove(win->attached + after - 1, win->attached + after,
            (win->attached_count-- - after) * sizeof *win->attached);
    return PLAIT_OK;
}
