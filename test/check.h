/* Checks for tests in C. One that fails says where and why, and ends the process with status 1. */
#ifndef PLAIT_TEST_CHECK_H
#define PLAIT_TEST_CHECK_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) ((condition) ? (void)0 : check_fail(__FILE__, __LINE__, #condition))

/* For integers. */
#define CHECK_EQUAL(got, want)                                                                     \
    check_equal(__FILE__, __LINE__, #got, (long long)(got), (long long)(want))

#define CHECK_TEXT(got, want) check_text(__FILE__, __LINE__, #got, got, want, 1)
#define CHECK_CONTAINS(got, part) check_text(__FILE__, __LINE__, #got, got, part, 0)

/* That an MPI call returns an error of that class. The test includes mpi.h. */
#define CHECK_CLASS(call, want)                                                                    \
    do {                                                                                           \
        int check_class = -1;                                                                      \
        MPI_Error_class(call, &check_class);                                                       \
        check_equal(__FILE__, __LINE__, "the class of " #call, check_class, want);                 \
    } while (0)

static uint64_t check_state;

static inline void check_seed(uint64_t seed)
{
    check_state = seed;
}

/* SplitMix64: ranks that start from the same seed draw the same numbers. */
static inline uint64_t check_random(void)
{
    uint64_t bits = check_state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ (bits >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94d049bb133111eb);
    return bits ^ (bits >> 31);
}

/* From 0 to bound - 1; 0 if there is no such number. Signed, to mix with counts and ranks. */
static inline int64_t check_below(int64_t bound)
{
    return bound > 0 ? (int64_t)(check_random() % (uint64_t)bound) : 0;
}

/* Not exit: a leak checker's report of what the test still holds would bury the failure. */
_Noreturn static inline void check_stop(void)
{
    fflush(NULL);
    _Exit(1);
}

_Noreturn static inline void check_fail(const char *file, int line, const char *condition)
{
    fprintf(stderr, "%s:%d: failed: %s\n", file, line, condition);
    check_stop();
}

static inline void check_equal(const char *file, int line, const char *what, long long got,
                               long long want)
{
    if (got == want)
        return;
    fprintf(stderr, "%s:%d: %s is %lld, not %lld\n", file, line, what, got, want);
    check_stop();
}

static inline void check_text(const char *file, int line, const char *what, const char *got,
                              const char *want, int whole)
{
    if (got && (whole ? strcmp(got, want) == 0 : strstr(got, want) != NULL))
        return;
    fprintf(stderr, "%s:%d: %s is \"%s\", %s \"%s\"\n", file, line, what, got ? got : "(null)",
            whole ? "not" : "without", want);
    check_stop();
}

#endif
