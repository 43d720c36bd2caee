#include "runtime/daemon/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <termios.h>
#include <time.h>
#include <unistd.h>

#include "base/list.h"
#include "runtime/daemon/archive.h"
#include "runtime/daemon/sink.h"
#include "runtime/process/timer.h"
#include "runtime/process/words.h"

enum {
    LINE_LIMIT = 1 << 20,  /* a longer line is passed on before its end has come */
    QUEUE_LIMIT = 1 << 20, /* above it no channel is read */
    STDIO_BLOCK = 4096,    /* stdio writes to a pipe in multiples of it */
    PROMPT_MS = 50,        /* until an unfinished line is shown */
    /* How long others wait for the end of a line that is shown, before it is broken. */
    TERMINAL_PATIENCE_MS = 1000,
    PATIENCE_MS = 5000,
};

/* Where the lines of many channels merge. */
struct merger {
    struct plait_sink sink;
    struct plait_list waiting; /* channels that are not read until there is room for them */
    struct channel *speaker;   /* the channel whose unfinished line is out; others wait for it */
    struct event *impatience;
    bool mid_line;
};

struct channel {
    struct plait_list list, wait;
    struct plait_output *output;
    struct merger *merger;
    int rank, stream;
    struct event *readable; /* NULL if the rank is on another host */
    size_t owed;            /* bytes from there that no credit has been given for */
    struct event *prompt;
    struct evbuffer *held;
    size_t whole; /* bytes of `held` up to the last end of a line */
    bool prompts, overdue, ended;
    bool cut_by_stdio; /* the last bytes were a full buffer, so their end is no prompt */
};

struct plait_output {
    struct event_base *loop;
    struct merger mergers[2];
    int merger_count; /* one if output and error are the same file, so that they do not mix */
    struct plait_list channels;
    int open_count;
    struct plait_output_style style;
    int size, prompter;
    struct channel **remote; /* two for each rank; made when the first is needed */
    plait_output_credit *credit;
    void *state;
    struct plait_archive archive;
    int archive_fault;
};

static bool is_full(const struct merger *merger)
{
    return evbuffer_get_length(merger->sink.queue) >= QUEUE_LIMIT;
}

static void break_line(struct merger *merger)
{
    if (merger->mid_line)
        evbuffer_add(merger->sink.queue, "\n", 1);
    merger->mid_line = false;
    merger->speaker = NULL;
}

enum { TAG_TEXT = 80 };

/* What starts each line. */
static void make_tag(const struct channel *channel, char tag[TAG_TEXT])
{
    const struct plait_output_style *style = &channel->output->style;
    size_t length = 0;
    struct tm now;
    if (style->timed && localtime_r(&(time_t){time(NULL)}, &now))
        length = strftime(tag, TAG_TEXT / 2, "%a %b %e %H:%M:%S %Y", &now);
    if (style->tagged)
        length += snprintf(tag + length, TAG_TEXT - length, "[%d,%d]", style->job, channel->rank);
    tag[length] = 0;
    if (length)
        snprintf(tag + length, TAG_TEXT - length,
                 "<%s>:", channel->stream == STDOUT_FILENO ? "stdout" : "stderr");
}

static void emit(struct channel *channel, size_t count)
{
    struct merger *merger = channel->merger;
    if (merger->speaker != channel)
        break_line(merger);
    char tag[TAG_TEXT];
    make_tag(channel, tag);
    const char *bytes = plait_must(evbuffer_pullup(channel->held, (ev_ssize_t)count));
    for (size_t at = 0, length; at < count; at += length) {
        const char *end = *tag ? memchr(bytes + at, '\n', count - at) : NULL;
        length = end ? (size_t)(end + 1 - bytes) - at : count - at;
        if (!merger->mid_line)
            evbuffer_add(merger->sink.queue, tag, strlen(tag));
        evbuffer_add(merger->sink.queue, bytes + at, length);
        merger->mid_line = bytes[at + length - 1] != '\n';
    }
    evbuffer_drain(channel->held, count);
    channel->whole = 0;
    channel->overdue = false;
    event_del(channel->prompt);
    merger->speaker = merger->mid_line ? channel : NULL;
}

