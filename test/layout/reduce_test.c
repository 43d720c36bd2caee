/* test: engine env=PLAIT_op_vector_width=128 env=PLAIT_op_vector_width=256
 * test: env=PLAIT_op_vector_width=512
 * Every predefined operation on every predefined datatype, against one element at a time. */
#include "base/param.h"
#include "buffers.h"
#include "layout/arithmetic.h"
#include "layout/construct.h"

typedef unsigned __int128 bits;

enum group { NONE, C_SIGNED, C_UNSIGNED, FORTRAN_INTEGER, LOGICAL, BYTE, REAL, COMPLEX, PAIR };
enum { LONGEST = 32 };

/* `value` is the datatype of a complex number's parts, or of a pair's value. */
static const struct subject {
    int handle;
    enum group group;
    int value, index;
} subjects[] = {
#define ROW(name, group)                                                                           \
    {                                                                                              \
        PLAIT_##name, group, PLAIT_##name, 0                                                       \
    }
#define TWO(name, group, value, index)                                                             \
    {                                                                                              \
        PLAIT_##name, group, PLAIT_##value, PLAIT_##index                                          \
    }
    // clang-format off
    ROW(PACKED, NONE), ROW(WCHAR, NONE), ROW(CHARACTER, NONE), ROW(BYTE, BYTE),
    ROW(CHAR, (char)-1 < 0 ? C_SIGNED : C_UNSIGNED), ROW(SIGNED_CHAR, C_SIGNED),
    ROW(SHORT, C_SIGNED), ROW(INT, C_SIGNED), ROW(LONG, C_SIGNED), ROW(LONG_LONG, C_SIGNED),
    ROW(INT8_T, C_SIGNED), ROW(INT16_T, C_SIGNED), ROW(INT32_T, C_SIGNED), ROW(INT64_T, C_SIGNED),
    ROW(UNSIGNED_CHAR, C_UNSIGNED), ROW(UNSIGNED_SHORT, C_UNSIGNED), ROW(UNSIGNED, C_UNSIGNED),
    ROW(UNSIGNED_LONG, C_UNSIGNED), ROW(UNSIGNED_LONG_LONG, C_UNSIGNED), ROW(UINT8_T, C_UNSIGNED),
    ROW(UINT16_T, C_UNSIGNED), ROW(UINT32_T, C_UNSIGNED), ROW(UINT64_T, C_UNSIGNED),
    ROW(AINT, C_SIGNED), ROW(COUNT, C_SIGNED), ROW(OFFSET, C_SIGNED),
    ROW(INTEGER, FORTRAN_INTEGER), ROW(INTEGER1, FORTRAN_INTEGER), ROW(INTEGER2, FORTRAN_INTEGER),
    ROW(INTEGER4, FORTRAN_INTEGER), ROW(INTEGER8, FORTRAN_INTEGER), ROW(INTEGER16, FORTRAN_INTEGER),
    ROW(C_BOOL, LOGICAL), ROW(CXX_BOOL, LOGICAL), ROW(LOGICAL, LOGICAL), ROW(LOGICAL1, LOGICAL),
    ROW(LOGICAL2, LOGICAL), ROW(LOGICAL4, LOGICAL), ROW(LOGICAL8, LOGICAL), ROW(LOGICAL16, LOGICAL),
    ROW(FLOAT, REAL), ROW(DOUBLE, REAL), ROW(LONG_DOUBLE, REAL), ROW(REAL, REAL),
    ROW(DOUBLE_PRECISION, REAL), ROW(REAL4, REAL), ROW(REAL8, REAL), ROW(REAL16, REAL),
#ifdef PLAIT_HAVE_HALF
    ROW(REAL2, REAL), TWO(COMPLEX4, COMPLEX, REAL2, REAL2),
#endif
    TWO(C_FLOAT_COMPLEX, COMPLEX, FLOAT, FLOAT), TWO(CXX_FLOAT_COMPLEX, COMPLEX, FLOAT, FLOAT),
    TWO(C_DOUBLE_COMPLEX, COMPLEX, DOUBLE, DOUBLE),
    TWO(CXX_DOUBLE_COMPLEX, COMPLEX, DOUBLE, DOUBLE),
    TWO(C_LONG_DOUBLE_COMPLEX, COMPLEX, LONG_DOUBLE, LONG_DOUBLE),
    TWO(CXX_LONG_DOUBLE_COMPLEX, COMPLEX, LONG_DOUBLE, LONG_DOUBLE),
    TWO(COMPLEX, COMPLEX, REAL, REAL), TWO(DOUBLE_COMPLEX, COMPLEX, DOUBLE, DOUBLE),
    TWO(COMPLEX8, COMPLEX, REAL4, REAL4), TWO(COMPLEX16, COMPLEX, REAL8, REAL8),
    TWO(COMPLEX32, COMPLEX, REAL16, REAL16),
    TWO(FLOAT_INT, PAIR, FLOAT, INT), TWO(DOUBLE_INT, PAIR, DOUBLE, INT),
    TWO(LONG_INT, PAIR, LONG, INT), TWO(2INT, PAIR, INT, INT), TWO(SHORT_INT, PAIR, SHORT, INT),
    TWO(LONG_DOUBLE_INT, PAIR, LONG_DOUBLE, INT), TWO(2REAL, PAIR, REAL, REAL),
    TWO(2DOUBLE_PRECISION, PAIR, DOUBLE, DOUBLE), TWO(2INTEGER, PAIR, INT, INT),
    // clang-format on
};

