/* Random operations, datatypes and epochs on every kind of window, against plain arrays. All ranks
 * draw the same plan, and each carries out its own part.
 * test: ranks=1,2,4 */
#include "windows.h"

/* Each origin has a lane of its own in each window, and all add into one more. */
enum { LANE = 24000, EPOCHS = 10, MOST_STEPS = 3, MOST_CALLS = MOST_RANKS * (MOST_STEPS + 1) };
enum mode { FENCE, GROUPS, LOCK, LOCK_ALL, REQUESTS, MODES };
enum action { PUT, GET, ACCUMULATE, FETCH };

/* A datatype and count over ints, and the indexes that they reach. */
struct layout {
    MPI_Datatype type;
    int count;
    int *places;
};

struct call {
    int *input, *result, *expected;
};

static struct window window;
static int *model; /* all ranks' windows */
static int iota[LANE];
static struct call calls[MOST_CALLS];
static MPI_Request requests[MOST_CALLS];
static int call_count;

static int *ints(size_t count)
{
    int *block = calloc(count, sizeof *block);
    CHECK(block);
    return block;
}

static MPI_Datatype scattered_blocks(int blocks, int length)
{
    int *starts = ints((size_t)blocks);
    for (int i = 0; i < blocks; i++)
        starts[i] = (blocks - 1 - i) * 2 * length + (int)check_below(length + 1);
    MPI_Datatype type;
    MPI_Type_create_indexed_block(blocks, length, starts, MPI_INT, &type);
    free(starts);
    return type;
}

static MPI_Datatype vector_and_run(int blocks, int length)
{
    MPI_Datatype type, parts[2] = {MPI_DATATYPE_NULL, MPI_INT};
    MPI_Type_vector(blocks - 1, length, 2 * length, MPI_INT, &parts[0]);
    MPI_Aint starts[2] = {(length + 1) * (MPI_Aint)sizeof(int), 0};
    MPI_Type_create_struct(2, (int[]){1, length}, starts, parts, &type);
    MPI_Type_free(&parts[0]);
    return type;
}

static struct layout draw_layout(int blocks, int length)
{
    struct layout layout = {.count = 1, .places = ints((size_t)blocks * (size_t)length)};
    MPI_Datatype run;
    switch (check_below(5)) {
    case 0:
        MPI_Type_dup(MPI_INT, &layout.type);
        layout.count = blocks * length;
        break;
    case 1:
        MPI_Type_create_hindexed_block(1, blocks * length, &(MPI_Aint){12}, MPI_INT, &layout.type);
        break;
    case 2:
        MPI_Type_contiguous(length, MPI_INT, &run);
        MPI_Type_create_resized(run, 0, (length + 1) * (MPI_Aint)sizeof(int), &layout.type);
        MPI_Type_free(&run);
        layout.count = blocks;
        break;
    case 3:
        layout.type = scattered_blocks(blocks, length);
        break;
    default:
        layout.type = vector_and_run(blocks, length);
    }
    MPI_Type_commit(&layout.type);
    MPI_Pack(iota, layout.count, layout.type, layout.places, blocks * length * (int)sizeof(int),
             &(int){0}, MPI_COMM_SELF);
    return layout;
}

static int apply(MPI_Op op, int input, int old)
{
    if (op == MPI_SUM)
        return old + input;
    if (op == MPI_BXOR)
        return old ^ input;
    return op == MPI_REPLACE || (op == MPI_MAX && input > old) ? input : old;
}

static void issue(enum action action, MPI_Op op, const struct call *call, const struct layout *l,
                  int target, MPI_Aint at, MPI_Request *request)
{
    const struct layout in = l[0], out = l[1], far = l[2];
    MPI_Win win = window.win;
    if (action == PUT && request)
        MPI_Rput(call->input, in.count, in.type, target, at, far.count, far.type, win, request);
    else if (action == PUT)
        MPI_Put(call->input, in.count, in.type, target, at, far.count, far.type, win);
    else if (action == GET && request)
        MPI_Rget(call->result, out.count, out.type, target, at, far.count, far.type, win, request);
    else if (action == GET)
        MPI_Get(call->result, out.count, out.type, target, at, far.count, far.type, win);
    else if (action == ACCUMULATE && request)
        MPI_Raccumulate(call->input, in.count, in.type, target, at, far.count, far.type, op, win,
                        request);
    else if (action == ACCUMULATE)
        MPI_Accumulate(call->input, in.count, in.type, target, at, far.count, far.type, op, win);
    else if (request)
        MPI_Rget_accumulate(call->input, in.count, in.type, call->result, out.count, out.type,
                            target, at, far.count, far.type, op, win, request);
    else
        MPI_Get_accumulate(call->input, in.count, in.type, call->result, out.count, out.type,
                           target, at, far.count, far.type, op, win);
}