/* The number of held bytes that are ready to go. */
static size_t count_ready(const struct channel *channel)
{
    size_t held = evbuffer_get_length(channel->held);
    bool goes_on = channel->merger->speaker == channel && !channel->whole;
    bool all = goes_on || channel->ended || channel->overdue || held - channel->whole > LINE_LIMIT;
    return all ? held : channel->whole;
}

/* Moves what is ready to the sink, and decides whether the channel is read further. */
static void serve(struct channel *channel)
{
    struct merger *merger = channel->merger;
    bool may_speak = !merger->speaker || merger->speaker == channel;
    size_t ready = count_ready(channel);
    if (may_speak && ready)
        emit(channel, ready);
    if (channel->ended && merger->speaker == channel)
        merger->speaker = NULL;

    size_t held = evbuffer_get_length(channel->held);
    if (!channel->prompts || channel->cut_by_stdio || held == channel->whole)
        event_del(channel->prompt);
    else if (!evtimer_pending(channel->prompt, NULL))
        plait_timer_set(channel->prompt, PROMPT_MS);
    bool silenced = !may_speak && ready;
    if (silenced && !evtimer_pending(merger->impatience, NULL))
        plait_timer_set(merger->impatience,
                        merger->sink.terminal ? TERMINAL_PATIENCE_MS : PATIENCE_MS);

    plait_list_remove(&channel->wait);
    plait_list_init(&channel->wait);
    if (silenced || is_full(merger))
        plait_list_append(&merger->waiting, &channel->wait);
    if (channel->ended)
        return;
    bool wanted = !is_full(merger) && held <= LINE_LIMIT;
    if (channel->readable && wanted) {
        event_add(channel->readable, NULL);
    } else if (channel->readable) {
        event_del(channel->readable);
    } else if (wanted && channel->owed >= PLAIT_OUTPUT_WINDOW / 4) {
        channel->output->credit(channel->output->state, channel->rank, channel->stream,
                                channel->owed);
        channel->owed = 0;
    }
}

static void serve_waiting(struct merger *merger)
{
    /* A channel that must wait further goes to the back, behind the mark. */
    struct plait_list mark;
    plait_list_append(&merger->waiting, &mark);
    while (merger->waiting.next != &mark)
        serve(plait_container_of(merger->waiting.next, struct channel, wait));
    plait_list_remove(&mark);
}

static void advance(struct merger *merger)
{
    if (!merger->speaker)
        event_del(merger->impatience);
    plait_sink_flush(&merger->sink);
    for (bool again = true; again && !is_full(merger);) {
        serve_waiting(merger);
        again = is_full(merger);
        plait_sink_flush(&merger->sink);
    }
}

static void end_channel(struct channel *channel)
{
    channel->ended = true;
    if (!channel->readable)
        return;
    event_del(channel->readable);
    close(event_get_fd(channel->readable));
    channel->output->open_count--;
}

static void hold(struct channel *channel, const char *bytes, size_t count)
{
    struct plait_output *output = channel->output;
    if (output->archive.folder && !output->archive_fault)
        output->archive_fault =
            plait_archive_append(&output->archive, channel->rank, channel->stream, bytes, count);
    if (output->archive.only)
        return;
    const char *end = memrchr(bytes, '\n', count);
    if (end) {
        channel->whole = evbuffer_get_length(channel->held) + (size_t)(end + 1 - bytes);
        channel->overdue = false;
    }
    channel->cut_by_stdio = count % STDIO_BLOCK == 0;
    evbuffer_add(channel->held, bytes, count);
}

