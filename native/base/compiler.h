/* Hints to the compiler, for the paths where instructions are counted. */
#ifndef PLAIT_BASE_COMPILER_H
#define PLAIT_BASE_COMPILER_H

#include <stddef.h>

#define plait_likely(condition) __builtin_expect(!!(condition), 1)
#define plait_unlikely(condition) __builtin_expect(!!(condition), 0)

#define PLAIT_INLINE static inline __attribute__((always_inline))
#define PLAIT_NOINLINE __attribute__((noinline))
#define PLAIT_PRIVATE __attribute__((visibility("hidden"))) /* reached without the GOT */
#define PLAIT_COLD __attribute__((cold, noinline))
#define PLAIT_PRINTF(string, first) __attribute__((format(printf, string, first)))

#define PLAIT_CACHE_LINE 64

/* For the body of a loop that waits for another processor. */
PLAIT_INLINE void plait_relax(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

/* Asks for a cache line that is about to be written. Compilers emit PREFETCHW only with a flag,
 * though every x86-64 processor accepts it. */
PLAIT_INLINE void plait_prefetch_for_write(const void *address)
{
#if defined(__x86_64__)
    __asm__ volatile("prefetchw %a0" : : "p"(address));
#else
    __builtin_prefetch(address, 1);
#endif
}

#define plait_countof(array) (sizeof(array) / sizeof *(array))
#define plait_container_of(pointer, type, member)                                                  \
    ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

#endif
