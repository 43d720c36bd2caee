/* A window's memory. What the library allocates is one region for each host: the ranks' controls,
 * then their memory in the order of the ranks. */
#include <inttypes.h>
#include <unistd.h>

#include "coll/coll.h"
#include "comm/argument.h"
#include "rma/window.h"

/* What a rank tells the others. */
struct card {
    int64_t size, disp_unit, alignment;
    int32_t handle, wants_gaps;
};

/* The ranks that share this one's region. */
struct host {
    int *ranks;
    int count;
    const struct card *cards;
    bool has_gaps;
};

static int gather(struct plait_win *win, const void *own, void *all, int64_t size)
{
    struct plait_view send = plait_view_of_bytes(own, size), recv = plait_view_of_bytes(all, size);
    return plait_coll_allgather(&send, &recv, win->comm, PLAIT_FORM_BLOCKING, NULL);
}

/* Gives `error`, or else that of another rank. */
static int agree(struct plait_win *win, int error)
{
    int own[2] = {error, win->rank}, worst[2];
    struct plait_view send = plait_view_make(own, 1, PLAIT_2INT);
    struct plait_view recv = plait_view_make(worst, 1, PLAIT_2INT);
    int failure = plait_coll_allreduce(&send, &recv, plait_object_find(PLAIT_MAXLOC, PLAIT_KIND_OP),
                                       win->comm, PLAIT_FORM_BLOCKING, NULL);
    if (failure || error || !worst[0])
        return failure ? failure : error;
    return plait_fail(worst[0], "rank %d could not make its part of the window", worst[1]);
}

/* Gives the size of the region. If `base` is not NULL it places the ranks' memory there too.
 *
 * A run of adjacent memory starts on a page. Where more alignment is asked for, the first rank of
 * the run finds the padding that gives it at its own address, and publishes that in its control. */
static int64_t lay_out(struct plait_win *win, const struct host *host, char *base)
{
    const __int128 page = sysconf(_SC_PAGESIZE);
    struct plait_rma_control *controls = (struct plait_rma_control *)(void *)base;
    __int128 end = (__int128)host->count * sizeof *controls, next = end;
    bool in_run = false;
    for (int i = 0; i < host->count; i++) {
        int rank = host->ranks[i];
        const struct card *card = &host->cards[rank];
        if (!in_run) {
            next = (end + page - 1) / page * page;
            end = next + (card->size && card->alignment > page ? card->alignment : 0);
            if (base && rank == win->rank && end > next)
                controls[i].padding = (int64_t)(-((uintptr_t)base + (uintptr_t)next) &
                                                (uintptr_t)(card->alignment - 1));
            next += base && end > next ? controls[i].padding : 0;
            in_run = card->size && !host->has_gaps;
        }
        if (base) {
            win->targets[rank].control = &controls[i];
            win->targets[rank].base = card->size || !host->has_gaps ? base + next : NULL;
        }
        next += card->size;
        end += card->size;
    }
    return end < INT64_MAX ? (int64_t)end : INT64_MAX;
}

static int find_neighbours(struct plait_win *win, struct host *host)
{
    const struct plait_group *group = win->comm->group;
    if (win->flavor == PLAIT_WIN_FLAVOR_ALLOCATE) {
        host->count = plait_region_neighbours(group, host->ranks);
        host->has_gaps = true;
        return PLAIT_OK;
    }
    for (int rank = 0; rank < win->size; rank++) {
        if (!plait_region_reaches(plait_group_name(group, rank)))
            return plait_fail(PLAIT_ERR_RMA_SHARED,
                              "rank %d of comm is on another host or in another job; use "
                              "MPI_Comm_split_type with MPI_COMM_TYPE_SHARED first",
                              rank);
        host->ranks[host->count++] = rank;
        host->has_gaps &= host->cards[rank].wants_gaps;
    }
    win->hints[PLAIT_RMA_NONCONTIG] = host->has_gaps;
    return PLAIT_OK;
}

static void unmap(struct plait_memory *memory)
{
    struct plait_rma_mapping *mapping =
        plait_container_of(memory, struct plait_rma_mapping, memory);
    plait_region_release(&mapping->region);
    free(mapping);
}

