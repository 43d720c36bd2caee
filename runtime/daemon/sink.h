/* A queue of bytes for a descriptor that was inherited. Other processes share its flags, so it
 * cannot be made nonblocking; it is given only as much as it takes without blocking. */
#ifndef PLAIT_RUNTIME_DAEMON_SINK_H
#define PLAIT_RUNTIME_DAEMON_SINK_H

#include <event2/buffer.h>
#include <event2/event.h>
#include <stdbool.h>

struct plait_sink {
    struct evbuffer *queue;
    struct event *writable;
    int descriptor;
    int fault; /* errno of the write that failed */
    bool terminal, file;
};

/* `retry` is called when a descriptor that was full has room. */
void plait_sink_init(struct plait_sink *sink, struct event_base *loop, int descriptor,
                     event_callback_fn retry, void *state);
void plait_sink_release(struct plait_sink *sink);

/* Writes what can be written now. */
void plait_sink_flush(struct plait_sink *sink);

#endif
