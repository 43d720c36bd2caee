#include "model.h"

#include <stddef.h>
#include <time.h>

#include "../check.h"

#define MARGIN 64

/* Data are pairs of words: the map x -> a x + b. Composing maps does not commute. */
struct pair {
    uint32_t a, b;
};

/* Ways to lay a pair out. All have one signature, so ranks may use different ones. */
static const struct shape {
    int items; /* of the datatype, for a pair */
    int a, b, extent;
} shapes[] = {
    {2, 0, 4, 8},    /* MPI_UINT32_T itself */
    {1, 0, 4, 8},    /* contiguous */
    {1, 0, 8, 12},   /* with a gap */
    {1, 12, -4, 24}, /* out of order, from before the buffer */
    {1, 0, 4, -8},   /* backwards */
    {1, 1, 6, 11},   /* unaligned */
};
enum { SHAPE_COUNT = sizeof shapes / sizeof *shapes };

enum blocks { ONE, EACH };
enum listing { PLAIN, V, W };
enum rooting { EVERYONE, FROM_ROOT, TO_ROOT };

static const struct pattern {
    const char *name;
    enum blocks send, recv;
    enum listing listing;
    enum rooting rooting;
} patterns[] = {
    [BCAST] = {"bcast", ONE, ONE, PLAIN, FROM_ROOT},
    [GATHER] = {"gather", ONE, EACH, PLAIN, TO_ROOT},
    [GATHERV] = {"gatherv", ONE, EACH, V, TO_ROOT},
    [SCATTER] = {"scatter", EACH, ONE, PLAIN, FROM_ROOT},
    [SCATTERV] = {"scatterv", EACH, ONE, V, FROM_ROOT},
    [ALLGATHER] = {"allgather", ONE, EACH, PLAIN, EVERYONE},
    [ALLGATHERV] = {"allgatherv", ONE, EACH, V, EVERYONE},
    [ALLTOALL] = {"alltoall", EACH, EACH, PLAIN, EVERYONE},
    [ALLTOALLV] = {"alltoallv", EACH, EACH, V, EVERYONE},
    [ALLTOALLW] = {"alltoallw", EACH, EACH, W, EVERYONE},
    [REDUCE] = {"reduce", ONE, ONE, PLAIN, TO_ROOT},
    [ALLREDUCE] = {"allreduce", ONE, ONE, PLAIN, EVERYONE},
    [REDUCE_SCATTER_BLOCK] = {"reduce_scatter_block", ONE, ONE, PLAIN, EVERYONE},
    [REDUCE_SCATTER] = {"reduce_scatter", ONE, ONE, PLAIN, EVERYONE},
    [SCAN] = {"scan", ONE, ONE, PLAIN, EVERYONE},
    [EXSCAN] = {"exscan", ONE, ONE, PLAIN, EVERYONE},
    [NEIGHBOR_ALLGATHER] = {"neighbor_allgather", ONE, EACH, PLAIN, EVERYONE},
    [NEIGHBOR_ALLGATHERV] = {"neighbor_allgatherv", ONE, EACH, V, EVERYONE},
    [NEIGHBOR_ALLTOALL] = {"neighbor_alltoall", EACH, EACH, PLAIN, EVERYONE},
    [NEIGHBOR_ALLTOALLV] = {"neighbor_alltoallv", EACH, EACH, V, EVERYONE},
    [NEIGHBOR_ALLTOALLW] = {"neighbor_alltoallw", EACH, EACH, W, EVERYONE},
};

struct block {
    int sender, slot; /* whose data it holds: a rank (or MPI_PROC_NULL), and which of its blocks */
    int pairs, shape;
    MPI_Aint origin;
};

/* With no memory, its arguments are not significant, and are invalid on purpose. */
struct buffer {
    int block_count;
    struct block blocks[MOST_BLOCKS];
    char *memory, *wanted, *base;
    size_t bytes;
    bool is_shared;
    int counts[MOST_BLOCKS], displacements[MOST_BLOCKS];
    MPI_Aint origins[MOST_BLOCKS];
    MPI_Datatype types[MOST_BLOCKS];
};