static void step(enum mode mode, enum action action, MPI_Op op, int origin, int target, int lane)
{
    static const int most_blocks[] = {2, 2, 30, 3000};
    int blocks = 1 + (int)check_below(most_blocks[check_below(4)]),
        length = 1 + (int)check_below(3);
    struct layout layouts[3];
    for (int i = 0; i < 3; i++)
        layouts[i] = draw_layout(blocks, length);
    int first = lane * LANE + (int)check_below(100), seed = (int)check_below(1000);
    int *memory = model + (size_t)target * (size_t)(window.size + 1) * LANE + first;

    struct call call = {0};
    if (origin == window.rank)
        call = (struct call){ints(LANE), ints(LANE), ints(LANE)};
    for (int i = 0; i < blocks * length; i++) {
        int *element = &memory[layouts[2].places[i]], input = (seed + i * 7) % 1000;
        if (call.input) {
            call.input[layouts[0].places[i]] = input;
            call.expected[layouts[1].places[i]] = action == GET || action == FETCH ? *element : 0;
        }
        *element = apply(op, input, *element);
    }
    if (call.input) {
        issue(action, op, &call, layouts, target,
              window.starts[target] + first * (MPI_Aint)sizeof(int),
              mode == REQUESTS ? &requests[call_count] : NULL);
        calls[call_count++] = call;
    }
    for (int i = 0; i < 3; i++) {
        MPI_Type_free(&layouts[i].type);
        free(layouts[i].places);
    }
}

/* Accumulations from one origin may overlap, since they keep their order. */
static void visit(enum mode mode, int origin, int target)
{
    const MPI_Op ops[] = {MPI_SUM, MPI_MAX, MPI_BXOR, MPI_REPLACE, MPI_NO_OP};
    int64_t choice = check_below(4);
    if (choice < 2)
        step(mode, choice ? GET : PUT, choice ? MPI_NO_OP : MPI_REPLACE, origin, target, origin);
    for (int i = 0; choice == 2 && i < MOST_STEPS; i++) {
        MPI_Op op = ops[check_below(5)];
        step(mode, op == MPI_NO_OP || check_below(2) ? FETCH : ACCUMULATE, op, origin, target,
             origin);
    }
    if (check_below(2))
        step(mode, ACCUMULATE, MPI_SUM, origin, target, window.size);
}

static void check_results(void)
{
    for (int i = 0; i < call_count; i++) {
        CHECK(memcmp(calls[i].result, calls[i].expected, sizeof iota) == 0);
        memset(calls[i].input, -1, sizeof iota);
    }
}

static void open_epoch(enum mode mode, MPI_Group all)
{
    int is_assumed = (int)check_below(2), assertion = is_assumed ? MPI_MODE_NOCHECK : 0;
    if (mode == FENCE) {
        MPI_Win_fence(is_assumed ? MPI_MODE_NOPRECEDE : 0, window.win);
    } else if (mode == GROUPS) {
        MPI_Win_post(all, assertion, window.win);
        if (is_assumed)
            MPI_Barrier(window.comm);
        MPI_Win_start(all, assertion, window.win);
    } else {
        MPI_Barrier(window.comm);
        if (mode != LOCK)
            MPI_Win_lock_all(assertion, window.win);
    }
}

static void close_epoch(enum mode mode)
{
    int variant = (int)check_below(2);
    if (mode == FENCE) {
        MPI_Win_fence(variant ? MPI_MODE_NOSUCCEED : 0, window.win);
    } else if (mode == GROUPS) {
        MPI_Win_complete(window.win);
        for (int done = 0; variant && !done;)
            MPI_Win_test(window.win, &done);
        if (!variant)
            MPI_Win_wait(window.win);
    } else if (mode == REQUESTS) {
        MPI_Waitall(call_count, requests, MPI_STATUSES_IGNORE);
    } else if (mode == LOCK_ALL) {
        for (int target = 0; variant && target < window.size; target++)
            MPI_Win_flush_local(target, window.win);
        if (!variant)
            MPI_Win_flush_local_all(window.win);
    }
    check_results();
    if (mode == REQUESTS && variant)
        MPI_Win_flush_all(window.win);
    else if (mode >= LOCK_ALL)
        MPI_Win_unlock_all(window.win);
    if (mode >= LOCK)
        MPI_Barrier(window.comm);
    size_t count = (size_t)(window.size + 1) * LANE;
    MPI_Win_sync(window.win);
    CHECK(memcmp(window.base, model + (size_t)window.rank * count, count * sizeof(int)) == 0);
    if (mode == REQUESTS && variant)
        MPI_Win_unlock_all(window.win);
}

static void run_epoch(enum mode mode, MPI_Group all)
{
    open_epoch(mode, all);
    for (int origin = 0; origin < window.size; origin++) {
        for (int target = 0; target < window.size; target++) {
            int lock_type = check_below(2) ? MPI_LOCK_SHARED : MPI_LOCK_EXCLUSIVE;
            int locks = mode == LOCK && origin == window.rank;
            if (locks)
                MPI_Win_lock(lock_type, target, 0, window.win);
            visit(mode, origin, target);
            if (locks)
                MPI_Win_unlock(target, window.win);
        }
    }
    close_epoch(mode);
    while (call_count > 0) {
        struct call call = calls[--call_count];
        free(call.input);
        free(call.result);
        free(call.expected);
    }
}

int main(void)
{
    int size;
    MPI_Init(NULL, NULL);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int i = 0; i < LANE; i++)
        iota[i] = i;
    for (enum kind kind = 0; kind < KINDS; kind++) {
        MPI_Group all;
        check_seed(kind);
        window = window_open(kind, (size + 1) * (MPI_Aint)sizeof iota, MPI_COMM_WORLD);
        model = ints((size_t)size * (size_t)(size + 1) * LANE);
        MPI_Win_get_group(window.win, &all);
        for (int epoch = 0; epoch < EPOCHS; epoch++)
            run_epoch(epoch % MODES, all);
        MPI_Group_free(&all);
        free(model);
        window_close(&window);
    }
    return MPI_Finalize();
}