/* Returns the number of bytes read. */
static size_t fill(struct channel *channel)
{
    static char bytes[65536];
    if (!channel->readable)
        return 0;
    ssize_t count = read(event_get_fd(channel->readable), bytes, sizeof bytes);
    if (count <= 0) {
        /* A pseudo-terminal tells of its end with EIO. */
        if (count == 0 || (errno != EAGAIN && errno != EINTR))
            end_channel(channel);
        return 0;
    }
    hold(channel, bytes, count);
    return count;
}

static void on_channel(evutil_socket_t descriptor, short what, void *state)
{
    (void)descriptor;
    struct channel *channel = state;
    /* What looks like a prompt may be a line whose rest the daemon has not read yet. */
    size_t count = channel->ended ? 0 : fill(channel);
    if (what & EV_TIMEOUT && (count == 0 || !(channel->whole || channel->cut_by_stdio)))
        channel->overdue = true;
    serve(channel);
    advance(channel->merger);
}

static void on_room(evutil_socket_t descriptor, short what, void *merger)
{
    (void)descriptor, (void)what;
    advance(merger);
}

static void on_impatience(evutil_socket_t descriptor, short what, void *state)
{
    (void)descriptor, (void)what;
    struct merger *merger = state;
    /* Behind a slow reader the speaker has had no chance to finish; the wait starts anew. */
    if (!is_full(merger))
        merger->speaker = NULL;
    advance(merger);
}

static bool is_same_file(int a, int b)
{
    struct stat first, second;
    return fstat(a, &first) == 0 && fstat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

struct plait_output *plait_output_create(struct event_base *loop, plait_output_credit *credit,
                                         void *state)
{
    struct plait_output *output = plait_must(calloc(1, sizeof *output));
    output->loop = loop;
    output->credit = credit;
    output->state = state;
    output->merger_count = is_same_file(STDOUT_FILENO, STDERR_FILENO) ? 1 : 2;
    plait_list_init(&output->channels);
    for (int i = 0; i < output->merger_count; i++) {
        struct merger *merger = &output->mergers[i];
        plait_sink_init(&merger->sink, loop, STDOUT_FILENO + i, on_room, merger);
        plait_list_init(&merger->waiting);
        merger->impatience = plait_must(evtimer_new(loop, on_impatience, merger));
    }
    return output;
}

void plait_output_destroy(struct plait_output *output)
{
    plait_list_each (link, &output->channels) {
        struct channel *channel = plait_container_of(link, struct channel, list);
        if (!channel->ended)
            end_channel(channel);
        if (channel->readable)
            event_free(channel->readable);
        event_free(channel->prompt);
        evbuffer_free(channel->held);
        free(channel);
    }
    for (int i = 0; i < output->merger_count; i++) {
        plait_sink_release(&output->mergers[i].sink);
        event_free(output->mergers[i].impatience);
    }
    free(output->remote);
    free(output->archive.folder);
    free(output);
}

int plait_output_begin(struct plait_output *output, const struct plait_output_style *style,
                       int size, int prompter)
{
    output->style = *style;
    output->size = size;
    output->prompter = prompter;
    return plait_archive_open(&output->archive, style->files, style->job, size);
}

/* A pseudo-terminal makes the rank's stdio flush each line, as it would without mpirun. */
static bool open_terminal(int ends[2])
{
    const int flags = O_RDWR | O_NOCTTY | O_CLOEXEC;
    ends[0] = posix_openpt(flags);
    if (ends[0] < 0)
        return false;
    char name[64];
    bool named = unlockpt(ends[0]) == 0 && ptsname_r(ends[0], name, sizeof name) == 0;
    ends[1] = named ? open(name, flags) : -1;
    if (ends[1] < 0) {
        close(ends[0]);
        return false;
    }
    struct termios modes;
    if (tcgetattr(ends[1], &modes) == 0) {
        cfmakeraw(&modes);
        tcsetattr(ends[1], TCSANOW, &modes);
    }
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0)
        ioctl(ends[1], TIOCSWINSZ, &size);
    return true;
}

