/* A window's memory. What the library allocates is one region for each host: the ranks' controls,
 * then their memory in the order of the ranks. Memory from MPI_Alloc_mem is already in the job's
 * shared file, so its region has only the controls, and each rank maps what the others lend. */
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "coll/coll.h"
#include "comm/argument.h"
#include "comm/heap.h"
#include "rma/window.h"
#include "runtime/client/client.h"
#include "transport/shm/segment.h"

/* What a rank tells the others. */
struct card {
    int64_t size, disp_unit, alignment;
    uint64_t place; /* of the program's memory in the shared file, or 0 */
    int32_t handle;
    uint16_t wants_gaps, shares;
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
        if (base)
            win->targets[rank].control = &controls[i];
        if (win->flavor == PLAIT_WIN_FLAVOR_CREATE)
            continue;
        if (!in_run) {
            next = (end + page - 1) / page * page;
            end = next + (card->size && card->alignment > page ? card->alignment : 0);
            if (base && rank == win->rank && end > next)
                controls[i].padding = (int64_t)(-((uintptr_t)base + (uintptr_t)next) &
                                                (uintptr_t)(card->alignment - 1));
            next += base && end > next ? controls[i].padding : 0;
            in_run = card->size && !host->has_gaps;
        }
        if (base)
            win->targets[rank].base = card->size || !host->has_gaps ? base + next : NULL;
        next += card->size;
        end += card->size;
    }
    return end < INT64_MAX ? (int64_t)end : INT64_MAX;
}

/* Those that can share are neighbours of each other; the others stand alone. */
static int find_neighbours(struct plait_win *win, struct host *host)
{
    bool must_share = win->flavor == PLAIT_WIN_FLAVOR_SHARED;
    for (int rank = 0; rank < win->size; rank++) {
        bool may_share = must_share || (host->cards[rank].shares && host->cards[win->rank].shares);
        if (rank == win->rank ||
            (may_share && plait_region_is_on_host(plait_group_name(win->comm->group, rank))))
            host->ranks[host->count++] = rank;
        else if (must_share)
            return plait_fail(PLAIT_ERR_RMA_SHARED,
                              "rank %d of comm is on another host or in another job; use "
                              "MPI_Comm_split_type with MPI_COMM_TYPE_SHARED first",
                              rank);
        host->has_gaps &= !must_share || host->cards[rank].wants_gaps;
    }
    if (!must_share)
        return PLAIT_OK;
    win->hints[PLAIT_RMA_NONCONTIG] = host->has_gaps;
    return plait_region_insist();
}

static void unmap(struct plait_memory *memory)
{
    struct plait_rma_mapping *mapping =
        plait_container_of(memory, struct plait_rma_mapping, memory);
    for (int i = 0; i < mapping->lent_count; i++)
        munmap((void *)mapping->lent[i].start, mapping->lent[i].end - mapping->lent[i].start);
    plait_region_release(&mapping->region);
    free(mapping);
}

struct plait_memory *plait_win_memory(struct plait_win *win)
{
    return win->mapping ? &win->mapping->memory : NULL;
}

static int create_mapping(struct plait_win *win, const struct host *host)
{
    size_t size = sizeof *win->mapping + (size_t)host->count * sizeof *win->mapping->lent;
    win->mapping = plait_allocate(1, size, "a window");
    if (!win->mapping)
        return PLAIT_ERR_NO_MEM;
    win->mapping->memory =
        (struct plait_memory){.kind = PLAIT_MEMORY_HELD, .references = 1, .destroy = unmap};
    if (host->ranks[0] != win->rank)
        return PLAIT_OK;
    return plait_region_create(lay_out(win, host, NULL), &win->mapping->region);
}

static int map_lent(struct plait_win *win, int rank, const struct card *card)
{
    size_t skipped = card->place % (size_t)sysconf(_SC_PAGESIZE);
    size_t size = skipped + (size_t)card->size;
    char *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, plait_client_shared_memory(),
                       (off_t)(card->place - skipped));
    if (start == MAP_FAILED)
        return plait_fail(PLAIT_ERR_NO_MEM,
                          "cannot map the %zu bytes of rank %d: %s; raise the limit of `ulimit -v`",
                          size, rank, strerror(errno));
    win->mapping->lent[win->mapping->lent_count++] =
        (struct plait_rma_span){(uintptr_t)start, (uintptr_t)start + size};
    win->targets[rank].base = start + skipped;
    return PLAIT_OK;
}

