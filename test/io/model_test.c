/* Random views, buffers, representations, hints and forms of access, against a file kept in memory.
 * test: ranks=1,4 */
#include <stdbool.h>

#include "files.h"

enum { CASES = 120, MOST_IN_TILE = 512, MOST_COUNT = 1200, MOST_RANKS = 16, ROOM = 1 << 17 };
enum { FORMS = 10, JUNK = 0x5a };
enum { CYCLIC, SCATTERED, SUBARRAY, DARRAY, BLOCK, NESTED, PATTERNS };

struct plan {
    MPI_Datatype element;
    int native, stored; /* its sizes */
    const char *datarep;
    int pattern, a, b, c, tile; /* a tile has `tile` elements */
    bool large;
    int owners[MOST_IN_TILE];
    int disp, offsets[MOST_RANKS], counts[MOST_RANKS];
};

static int below(int bound)
{
    return (int)check_below(bound);
}

static MPI_Datatype scattered(const struct plan *plan, int who, MPI_Datatype element)
{
    int lengths[MOST_IN_TILE], starts[MOST_IN_TILE], count = 0;
    for (int i = 0; i < plan->tile; i++) {
        if (plan->owners[i] != who)
            continue;
        if (count > 0 && starts[count - 1] + lengths[count - 1] == i && i % 7) {
            lengths[count - 1]++;
        } else {
            starts[count] = i;
            lengths[count++] = 1;
        }
    }
    MPI_Datatype type;
    MPI_Type_indexed(count, lengths, starts, element, &type);
    return type;
}

static MPI_Datatype array(const struct plan *plan, int who, MPI_Datatype element)
{
    int order = plan->c % 2 ? MPI_ORDER_C : MPI_ORDER_FORTRAN;
    int sizes[] = {plan->a, plan->b * size + 1, plan->c}, parts[] = {plan->a, plan->b, plan->c};
    int starts[] = {0, plan->b * who, 0}, grid[] = {1, size, 1};
    int deals[] = {MPI_DISTRIBUTE_NONE, MPI_DISTRIBUTE_CYCLIC, MPI_DISTRIBUTE_BLOCK};
    int blocks[] = {MPI_DISTRIBUTE_DFLT_DARG, 2, MPI_DISTRIBUTE_DFLT_DARG};
    MPI_Count wide[][3] = {
        {sizes[0], sizes[1], sizes[2]}, {parts[0], parts[1], parts[2]}, {0, starts[1], 0}};
    MPI_Datatype type;
    if (plan->pattern == SUBARRAY && plan->large)
        MPI_Type_create_subarray_c(3, wide[0], wide[1], wide[2], order, element, &type);
    else if (plan->pattern == SUBARRAY)
        MPI_Type_create_subarray(3, sizes, parts, starts, order, element, &type);
    else if (plan->large)
        MPI_Type_create_darray_c(size, who, 3, wide[0], deals, blocks, grid, order, element, &type);
    else
        MPI_Type_create_darray(size, who, 3, sizes, deals, blocks, grid, order, element, &type);
    return type;
}

/* A rank's filetype, for elements that take `unit` bytes. Ranks have no element in common. */
static MPI_Datatype filetype_of(const struct plan *plan, int who, MPI_Datatype element, int unit)
{
    MPI_Datatype inner = MPI_DATATYPE_NULL, outer, type;
    MPI_Aint start = (MPI_Aint)who * plan->a * unit;
    if (plan->pattern == CYCLIC) {
        MPI_Type_vector(plan->b, plan->a, plan->a * size + plan->c - 1, element, &inner);
        MPI_Type_create_hindexed_block(1, 1, &start, inner, &outer);
    } else if (plan->pattern == BLOCK) {
        MPI_Type_create_hindexed(1, &plan->a, &start, element, &outer);
    } else if (plan->pattern == NESTED) {
        int first = who * 3;
        MPI_Aint starts[] = {(MPI_Aint)who * unit, (MPI_Aint)size * unit};
        MPI_Type_create_indexed_block(2, 1, (int[]){first, first + 2}, element, &type);
        MPI_Type_create_hvector(plan->a, 1, (MPI_Aint)3 * size * unit, type, &inner);
        MPI_Type_create_struct(2, (int[]){1, 1}, starts, (MPI_Datatype[]){element, inner}, &outer);
        MPI_Type_free(&type);
    } else {
        outer = (plan->pattern == SCATTERED ? scattered : array)(plan, who, element);
    }
    MPI_Type_create_resized(outer, 0, (MPI_Aint)plan->tile * unit, &type);
    MPI_Type_commit(&type);
    MPI_Type_free(&outer);
    if (inner != MPI_DATATYPE_NULL)
        MPI_Type_free(&inner);
    return type;
}

