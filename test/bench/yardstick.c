/* Times one MPI library on a fixed set of cases, through the standard API only.
 * Prints "case<TAB>microseconds per operation": the median of 7 timed batches.
 * Every case that moves data checks it, so a fast wrong answer fails.
 * Usage: yardstick [CASE...]   (no argument: all; point-to-point cases use ranks 0 and 1) */
#include <mpi.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BATCHES = 7, WINDOW = 64, DEPTH = 4096, CUBE = 128, KIB = 1024, MIB = 1024 * 1024 };
enum { ARENA = 32 * MIB };
#define WORLD MPI_COMM_WORLD

struct particle {
    double x[3];
    double scratch[3];
    int id;
    char flag;
};

static int rank, size;
static double *src, *dst;
static MPI_Datatype type;
static int count;

static void require(int ok, const char *what)
{
    if (!ok) {
        fprintf(stderr, "yardstick: wrong result on rank %d: %s\n", rank, what);
        MPI_Abort(WORLD, 3);
    }
}

static double value(int owner, size_t i)
{
    return owner * 1e7 + (double)i + 1;
}

static void pingpong(void)
{
    if (rank == 0)
        MPI_Send(src, count, type, 1, 0, WORLD);
    if (rank < 2)
        MPI_Recv(dst, count, type, 1 - rank, 0, WORLD, MPI_STATUS_IGNORE);
    if (rank == 1)
        MPI_Send(src, count, type, 0, 0, WORLD);
}

/* Like pingpong, but each side writes before it sends and reads what arrived, as programs do. */
static void pingpong_touched(void)
{
    static volatile double sink;
    double sum = 0;
    for (int i = 0; i < count; i += 8)
        src[i] = value(rank, i);
    pingpong();
    for (int i = 0; i < count; i += 8)
        sum += dst[i];
    sink = sum;
    (void)sink;
}

static void stream(void)
{
    MPI_Request req[WINDOW];
    if (rank > 1)
        return;
    for (int i = 0; i < WINDOW; i++) {
        size_t at = (size_t)i * count;
        if (rank == 0)
            MPI_Isend(src + at, count, type, 1, 0, WORLD, &req[i]);
        else
            MPI_Irecv(dst + at, count, type, 0, 0, WORLD, &req[i]);
    }
    MPI_Waitall(WINDOW, req, MPI_STATUSES_IGNORE);
    if (rank == 1)
        MPI_Send(NULL, 0, MPI_BYTE, 0, 1, WORLD);
    else
        MPI_Recv(NULL, 0, MPI_BYTE, 1, 1, WORLD, MPI_STATUS_IGNORE);
}

/* Receives are posted in the opposite order to the sends. */
static void deep_match(void)
{
    static MPI_Request req[DEPTH];
    if (rank == 1)
        for (int t = DEPTH - 1; t >= 0; t--)
            MPI_Irecv(dst + t, 1, type, 0, t, WORLD, &req[t]);
    MPI_Barrier(WORLD);
    if (rank == 0)
        for (int t = 0; t < DEPTH; t++)
            MPI_Send(src + t, 1, type, 1, t, WORLD);
    if (rank == 1)
        MPI_Waitall(DEPTH, req, MPI_STATUSES_IGNORE);
}

static void barrier(void)
{
    MPI_Barrier(WORLD);
}
static void allreduce(void)
{
    MPI_Allreduce(src, dst, count, type, MPI_SUM, WORLD);
}
static void alltoall(void)
{
    MPI_Alltoall(src, count, type, dst, count, type, WORLD);
}

static void iallreduce(void)
{
    MPI_Request req;
    MPI_Iallreduce(src, dst, count, type, MPI_SUM, WORLD, &req);
    MPI_Wait(&req, MPI_STATUS_IGNORE);
}

static void bcast_each_root(void)
{
    for (int root = 0; root < 2; root++)
        MPI_Bcast(rank == root ? src : dst, count, type, root, WORLD);
}

static MPI_Win win = MPI_WIN_NULL;

static void put_fence(void)
{
    if (win == MPI_WIN_NULL) { /* the first step is a warm-up */
        MPI_Win_create(dst, MIB, sizeof *dst, MPI_INFO_NULL, WORLD, &win);
        MPI_Win_fence(0, win);
    }
    if (rank < 2)
        MPI_Put(src, count, type, 1 - rank, 0, count, type, win);
    MPI_Win_fence(0, win);
}

static void dup_free(void)
{
    MPI_Comm copy;
    MPI_Comm_dup(WORLD, &copy);
    MPI_Comm_free(&copy);
}

static void check_none(void)
{
}
static void check_put(void)
{
    MPI_Win_free(&win);
    require(rank > 1 || dst[0] == value(1 - rank, 0), "put");
}
static void check_peer(void)
{
    require(rank > 1 || dst[count - 1] == value(1 - rank, count - 1), "last element");
}
static void check_stream(void)
{
    require(rank != 1 || dst[WINDOW * count - 1] == value(0, WINDOW * count - 1), "window");
}
static void check_match(void)
{
    require(rank != 1 || dst[DEPTH - 1] == value(0, DEPTH - 1), "match");
}
static void check_alltoall(void)
{
    require(dst[(size - 1) * count] == value(size - 1, (size_t)rank * count), "alltoall");
}

