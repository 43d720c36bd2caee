/* One node's place in the tree of daemons: it starts its children, watches them, and routes.
 *
 * A node and all below it have consecutive numbers. The node cuts the rest of its range into as
 * many branches as the radix allows, and starts the first daemon of each. */
#ifndef PLAIT_RUNTIME_TREE_TREE_H
#define PLAIT_RUNTIME_TREE_TREE_H

#include <sys/types.h>

#include "runtime/tree/cord.h"
#include "runtime/tree/launcher.h"
#include "runtime/tree/ticket.h"
#include "runtime/tree/writer.h"

struct plait_branch {
    int self;
    enum plait_launcher launcher;
    bool wants_topology;
    char *program;                /* of the daemons */
    struct plait_words names;     /* of this node's host, and of all below it */
    struct plait_words variables; /* that mpirun forwards */
};

/* Release `out`, which starts zeroed, after a failure too. */
bool plait_branch_decode(const struct plait_message *message, struct plait_branch *out);
void plait_branch_release(struct plait_branch *branch);

struct plait_tree {
    struct event_base *loop;
    struct plait_branch branch;
    struct plait_cord *parent; /* NULL at the head, and once the parent is lost */
    void (*deliver)(void *state, const struct plait_message *message);
    void *state;
    /* Has a virtual machine start the daemon of `ticket->node`. */
    void (*delegate)(void *state, const struct plait_ticket *ticket);

    struct plait_child *children;
    int child_count, awaited;
    struct plait_door *door; /* open only while a child is awaited */
    struct event *deadline;
    bool leaving;
};

/* Starts the children, if there are any. A fault goes to the head as a failure. */
void plait_tree_grow(struct plait_tree *tree);

/* Gives up on children that have not come. The others are to get the order to kill. */
void plait_tree_leave(struct plait_tree *tree);

/* Whether every child has left, and its agent has ended. */
bool plait_tree_is_bare(const struct plait_tree *tree);

/* Hangs up on the children, who then end their ranks and themselves. It may be repeated. */
void plait_tree_cut(struct plait_tree *tree);

/* Tells of a child process that has ended or stopped. One that is no agent is ignored. */
void plait_tree_reaped(struct plait_tree *tree, pid_t pid, int wait_status);

/* Passes on a message from a neighbour. One for this node is delivered before the call returns. */
void plait_tree_route(struct plait_tree *tree, const struct plait_message *message);

/* Routes a message from this node. `words`, if given, is its data, and is emptied. */
void plait_tree_send(struct plait_tree *tree, struct plait_message message,
                     struct plait_writer *words);

/* Has the head end the job with that status and message. */
void plait_tree_fail(struct plait_tree *tree, int status, const char *format, ...)
    PLAIT_PRINTF(3, 4);

/* Has the head print a line, if `wanted`. */
void plait_tree_say(struct plait_tree *tree, bool wanted, const char *format, ...)
    PLAIT_PRINTF(3, 4);

/* Whether the user has asked for a trace of the launch. */
bool plait_tree_is_traced(void);

/* Seconds of silence after which a neighbour is lost; 0 for never. */
int plait_tree_patience(void);

#endif