struct trial {
    struct stage stage;
    enum procedure procedure;
    enum form form;
    uint64_t seed;
    int count, root, round;
    bool is_root, is_leaf, in_place, composes;
    int first_pair; /* of a reduce-scatter's operand, that is this rank's */
    int recvcounts[MOST_BLOCKS];
    struct buffer send, recv;
    MPI_Request request;
};

static uint64_t draw(uint64_t seed, int a, int b)
{
    check_seed(seed * 1000003 + (uint64_t)a * 1009 + (uint64_t)b);
    return check_random();
}

static bool reduces(const struct trial *trial)
{
    return trial->procedure >= REDUCE && trial->procedure <= EXSCAN;
}

static struct pair value(const struct trial *trial, int side, const struct block *block, int index)
{
    uint32_t x = (uint32_t)trial->seed + 7919U * (uint32_t)(block->sender + 64 * side) +
                 104729U * (uint32_t)block->slot + 31U * (uint32_t)trial->round;
    x = (x + 1000003U * (uint32_t)index) * 2654435761U;
    return (struct pair){(x >> 7) | 1, x ^ (x >> 13)};
}

static struct pair compose(struct pair left, struct pair right)
{
    return (struct pair){left.a * right.a, left.a * right.b + left.b};
}

static struct pair load(const char *base, const struct shape *shape, int index)
{
    struct pair pair;
    memcpy(&pair.a, base + (ptrdiff_t)index * shape->extent + shape->a, 4);
    memcpy(&pair.b, base + (ptrdiff_t)index * shape->extent + shape->b, 4);
    return pair;
}

static void store(char *base, const struct shape *shape, int index, struct pair pair)
{
    memcpy(base + (ptrdiff_t)index * shape->extent + shape->a, &pair.a, 4);
    memcpy(base + (ptrdiff_t)index * shape->extent + shape->b, &pair.b, 4);
}

/* The datatype's handle may have been freed by now, so each shape has a function of its own. */
static void compose_all(const void *in, void *inout, int count, const struct shape *shape)
{
    for (int i = 0; i < count; i++)
        store(inout, shape, i, compose(load(in, shape, i), load(inout, shape, i)));
}

#define COMPOSER(n)                                                                                \
    static void compose_##n(void *in, void *inout, int *count, MPI_Datatype *type)                 \
    {                                                                                              \
        (void)type;                                                                                \
        compose_all(in, inout, *count, &shapes[n]);                                                \
    }
COMPOSER(1)
COMPOSER(2)
COMPOSER(3)
COMPOSER(4)
COMPOSER(5)
static MPI_User_function *const composers[SHAPE_COUNT] = {NULL,      compose_1, compose_2,
                                                          compose_3, compose_4, compose_5};

static MPI_Datatype make_type(const struct shape *shape)
{
    if (shape->items == 2)
        return MPI_UINT32_T;
    MPI_Datatype words, type;
    MPI_Type_create_hindexed_block(2, 1, (MPI_Aint[]){shape->a, shape->b}, MPI_UINT32_T, &words);
    MPI_Type_create_resized(words, 0, shape->extent, &type);
    MPI_Type_free(&words);
    MPI_Type_commit(&type);
    return type;
}

/* Symmetric in sender and slot, as an all-to-all in place needs. */
static int pairs_in(const struct trial *trial, int sender, int slot)
{
    if (patterns[trial->procedure].listing == PLAIN)
        return trial->count;
    uint64_t bits = trial->in_place ? draw(trial->seed, sender + slot, sender * slot)
                                    : draw(trial->seed, sender, slot);
    return bits % 4 == 0 ? 0 : (int)(bits / 4 % (uint64_t)(trial->count + 1));
}

static void add_block(const struct trial *trial, struct buffer *buffer, int sender, int slot)
{
    buffer->blocks[buffer->block_count++] =
        (struct block){.sender = sender, .slot = slot, .pairs = pairs_in(trial, sender, slot)};
}

