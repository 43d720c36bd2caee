#include "runtime/tree/agent.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"

static void end_line(struct plait_agent *agent)
{
    if (!agent->length)
        return;
    agent->line[agent->length] = 0;
    agent->length = 0;
    if (agent->echo)
        agent->echo(agent->state, agent->line);
    /* A banner comes first and the cause last, so the start is what gives way. */
    char *joined = plait_format("%s%s%s", agent->said, *agent->said ? "; " : "", agent->line);
    size_t length = strlen(joined), room = sizeof agent->said - 1;
    snprintf(agent->said, sizeof agent->said, "%s", joined + (length > room ? length - room : 0));
    free(joined);
}

static void listen_once(struct plait_agent *agent)
{
    static char bytes[65536];
    ssize_t count = read(event_get_fd(agent->readable), bytes, sizeof bytes);
    if (count == 0)
        event_del(agent->readable);
    for (ssize_t i = 0; i < count; i++) {
        if (bytes[i] == '\n' || agent->length == sizeof agent->line - 1)
            end_line(agent);
        if ((unsigned char)bytes[i] >= ' ' || bytes[i] == '\t')
            agent->line[agent->length++] = bytes[i];
    }
}

static void on_readable(evutil_socket_t descriptor, short what, void *agent)
{
    (void)descriptor, (void)what;
    listen_once(agent);
}

/* Returns the reading end of a pipe that holds the ticket, or -1. */
static int offer(const struct plait_ticket *ticket)
{
    char text[PLAIT_TICKET_TEXT];
    plait_ticket_format(ticket, text);
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return -1;
    bool written = write(ends[1], text, strlen(text)) > 0;
    close(ends[1]);
    if (!written)
        close(ends[0]);
    return written ? ends[0] : -1;
}

int plait_agent_start(struct plait_agent *agent, struct event_base *loop,
                      const struct plait_app *command, const struct plait_ticket *ticket)
{
    agent->name = plait_must(strdup(basename(command->path)));
    int input = offer(ticket), ends[2];
    if (input < 0 || pipe2(ends, O_CLOEXEC) != 0) {
        plait_error_describe(PLAIT_ERR_SPAWN, "cannot make a pipe for %s: %s", agent->name,
                             strerror(errno));
        if (input >= 0)
            close(input);
        return PLAIT_ERR_SPAWN;
    }
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    agent->readable =
        plait_must(event_new(loop, ends[0], EV_READ | EV_PERSIST, on_readable, agent));
    event_add(agent->readable, NULL);
    int status = plait_process_start(command, (int[]){input, ends[1], ends[1]}, NULL, &agent->pid);
    close(input);
    close(ends[1]);
    if (status)
        return PLAIT_ERR_SPAWN;
    plait_process_spare(agent->pid, true);
    plait_tether_tie(&agent->tether, -agent->pid);
    return PLAIT_OK;
}

void plait_agent_signal(struct plait_agent *agent, int number)
{
    if (agent->pid)
        kill(-agent->pid, number);
}

const char *plait_agent_last_words(struct plait_agent *agent)
{
    if (agent->readable)
        listen_once(agent);
    end_line(agent);
    return agent->said;
}

void plait_agent_reaped(struct plait_agent *agent)
{
    plait_process_spare(agent->pid, false);
    agent->pid = 0;
}

void plait_agent_release(struct plait_agent *agent)
{
    if (agent->pid) {
        plait_agent_signal(agent, SIGKILL);
        waitpid(agent->pid, NULL, 0);
        plait_agent_reaped(agent);
    }
    plait_tether_cut(&agent->tether);
    if (agent->readable) {
        int descriptor = event_get_fd(agent->readable);
        event_free(agent->readable);
        close(descriptor);
    }
    free(agent->name);
}
