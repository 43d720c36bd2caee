#include "runtime/daemon/sink.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/process/words.h"

void plait_sink_init(struct plait_sink *sink, struct event_base *loop, int descriptor,
                     event_callback_fn retry, void *state)
{
    struct stat status;
    *sink = (struct plait_sink){
        .queue = plait_must(evbuffer_new()),
        .writable = plait_must(event_new(loop, descriptor, EV_WRITE, retry, state)),
        .descriptor = descriptor,
        .terminal = isatty(descriptor),
        .file = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode),
    };
}

void plait_sink_release(struct plait_sink *sink)
{
    evbuffer_free(sink->queue);
    event_free(sink->writable);
}

static ssize_t write_some(struct plait_sink *sink, size_t count)
{
    if (sink->file)
        return evbuffer_write(sink->queue, sink->descriptor);
    struct pollfd room = {.fd = sink->descriptor, .events = POLLOUT};
    if (poll(&room, 1, 0) == 0) {
        errno = EAGAIN;
        return -1;
    }
    /* A pipe with any room takes this much in one piece. Ending at a line's end keeps lines
     * whole among those of the pipe's other writers too. */
    char piece[PIPE_BUF];
    count = count < sizeof piece ? count : sizeof piece;
    evbuffer_copyout(sink->queue, piece, count);
    const char *end = count == sizeof piece ? memrchr(piece, '\n', count) : NULL;
    ssize_t written = write(sink->descriptor, piece, end ? (size_t)(end + 1 - piece) : count);
    if (written > 0)
        evbuffer_drain(sink->queue, written);
    return written;
}

void plait_sink_flush(struct plait_sink *sink)
{
    for (size_t count; (count = evbuffer_get_length(sink->queue)) > 0;) {
        if (sink->fault) {
            evbuffer_drain(sink->queue, count);
        } else if (write_some(sink, count) < 0 && errno != EINTR) {
            if (errno == EAGAIN && event_add(sink->writable, NULL) == 0)
                return;
            sink->fault = errno;
        }
    }
}