/* The elements of a tile that a rank sees. */
static int list_tile(const struct plan *plan, int who, int *seen)
{
    int all[MOST_IN_TILE], bytes = 0;
    for (int i = 0; i < plan->tile; i++)
        all[i] = i;
    MPI_Datatype type = filetype_of(plan, who, MPI_INT, sizeof(int));
    MPI_Pack(all, 1, type, seen, sizeof all, &bytes, MPI_COMM_SELF);
    MPI_Type_free(&type);
    return bytes / (int)sizeof(int);
}

static void draw(struct plan *plan)
{
    const MPI_Datatype elements[] = {MPI_BYTE, MPI_SHORT, MPI_INT, MPI_LONG};
    int kind = below(4);
    plan->element = elements[kind];
    MPI_Type_size(plan->element, &plan->native);
    bool external = below(3) == 0;
    plan->datarep = external ? "external32" : below(2) ? "native" : "internal";
    plan->stored = external && kind == 3 ? 4 : plan->native;
    plan->pattern = below(PATTERNS);
    plan->large = below(2);
    int a = plan->a = 1 + below(5), b = plan->b = 1 + below(4), c = plan->c = 1 + below(4);
    const int tiles[] = {[CYCLIC] = b * (a * size + c - 1),   [SCATTERED] = 1 + below(200),
                         [SUBARRAY] = a * (b * size + 1) * c, [DARRAY] = a * (b * size + 1) * c,
                         [BLOCK] = a * size + c / 3,          [NESTED] = size + 3 * size * a};
    plan->tile = tiles[plan->pattern];
    CHECK(plan->tile <= MOST_IN_TILE && size <= MOST_RANKS);
    for (int i = 0; i < plan->tile; i++)
        plan->owners[i] = i > 0 && below(2) ? plan->owners[i - 1] : below(size + c % 2);
    plan->disp = below(2) ? below(100) : 0;
    for (int who = 0; who < size; who++) {
        int seen[MOST_IN_TILE], count = list_tile(plan, who, seen);
        plan->offsets[who] = below(2) ? below(2 * count) : 0;
        plan->counts[who] = below(8) ? below(8 * count < MOST_COUNT ? 8 * count : MOST_COUNT) : 0;
    }
}

static void draw_hints(MPI_File fh)
{
    const char *choices[] = {"automatic", "enable", "enable", "disable"};
    const char *buffers[] = {"61", "256", "1000", "65536"};
    char nodes[16];
    snprintf(nodes, sizeof nodes, "%d", 1 + below(size));
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, "cb_nodes", nodes);
    MPI_Info_set(info, "cb_buffer_size", buffers[below(4)]);
    MPI_Info_set(info, "ind_rd_buffer_size", buffers[below(4)]);
    MPI_Info_set(info, "romio_cb_read", choices[below(4)]);
    MPI_Info_set(info, "romio_cb_write", choices[below(4)]);
    MPI_Info_set(info, "romio_ds_read", choices[below(4)]);
    OK(MPI_File_set_info(fh, info));
    MPI_Info_free(&info);
    OK(MPI_File_set_atomicity(fh, below(8) == 0));
}