static bool is_defined(int op, enum group group)
{
    bool c_integer = group == C_SIGNED || group == C_UNSIGNED;
    bool integer = c_integer || group == FORTRAN_INTEGER;
    if (op == PLAIT_SUM || op == PLAIT_PROD)
        return integer || group == REAL || group == COMPLEX;
    if (op == PLAIT_MIN || op == PLAIT_MAX)
        return integer || group == REAL;
    if (op == PLAIT_LAND || op == PLAIT_LOR || op == PLAIT_LXOR)
        return c_integer || group == LOGICAL;
    if (op == PLAIT_BAND || op == PLAIT_BOR || op == PLAIT_BXOR)
        return integer || group == BYTE;
    return (op == PLAIT_MINLOC || op == PLAIT_MAXLOC) && group == PAIR;
}

/* Writes a small whole number, which every datatype holds exactly. Returns the end. */
static unsigned char *store(unsigned char *to, int handle, int64_t number)
{
#define STORE(type)                                                                                \
    do {                                                                                           \
        type value = (type)number;                                                                 \
        plait_clear_padding(&value);                                                               \
        memcpy(to, &value, sizeof value);                                                          \
        return to + sizeof value;                                                                  \
    } while (0)
    if (handle == PLAIT_SHORT)
        STORE(short);
    if (handle == PLAIT_INT)
        STORE(int);
    if (handle == PLAIT_LONG)
        STORE(long);
#ifdef PLAIT_HAVE_HALF
    if (handle == PLAIT_REAL2)
        STORE(_Float16);
#endif
    if (handle == PLAIT_FLOAT || handle == PLAIT_REAL || handle == PLAIT_REAL4)
        STORE(float);
    if (handle == PLAIT_LONG_DOUBLE)
        STORE(long double);
    if (handle == PLAIT_REAL16)
        STORE(plait_quad);
    STORE(double);
}

static bits apply(int op, bits a, bits b, bool a_is_less)
{
    switch (op) {
    case PLAIT_SUM:
        return a + b;
    case PLAIT_PROD:
        return a * b;
    case PLAIT_MIN:
        return a_is_less ? a : b;
    case PLAIT_MAX:
        return a_is_less ? b : a;
    case PLAIT_LAND:
        return a && b;
    case PLAIT_LOR:
        return a || b;
    case PLAIT_LXOR:
        return !a != !b;
    case PLAIT_BAND:
        return a & b;
    case PLAIT_BOR:
        return a | b;
    default:
        return a ^ b;
    }
}

/* Two operands and their result, packed. */
struct sample {
    unsigned char of[3][LONGEST];
};