struct plait_memory *plait_win_memory(struct plait_win *win)
{
    return win->mapping ? &win->mapping->memory : NULL;
}

static int keep_region(struct plait_win *win, struct plait_region *region)
{
    win->mapping = plait_allocate(1, sizeof *win->mapping, "a window");
    if (!win->mapping) {
        plait_region_release(region);
        return PLAIT_ERR_NO_MEM;
    }
    win->mapping->region = *region;
    win->mapping->memory = (struct plait_memory){.kind = PLAIT_MEMORY_HELD,
                                                 .references = 1,
                                                 .destroy = unmap,
                                                 .size = region->token.size,
                                                 .address = region->base};
    return PLAIT_OK;
}

static int allocate(struct plait_win *win, struct host *host, struct plait_region_token *tokens,
                    int error)
{
    if (!error)
        error = find_neighbours(win, host);
    struct plait_region region = {0};
    bool leads = !error && host->ranks[0] == win->rank;
    if (leads)
        error = plait_region_create(lay_out(win, host, NULL), &region);
    int failure = gather(win, &region.token, tokens, sizeof *tokens);
    error = failure ? failure : error;
    /* A leader that has failed says so in the agreement. */
    if (!error && !leads && tokens[host->ranks[0]].size)
        error = plait_region_attach(tokens[host->ranks[0]], &region);
    if (region.base && keep_region(win, &region) != PLAIT_OK)
        error = PLAIT_ERR_NO_MEM;
    if (failure)
        return failure;
    /* This rank's own place must be known before any other can send to it. */
    if (region.base)
        lay_out(win, host, region.base);
    error = agree(win, error);
    if (!error)
        lay_out(win, host, region.base);
    win->direct_count = host->count;
    return error;
}

int plait_win_share_memory(struct plait_win *win, size_t alignment, int error)
{
    size_t each = sizeof(struct card) + sizeof(struct plait_region_token) + sizeof(int);
    struct card *cards = plait_allocate(win->size, each, "the ranks of a window");
    if (!cards)
        return PLAIT_ERR_NO_MEM;
    struct plait_region_token *tokens = (struct plait_region_token *)(cards + win->size);
    struct host host = {.ranks = (int *)(tokens + win->size), .cards = cards, .has_gaps = true};

    struct plait_rma_target *self = plait_win_self(win);
    struct card own = {error ? 0 : self->size, self->disp_unit, (int64_t)alignment,
                       win->object.index, win->hints[PLAIT_RMA_NONCONTIG]};
    int failure = gather(win, &own, cards, sizeof own);
    for (int rank = 0; rank < win->size && !failure; rank++) {
        win->targets[rank].size = cards[rank].size;
        win->targets[rank].disp_unit = cards[rank].disp_unit;
        win->targets[rank].handle = cards[rank].handle;
    }
    bool allocates =
        win->flavor == PLAIT_WIN_FLAVOR_ALLOCATE || win->flavor == PLAIT_WIN_FLAVOR_SHARED;
    if (!failure)
        failure = allocates ? allocate(win, &host, tokens, error) : agree(win, error);
    free(cards);
    return failure;
}

int plait_win_shared_query(struct plait_win *win, int rank, int64_t *size, int64_t *disp_unit,
                           void *baseptr)
{
    if (win->flavor == PLAIT_WIN_FLAVOR_DYNAMIC)
        return plait_fail(PLAIT_ERR_RMA_FLAVOR,
                          "win is from MPI_Win_create_dynamic, and has no memory of its own");
    if (rank == PLAIT_PROC_NULL) {
        rank = win->rank;
        for (int i = win->size - 1; i >= 0; i--)
            rank = win->targets[i].control && win->targets[i].size ? i : rank;
    }
    if ((unsigned)rank >= (unsigned)win->size)
        return plait_win_refuse_rank(win, rank, "rank");
    const struct plait_rma_target *target = &win->targets[rank];
    *size = target->control ? target->size : 0;
    *disp_unit = target->disp_unit;
    memcpy(baseptr, &target->base, sizeof target->base);
    return PLAIT_OK;
}

/* ---- Dynamic windows ---- */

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
