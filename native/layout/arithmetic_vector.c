/* Operations that processors do on whole vectors, built once for each width of vector. Every width
 * gives the same bits. */
#include "base/param.h"
#include "layout/arithmetic.h"

/* A comparison of vectors gives a mask, with all bits set where it holds. */
#define SELECT(mask, a, b)                                                                         \
    (__typeof__(a))(((mask) & (__typeof__(mask))(a)) | (~(mask) & (__typeof__(mask))(b)))
#define TRUTH(mask, a) ((__typeof__(a))(mask)&1)

#define APPLY_SUM(a, b) ((a) + (b))
#define APPLY_PROD(a, b) ((a) * (b))
#define APPLY_MIN(a, b) SELECT((a) < (b), a, b)
#define APPLY_MAX(a, b) SELECT((a) > (b), a, b)
#define APPLY_LAND(a, b) TRUTH(((a) != 0) & ((b) != 0), a)
#define APPLY_LOR(a, b) TRUTH(((a) | (b)) != 0, a)
#define APPLY_LXOR(a, b) TRUTH(((a) != 0) ^ ((b) != 0), a)
#define APPLY_BAND(a, b) ((a) & (b))
#define APPLY_BOR(a, b) ((a) | (b))
#define APPLY_BXOR(a, b) ((a) ^ (b))

#define ON_UNSIGNED(X, op, width)                                                                  \
    X(op, U8, uint8_t, width)                                                                      \
    X(op, U16, uint16_t, width) X(op, U32, uint32_t, width) X(op, U64, uint64_t, width)
#define ON_SIGNED(X, op, width)                                                                    \
    X(op, I8, int8_t, width)                                                                       \
    X(op, I16, int16_t, width) X(op, I32, int32_t, width) X(op, I64, int64_t, width)
#define ON_REAL(X, op, width) X(op, FLOAT, float, width) X(op, DOUBLE, double, width)

/* Only MIN and MAX care about signs. The rest are done unsigned, where overflow wraps round. */
// clang-format off
#define EACH_KERNEL(X, width)                                                                      \
    ON_UNSIGNED(X, SUM, width) ON_REAL(X, SUM, width)                                              \
    ON_UNSIGNED(X, PROD, width) ON_REAL(X, PROD, width)                                            \
    ON_UNSIGNED(X, MIN, width) ON_SIGNED(X, MIN, width) ON_REAL(X, MIN, width)                     \
    ON_UNSIGNED(X, MAX, width) ON_SIGNED(X, MAX, width) ON_REAL(X, MAX, width)                     \
    ON_UNSIGNED(X, LAND, width) ON_UNSIGNED(X, LOR, width) ON_UNSIGNED(X, LXOR, width)             \
    X(BAND, U8, uint8_t, width) X(BOR, U8, uint8_t, width) X(BXOR, U8, uint8_t, width)
// clang-format on

#define APPLY_IN_STEPS(op, type, step)                                                             \
    for (; done <= bytes - (int64_t)(step); done += (int64_t)(step)) {                             \
        typedef type lanes __attribute__((vector_size(step), aligned(1), may_alias));              \
        lanes a = *(const lanes *)((const char *)left + done);                                     \
        lanes b = *(const lanes *)((const char *)right + done);                                    \
        *(lanes *)((char *)out + done) = APPLY_##op(a, b);                                         \
    }

#define DEFINE_KERNEL(op, format, type, width)                                                     \
    TARGET_##width static void op##_##format##_##width(const void *left, const void *right,        \
                                                       void *out, int64_t bytes)                   \
    {                                                                                              \
        int64_t done = 0;                                                                          \
        _Pragma("GCC unroll 2") APPLY_IN_STEPS(op, type, width)                                    \
            APPLY_IN_STEPS(op, type, sizeof(type))                                                 \
    }

#define KERNEL_CASE(op, format, type, width)                                                       \
    case PLAIT_KERNEL_KEY(PLAIT_##op, PLAIT_FORMAT_##format):                                      \
        return op##_##format##_##width;

#define DEFINE_KERNELS(width)                                                                      \
    EACH_KERNEL(DEFINE_KERNEL, width)                                                              \
    static plait_op_kernel *find_##width(int key)                                                  \
    {                                                                                              \
        switch (key) {                                                                             \
            EACH_KERNEL(KERNEL_CASE, width)                                                        \
        default:                                                                                   \
            return NULL;                                                                           \
        }                                                                                          \
    }

#define TARGET_16
DEFINE_KERNELS(16)

#ifdef __x86_64__
#define TARGET_32 __attribute__((target("avx2")))
#define TARGET_64 __attribute__((target("avx512f,avx512bw,avx512dq")))
DEFINE_KERNELS(32)
DEFINE_KERNELS(64)

static int widest_vector(void)
{
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq"))
        return 64;
    return __builtin_cpu_supports("avx2") ? 32 : 16;
}

static plait_op_kernel *find(int key)
{
    int width = plait_arithmetic_vector_bytes();
    return width == 64 ? find_64(key) : width == 32 ? find_32(key) : find_16(key);
}
#else
static int widest_vector(void)
{
    return 16;
}

static plait_op_kernel *find(int key)
{
    return find_16(key);
}
#endif

int plait_arithmetic_vector_bytes(void)
{
    static _Atomic int known;
    int width = known;
    if (plait_unlikely(width == 0)) {
        width = widest_vector();
        while (width > 16 && width > plait_param_number(PLAIT_PARAM_op_vector_width) / 8)
            width /= 2;
        known = width;
    }
    return width;
}

plait_op_kernel *plait_arithmetic_find_vector(int op, const struct plait_datatype *operand)
{
    enum plait_format format = operand->format;
    if (operand->family == PLAIT_FAMILY_COMPLEX && op == PLAIT_PROD)
        return NULL;
    if (op == PLAIT_BAND || op == PLAIT_BOR || op == PLAIT_BXOR)
        format = PLAIT_FORMAT_U8;
    else if (op != PLAIT_MIN && op != PLAIT_MAX && format <= PLAIT_FORMAT_I64)
        format += PLAIT_FORMAT_U8 - PLAIT_FORMAT_I8;
    return find(PLAIT_KERNEL_KEY(op, format));
}
