/* Carries the ranks' standard output and error to the daemon's own, in whole lines. A slow reader
 * slows the ranks, and never the daemon. */
#ifndef PLAIT_RUNTIME_DAEMON_OUTPUT_H
#define PLAIT_RUNTIME_DAEMON_OUTPUT_H

#include <event2/event.h>
#include <stdbool.h>

struct plait_output;

struct plait_output *plait_output_create(struct event_base *loop, bool tagged);
void plait_output_destroy(struct plait_output *output);

/* Opens a channel to `stream`, 1 or 2. Returns the rank's end for the caller to close, or -1.
 * If the rank `prompts`, its unfinished lines are shown even where no terminal is reading. */
int plait_output_open(struct plait_output *output, int rank, int stream, bool prompts);

/* Whether a process still holds a channel, and whether one is held up by the reader. */
bool plait_output_is_open(const struct plait_output *output);
bool plait_output_is_congested(const struct plait_output *output);

/* Queues what is in the channels, and closes them. */
void plait_output_close(struct plait_output *output);

/* Queues a line of the daemon's own for standard error. */
void plait_output_say(struct plait_output *output, const char *line);

bool plait_output_is_written(const struct plait_output *output);

/* The errno of a write that failed, or 0. Later output for that reader is dropped. */
int plait_output_fault(const struct plait_output *output);

#endif
