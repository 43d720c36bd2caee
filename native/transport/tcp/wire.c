#include "transport/tcp/wire.h"

#include <string.h>

static uint64_t rotate(uint64_t word, int bits)
{
    return word << bits | word >> (64 - bits);
}

static void stir(uint64_t v[4], int rounds)
{
    while (rounds-- > 0) {
        v[0] += v[1], v[2] += v[3];
        v[1] = rotate(v[1], 13) ^ v[0], v[3] = rotate(v[3], 16) ^ v[2];
        v[0] = rotate(v[0], 32);
        v[2] += v[1], v[0] += v[3];
        v[1] = rotate(v[1], 17) ^ v[2], v[3] = rotate(v[3], 21) ^ v[0];
        v[2] = rotate(v[2], 32);
    }
}

uint64_t plait_tcp_hash(const uint8_t key[PLAIT_TCP_SECRET], const uint64_t *words, size_t count)
{
    uint64_t k[2];
    memcpy(k, key, sizeof k);
    uint64_t v[4] = {k[0] ^ 0x736f6d6570736575, k[1] ^ 0x646f72616e646f6d,
                     k[0] ^ 0x6c7967656e657261, k[1] ^ 0x7465646279746573};
    for (size_t i = 0; i <= count; i++) {
        uint64_t word = i < count ? words[i] : (uint64_t)(count * sizeof *words) << 56;
        v[3] ^= word;
        stir(v, 2);
        v[0] ^= word;
    }
    v[2] ^= 0xff;
    stir(v, 4);
    return v[0] ^ v[1] ^ v[2] ^ v[3];
}

uint64_t plait_tcp_proof(const struct plait_tcp_greeting *greeting,
                         const uint8_t secret[PLAIT_TCP_SECRET])
{
    uint64_t words[offsetof(struct plait_tcp_greeting, proof) / sizeof(uint64_t)];
    memcpy(words, greeting, sizeof words);
    return plait_tcp_hash(secret, words, plait_countof(words));
}

bool plait_tcp_greeting_follows(const struct plait_tcp_greeting *next,
                                const struct plait_tcp_greeting *last,
                                const uint8_t secret[PLAIT_TCP_SECRET])
{
    if (next->magic != PLAIT_TCP_MAGIC || next->step != last->step + 1 ||
        next->lane >= PLAIT_TCP_LANE_LIMIT || !plait_name_equal(next->callee, last->callee) ||
        plait_name_equal(next->caller, next->callee) ||
        next->proof != plait_tcp_proof(next, secret))
        return false;
    return next->step == 1 ||
           (plait_name_equal(next->caller, last->caller) && next->pairing == last->pairing &&
            next->strand == last->strand && next->nonces[0] == last->nonces[0] &&
            (next->step == 2 || next->nonces[1] == last->nonces[1]));
}

bool plait_tcp_frame_is_valid(const struct plait_tcp_frame *frame)
{
    if (frame->id >= PLAIT_MESSAGE_ID_LIMIT || frame->unused)
        return false;
    switch (frame->kind) {
    case PLAIT_TCP_PLAIN:
    case PLAIT_TCP_BURST:
        return !frame->lanes && frame->size <= PLAIT_TCP_FRAME_LIMIT;
    case PLAIT_TCP_STRIPED:
        return frame->lanes <= PLAIT_TCP_LANE_LIMIT && frame->size &&
               frame->size <= (size_t)frame->lanes * PLAIT_TCP_SHARE_LIMIT;
    case PLAIT_TCP_GOODBYE:
    case PLAIT_TCP_PAUSE:
        return !frame->lanes && !frame->size;
    default:
        return false;
    }
}

size_t plait_tcp_share_start(const struct plait_tcp_frame *frame, int lane)
{
    size_t share = frame->size / frame->lanes / PLAIT_CACHE_LINE * PLAIT_CACHE_LINE;
    return lane == frame->lanes ? frame->size : (size_t)lane * share;
}