/* Each procedure, or its `_c` form. */
#define CALL(name, ...) OK(large ? MPI_File_##name##_c(__VA_ARGS__) : MPI_File_##name(__VA_ARGS__))
#define DEFINE_ACCESS(function, a, a_at, a_all, a_at_all, i, i_at, i_all, i_at_all, b, b_at, e,    \
                      e_at)                                                                        \
    static void function(MPI_File fh, int form, bool large, int at, void *buf, int count,          \
                         MPI_Datatype type, MPI_Status *status)                                    \
    {                                                                                              \
        MPI_Request request = MPI_REQUEST_NULL;                                                    \
        switch (form) {                                                                            \
        case 0:                                                                                    \
            CALL(a, fh, buf, count, type, status);                                                 \
            return;                                                                                \
        case 1:                                                                                    \
            CALL(a_at, fh, at, buf, count, type, status);                                          \
            return;                                                                                \
        case 2:                                                                                    \
            CALL(a_all, fh, buf, count, type, status);                                             \
            return;                                                                                \
        case 3:                                                                                    \
            CALL(a_at_all, fh, at, buf, count, type, status);                                      \
            return;                                                                                \
        case 4:                                                                                    \
            CALL(i, fh, buf, count, type, &request);                                               \
            break;                                                                                 \
        case 5:                                                                                    \
            CALL(i_at, fh, at, buf, count, type, &request);                                        \
            break;                                                                                 \
        case 6:                                                                                    \
            CALL(i_all, fh, buf, count, type, &request);                                           \
            break;                                                                                 \
        case 7:                                                                                    \
            CALL(i_at_all, fh, at, buf, count, type, &request);                                    \
            break;                                                                                 \
        case 8:                                                                                    \
            CALL(b, fh, buf, count, type);                                                         \
            OK(e(fh, buf, status));                                                                \
            return;                                                                                \
        default:                                                                                   \
            CALL(b_at, fh, at, buf, count, type);                                                  \
            OK(e_at(fh, buf, status));                                                             \
            return;                                                                                \
        }                                                                                          \
        OK(MPI_Wait(&request, status));                                                            \
    }
DEFINE_ACCESS(write_by, write, write_at, write_all, write_at_all, iwrite, iwrite_at, iwrite_all,
              iwrite_at_all, write_all_begin, write_at_all_begin, MPI_File_write_all_end,
              MPI_File_write_at_all_end)
DEFINE_ACCESS(read_by, read, read_at, read_all, read_at_all, iread, iread_at, iread_all,
              iread_at_all, read_all_begin, read_at_all_begin, MPI_File_read_all_end,
              MPI_File_read_at_all_end)

/* Moves this rank's elements, which lie `stride` apart from `buf`, and gives how many went. */
static int move(MPI_File fh, const struct plan *plan, bool writing, char *buf, int stride)
{
    int form = below(FORMS), at = plan->offsets[rank], count = plan->counts[rank];
    bool large = below(2), is_explicit = form % 2;
    MPI_Datatype type;
    MPI_Type_vector(count, 1, stride, plan->element, &type);
    MPI_Type_commit(&type);
    bool as_one = below(2) || stride != 1;
    MPI_Status status;
    MPI_Offset position;
    OK(MPI_File_seek(fh, is_explicit ? 1 : at, MPI_SEEK_SET));
    (writing ? write_by : read_by)(fh, form, large, at, buf, as_one ? 1 : count,
                                   as_one ? type : plan->element, &status);
    OK(MPI_File_get_position(fh, &position));
    CHECK_EQUAL(position, is_explicit ? 1 : at + count);
    MPI_Type_free(&type);
    return (int)count_of(&status, plan->element);
}

static int64_t offset_of(const struct plan *plan, const int *seen, int count, int64_t index)
{
    return plan->disp + (index / count * plan->tile + seen[index % count]) * plan->stored;
}

/* Little-endian, like the machines that Plait runs on. */
static void store(char *to, int64_t value, int bytes, bool reversed)
{
    for (int i = 0; i < bytes; i++)
        to[reversed ? bytes - 1 - i : i] = (char)(value >> 8 * i);
}

static int64_t value_of(int who, int i)
{
    return (int64_t)i * 40503 + who + 1;
}

static void fill(const struct plan *plan, char *buf, int stride, int count)
{
    for (int i = 0; i < count; i++)
        store(buf + (int64_t)i * stride * plan->native, value_of(rank, i), plan->native, false);
}