static struct sample sample_integers(int op, const struct subject *subject, int64_t size)
{
    struct sample sample;
    bits values[3] = {0};
    for (int i = 0; i < 2; i++)
        fill_randomly(&values[i], check_below(3) ? size : 0);
    bits sign = subject->group == C_UNSIGNED ? 0 : (bits)1 << (8 * size - 1);
    values[2] = apply(op, values[0], values[1], (values[0] ^ sign) < (values[1] ^ sign));
    for (int i = 0; i < 3; i++)
        memcpy(sample.of[i], &values[i], (size_t)size);
    return sample;
}

static struct sample sample_numbers(int op, const struct subject *subject)
{
    /* None is zero, whose sign in a product would depend on the formula. */
    static const int choices[] = {-7, -3, -1, 2, 5, 11};
    int64_t first[3], second[3];
    for (int i = 0; i < 2; i++) {
        first[i] = choices[check_below(plait_countof(choices))];
        second[i] = choices[check_below(plait_countof(choices))];
    }
    if (subject->group == PAIR) {
        int best = first[0] == first[1] ? second[1] < second[0]
                                        : (first[1] < first[0]) == (op == PLAIT_MINLOC);
        first[2] = first[best];
        second[2] = second[best];
    } else if (subject->group == COMPLEX && op == PLAIT_PROD) {
        first[2] = first[0] * first[1] - second[0] * second[1];
        second[2] = first[0] * second[1] + second[0] * first[1];
    } else {
        first[2] = (int64_t)apply(op, (bits)first[0], (bits)first[1], first[0] < first[1]);
        second[2] = second[0] + second[1];
    }
    struct sample sample;
    for (int i = 0; i < 3; i++) {
        unsigned char *end = store(sample.of[i], subject->value, first[i]);
        if (subject->index)
            store(end, subject->index, second[i]);
    }
    return sample;
}

static struct plait_view place_stream(struct buffer *buffer, struct plait_datatype *type,
                                      int64_t count, const unsigned char *stream)
{
    int64_t misalignment = check_below(8);
    create_buffer(buffer, (enum buffer_kind)check_below(BUFFER_KINDS),
                  misalignment + count * type->extent);
    struct plait_view view = view_buffer(buffer, misalignment, count, type);
    plait_view_unpack(&view, 0, stream, plait_view_bytes(&view));
    return view;
}

static void check_stream(const struct plait_view *view, const unsigned char *want)
{
    int64_t bytes = plait_view_bytes(view);
    unsigned char *got = random_bytes(bytes);
    plait_view_pack(view, 0, got, bytes);
    CHECK(memcmp(got, want, (size_t)bytes) == 0);
    free(got);
}

static void check_reduction(struct plait_op *op, const struct subject *subject,
                            struct plait_datatype *type, int64_t count)
{
    int64_t size = plait_datatype_find(subject->handle)->size, bytes = count * type->size;
    unsigned char *streams[3] = {random_bytes(bytes), random_bytes(bytes), random_bytes(bytes)};
    for (int64_t at = 0; at < bytes; at += size) {
        struct sample sample = subject->group >= REAL
                                   ? sample_numbers(op->object.index, subject)
                                   : sample_integers(op->object.index, subject, size);
        for (int i = 0; i < 3; i++)
            memcpy(streams[i] + at, sample.of[i], (size_t)size);
    }
    struct buffer buffers[3];
    struct plait_view left = place_stream(&buffers[0], type, count, streams[0]);
    struct plait_view right = place_stream(&buffers[1], type, count, streams[1]);
    struct plait_view out = place_stream(&buffers[2], type, count, streams[0]);

    plait_op_kernel *kernel = plait_op_find_kernel(op, type);
    CHECK_EQUAL(kernel != NULL, 32 % size == 0);
    if (kernel) {
        int64_t cut = check_below(bytes / 32 + 1) * 32;
        plait_op_combine(kernel, streams[0] + cut, true, &right, &out, cut, bytes - cut);
        plait_op_combine(kernel, streams[1], false, &left, &out, 0, cut);
        check_stream(&out, streams[2]);
    }
    CHECK_EQUAL(plait_op_reduce_local(&left, &right, op), PLAIT_OK);
    check_stream(&right, streams[2]);
    check_stream(&left, streams[0]);
    for (int i = 0; i < 3; i++) {
        free(streams[i]);
        free(buffers[i].block);
    }
}