/* Listed blocks lie in reverse order, with gaps. */
static void lay_out(struct buffer *buffer, enum listing listing, int shape_index)
{
    MPI_Aint next = 0;
    for (int k = 0; k < buffer->block_count; k++) {
        int i = listing == PLAIN ? k : buffer->block_count - 1 - k;
        struct block *block = &buffer->blocks[i];
        block->shape = (shape_index + (listing == W ? i : 0)) % SHAPE_COUNT;
        const struct shape *shape = &shapes[block->shape];
        MPI_Aint span = (MPI_Aint)block->pairs * shape->extent;
        block->origin = listing == W && span < 0 ? next - span : next;
        next += listing == W ? labs(span) + 32 : span + (listing == V ? shape->extent : 0);

        buffer->counts[i] = block->pairs * shape->items;
        buffer->origins[i] = block->origin;
        buffer->displacements[i] =
            (int)(listing == W ? block->origin : block->origin / shape->extent * shape->items);
        if (i == 0 || listing == W)
            buffer->types[i] = make_type(shape);
    }
    if (buffer->block_count == 0 && listing != W) {
        buffer->counts[0] = 0;
        buffer->types[0] = MPI_UINT32_T;
    }
    buffer->bytes = (size_t)labs(next) + 2 * MARGIN;
    /* Neighbours read MPI_Alloc_mem's memory in place, so ranks mix the two kinds. */
    buffer->is_shared = check_below(2);
    if (buffer->is_shared)
        MPI_Alloc_mem((MPI_Aint)buffer->bytes, MPI_INFO_NULL, &buffer->memory);
    else
        buffer->memory = malloc(buffer->bytes);
    buffer->wanted = malloc(buffer->bytes);
    CHECK(buffer->memory && buffer->wanted);
    buffer->base = buffer->memory + MARGIN + (next < 0 ? -next : 0);
}

static void free_buffer(struct buffer *buffer)
{
    if (buffer->is_shared)
        MPI_Free_mem(buffer->memory);
    else
        free(buffer->memory);
    free(buffer->wanted);
}

static void choose_root(struct trial *trial)
{
    const struct stage *stage = &trial->stage;
    int side = stage->is_inter ? (int)(draw(trial->seed, -1, 0) % 2) : 0;
    int root = (int)(draw(trial->seed, -2, 0) %
                     (uint64_t)(side == stage->side ? stage->size : stage->peer_count));
    trial->is_root = side == stage->side && root == stage->rank;
    trial->is_leaf = !stage->is_inter || side != stage->side;
    trial->root = trial->is_leaf ? root : trial->is_root ? MPI_ROOT : MPI_PROC_NULL;
}

/* Both groups of an intercommunicator must have the same total. */
static void share_out(struct trial *trial, int *total, int *own)
{
    const struct stage *stage = &trial->stage;
    *total = (trial->count / stage->size + (trial->count > 0)) * stage->size;
    if (stage->is_inter)
        *total = trial->count % 500 * stage->size * stage->peer_count;
    int left = *total;
    for (int rank = 0; rank < stage->size; rank++) {
        int pairs = *total / stage->size;
        if (trial->procedure == REDUCE_SCATTER)
            pairs = rank == stage->size - 1
                        ? left
                        : (int)(draw(trial->seed, -3, rank) % (uint64_t)(left / 2 + 1));
        if (rank == stage->rank) {
            trial->first_pair = *total - left;
            *own = pairs;
        }
        trial->recvcounts[rank] = pairs;
        left -= pairs;
    }
}