static char model[ROOM], actual[ROOM];
static char buffer[4 * 8 * MOST_COUNT], expected[sizeof buffer];
enum { MIDDLE = sizeof buffer / 2 };

static int draw_stride(void)
{
    return (int[]){1, 1, 2, -1}[below(4)];
}

/* Gives the size of the file. */
static int64_t check_writing(MPI_File fh, const struct plan *plan, int64_t length)
{
    int stride = draw_stride();
    fill(plan, buffer + MIDDLE, stride, plan->counts[rank]);
    CHECK_EQUAL(move(fh, plan, true, buffer + MIDDLE, stride), plan->counts[rank]);
    for (int who = 0; who < size; who++) {
        int seen[MOST_IN_TILE], count = list_tile(plan, who, seen);
        for (int i = 0; i < plan->counts[who]; i++) {
            int64_t at = offset_of(plan, seen, count, plan->offsets[who] + i);
            CHECK(at + plan->stored <= ROOM);
            store(model + at, value_of(who, i), plan->stored, plan->datarep[0] == 'e');
            length = at + plan->stored > length ? at + plan->stored : length;
        }
    }
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK_EQUAL(peek("model", 0, actual, ROOM), length);
    CHECK(memcmp(actual, model, (size_t)length) == 0);
    return length;
}

static void check_reading(MPI_File fh, const struct plan *plan, int64_t length)
{
    int seen[MOST_IN_TILE], count = list_tile(plan, rank, seen), stride = draw_stride(), there = 0;
    while (there < plan->counts[rank] &&
           offset_of(plan, seen, count, plan->offsets[rank] + there) < length)
        there++;
    memset(buffer, JUNK, sizeof buffer);
    memset(expected, JUNK, sizeof expected);
    fill(plan, expected + MIDDLE, stride, there);
    CHECK_EQUAL(move(fh, plan, false, buffer + MIDDLE, stride), there);
    CHECK(memcmp(buffer, expected, sizeof buffer) == 0);

    MPI_Offset end = 0, position, byte;
    while (count > 0 && offset_of(plan, seen, count, end) < length)
        end++;
    OK(MPI_File_seek(fh, 0, MPI_SEEK_END));
    OK(MPI_File_get_position(fh, &position));
    CHECK_EQUAL(position, end);
    OK(MPI_File_get_byte_offset(fh, end, &byte));
    CHECK_EQUAL(byte, count ? offset_of(plan, seen, count, end) : plan->disp);
}

static void run_case(MPI_File fh)
{
    struct plan plan;
    draw(&plan);
    draw_hints(fh);
    int64_t length = below(3000);
    memset(model, 0, ROOM);
    for (int64_t i = 0; i < length; i++)
        model[i] = (char)(i % 251 + 1);
    OK(MPI_File_set_size(fh, 0));
    OK(MPI_File_set_view(fh, 0, MPI_BYTE, MPI_BYTE, "native", MPI_INFO_NULL));
    OK(MPI_File_write(fh, model, rank ? 0 : (int)length, MPI_BYTE, MPI_STATUS_IGNORE));

    MPI_Datatype filetype = filetype_of(&plan, rank, plan.element, plan.stored);
    OK(MPI_File_set_view(fh, plan.disp, plan.element, filetype, plan.datarep, MPI_INFO_NULL));
    MPI_Type_free(&filetype);
    length = check_writing(fh, &plan, length);
    if (below(2)) {
        length = plan.disp + (int64_t)below((int)(length - plan.disp) / plan.stored) * plan.stored;
        OK(MPI_File_set_size(fh, length));
    }
    check_reading(fh, &plan, length);
}

int main(int argc, char **argv)
{
    start(MPI_THREAD_SINGLE);
    check_seed(argc > 1 ? strtoull(argv[1], NULL, 10) : 5);
    MPI_File fh = scratch(MPI_COMM_WORLD, "model");
    for (int i = 0; i < CASES; i++)
        run_case(fh);
    OK(MPI_File_close(&fh));
    return MPI_Finalize();
}
