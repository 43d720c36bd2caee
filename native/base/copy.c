#include "base/copy.h"

#include <stdbool.h>

#if defined(__x86_64__)
#include <immintrin.h>

enum { STRIDE = 2 * PLAIT_CACHE_LINE, CLAIM_DISTANCE = 1024 };

/* memcpy uses `rep movsb` at these lengths, which on AMD's processors is a third slower when the
 * destination is not in the cache, and cannot claim lines ahead. */
static __attribute__((target("avx2"))) void copy_avx2(char *to, const char *from, size_t size,
                                                      bool claim)
{
    size_t done = 0;
    for (; done + STRIDE <= size; done += STRIDE) {
        if (claim) {
            plait_prefetch_for_write(to + done + CLAIM_DISTANCE);
            plait_prefetch_for_write(to + done + CLAIM_DISTANCE + PLAIT_CACHE_LINE);
        }
        const __m256i_u *in = (const void *)(from + done);
        __m256i_u *out = (void *)(to + done);
        __m256i a = in[0], b = in[1], c = in[2], d = in[3];
        out[0] = a;
        out[1] = b;
        out[2] = c;
        out[3] = d;
    }
    if (done < size)
        memcpy(to + done, from + done, size - done);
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