static void list_blocks(struct trial *trial, bool sends, bool receives)
{
    const struct stage *stage = &trial->stage;
    const struct pattern *pattern = &patterns[trial->procedure];
    bool neighborly = trial->procedure >= NEIGHBOR_ALLGATHER;
    int out = pattern->send == ONE ? 1 : neighborly ? stage->outdegree : stage->peer_count;
    int in = pattern->recv == ONE ? 1 : neighborly ? stage->indegree : stage->peer_count;
    int own_rank = stage->rank;
    for (int i = 0; sends && i < out; i++)
        add_block(trial, &trial->send, pattern->rooting == FROM_ROOT ? 0 : own_rank, i);
    for (int i = 0; receives && i < in; i++) {
        int sender = neighborly ? stage->sources[i] : i;
        int slot = pattern->send == ONE ? 0 : neighborly ? stage->slots[i] : own_rank;
        add_block(trial, &trial->recv, sender, slot);
    }
    if (trial->procedure == REDUCE_SCATTER_BLOCK || trial->procedure == REDUCE_SCATTER)
        share_out(trial, &trial->send.blocks[0].pairs, &trial->recv.blocks[0].pairs);
}

static void prepare(struct trial *trial)
{
    const struct stage *stage = &trial->stage;
    const struct pattern *pattern = &patterns[trial->procedure];
    choose_root(trial);
    trial->in_place =
        !stage->is_inter && trial->procedure < NEIGHBOR_ALLGATHER && draw(trial->seed, -4, 0) % 2;
    bool sends = pattern->rooting == EVERYONE ||
                 (pattern->rooting == FROM_ROOT ? trial->is_root : trial->is_leaf);
    bool receives = pattern->rooting == EVERYONE ||
                    (pattern->rooting == TO_ROOT ? trial->is_root : trial->is_leaf);
    list_blocks(trial, sends, receives);
    trial->in_place =
        trial->procedure == BCAST ? sends && receives : trial->in_place && sends && receives;

    uint64_t bits = draw(trial->seed, -5, reduces(trial) ? 0 : stage->rank + 64 * stage->side);
    int send_shape = bits % 3 ? (int)(bits / 3 % SHAPE_COUNT) : 0;
    int recv_shape = reduces(trial) ? send_shape : (int)(bits / 64 % SHAPE_COUNT);
    trial->composes = send_shape > 0 && draw(trial->seed, -6, 0) % 4;
    for (int rank = 0; rank < stage->size; rank++)
        trial->recvcounts[rank] *= shapes[recv_shape].items;

    /* In place, the buffer that stays is the one with more blocks, or the operand. */
    bool gathers = pattern->send == ONE && pattern->recv == EACH;
    if (sends && !(trial->in_place && gathers))
        lay_out(&trial->send, pattern->send == ONE ? PLAIN : pattern->listing, send_shape);
    if (receives && !(trial->in_place && !gathers))
        lay_out(&trial->recv, pattern->recv == ONE ? PLAIN : pattern->listing, recv_shape);
}

/* The ranks whose operands make up this rank's result. */
static int operand_count(const struct trial *trial)
{
    if (trial->procedure == SCAN || trial->procedure == EXSCAN)
        return trial->stage.rank + (trial->procedure == SCAN);
    return trial->stage.peer_count;
}

static struct pair expected(const struct trial *trial, const struct block *block, int index)
{
    int side = trial->stage.is_inter ? 1 - trial->stage.side : 0;
    if (!reduces(trial))
        return value(trial, side, block, index);
    struct pair sum = {trial->composes, 0};
    for (int rank = 0; rank < operand_count(trial); rank++) {
        struct pair term =
            value(trial, side, &(struct block){.sender = rank}, trial->first_pair + index);
        sum = trial->composes ? compose(sum, term) : (struct pair){sum.a + term.a, sum.b + term.b};
    }
    return sum;
}

