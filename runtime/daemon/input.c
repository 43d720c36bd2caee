#include "runtime/daemon/input.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/process/timer.h"
#include "runtime/process/words.h"

/* No signal tells a running job that the shell has brought it to the foreground. */
enum { BACKGROUND_MS = 200 };

struct plait_input {
    struct event_base *loop;
    struct event *next; /* the one thing that the relay waits for */
    int pipe;           /* -1 while there is no relay */
    size_t count;
    char bytes[PIPE_BUF];
};

static void relay(evutil_socket_t descriptor, short what, void *state);

static void await(struct plait_input *input, int descriptor, short what)
{
    event_assign(input->next, input->loop, descriptor, what, relay, input);
    if (what)
        event_add(input->next, NULL);
    else
        plait_timer_set(input->next, BACKGROUND_MS);
}

static void stop(struct plait_input *input)
{
    if (input->pipe >= 0)
        close(input->pipe);
    input->pipe = -1;
}

static bool in_background(void)
{
    pid_t foreground = tcgetpgrp(STDIN_FILENO);
    return foreground > 0 && foreground != getpgrp();
}

static void relay(evutil_socket_t descriptor, short what, void *state)
{
    (void)descriptor, (void)what;
    struct plait_input *input = state;
    /* A pager on the same terminal may have taken the input since the event. */
    struct pollfd typed = {.fd = STDIN_FILENO, .events = POLLIN};
    if (!input->count && poll(&typed, 1, 0) > 0) {
        ssize_t count = read(STDIN_FILENO, input->bytes, sizeof input->bytes);
        if (count < 0 && (errno == EAGAIN || in_background())) {
            await(input, -1, 0);
            return;
        }
        if (count <= 0) {
            stop(input);
            return;
        }
        input->count = count;
    }
    if (!input->count || write(input->pipe, input->bytes, input->count) > 0) {
        input->count = 0;
        await(input, STDIN_FILENO, EV_READ);
    } else if (errno == EAGAIN) {
        await(input, input->pipe, EV_WRITE);
    } else {
        stop(input);
    }
}

struct plait_input *plait_input_create(struct event_base *loop)
{
    struct plait_input *input = plait_must(calloc(1, sizeof *input));
    input->loop = loop;
    input->next = plait_must(evtimer_new(loop, relay, input));
    input->pipe = -1;
    return input;
}

void plait_input_destroy(struct plait_input *input)
{
    event_free(input->next);
    stop(input);
    free(input);
}

int plait_input_open(struct plait_input *input)
{
    if (!isatty(STDIN_FILENO))
        return fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return -1;
    input->pipe = ends[1];
    fcntl(input->pipe, F_SETFL, O_NONBLOCK);
    await(input, STDIN_FILENO, EV_READ);
    return ends[0];
}

bool plait_input_is_live(void)
{
    struct stat status;
    return isatty(STDIN_FILENO) || (fstat(STDIN_FILENO, &status) == 0 &&
                                    (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)));
}
