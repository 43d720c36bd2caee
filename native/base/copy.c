#include "base/copy.h"

#include <stdint.h>

#if defined(__x86_64__)
#include <immintrin.h>

enum { STRIDE = 2 * PLAIT_CACHE_LINE, CLAIM_DISTANCE = 1024 };

#define AVX2 __attribute__((target("avx2")))

PLAIT_INLINE AVX2 void copy_stride(char *to, const char *from)
{
    const __m256i_u *in = (const void *)from;
    __m256i_u *out = (void *)to;
    __m256i a = in[0], b = in[1], c = in[2], d = in[3];
    out[0] = a;
    out[1] = b;
    out[2] = c;
    out[3] = d;
}

/* memcpy uses `rep movsb` at these lengths. On AMD's processors that is a third slower when the
 * destination is not in the cache, and five times slower when it is a few bytes ahead of the source
 * within a page, as a block from malloc is of a ring. */
static AVX2 void copy_avx2(char *to, const char *from, size_t size, bool claim)
{
    /* The two ends go first, so that the loop can store whole lines. */
    copy_stride(to, from);
    copy_stride(to + size - STRIDE, from + size - STRIDE);
    size_t first = -(uintptr_t)to % PLAIT_CACHE_LINE, strides = (size - first) / STRIDE;
    to += first;
    from += first;

    for (; strides--; to += STRIDE, from += STRIDE) {
        if (claim) {
            plait_prefetch_for_write(to + CLAIM_DISTANCE);
            plait_prefetch_for_write(to + CLAIM_DISTANCE + PLAIT_CACHE_LINE);
        }
        copy_stride(to, from);
    }
}

void plait_copy_long(void *restrict to, const void *restrict from, size_t size, bool to_shared)
{
    if (__builtin_cpu_supports("avx2"))
        copy_avx2(to, from, size, to_shared);
    else
        memcpy(to, from, size);
}

#else

void plait_copy_long(void *restrict to, const void *restrict from, size_t size, bool to_shared)
{
    (void)to_shared;
    memcpy(to, from, size);
}

#endif
