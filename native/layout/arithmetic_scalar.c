/* Operations done one element at a time: on wide numbers, complex products, and pairs. */
#include <string.h>

#include "layout/arithmetic.h"

typedef __int128 signed_128;
typedef unsigned __int128 unsigned_128;

/* Runs `statement` on each left element `a` and right element `b`, and keeps what it left in `b`.
 */
#define DEFINE_LOOP(name, type, statement)                                                         \
    static void name(const void *left, const void *right, void *out, int64_t bytes)                \
    {                                                                                              \
        for (int64_t done = 0; done < bytes; done += (int64_t)sizeof(type)) {                      \
            type a, b;                                                                             \
            memcpy(&a, (const char *)left + done, sizeof a);                                       \
            memcpy(&b, (const char *)right + done, sizeof b);                                      \
            statement;                                                                             \
            plait_clear_padding(&b);                                                               \
            memcpy((char *)out + done, &b, sizeof b);                                              \
        }                                                                                          \
    }

#define APPLY_SUM b = a + b
#define APPLY_PROD b = a * b
#define APPLY_MIN b = a < b ? a : b
#define APPLY_MAX b = a > b ? a : b
#define APPLY_LAND b = a && b
#define APPLY_LOR b = a || b
#define APPLY_LXOR b = !a != !b

#ifdef PLAIT_HAVE_HALF
#define IF_HALF(text) text
#else
#define IF_HALF(text)
#endif

// clang-format off
#define ON_WIDE_REAL(X, op)                                                                        \
    IF_HALF(X(op, HALF, _Float16)) X(op, EXTENDED, long double) X(op, QUAD, plait_quad)
#define EACH_NUMBER(X)                                                                             \
    ON_WIDE_REAL(X, SUM) ON_WIDE_REAL(X, PROD) ON_WIDE_REAL(X, MIN) ON_WIDE_REAL(X, MAX)           \
    X(SUM, I128, unsigned_128) X(PROD, I128, unsigned_128)                                         \
    X(MIN, I128, signed_128) X(MAX, I128, signed_128)                                              \
    X(LAND, I128, unsigned_128) X(LOR, I128, unsigned_128) X(LXOR, I128, unsigned_128)
#define EACH_COMPLEX(X) X(PROD, FLOAT, float) X(PROD, DOUBLE, double) ON_WIDE_REAL(X, PROD)
#define EACH_PAIR(X)                                                                               \
    X(FLOAT_INT, float, int) X(DOUBLE_INT, double, int) X(LONG_INT, long, int) X(2INT, int, int)   \
    X(SHORT_INT, short, int) X(LONG_DOUBLE_INT, long double, int) X(2REAL, float, float)           \
    X(2DOUBLE_PRECISION, double, double) X(2INTEGER, int, int)
// clang-format on

#define DEFINE_NUMBER(op, format, type) DEFINE_LOOP(op##_##format, type, APPLY_##op)
EACH_NUMBER(DEFINE_NUMBER)

#define DEFINE_COMPLEX(op, format, type)                                                           \
    struct complex_##format {                                                                      \
        type re, im;                                                                               \
    };                                                                                             \
    DEFINE_LOOP(                                                                                   \
        op##_COMPLEX_##format, struct complex_##format,                                            \
        b = ((struct complex_##format){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re}))
EACH_COMPLEX(DEFINE_COMPLEX)

/* In a stream, a pair has no padding. Of equal values, the lower index wins. */
#define KEEP_BETTER(is_better)                                                                     \
    if ((is_better) || (a.value == b.value && a.index < b.index))                                  \
    b = a
#define DEFINE_PAIR(name, value_type, index_type)                                                  \
    struct __attribute__((packed)) pair_##name {                                                   \
        value_type value;                                                                          \
        index_type index;                                                                          \
    };                                                                                             \
    DEFINE_LOOP(MINLOC_##name, struct pair_##name, KEEP_BETTER(a.value < b.value))                 \
    DEFINE_LOOP(MAXLOC_##name, struct pair_##name, KEEP_BETTER(a.value > b.value))
EACH_PAIR(DEFINE_PAIR)

#define NUMBER_CASE(op, format, type)                                                              \
    case PLAIT_KERNEL_KEY(PLAIT_##op, PLAIT_FORMAT_##format):                                      \
        return op##_##format;
#define COMPLEX_CASE(op, format, type)                                                             \
    case PLAIT_FORMAT_##format:                                                                    \
        return op##_COMPLEX_##format;
#define PAIR_CASE(name, value_type, index_type)                                                    \
    case PLAIT_##name:                                                                             \
        return op == PLAIT_MINLOC ? MINLOC_##name : MAXLOC_##name;

plait_op_kernel *plait_arithmetic_find_scalar(int op, const struct plait_datatype *operand)
{
    if (operand->family == PLAIT_FAMILY_PAIR) {
        switch (operand->object.index) {
            EACH_PAIR(PAIR_CASE)
        default:
            return NULL;
        }
    }
    if (operand->family == PLAIT_FAMILY_COMPLEX && op == PLAIT_PROD) {
        switch (operand->format) {
            EACH_COMPLEX(COMPLEX_CASE)
        default:
            return NULL;
        }
    }
    switch (PLAIT_KERNEL_KEY(op, operand->format)) {
        EACH_NUMBER(NUMBER_CASE)
    default:
        return NULL;
    }
}