static void check_sum(void)
{
    double want = 0;
    for (int r = 0; r < size; r++)
        want += value(r, count - 1);
    require(dst[count - 1] == want, "sum");
}

static void check_typed(void)
{
    int bytes, a = 0, b = 0;
    if (rank > 1)
        return;
    MPI_Pack_size(count, type, WORLD, &bytes);
    char *got = calloc(2, bytes), *want = got + bytes;
    for (size_t i = 0; i < ARENA / sizeof *src; i++)
        src[i] = value(1 - rank, i);
    MPI_Pack(dst, count, type, got, bytes, &a, WORLD);
    MPI_Pack(src, count, type, want, bytes, &b, WORLD);
    require(a == b && a > 0 && memcmp(got, want, a) == 0, "typed data");
    free(got);
}

static void column(void)
{
    MPI_Type_vector(1024, 1, 1026, MPI_DOUBLE, &type);
}

static void face(void)
{
    int whole[] = {CUBE + 2, CUBE + 2, CUBE + 2}, part[] = {CUBE, CUBE, 2}, start[] = {1, 1, 1};
    MPI_Type_create_subarray(3, whole, part, start, MPI_ORDER_C, MPI_DOUBLE, &type);
}

static void particles(void)
{
    int lengths[] = {3, 1};
    MPI_Aint at[] = {offsetof(struct particle, x), offsetof(struct particle, id)};
    MPI_Datatype fields[] = {MPI_DOUBLE, MPI_INT}, raw;
    MPI_Type_create_struct(2, lengths, at, fields, &raw);
    MPI_Type_create_resized(raw, 0, sizeof(struct particle), &type);
    MPI_Type_free(&raw);
}

static const struct bench {
    const char *name;
    void (*step)(void), (*check)(void), (*make_type)(void);
    int count, ops_per_step;
} benches[] = {
    {"latency-8B", pingpong, check_peer, NULL, 1, 2},
    {"latency-1KiB", pingpong, check_peer, NULL, KIB / 8, 2},
    {"latency-64KiB", pingpong_touched, check_peer, NULL, 64 * KIB / 8, 2},
    {"latency-4MiB", pingpong_touched, check_peer, NULL, 4 * MIB / 8, 2},
    {"stream-8B", stream, check_stream, NULL, 1, WINDOW},
    {"stream-256KiB", stream, check_stream, NULL, 256 * KIB / 8, WINDOW},
    {"match-4096", deep_match, check_match, NULL, 1, DEPTH},
    {"type-column", pingpong, check_typed, column, 1, 2},
    {"type-face", pingpong, check_typed, face, 1, 2},
    {"type-struct", pingpong, check_typed, particles, 16384, 2},
    {"barrier", barrier, check_none, NULL, 0, 1},
    {"allreduce-8B", allreduce, check_sum, NULL, 1, 1},
    {"iallreduce-8B", iallreduce, check_sum, NULL, 1, 1},
    {"allreduce-1MiB", allreduce, check_sum, NULL, MIB / 8, 1},
    {"bcast-1MiB", bcast_each_root, check_peer, NULL, MIB / 8, 2},
    {"alltoall-64KiB", alltoall, check_alltoall, NULL, 64 * KIB / 8, 1},
    {"put-fence-8B", put_fence, check_put, NULL, 1, 1},
    {"comm-dup", dup_free, check_none, NULL, 0, 1},
};

static double time_steps(const struct bench *b, long steps)
{
    MPI_Barrier(WORLD);
    double took = -MPI_Wtime();
    for (long i = 0; i < steps; i++)
        b->step();
    took += MPI_Wtime();
    MPI_Allreduce(MPI_IN_PLACE, &took, 1, MPI_DOUBLE, MPI_MAX, WORLD);
    return took;
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void run(const struct bench *b)
{
    for (size_t i = 0; i < ARENA / sizeof *src; i++)
        src[i] = value(rank, i), dst[i] = 0;
    count = b->count;
    type = MPI_DOUBLE;
    if (b->make_type)
        b->make_type(), MPI_Type_commit(&type);
    long steps = 1;
    double took[BATCHES];
    time_steps(b, 2);
    while (time_steps(b, steps) < 0.015)
        steps *= 2;
    for (int i = 0; i < BATCHES; i++)
        took[i] = time_steps(b, steps);
    b->check();
    if (b->make_type)
        MPI_Type_free(&type);
    qsort(took, BATCHES, sizeof *took, ascending);
    if (rank == 0)
        printf("%s\t%.4f\n", b->name, took[BATCHES / 2] * 1e6 / steps / b->ops_per_step);
    fflush(stdout);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    src = aligned_alloc(4096, ARENA);
    dst = aligned_alloc(4096, ARENA);
    for (size_t i = 0; i < sizeof benches / sizeof *benches; i++) {
        int wanted = argc == 1;
        for (int a = 1; a < argc; a++)
            wanted |= strcmp(argv[a], benches[i].name) == 0;
        if (wanted)
            run(&benches[i]);
    }
    return MPI_Finalize();
}