static void check_subject(struct plait_op *op, const struct subject *subject)
{
    struct plait_datatype *type = plait_datatype_find(subject->handle), *spaced;
    bool defined = is_defined(op->object.index, subject->group);
    CHECK_EQUAL(plait_op_check(op, type), defined ? PLAIT_OK : PLAIT_ERR_OP);
    if (!defined) {
        CHECK(!plait_op_find_kernel(op, type));
        return;
    }
    CHECK_EQUAL(plait_datatype_vector(3, 2, 3, type, &spaced, false), PLAIT_OK);
    plait_datatype_commit(&spaced);
    for (int64_t most = 2; most < 3000; most *= 4)
        check_reduction(op, subject, type, check_below(most));
    check_reduction(op, subject, spaced, 1 + check_below(300));
    plait_datatype_free(&spaced);
}

/* Not commutative, and on every other int from the second. */
static void subtract(void *state, void *in, void *inout, int64_t count, struct plait_datatype *type)
{
    CHECK_EQUAL(pins, 0);
    for (int64_t i = 0; i < count; i++) {
        unsigned *target = (unsigned *)((char *)inout + i * type->extent) + 1;
        *target = ((unsigned *)((char *)in + i * type->extent))[1] - *target;
    }
    *(int64_t *)state += count;
}

static void mark_destroyed(void *state)
{
    *(int64_t *)state = -1;
}

static void check_callback(int64_t extent, enum buffer_kind in_kind, enum buffer_kind inout_kind)
{
    enum { COUNT = 9000 };
    static unsigned left[COUNT], right[COUNT];
    int64_t seen = 0, place = 4, origin = extent < 0 ? -extent * COUNT : 0;
    struct plait_op *op;
    struct plait_datatype *second, *type;
    struct plait_op_callback callback = {subtract, &seen, mark_destroyed};
    CHECK_EQUAL(plait_op_create(&callback, 0, &op), PLAIT_OK);
    plait_datatype_create_hindexed_block(1, 1, plait_ints_of(&place),
                                         plait_datatype_find(PLAIT_INT), &second, false);
    plait_datatype_create_resized(second, 0, extent, &type, false);
    plait_datatype_commit(&type);

    struct buffer a, b;
    create_buffer(&a, in_kind, llabs(extent) * (COUNT + 1));
    create_buffer(&b, inout_kind, llabs(extent) * (COUNT + 1));
    struct plait_view in = view_buffer(&a, origin, COUNT, type),
                      inout = view_buffer(&b, origin, COUNT, type);
    plait_view_pack(&in, 0, left, sizeof left);
    plait_view_pack(&inout, 0, right, sizeof right);
    for (int i = 0; i < COUNT; i++)
        right[i] = left[i] - right[i];
    CHECK_EQUAL(plait_op_reduce_local(&in, &inout, op), PLAIT_OK);
    CHECK_EQUAL(seen, COUNT);
    check_stream(&inout, (unsigned char *)right);

    CHECK_EQUAL(plait_op_free(&op), PLAIT_OK);
    CHECK(!op && seen == -1);
    plait_datatype_free(&second);
    plait_datatype_free(&type);
    free(a.block);
    free(b.block);
}

int main(void)
{
    CHECK_EQUAL(plait_param_load(), PLAIT_OK);
    CHECK(plait_arithmetic_vector_bytes() <= plait_param_number(PLAIT_PARAM_op_vector_width) / 8);
    check_seed(2);
    int ops = 0;
    for (int handle = PLAIT_SUM; handle <= PLAIT_NO_OP; handle++) {
        struct plait_op *op = plait_object_find(handle, PLAIT_KIND_OP);
        for (size_t i = 0; op && i < plait_countof(subjects); i++)
            check_subject(op, &subjects[i]);
        ops += op != NULL;
    }
    CHECK_EQUAL(ops, 14);
    for (enum buffer_kind in = 0; in < BUFFER_KINDS; in++)
        for (enum buffer_kind inout = 0; inout < BUFFER_KINDS; inout++) {
            check_callback(8, in, inout);
            check_callback(-8, in, inout);
        }
    return 0;
}
