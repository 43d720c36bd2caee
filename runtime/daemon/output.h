/* Carries the ranks' standard output and error to the daemon's own, in whole lines. A slow reader
 * slows the ranks, and never the daemon. */
#ifndef PLAIT_RUNTIME_DAEMON_OUTPUT_H
#define PLAIT_RUNTIME_DAEMON_OUTPUT_H

#include <event2/event.h>
#include <stdbool.h>
#include <stddef.h>

/* Bytes of one stream that another host may send ahead of its credit. */
enum { PLAIT_OUTPUT_WINDOW = 1 << 17 };

struct plait_output_style {
    int job; /* its number in tags and folders */
    bool tagged, timed;
    const char *files; /* as --output-filename gives it, or empty */
};

struct plait_output;

/* That many more bytes of a stream from another host have been taken. */
typedef void plait_output_credit(void *state, int rank, int stream, size_t count);

struct plait_output *plait_output_create(struct event_base *loop, plait_output_credit *credit,
                                         void *state);
void plait_output_destroy(struct plait_output *output);

/* Readies it for `size` ranks. Unfinished lines of `prompter`, a rank or -1, are shown even where
 * no terminal is reading. */
int plait_output_begin(struct plait_output *output, const struct plait_output_style *style,
                       int size, int prompter);

/* Opens a channel to `stream`, 1 or 2. Returns the rank's end for the caller to close, or -1. */
int plait_output_open(struct plait_output *output, int rank, int stream);

/* Takes output of a rank on another host. No bytes mean its end. */
void plait_output_feed(struct plait_output *output, int rank, int stream, const void *bytes,
                       size_t count);

/* Makes a pipe or a pseudo-terminal, whose first end does not block. */
bool plait_output_make_pipe(bool terminal, int ends[2]);

/* Whether a process of this host still holds a channel, and whether one is held up by the reader.
 */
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
