/* The standard streams of ranks on another host than mpirun's. Each may have only so many bytes
 * under way, so a slow reader slows its writer and never holds up the tree. */
#ifndef PLAIT_RUNTIME_DAEMON_RELAY_H
#define PLAIT_RUNTIME_DAEMON_RELAY_H

#include "runtime/tree/tree.h"

/* The daemon's side. */
struct plait_relay;

struct plait_relay *plait_relay_create(struct plait_tree *tree);
void plait_relay_destroy(struct plait_relay *relay);

/* Returns the rank's end of its stream 0, 1 or 2 for the caller to close, or -1. */
int plait_relay_open(struct plait_relay *relay, int rank, int stream, bool terminal);

/* Takes credit for output, or input. */
void plait_relay_take(struct plait_relay *relay, const struct plait_message *message);

/* Whether a process still holds an output stream. */
bool plait_relay_is_open(const struct plait_relay *relay);

/* Sends what is in the streams, and closes them. */
void plait_relay_close(struct plait_relay *relay);

/* mpirun's side of the input. */
struct plait_feed {
    struct plait_tree *tree;
    struct event *readable; /* NULL before the first request */
    int node;
};

/* Sends `node` the next piece that `source` gives. The first call takes `source` over. */
void plait_feed_serve(struct plait_feed *feed, int source, int node);
void plait_feed_stop(struct plait_feed *feed);

#endif
