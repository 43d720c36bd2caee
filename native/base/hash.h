#ifndef PLAIT_BASE_HASH_H
#define PLAIT_BASE_HASH_H

#include <stdint.h>

/* Adds a word to a hash, so that each bit of either changes about half of the result's. */
static inline uint64_t plait_hash_add(uint64_t hash, uint64_t word)
{
    uint64_t bits = hash * UINT64_C(0x9e3779b97f4a7c15) + word + 1;
    for (int round = 0; round < 2; round++)
        bits = (bits ^ bits >> 32) * UINT64_C(0xd6e8feb86659fd93);
    return bits ^ bits >> 32;
}

#endif
