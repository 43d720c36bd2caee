#include "runtime/daemon/relay.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/list.h"
#include "runtime/daemon/output.h"
#include "runtime/daemon/sink.h"

enum { PIECE = 65536, LAST_BYTES = 1 << 20 };

struct outlet {
    struct plait_list list;
    struct plait_relay *relay;
    struct event *readable;
    int rank, stream;
    int64_t under_way;
    bool spoke;
};

struct plait_relay {
    struct plait_tree *tree;
    struct plait_list outlets;
    struct plait_sink input;
    bool feeding;
};

static char piece[PIECE];

static void close_outlet(struct outlet *outlet)
{
    if (outlet->spoke)
        plait_tree_send(outlet->relay->tree,
                        (struct plait_message){.type = PLAIT_MESSAGE_OUTPUT,
                                               .rank = outlet->rank,
                                               .number = outlet->stream},
                        NULL);
    int descriptor = event_get_fd(outlet->readable);
    event_free(outlet->readable);
    close(descriptor);
    plait_list_remove(&outlet->list);
    free(outlet);
}

/* Returns what read does. */
static ssize_t pass_on(struct outlet *outlet)
{
    ssize_t count = read(event_get_fd(outlet->readable), piece, sizeof piece);
    if (count <= 0)
        return count;
    outlet->spoke = true;
    outlet->under_way += count;
    plait_tree_send(outlet->relay->tree,
                    (struct plait_message){.type = PLAIT_MESSAGE_OUTPUT,
                                           .rank = outlet->rank,
                                           .number = outlet->stream,
                                           .data = piece,
                                           .size = count},
                    NULL);
    return count;
}

static void on_output(evutil_socket_t descriptor, short what, void *state)
{
    (void)descriptor, (void)what;
    struct outlet *outlet = state;
    ssize_t count = pass_on(outlet);
    if (count == 0 || (count < 0 && errno != EAGAIN))
        close_outlet(outlet);
    else if (outlet->under_way >= PLAIT_OUTPUT_WINDOW)
        event_del(outlet->readable);
}

static void stop_input(struct plait_relay *relay)
{
    if (!relay->feeding)
        return;
    plait_sink_release(&relay->input);
    close(relay->input.descriptor);
    relay->feeding = false;
}

static void on_input_room(evutil_socket_t descriptor, short what, void *state)
{
    (void)descriptor, (void)what;
    struct plait_relay *relay = state;
    plait_sink_flush(&relay->input);
    if (relay->input.fault)
        stop_input(relay);
    else if (evbuffer_get_length(relay->input.queue) == 0)
        plait_tree_send(relay->tree, (struct plait_message){.type = PLAIT_MESSAGE_HUNGRY}, NULL);
}

int plait_relay_open(struct plait_relay *relay, int rank, int stream, bool terminal)
{
    struct event_base *loop = relay->tree->loop;
    int ends[2];
    if (stream == STDIN_FILENO) {
        if (pipe2(ends, O_CLOEXEC) != 0)
            return -1;
        plait_sink_init(&relay->input, loop, ends[1], on_input_room, relay);
        relay->feeding = true;
        on_input_room(-1, 0, relay);
        return ends[0];
    }
    if (!plait_output_make_pipe(terminal && stream == STDOUT_FILENO, ends))
        return -1;
    struct outlet *outlet = plait_must(malloc(sizeof *outlet));
    *outlet = (struct outlet){
        .relay = relay,
        .readable = plait_must(event_new(loop, ends[0], EV_READ | EV_PERSIST, on_output, outlet)),
        .rank = rank,
        .stream = stream,
    };
    event_add(outlet->readable, NULL);
    plait_list_append(&relay->outlets, &outlet->list);
    return ends[1];
}

void plait_relay_take(struct plait_relay *relay, const struct plait_message *message)
{
    if (message->type == PLAIT_MESSAGE_CREDIT) {
        plait_list_each (link, &relay->outlets) {
            struct outlet *outlet = plait_container_of(link, struct outlet, list);
            if (outlet->rank != message->rank || outlet->stream != message->number)
                continue;
            outlet->under_way -= (int64_t)message->job;
            if (outlet->under_way < PLAIT_OUTPUT_WINDOW)
                event_add(outlet->readable, NULL);
        }
    } else if (relay->feeding && message->size) {
        evbuffer_add(relay->input.queue, message->data, message->size);
        on_input_room(-1, 0, relay);
    } else {
        stop_input(relay);
    }
}

bool plait_relay_is_open(const struct plait_relay *relay)
{
    return !plait_list_is_empty(&relay->outlets);
}

void plait_relay_close(struct plait_relay *relay)
{
    stop_input(relay);
    plait_list_each (link, &relay->outlets) {
        struct outlet *outlet = plait_container_of(link, struct outlet, list);
        /* Bounded, since a process that could not be killed may go on writing. */
        while (outlet->under_way < LAST_BYTES && pass_on(outlet) > 0)
            continue;
        close_outlet(outlet);
    }
}

struct plait_relay *plait_relay_create(struct plait_tree *tree)
{
    struct plait_relay *relay = plait_must(calloc(1, sizeof *relay));
    relay->tree = tree;
    plait_list_init(&relay->outlets);
    return relay;
}

void plait_relay_destroy(struct plait_relay *relay)
{
    plait_relay_close(relay);
    free(relay);
}

static void on_source(evutil_socket_t source, short what, void *state)
{
    (void)what;
    struct plait_feed *feed = state;
    /* The source may block, or be a file, which is always ready and cannot be waited for. */
    bool ready = poll(&(struct pollfd){.fd = source, .events = POLLIN}, 1, 0) > 0;
    ssize_t count = ready ? read(source, piece, sizeof piece) : -1;
    if ((!ready || (count < 0 && errno == EAGAIN)) && event_add(feed->readable, NULL) == 0)
        return;
    plait_tree_send(feed->tree,
                    (struct plait_message){.type = PLAIT_MESSAGE_INPUT,
                                           .to = feed->node,
                                           .data = piece,
                                           .size = count > 0 ? count : 0},
                    NULL);
}

void plait_feed_serve(struct plait_feed *feed, int source, int node)
{
    if (!feed->readable)
        feed->readable = plait_must(event_new(feed->tree->loop, source, EV_READ, on_source, feed));
    feed->node = node;
    on_source(event_get_fd(feed->readable), 0, feed);
}

void plait_feed_stop(struct plait_feed *feed)
{
    if (!feed->readable)
        return;
    int source = event_get_fd(feed->readable);
    event_free(feed->readable);
    close(source);
    feed->readable = NULL;
}