static void fill(struct trial *trial)
{
    struct buffer *send = &trial->send, *recv = &trial->recv;
    if (send->memory) {
        memset(send->memory, 0x5a, send->bytes);
        for (struct block *block = send->blocks; block < send->blocks + send->block_count; block++)
            for (int i = 0; i < block->pairs; i++)
                store(send->base + block->origin, &shapes[block->shape], i,
                      value(trial, trial->stage.side, block, i));
        memcpy(send->wanted, send->memory, send->bytes);
    }
    if (recv->memory) {
        memset(recv->memory, 0xc3, recv->bytes);
        memset(recv->wanted, 0xc3, recv->bytes);
    }
    if (trial->in_place && patterns[trial->procedure].rooting == FROM_ROOT)
        return;

    struct buffer *target = recv->memory ? recv : send;
    if (!target->memory)
        return;
    char *wanted = target->wanted + (target->base - target->memory);
    for (int k = 0; k < recv->block_count; k++) {
        const struct block *block = &recv->blocks[k], *place = &target->blocks[k];
        if (block->sender == MPI_PROC_NULL || (reduces(trial) && operand_count(trial) == 0))
            continue;
        for (int i = 0; i < block->pairs; i++) {
            struct pair pair = expected(trial, block, i);
            store(wanted + place->origin, &shapes[place->shape], i, pair);
            if (!send->memory && trial->in_place && k == trial->stage.rank)
                store(recv->base + place->origin, &shapes[place->shape], i, pair);
        }
    }
}

