/* What the fuzzers of text share. */
#ifndef PLAIT_TEST_FUZZ_MUTATE_H
#define PLAIT_TEST_FUZZ_MUTATE_H

#include "check.h"

enum { MUTATE_ROOM = 256 };

/* Cuts, repeats or changes a piece of `text`, which has room for MUTATE_ROOM bytes and a NUL. New
 * bytes are often from `telling`. Returns the new length. */
static inline size_t mutate(char *text, size_t length, const char *telling)
{
    size_t at = (size_t)check_below((int64_t)length + 1);
    size_t span = (size_t)check_below((int64_t)(length - at) + 1);
    switch (check_below(4)) {
    case 0:
        memmove(text + at, text + at + span, length - at - span);
        return length - span;
    case 1:
        if (length + span > MUTATE_ROOM)
            return length;
        memmove(text + at + span, text + at, length - at);
        return length + span;
    case 2:
        text[at] = (char)check_random();
        return length;
    default:
        text[at] = telling[check_below((int64_t)strlen(telling))];
        return length;
    }
}

#endif
