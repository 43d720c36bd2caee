/* Standard input for the one rank that reads it. A file or a pipe is simply handed down. A
 * terminal is relayed, because ranks are not in its foreground process group. */
#ifndef PLAIT_RUNTIME_DAEMON_INPUT_H
#define PLAIT_RUNTIME_DAEMON_INPUT_H

#include <event2/event.h>
#include <stdbool.h>

struct plait_input;

/* The daemon must have SIGTTIN and SIGPIPE blocked. */
struct plait_input *plait_input_create(struct event_base *loop);
void plait_input_destroy(struct plait_input *input);

/* Returns the rank's end for the caller to close, or -1. Call it once. */
int plait_input_open(struct plait_input *input);

/* Whether someone may be waiting for a prompt before writing the input. */
bool plait_input_is_live(void);

#endif
