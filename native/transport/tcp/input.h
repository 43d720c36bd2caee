/* Turns the bytes of a link's lanes back into messages. */
#ifndef PLAIT_TRANSPORT_TCP_INPUT_H
#define PLAIT_TRANSPORT_TCP_INPUT_H

#include "transport/tcp/wire.h"

struct plait_tcp_input {
    int sockets[PLAIT_TCP_LANE_LIMIT]; /* -1 for a lane that is not known yet */
    char *buffer;                      /* what has been read from lane 0 */
    size_t start, end;
    size_t padding; /* to be skipped before the next frame */

    /* The striped payload that is arriving, if `landing` is set. */
    struct plait_tcp_frame striped;
    char *landing, *staging;
    size_t missing[PLAIT_TCP_LANE_LIMIT];

    bool in_burst;         /* the last frame was of that kind */
    bool may_end;          /* the last frame was a pause */
    const char *complaint; /* why the input is LOST or GARBLED */
};

enum plait_tcp_reading {
    PLAIT_TCP_NOTHING,
    PLAIT_TCP_SOMETHING,
    PLAIT_TCP_FINISHED, /* the peer has said goodbye */
    PLAIT_TCP_LOST,     /* a lane has ended without that */
    PLAIT_TCP_GARBLED,
};

bool plait_tcp_input_create(struct plait_tcp_input *input);
void plait_tcp_input_destroy(struct plait_tcp_input *input);

/* Reads once from each lane that has something due, and delivers every message that is whole. */
enum plait_tcp_reading plait_tcp_input_read(struct plait_tcp_input *input,
                                            const struct plait_transport_host *host,
                                            struct plait_peer *peer);

#endif
