#include "runtime/daemon/starter.h"

#include <stdlib.h>
#include <sys/wait.h>

#include "base/error.h"
#include "runtime/tree/agent.h"

struct daemon {
    struct plait_list list;
    struct plait_agent agent;
    int tenant;
};

static void forget(struct daemon *daemon)
{
    plait_agent_release(&daemon->agent);
    plait_list_remove(&daemon->list);
    free(daemon);
}

static void complain(struct plait_starter *starter, const struct daemon *daemon, const char *cause)
{
    struct plait_writer words = {0};
    plait_writer_word(&words, cause);
    plait_tree_send(starter->tree,
                    (struct plait_message){.type = PLAIT_MESSAGE_START, .number = daemon->tenant},
                    &words);
}

void plait_starter_start(struct plait_starter *starter, const struct plait_message *order)
{
    struct daemon *daemon = plait_must(calloc(1, sizeof *daemon));
    daemon->tenant = order->number;
    plait_list_append(&starter->daemons, &daemon->list);
    struct plait_reader reader = plait_message_read(order);
    struct plait_ticket ticket;
    struct plait_app command = {0};
    plait_launcher_self(PLAIT_DAEMON_FLAG, &command);
    if (plait_ticket_parse(plait_reader_word(&reader), &ticket) ||
        plait_agent_start(&daemon->agent, starter->tree->loop, &command, &ticket)) {
        complain(starter, daemon, plait_error_text());
        forget(daemon);
    }
    plait_app_release(&command);
}

void plait_starter_reaped(struct plait_starter *starter, pid_t pid, int wait_status)
{
    plait_list_each (link, &starter->daemons) {
        struct daemon *daemon = plait_container_of(link, struct daemon, list);
        if (daemon->agent.pid != pid || WIFSTOPPED(wait_status))
            continue;
        plait_agent_reaped(&daemon->agent);
        const char *said = plait_agent_last_words(&daemon->agent);
        if (wait_status)
            complain(starter, daemon, *said ? said : "it was killed");
        forget(daemon);
    }
}

void plait_starter_init(struct plait_starter *starter, struct plait_tree *tree)
{
    *starter = (struct plait_starter){.tree = tree, .daemons = PLAIT_LIST_EMPTY(starter->daemons)};
}

void plait_starter_release(struct plait_starter *starter)
{
    plait_list_each (link, &starter->daemons)
        forget(plait_container_of(link, struct daemon, list));
}
