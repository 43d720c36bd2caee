#include "runtime/tree/tree.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "base/error.h"
#include "runtime/process/timer.h"
#include "runtime/tree/agent.h"
#include "runtime/tree/door.h"

enum {
    AGENT_EXIT_MS = 3000, /* for an agent to end by itself, after its daemon has */
    DIAL_SECONDS = 30,    /* for a daemon to connect, if the start has no time limit */
    DESCRIPTORS_PER_CHILD = 6,
};

struct plait_child {
    struct plait_tree *tree;
    int node, end; /* its branch */
    bool joined;
    struct plait_cord *cord;  /* from its joining to its leaving */
    struct plait_agent agent; /* srun is the first child's, and serves all */
};

static char **name_at(const struct plait_tree *tree, int node)
{
    return tree->branch.names.items + (node - tree->branch.self);
}

static bool has_one_agent(const struct plait_tree *tree)
{
    return tree->branch.launcher == PLAIT_LAUNCHER_SLURM;
}

static struct plait_agent *agent_of(struct plait_child *child)
{
    return has_one_agent(child->tree) ? &child->tree->children->agent : &child->agent;
}

static struct plait_child *child_towards(const struct plait_tree *tree, int node)
{
    for (int low = 0, high = tree->child_count; low < high;) {
        int middle = (low + high) / 2;
        if (node < tree->children[middle].node)
            high = middle;
        else if (node >= tree->children[middle].end)
            low = middle + 1;
        else
            return &tree->children[middle];
    }
    return NULL;
}

void plait_tree_route(struct plait_tree *tree, const struct plait_message *message)
{
    for (int i = 0; message->to == PLAIT_NODE_ALL && i < tree->child_count; i++)
        if (tree->children[i].cord)
            plait_cord_send(tree->children[i].cord, message);
    if (message->to == PLAIT_NODE_ALL || message->to == tree->branch.self) {
        tree->deliver(tree->state, message);
        return;
    }
    const struct plait_child *child = child_towards(tree, message->to);
    struct plait_cord *cord = child ? child->cord : tree->parent;
    if (cord)
        plait_cord_send(cord, message);
}

void plait_tree_send(struct plait_tree *tree, struct plait_message message,
                     struct plait_writer *words)
{
    message.from = tree->branch.self;
    if (words) {
        message.data = words->bytes;
        message.size = words->size;
    }
    plait_tree_route(tree, &message);
    if (words) {
        free(words->bytes);
        *words = (struct plait_writer){0};
    }
}

PLAIT_PRINTF(3, 0)
static void send_text(struct plait_tree *tree, struct plait_message message, const char *format,
                      va_list arguments)
{
    char text[4096];
    vsnprintf(text, sizeof text, format, arguments);
    message.data = text;
    message.size = strlen(text) + 1;
    plait_tree_send(tree, message, NULL);
}

void plait_tree_fail(struct plait_tree *tree, int status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    send_text(tree, (struct plait_message){.type = PLAIT_MESSAGE_FAILURE, .number = status}, format,
              arguments);
    va_end(arguments);
}

void plait_tree_say(struct plait_tree *tree, bool wanted, const char *format, ...)
{
    if (!wanted)
        return;
    va_list arguments;
    va_start(arguments, format);
    send_text(tree, (struct plait_message){.type = PLAIT_MESSAGE_SAY}, format, arguments);
    va_end(arguments);
}

bool plait_tree_is_traced(void)
{
    return plait_param_number(PLAIT_PARAM_plm_base_verbose) ||
           plait_param_number(PLAIT_PARAM_orte_debug_daemons);
}

int plait_tree_patience(void)
{
    return plait_param_number(PLAIT_PARAM_orte_daemon_spin)
               ? 0
               : (int)plait_param_number(PLAIT_PARAM_oob_tcp_heartbeat_timeout);
}

static bool has_cords(const struct plait_tree *tree)
{
    for (int i = 0; i < tree->child_count; i++)
        if (tree->children[i].cord)
            return true;
    return false;
}