static int join_mapping(struct plait_win *win, const struct host *host,
                        struct plait_region_token token)
{
    struct plait_rma_mapping *mapping = win->mapping;
    int error = mapping->region.base ? PLAIT_OK : plait_region_attach(token, &mapping->region);
    for (int i = 0; i < host->count && !error; i++) {
        int rank = host->ranks[i];
        if (rank != win->rank && host->cards[rank].place)
            error = map_lent(win, rank, &host->cards[rank]);
    }
    if (error)
        return error;
    mapping->memory.address = mapping->region.base;
    mapping->memory.size = token.size;
    /* This rank's own place must be known before any other can send to it. */
    lay_out(win, host, mapping->region.base);
    win->direct_count = host->count;
    return PLAIT_OK;
}

static int map_host(struct plait_win *win, struct host *host, struct plait_region_token *tokens,
                    int error)
{
    if (!error)
        error = find_neighbours(win, host);
    if (!error && (host->count > 1 || win->flavor != PLAIT_WIN_FLAVOR_CREATE))
        error = create_mapping(win, host);
    struct plait_region_token own = {0};
    if (win->mapping)
        own = win->mapping->region.token;
    int failure = gather(win, &own, tokens, sizeof own);
    if (failure)
        return failure;
    /* A leader that has failed says so in the agreement. */
    if (!error && win->mapping && tokens[host->ranks[0]].size)
        error = join_mapping(win, host, tokens[host->ranks[0]]);
    error = agree(win, error);
    if (!error && win->mapping)
        lay_out(win, host, win->mapping->region.base);
    return error;
}

static struct card write_card(const struct plait_win *win, size_t alignment, int error)
{
    const struct plait_rma_target *self = plait_win_self(win);
    struct card card = {.size = error ? 0 : self->size,
                        .disp_unit = self->disp_unit,
                        .alignment = (int64_t)alignment,
                        .handle = win->object.index,
                        .wants_gaps = win->hints[PLAIT_RMA_NONCONTIG],
                        .shares = !error && plait_shm_segment_is_open()};
    if (win->flavor == PLAIT_WIN_FLAVOR_CREATE && card.size) {
        card.place = plait_heap_place(self->base, (size_t)card.size);
        card.shares &= card.place != 0;
    }
    return card;
}

int plait_win_share_memory(struct plait_win *win, size_t alignment, int error)
{
    size_t each = sizeof(struct card) + sizeof(struct plait_region_token) + sizeof(int);
    struct card *cards = plait_allocate(win->size, each, "the ranks of a window");
    if (!cards)
        return PLAIT_ERR_NO_MEM;
    struct plait_region_token *tokens = (struct plait_region_token *)(cards + win->size);
    struct host host = {.ranks = (int *)(tokens + win->size), .cards = cards, .has_gaps = true};

    struct card own = write_card(win, alignment, error);
    int failure = gather(win, &own, cards, sizeof own);
    bool maps = win->flavor == PLAIT_WIN_FLAVOR_ALLOCATE || win->flavor == PLAIT_WIN_FLAVOR_SHARED;
    for (int rank = 0; rank < win->size && !failure; rank++) {
        win->targets[rank].size = cards[rank].size;
        win->targets[rank].disp_unit = cards[rank].disp_unit;
        win->targets[rank].handle = cards[rank].handle;
        maps |= cards[rank].place != 0;
    }
    if (!failure)
        failure = maps ? map_host(win, &host, tokens, error) : agree(win, error);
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
            rank = win->targets[i].size ? i : rank;
    }
    if ((unsigned)rank >= (unsigned)win->size)
        return plait_win_refuse_rank(win, rank, "rank");
    const struct plait_rma_target *target = &win->targets[rank];
    *size = target->control ? target->size : 0;
    *disp_unit = target->disp_unit;
    memcpy(baseptr, &target->base, sizeof target->base);
    return PLAIT_OK;
}