static struct merger *merger_of(struct plait_output *output, int stream)
{
    return &output->mergers[stream == STDOUT_FILENO ? 0 : output->merger_count - 1];
}

bool plait_output_make_pipe(bool terminal, int ends[2])
{
    if (!(terminal && open_terminal(ends)) && pipe2(ends, O_CLOEXEC) != 0)
        return false;
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    return true;
}

static struct channel *add_channel(struct plait_output *output, int rank, int stream)
{
    struct merger *merger = merger_of(output, stream);
    struct channel *channel = plait_must(malloc(sizeof *channel));
    *channel = (struct channel){
        .wait = PLAIT_LIST_EMPTY(channel->wait),
        .output = output,
        .merger = merger,
        .rank = rank,
        .stream = stream,
        .prompt = plait_must(evtimer_new(output->loop, on_channel, channel)),
        .held = plait_must(evbuffer_new()),
        .prompts = rank == output->prompter || merger->sink.terminal,
    };
    plait_list_append(&output->channels, &channel->list);
    return channel;
}

int plait_output_open(struct plait_output *output, int rank, int stream)
{
    int ends[2];
    if (!plait_output_make_pipe(stream == STDOUT_FILENO && output->mergers->sink.terminal, ends))
        return -1;
    struct channel *channel = add_channel(output, rank, stream);
    channel->readable =
        plait_must(event_new(output->loop, ends[0], EV_READ | EV_PERSIST, on_channel, channel));
    output->open_count++;
    serve(channel);
    return ends[1];
}

void plait_output_feed(struct plait_output *output, int rank, int stream, const void *bytes,
                       size_t count)
{
    if (rank < 0 || rank >= output->size || (stream != STDOUT_FILENO && stream != STDERR_FILENO))
        return;
    if (!output->remote)
        output->remote = plait_must(calloc(output->size, 2 * sizeof(void *)));
    struct channel **slot = &output->remote[2 * (size_t)rank + (stream == STDERR_FILENO)];
    if (!*slot)
        *slot = add_channel(output, rank, stream);
    struct channel *channel = *slot;
    channel->owed += count;
    if (count)
        hold(channel, bytes, count);
    else
        end_channel(channel);
    serve(channel);
    advance(channel->merger);
}

bool plait_output_is_open(const struct plait_output *output)
{
    return output->open_count > 0;
}

bool plait_output_is_congested(const struct plait_output *output)
{
    return is_full(&output->mergers[0]) || is_full(&output->mergers[output->merger_count - 1]);
}

static void close_channel(struct channel *channel)
{
    /* Bounded, since a process that could not be killed may go on writing. */
    size_t total = 0;
    for (size_t count = 1; count && !channel->ended && total <= LINE_LIMIT; total += count)
        count = fill(channel);
    if (!channel->ended)
        end_channel(channel);
    serve(channel);
}

void plait_output_close(struct plait_output *output)
{
    for (int i = 0; i < output->merger_count; i++)
        if (output->mergers[i].speaker)
            close_channel(output->mergers[i].speaker);
    plait_list_each (link, &output->channels)
        close_channel(plait_container_of(link, struct channel, list));
    for (int i = 0; i < output->merger_count; i++)
        advance(&output->mergers[i]);
}

void plait_output_say(struct plait_output *output, const char *line)
{
    struct merger *merger = merger_of(output, STDERR_FILENO);
    break_line(merger);
    evbuffer_add_printf(merger->sink.queue, "%s\n", line);
    advance(merger);
}

bool plait_output_is_written(const struct plait_output *output)
{
    return evbuffer_get_length(output->mergers[0].sink.queue) == 0 &&
           evbuffer_get_length(output->mergers[output->merger_count - 1].sink.queue) == 0;
}

int plait_output_fault(const struct plait_output *output)
{
    int fault = output->archive_fault ? output->archive_fault : output->mergers[0].sink.fault;
    return fault ? fault : output->mergers[output->merger_count - 1].sink.fault;
}
