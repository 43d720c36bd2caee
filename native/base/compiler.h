/* Hints to the compiler, for the paths where instructions are counted. */
#ifndef PLAIT_BASE_COMPILER_H
#define PLAIT_BASE_COMPILER_H

#include <stddef.h>

#define plait_likely(condition) __builtin_expect(!!(condition), 1)
#define plait_unlikely(condition) __builtin_expect(!!(condition), 0)

#define PLAIT_INLINE static inline __attribute__((always_inline))
#define PLAIT_NOINLINE __attribute__((noinline))
#define PLAIT_COLD __attribute__((cold, noinline))
#define PLAIT_PRINTF(string, first) __attribute__((format(printf, string, first)))

#define PLAIT_CACHE_LINE 64

#define plait_countof(array) (sizeof(array) / sizeof *(array))
#define plait_container_of(pointer, type, member)                                                  \
    ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

#endif