static void part_with(struct plait_child *child)
{
    plait_cord_destroy(child->cord);
    child->cord = NULL;
    if (child->tree->leaving)
        plait_timer_set(child->tree->deadline, AGENT_EXIT_MS);
}

static void on_child_broken(void *state, const char *why)
{
    struct plait_child *child = state;
    struct plait_tree *tree = child->tree;
    char *text = plait_format("%s lost the daemon on %s: %s", *name_at(tree, tree->branch.self),
                              *name_at(tree, child->node), why);
    plait_tree_send(tree,
                    (struct plait_message){.type = PLAIT_MESSAGE_FAILURE,
                                           .number = 1,
                                           .rank = child->end - child->node,
                                           .job = (uint64_t)child->node << 32 | PLAIT_FAILURE_LOST,
                                           .data = text,
                                           .size = strlen(text) + 1},
                    NULL);
    free(text);
    part_with(child);
    if (!has_one_agent(tree))
        plait_agent_signal(&child->agent, SIGKILL);
}

static void on_child_message(void *state, const struct plait_message *message)
{
    struct plait_child *child = state;
    if (message->type == PLAIT_MESSAGE_BYE)
        part_with(child);
    else
        plait_tree_route(child->tree, message);
}

static void send_branch(struct plait_child *child)
{
    const struct plait_branch *branch = &child->tree->branch;
    struct plait_writer words = {0};
    plait_writer_number(&words, branch->launcher);
    plait_writer_number(&words, branch->wants_topology);
    plait_writer_word(&words, branch->program);
    plait_writer_list(&words, name_at(child->tree, child->node), child->end - child->node);
    plait_writer_list(&words, branch->variables.items, branch->variables.count);
    plait_cord_send(child->cord, &(struct plait_message){.type = PLAIT_MESSAGE_BRANCH,
                                                         .to = child->node,
                                                         .data = words.bytes,
                                                         .size = words.size});
    free(words.bytes);
}

bool plait_branch_decode(const struct plait_message *message, struct plait_branch *out)
{
    struct plait_reader reader = plait_message_read(message);
    out->self = message->to;
    out->launcher = plait_reader_number(&reader, PLAIT_LAUNCHER_RSH, PLAIT_LAUNCHER_MACHINE);
    out->wants_topology = plait_reader_number(&reader, 0, 1);
    out->program = plait_must(strdup(plait_reader_word(&reader)));
    plait_reader_list(&reader, &out->names);
    plait_reader_list(&reader, &out->variables);
    return message->type == PLAIT_MESSAGE_BRANCH && !reader.broken && out->names.count &&
           out->self > 0 && out->self <= PLAIT_MAX_HOSTS;
}

void plait_branch_release(struct plait_branch *branch)
{
    free(branch->program);
    plait_words_clear(&branch->names);
    plait_words_clear(&branch->variables);
}

static void close_door(struct plait_tree *tree)
{
    if (tree->door)
        plait_door_destroy(tree->door);
    tree->door = NULL;
}

/* A host's name may lack the domain that the list gives, or the reverse. */
static struct plait_child *child_named(const struct plait_tree *tree, const char *name)
{
    struct plait_child *alike = NULL;
    size_t length = strcspn(name, ".");
    for (int i = 0; i < tree->child_count; i++) {
        const char *listed = *name_at(tree, tree->children[i].node);
        if (strcasecmp(listed, name) == 0)
            return &tree->children[i];
        if (strcspn(listed, ".") == length && strncasecmp(listed, name, length) == 0)
            alike = &tree->children[i];
    }
    return alike;
}

static void admit(void *state, struct plait_cord *cord, int node, const char *name)
{
    static const struct plait_cord_calls calls = {on_child_message, on_child_broken};
    struct plait_tree *tree = state;
    struct plait_child *child = node ? child_towards(tree, node) : child_named(tree, name);
    if (!child || child->joined) {
        plait_cord_destroy(cord);
        plait_tree_fail(tree, 1, "a daemon came from %s, where none was awaited", name);
        return;
    }
    child->joined = true;
    child->cord = cord;
    plait_cord_trust(cord, &calls, child);
    plait_cord_watch(cord, plait_tree_patience(), false);
    send_branch(child);
    if (--tree->awaited == 0) {
        close_door(tree);
        event_del(tree->deadline);
    }
}