#define CALL(name, nonblocking, ...)                                                               \
    (trial->form == BLOCKING ? MPI_##name(__VA_ARGS__, comm)                                       \
     : trial->form == NONBLOCKING                                                                  \
         ? MPI_##nonblocking(__VA_ARGS__, comm, &trial->request)                                   \
         : MPI_##name##_init(__VA_ARGS__, comm, MPI_INFO_NULL, &trial->request))
#define PLAIN_OF(b) b##buf, (b)->counts[0], (b)->types[0]
#define V_OF(b) b##buf, (b)->counts, (b)->displacements, (b)->types[0]
#define W_OF(b, displacements) b##buf, (b)->counts, (b)->displacements, (b)->types

static int call(struct trial *trial, MPI_Op op)
{
    MPI_Comm comm = trial->stage.comm;
    const struct buffer *send = &trial->send, *recv = &trial->recv;
    void *sendbuf = send->base, *recvbuf = recv->base;
    if (trial->in_place && patterns[trial->procedure].rooting == FROM_ROOT) {
        recvbuf = MPI_IN_PLACE;
    } else if (trial->in_place) {
        recv = recv->memory ? recv : send;
        recvbuf = recv->base;
        sendbuf = MPI_IN_PLACE;
    }
    const struct buffer *one = send->memory ? send : recv;
    void *onebuf = one->base;
    int root = trial->root, count = one->counts[0];
    MPI_Datatype type = one->types[0];

    switch (trial->procedure) {
    case BCAST:
        return CALL(Bcast, Ibcast, PLAIN_OF(one), root);
    case GATHER:
        return CALL(Gather, Igather, PLAIN_OF(send), PLAIN_OF(recv), root);
    case GATHERV:
        return CALL(Gatherv, Igatherv, PLAIN_OF(send), V_OF(recv), root);
    case SCATTER:
        return CALL(Scatter, Iscatter, PLAIN_OF(send), PLAIN_OF(recv), root);
    case SCATTERV:
        return CALL(Scatterv, Iscatterv, V_OF(send), PLAIN_OF(recv), root);
    case ALLGATHER:
        return CALL(Allgather, Iallgather, PLAIN_OF(send), PLAIN_OF(recv));
    case ALLGATHERV:
        return CALL(Allgatherv, Iallgatherv, PLAIN_OF(send), V_OF(recv));
    case ALLTOALL:
        return CALL(Alltoall, Ialltoall, PLAIN_OF(send), PLAIN_OF(recv));
    case ALLTOALLV:
        return CALL(Alltoallv, Ialltoallv, V_OF(send), V_OF(recv));
    case ALLTOALLW:
        return CALL(Alltoallw, Ialltoallw, W_OF(send, displacements), W_OF(recv, displacements));
    case REDUCE:
        return CALL(Reduce, Ireduce, sendbuf, recvbuf, count, type, op, root);
    case ALLREDUCE:
        return CALL(Allreduce, Iallreduce, sendbuf, recvbuf, count, type, op);
    case REDUCE_SCATTER_BLOCK:
        return CALL(Reduce_scatter_block, Ireduce_scatter_block, sendbuf, recvbuf,
                    trial->recvcounts[0], type, op);
    case REDUCE_SCATTER:
        return CALL(Reduce_scatter, Ireduce_scatter, sendbuf, recvbuf, trial->recvcounts, type, op);
    case SCAN:
        return CALL(Scan, Iscan, sendbuf, recvbuf, count, type, op);
    case EXSCAN:
        return CALL(Exscan, Iexscan, sendbuf, recvbuf, count, type, op);
    case NEIGHBOR_ALLGATHER:
        return CALL(Neighbor_allgather, Ineighbor_allgather, PLAIN_OF(send), PLAIN_OF(recv));
    case NEIGHBOR_ALLGATHERV:
        return CALL(Neighbor_allgatherv, Ineighbor_allgatherv, PLAIN_OF(send), V_OF(recv));
    case NEIGHBOR_ALLTOALL:
        return CALL(Neighbor_alltoall, Ineighbor_alltoall, PLAIN_OF(send), PLAIN_OF(recv));
    case NEIGHBOR_ALLTOALLV:
        return CALL(Neighbor_alltoallv, Ineighbor_alltoallv, V_OF(send), V_OF(recv));
    default:
        return CALL(Neighbor_alltoallw, Ineighbor_alltoallw, W_OF(send, origins),
                    W_OF(recv, origins));
    }
}

static void free_types(struct buffer *buffer)
{
    for (int i = 0; i < MOST_BLOCKS; i++)
        if (buffer->types[i] != MPI_DATATYPE_NULL && buffer->types[i] != MPI_UINT32_T)
            MPI_Type_free(&buffer->types[i]);
}

struct trial *trial_start(const struct stage *stage, enum procedure procedure, enum form form,
                          int count, uint64_t seed)
{
    struct trial *trial = malloc(sizeof *trial);
    CHECK(trial);
    *trial = (struct trial){.stage = *stage,
                            .procedure = procedure,
                            .form = form,
                            .seed = seed,
                            .count = count,
                            .send.counts = {-1},
                            .recv.counts = {-1},
                            .request = MPI_REQUEST_NULL};
    for (int i = 0; i < MOST_BLOCKS; i++)
        trial->send.types[i] = trial->recv.types[i] = MPI_DATATYPE_NULL;
    prepare(trial);
    fill(trial);

    MPI_Op op = MPI_SUM;
    const struct buffer *operand = trial->send.memory ? &trial->send : &trial->recv;
    if (trial->composes && operand->memory && reduces(trial))
        MPI_Op_create(composers[operand->blocks[0].shape], 0, &op);
    CHECK_EQUAL(call(trial, op), MPI_SUCCESS);
    if (op != MPI_SUM)
        MPI_Op_free(&op);
    free_types(&trial->send);
    free_types(&trial->recv);
    if (form == PERSISTENT)
        MPI_Start(&trial->request);
    return trial;
}

static void compare(const struct trial *trial, const struct buffer *buffer, const char *name)
{
    if (!buffer->memory || memcmp(buffer->memory, buffer->wanted, buffer->bytes) == 0)
        return;
    const char *at = buffer->memory;
    while (*at == buffer->wanted[at - buffer->memory])
        at++;
    fprintf(stderr,
            "%s, form %d, count %d, seed %llu, root %d, in place %d, shape %d, round %d: "
            "byte %td of the %s buffer is wrong on rank %d of %d\n",
            patterns[trial->procedure].name, trial->form, trial->count,
            (unsigned long long)trial->seed, trial->root, trial->in_place, buffer->blocks[0].shape,
            trial->round, at - buffer->base, name, trial->stage.rank, trial->stage.size);
    check_stop();
}

static void complete(struct trial *trial)
{
    CHECK_EQUAL(MPI_Wait(&trial->request, MPI_STATUS_IGNORE), MPI_SUCCESS);
    compare(trial, &trial->send, "send");
    compare(trial, &trial->recv, "receive");
}

void trial_finish(struct trial *trial)
{
    complete(trial);
    if (trial->form == PERSISTENT) {
        trial->round++;
        fill(trial);
        MPI_Start(&trial->request);
        complete(trial);
        MPI_Request_free(&trial->request);
    }
    CHECK(trial->request == MPI_REQUEST_NULL);
    free_buffer(&trial->send);
    free_buffer(&trial->recv);
    free(trial);
}

struct stage stage_of(MPI_Comm comm, int side)
{
    struct stage stage = {.comm = comm, .side = side};
    int is_inter;
    MPI_Comm_test_inter(comm, &is_inter);
    MPI_Comm_rank(comm, &stage.rank);
    MPI_Comm_size(comm, &stage.size);
    stage.is_inter = is_inter;
    stage.peer_count = stage.size;
    if (is_inter)
        MPI_Comm_remote_size(comm, &stage.peer_count);
    return stage;
}

void sweep(const struct stage *stage, enum procedure first, enum procedure last, uint64_t seed)
{
    static const int small[] = {0, 1, 2, 7, 33, 300};
    for (enum procedure procedure = first; procedure <= last; procedure++) {
        for (enum form form = 0; form < FORM_COUNT; form++)
            for (size_t i = 0; i < sizeof small / sizeof *small; i++)
                trial_finish(trial_start(stage, procedure, form, small[i], ++seed));

        /* Too large to be sent before the receiver is ready. */
        const struct pattern *pattern = &patterns[procedure];
        int large = pattern->send == ONE && pattern->recv == ONE ? 40009 : 9001;
        seed++;
        trial_finish(trial_start(stage, procedure, draw(seed, -7, 0) % FORM_COUNT, large, seed));
    }
}

void check_barrier(const struct stage *stage)
{
    MPI_Comm comm = stage->comm;
    for (enum form form = 0; form < FORM_COUNT; form++) {
        /* The clock is the host's, so ranks can compare their times. */
        if (stage->rank == (stage->size - 1) * (int)form / 2 &&
            stage->side == stage->is_inter * (int)form % 2)
            nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
        struct timespec entered, left;
        MPI_Request request = MPI_REQUEST_NULL;
        clock_gettime(CLOCK_MONOTONIC, &entered);
        if (form == BLOCKING) {
            MPI_Barrier(comm);
        } else if (form == NONBLOCKING) {
            MPI_Ibarrier(comm, &request);
        } else {
            MPI_Barrier_init(comm, MPI_INFO_NULL, &request);
            MPI_Start(&request);
        }
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        clock_gettime(CLOCK_MONOTONIC, &left);
        if (form == PERSISTENT)
            MPI_Request_free(&request);

        int64_t own = entered.tv_sec * INT64_C(1000000000) + entered.tv_nsec, latest;
        MPI_Allreduce(&own, &latest, 1, MPI_INT64_T, MPI_MAX, comm);
        CHECK(left.tv_sec * INT64_C(1000000000) + left.tv_nsec >= latest);
    }
}

/* Sums whose value depends on the order of additions. */
void check_same_bits(const struct stage *stage)
{
    enum { COUNT = 1001 };
    static double terms[COUNT], sums[COUNT], again[COUNT];
    check_seed((uint64_t)stage->rank);
    for (int i = 0; i < COUNT; i++)
        terms[i] = (double)(check_below(2001) - 1000) / 7 * (double)(INT64_C(1) << check_below(50));
    MPI_Allreduce(terms, sums, COUNT, MPI_DOUBLE, MPI_SUM, stage->comm);

    uint64_t own[COUNT], other[COUNT];
    memcpy(own, sums, sizeof own);
    memcpy(other, sums, sizeof other);
    MPI_Bcast(other, COUNT, MPI_UINT64_T, 0, stage->comm);
    CHECK(memcmp(own, other, sizeof own) == 0);

    memcpy(again, terms, sizeof again);
    MPI_Allreduce(MPI_IN_PLACE, again, COUNT, MPI_DOUBLE, MPI_SUM, stage->comm);
    memcpy(other, again, sizeof other);
    CHECK(memcmp(own, other, sizeof own) == 0);
}