/* Takes over `what`, which tells what the agent did. */
static void report_missing(struct plait_child *child, char *what, const char *advice)
{
    struct plait_tree *tree = child->tree;
    struct plait_agent *agent = agent_of(child);
    const char *said = plait_agent_last_words(agent);
    bool relayed = tree->branch.self != PLAIT_NODE_HEAD;
    plait_tree_fail(tree, 1, "cannot start the daemon on %s%s%s: %s %s%s%s%s",
                    *name_at(tree, child->node), relayed ? " from " : "",
                    relayed ? *name_at(tree, tree->branch.self) : "", agent->name, what,
                    *said ? ": " : "", said, advice);
    free(what);
}

static struct plait_child *first_missing(struct plait_tree *tree, const struct plait_agent *agent)
{
    for (int i = 0; i < tree->child_count; i++)
        if (!tree->children[i].joined && (!agent || agent_of(&tree->children[i]) == agent))
            return &tree->children[i];
    return NULL;
}

static void on_deadline(evutil_socket_t descriptor, short what, void *state)
{
    (void)descriptor, (void)what;
    struct plait_tree *tree = state;
    struct plait_child *missing = first_missing(tree, NULL);
    if (!tree->leaving && missing)
        report_missing(missing,
                       plait_format("has not started it within %s s (orte_startup_timeout)",
                                    plait_param_text(PLAIT_PARAM_orte_startup_timeout)),
                       "");
    for (int i = 0; tree->leaving && !has_cords(tree) && i < tree->child_count; i++)
        plait_agent_signal(&tree->children[i].agent, SIGKILL);
}

static void report_agent(struct plait_child *child, int wait_status)
{
    if (WIFSTOPPED(wait_status)) {
        if (WSTOPSIG(wait_status) == SIGTTIN || WSTOPSIG(wait_status) == SIGTTOU)
            report_missing(child, plait_format("wants to ask a question at the terminal"),
                           "; make it log in without a password, and accept the host's key first");
    } else if (WIFSIGNALED(wait_status)) {
        report_missing(child, plait_format("was killed by signal %d", WTERMSIG(wait_status)), "");
    } else {
        bool absent = WEXITSTATUS(wait_status) == 127;
        report_missing(child, plait_format("exited with status %d", WEXITSTATUS(wait_status)),
                       absent ? "; install Plait there, or name its folder with --prefix" : "");
    }
}

void plait_tree_reaped(struct plait_tree *tree, pid_t pid, int wait_status)
{
    for (int i = 0; i < tree->child_count; i++) {
        struct plait_agent *agent = &tree->children[i].agent;
        if (agent->pid != pid)
            continue;
        if (!WIFSTOPPED(wait_status))
            plait_agent_reaped(agent);
        /* Once a daemon has joined, its cord tells how it is. */
        struct plait_child *missing = tree->leaving ? NULL : first_missing(tree, agent);
        if (missing)
            report_agent(missing, wait_status);
        else
            plait_agent_last_words(agent);
    }
}

static void echo(void *state, const char *line)
{
    struct plait_child *child = state;
    plait_tree_say(child->tree, true, "[%s] %s",
                   has_one_agent(child->tree) ? "srun" : *name_at(child->tree, child->node), line);
}

static void trace_command(struct plait_tree *tree, const struct plait_words *arguments)
{
    struct plait_writer line = {0};
    for (size_t i = 0; i < arguments->count; i++) {
        if (line.size)
            line.bytes[line.size - 1] = ' ';
        plait_writer_word(&line, arguments->items[i]);
    }
    plait_tree_say(tree, plait_tree_is_traced(), "[%s] plm: runs %s",
                   *name_at(tree, tree->branch.self), line.bytes ? line.bytes : "");
    free(line.bytes);
}

static int start_agent(struct plait_child *child, int timeout)
{
    struct plait_tree *tree = child->tree;
    struct plait_ticket ticket = plait_door_ticket(tree->door);
    ticket.node = has_one_agent(tree) ? 0 : child->node;
    /* The daemon gives up first, for it can tell what it tried. */
    ticket.patience = timeout ? (timeout + 1) / 2 : DIAL_SECONDS;
    if (tree->branch.launcher == PLAIT_LAUNCHER_MACHINE) {
        child->agent.name = plait_format("the virtual machine");
        tree->delegate(tree->state, &ticket);
        return PLAIT_OK;
    }
    child->agent.state = child;
    if (plait_param_number(PLAIT_PARAM_orte_leave_session_attached) ||
        plait_param_number(PLAIT_PARAM_orte_debug_daemons))
        child->agent.echo = echo;

    struct plait_app command = {0};
    int error = plait_launcher_command(tree->branch.launcher, tree->branch.program,
                                       name_at(tree, child->node),
                                       has_one_agent(tree) ? tree->child_count : 1, &command);
    if (!error) {
        trace_command(tree, &command.arguments);
        error = plait_agent_start(&child->agent, tree->loop, &command, &ticket);
    }
    plait_app_release(&command);
    return error;
}

void plait_tree_grow(struct plait_tree *tree)
{
    int below = (int)tree->branch.names.count - 1, first = tree->branch.self + 1;
    if (below <= 0)
        return;
    int radix = plait_launcher_radix(tree->branch.launcher), count = below < radix ? below : radix;
    tree->children = plait_must(calloc(count, sizeof *tree->children));
    tree->child_count = tree->awaited = count;
    for (int64_t i = 0; i < count; i++)
        tree->children[i] = (struct plait_child){.tree = tree,
                                                 .node = first + (int)(i * below / count),
                                                 .end = first + (int)((i + 1) * below / count)};
    tree->deadline = plait_must(evtimer_new(tree->loop, on_deadline, tree));
    if (plait_process_reserve((long)count * DESCRIPTORS_PER_CHILD, "the daemons") == PLAIT_OK)
        tree->door = plait_door_create(tree->loop, count, admit, tree);

    int timeout = (int)plait_param_number(PLAIT_PARAM_orte_startup_timeout);
    bool failed = !tree->door;
    for (int i = 0; i < (has_one_agent(tree) ? 1 : count) && !failed; i++)
        failed = start_agent(&tree->children[i], timeout) != PLAIT_OK;
    if (failed)
        plait_tree_fail(tree, 1, "%s cannot start daemons: %s", *name_at(tree, tree->branch.self),
                        plait_error_text());
    else if (timeout)
        plait_timer_set(tree->deadline, timeout * INT64_C(1000));
}

void plait_tree_leave(struct plait_tree *tree)
{
    if (tree->leaving || !tree->child_count)
        return;
    tree->leaving = true;
    close_door(tree);
    /* srun needs a signal that it can catch, to cancel its step. */
    for (struct plait_child *child = tree->children; child < tree->children + tree->child_count;
         child++)
        if (!child->joined)
            plait_agent_signal(agent_of(child), has_one_agent(tree) ? SIGTERM : SIGKILL);
    plait_timer_set(tree->deadline, AGENT_EXIT_MS);
}

bool plait_tree_is_bare(const struct plait_tree *tree)
{
    for (int i = 0; i < tree->child_count; i++)
        if (tree->children[i].agent.pid)
            return false;
    return !has_cords(tree);
}

void plait_tree_cut(struct plait_tree *tree)
{
    close_door(tree);
    for (int i = 0; i < tree->child_count; i++) {
        if (tree->children[i].cord)
            plait_cord_destroy(tree->children[i].cord);
        plait_agent_release(&tree->children[i].agent);
    }
    if (tree->deadline)
        event_free(tree->deadline);
    free(tree->children);
    tree->deadline = NULL;
    tree->children = NULL;
    tree->child_count = 0;
}
